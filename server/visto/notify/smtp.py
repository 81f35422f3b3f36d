"""Hands one mail to the mail server."""

import asyncio

import aiosmtplib

from visto.config import Config
from visto.config.notifications import MailServer, mailbox
from visto.masking import mask_text
from visto.notify import mails
from visto.notify.letter import Letter, one_line
from visto.notify.queue import Undelivered
from visto.protocol import storable
from visto.store.tables import Delivery
from visto.store.tables.deliveries import Cause

TIMEOUT = 30

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_ABOUT_THIS_MAIL = (aiosmtplib.SMTPRecipientRefused, aiosmtplib.SMTPDataError)


async def send(config: Config, delivery: Delivery, letter: Letter) -> None:
    if not config.mail:
        raise Undelivered(Cause.UNCONFIGURED, is_final=True)
    if not (to := mailbox(delivery.recipient)):
        raise Undelivered(Cause.REFUSED, "not an address that mail can reach", is_final=True)
    server, sender = config.mail.url, config.mail.sender
    try:
        async with asyncio.timeout(TIMEOUT):
            await aiosmtplib.send(
                mails.compose(sender, to, delivery, letter),
                sender=sender.addr_spec,
                recipients=[to],
                mail_options=[] if (to + sender.addr_spec).isascii() else ["SMTPUTF8"],
                hostname=server.host,
                port=server.port,
                username=server.username,
                password=server.password,
                local_hostname=sender.domain,
                use_tls=server.is_tls,
                start_tls=starts_tls(server),
            )
    except TimeoutError:
        raise Undelivered(Cause.TIMED_OUT) from None
    except aiosmtplib.SMTPRecipientsRefused as error:
        raise _failure(error.recipients[0], server) from None
    except (aiosmtplib.SMTPException, OSError) as error:
        raise _failure(error, server) from None


def starts_tls(server: MailServer) -> bool | None:
    """None is "if the server offers it". A password never crosses a network in the clear."""
    if server.is_tls:
        return False
    return True if server.username and server.host not in _THIS_MACHINE else None


def _failure(error: Exception, server: MailServer) -> Undelivered:
    def shown(text: str) -> str:
        return one_line(mask_text(storable(text), [server.password or ""]), 200)

    if isinstance(error, aiosmtplib.SMTPResponseException):
        is_final = isinstance(error, _ABOUT_THIS_MAIL) and error.code >= 500
        return Undelivered(Cause.REFUSED, shown(f"{error.code} {error.message}"), is_final)
    return Undelivered(Cause.UNREACHABLE if isinstance(error, OSError) else Cause.REFUSED, shown(str(error)))
