"""Talks to the mail server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

import aiosmtplib
import httpx2

from visto.clock import Clock, system_clock
from visto.config import Config
from visto.config.notifications import Mail, mailbox
from visto.connections import new_http_client
from visto.connections.credentials import NoToken, Tokens
from visto.errors import Problem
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


class Security(NamedTuple):
    starts_tls: bool | None
    """None is "if the server offers it"."""
    checks_certificate: bool


def security_of(mail: Mail) -> Security:
    """A credential never crosses a network in the clear. What stays on this machine has no need of TLS."""
    if mail.url.is_tls:
        return Security(starts_tls=False, checks_certificate=True)
    if mail.url.host in _THIS_MACHINE:
        return Security(starts_tls=None, checks_certificate=False)
    return Security(starts_tls=True if mail.login[0] else None, checks_certificate=True)


class Mailer:
    def __init__(self, mail: Mail, http: httpx2.AsyncClient, clock: Clock) -> None:
        self._mail, self._http = mail, http
        self._tokens = Tokens(mail.auth, clock) if mail.auth else None

    async def send(self, delivery: Delivery, letter: Letter) -> None:
        if not (to := mailbox(delivery.recipient)):
            raise Undelivered(Cause.REFUSED, "not an address that mail can reach", is_final=True)
        sender = self._mail.sender
        message = mails.compose(sender, to, delivery, letter)
        options = [] if (to + sender.addr_spec).isascii() else ["SMTPUTF8"]
        async with self.signed_in() as server:
            await server.sendmail(sender.addr_spec, [to], message, mail_options=options)

    @asynccontextmanager
    async def signed_in(self) -> AsyncIterator[aiosmtplib.SMTP]:
        """Whatever goes wrong, on the way in or inside, is raised as `Undelivered`."""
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
            detail = f"the token address could not be reached ({type(error).__name__})"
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
        raise Problem(failure.detail or f"no answer within {TIMEOUT} seconds") from None


def _failure(error: Exception, secret: str) -> Undelivered:
    def shown(text: str) -> str:
        return one_line(mask_text(storable(text), [secret]), 200)

    if isinstance(error, aiosmtplib.SMTPResponseException):
        is_final = isinstance(error, _ABOUT_THIS_MAIL) and error.code >= 500
        return Undelivered(Cause.REFUSED, shown(f"{error.code} {error.message}"), is_final)
    return Undelivered(Cause.UNREACHABLE if isinstance(error, OSError) else Cause.REFUSED, shown(str(error)))
