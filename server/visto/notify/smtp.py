"""Lays a notification out as a mail, and hands it to the mail server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from email import policy
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

import aiosmtplib
import httpx2
from jinja2 import Environment, StrictUndefined, Template

from visto.actions.connections import new_http_client
from visto.actions.connections.credentials import NoToken, Tokens
from visto.clock import Clock, system_clock
from visto.config import Config
from visto.config.connections import THIS_MACHINE
from visto.config.notifications import Mail, mailbox
from visto.db.tables import Delivery
from visto.db.tables.deliveries import Cause
from visto.errors import Problem
from visto.masking import mask_text
from visto.notify import reasons
from visto.notify.notification import Notification, one_line
from visto.notify.queue import Undelivered
from visto.protocol import storable

SUBJECT_CHARS = 150
TIMEOUT = 30

# Folding would turn the long address in List-Unsubscribe into encoded words, which no mail program follows.
_POLICY = policy.SMTP.clone(cte_type="7bit", refold_source="none")

_CHECK_THE_ADDRESS = "Check the host and port. Port 465 takes smtps://, and ports 587 and 25 take smtp://"
_ABOUT_THIS_MAIL = (aiosmtplib.SMTPRecipientRefused, aiosmtplib.SMTPDataError)


def compose(sender: Address, to: str, delivery: Delivery, notification: Notification) -> bytes:
    mail = EmailMessage(_POLICY.clone(utf8=not (to + sender.addr_spec).isascii()))
    mail["From"], mail["To"] = sender, Address("", *to.split("@"))
    mail.set_raw("Subject", _subject(notification.subject))
    mail["Date"] = format_datetime(delivery.tried_at or delivery.created_at)
    mail["Auto-Submitted"] = "auto-generated"
    mail.set_raw("Message-ID", f"<{delivery.id}@{sender.domain}>")
    if notification.stop:
        mail.set_raw("List-Unsubscribe", f"<{httpx2.URL(notification.stop.url)}>")
        mail["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    mail.set_content(_text(notification))
    mail.add_alternative(_template().render(notification=notification), "html")
    mail["Content-Language"] = notification.words.language
    return mail.as_bytes()


def _subject(text: str) -> str:
    # Mail programs decode "=?…?=", even into line breaks. EmailMessage's own folding can lose a space.
    return Header(one_line(text, SUBJECT_CHARS).replace("=?", "= ?"), header_name="Subject").encode()


def _text(notification: Notification) -> str:
    paragraphs = [
        [notification.heading],
        notification.lines,
        notification.warnings,
        [notification.pair(*row) for row in notification.data],
        [notification.pair(*row) for row in notification.context],
        notification.link or (),
        ["-- ", notification.footer, *([notification.pair(*notification.stop)] if notification.stop else [])]
        if notification.footer
        else (),
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


@cache
def _template() -> Template:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(Path(__file__).with_name("mail.html").read_text("utf-8"))


class Security(NamedTuple):
    starts_tls: bool | None
    """None is "if the server offers it"."""
    checks_certificate: bool


def security_of(mail: Mail) -> Security:
    """Require TLS for sending a credential to another machine. A server on this machine needs none."""
    if mail.url.is_tls:
        return Security(starts_tls=False, checks_certificate=True)
    if mail.url.host in THIS_MACHINE:
        return Security(starts_tls=None, checks_certificate=False)
    return Security(starts_tls=True if mail.login[0] else None, checks_certificate=True)


class Mailer:
    def __init__(self, mail: Mail, http: httpx2.AsyncClient, clock: Clock) -> None:
        self._mail, self._http = mail, http
        self._tokens = Tokens(mail.auth, clock) if mail.auth else None

    async def send(self, delivery: Delivery, notification: Notification) -> None:
        if not (to := mailbox(delivery.recipient)):
            raise Undelivered(Cause.REFUSED, "not an address that mail can reach", is_final=True)
        sender = self._mail.sender
        message = compose(sender, to, delivery, notification)
        options = [] if (to + sender.addr_spec).isascii() else ["SMTPUTF8"]
        async with self.signed_in() as server:
            await server.sendmail(sender.addr_spec, [to], message, mail_options=options)

    @asynccontextmanager
    async def signed_in(self) -> AsyncIterator[aiosmtplib.SMTP]:
        """Connect and sign in. Any error, here or in the block, is raised as `Undelivered`."""
        secret = self._mail.login[1]
        try:
            async with asyncio.timeout(TIMEOUT):
                secret = await self._tokens.current(self._http) if self._tokens else secret
                async with self._client(secret) as server:
                    yield server
        except TimeoutError:
            raise Undelivered(Cause.TIMED_OUT) from None
        except NoToken as refusal:
            raise Undelivered(Cause.REFUSED, one_line(str(refusal), 400)) from None
        except httpx2.HTTPError as error:
            detail = f"the token address could not be reached. {reasons.of_network(error)}"
            raise Undelivered(Cause.UNREACHABLE, detail) from None
        except aiosmtplib.SMTPRecipientsRefused as error:
            raise _failure(error.recipients[0], secret) from None
        except (aiosmtplib.SMTPException, OSError) as error:
            if self._tokens and isinstance(error, aiosmtplib.SMTPAuthenticationError):
                self._tokens.discard()
            raise _failure(error, secret) from None

    def _client(self, secret: str) -> aiosmtplib.SMTP:
        async def token() -> str:
            return secret

        mail, security = self._mail, security_of(self._mail)
        return aiosmtplib.SMTP(
            hostname=mail.url.host,
            port=mail.url.port,
            username=mail.login[0],
            password=None if mail.auth else secret,
            oauth_token_generator=token if mail.auth else None,
            local_hostname=mail.sender.domain,
            use_tls=mail.url.is_tls,
            start_tls=security.starts_tls,
            validate_certs=security.checks_certificate,
        )


async def sign_in(config: Config) -> None:
    """Connect and sign in, and send nothing. Raises a `Problem` that gives the server's reason."""
    if not config.mail:
        raise Problem("No mail server is set.")
    try:
        async with new_http_client() as http, Mailer(config.mail, http, system_clock).signed_in():
            pass
    except Undelivered as failure:
        cause = failure.detail or f"no answer within {TIMEOUT} seconds"
        advice = f"{cause.removesuffix('.')}. {_CHECK_THE_ADDRESS}"
        raise Problem(cause if failure.cause is Cause.REFUSED else advice) from None


def _failure(error: Exception, secret: str) -> Undelivered:
    def shown(text: str) -> str:
        return one_line(mask_text(storable(text), [secret]), 200)

    if isinstance(error, aiosmtplib.SMTPResponseException):
        is_final = isinstance(error, _ABOUT_THIS_MAIL) and error.code >= 500
        return Undelivered(Cause.REFUSED, shown(f"{error.code} {error.message}"), is_final)
    if isinstance(error, OSError):
        return Undelivered(Cause.UNREACHABLE, reasons.of_network(error))
    return Undelivered(Cause.REFUSED, shown(str(error)))
