"""Where mail, Slack messages and webhooks go."""

import base64
import re
from contextlib import suppress
from dataclasses import dataclass, field
from email.headerregistry import Address
from typing import Annotated
from urllib.parse import unquote, urlsplit

from pydantic import AfterValidator, Field, PlainValidator, SecretStr, TypeAdapter, field_validator

from visto.config.values import Settings, Url

MIN_SECRET_BYTES = 16

_ATOM = r"[\w!#$%&'*+/=^`{|}~-]+"
_MAILBOX = re.compile(rf"{_ATOM}(\.{_ATOM})*@[\w-]+(\.[\w-]+)*")
_SENDER = re.compile(r'"?(?P<name>[^<>]*?)"?\s*<(?P<mailbox>[^<>]+)>')
_URL: TypeAdapter[str] = TypeAdapter(Url)


@dataclass(frozen=True)
class MailServer:
    host: str
    port: int
    is_tls: bool
    username: str | None = field(repr=False)
    password: str | None = field(repr=False)


def mailbox(text: str) -> str | None:
    """One plain address, with its domain as DNS spells it; None for anything else."""
    local, _, domain = (text := text.strip()).partition("@")
    if len(text) <= 254 and _MAILBOX.fullmatch(text):
        with suppress(UnicodeError):
            return f"{local}@{domain.lower().encode('idna').decode()}"
    return None


def _server(url: object) -> MailServer:
    # Split by hand, so that a password from the environment may hold "@", "/" or "#" as it is.
    scheme, _, rest = str(url).strip().partition("://")
    login, _, place = rest.rpartition("@")
    username, _, password = map(unquote, login.partition(":"))
    with suppress(ValueError):
        parts, is_tls = urlsplit(f"//{place}"), scheme == "smtps"
        is_bare = parts.netloc == place.rstrip("/") and " " not in place
        if scheme in ("smtp", "smtps") and parts.hostname and parts.port != 0 and is_bare:
            port = parts.port or (465 if is_tls else 587)
            return MailServer(parts.hostname, port, is_tls, username or None, password if username else None)
    raise ValueError('write "smtp://USER:PASSWORD@HOST:587", or "smtps://…" for TLS from the start')


def _sender(given: object) -> Address:
    named = _SENDER.fullmatch(text := str(given).strip())
    if not (text.isprintable() and (found := mailbox(named["mailbox"] if named else text))):
        raise ValueError('write one address, such as "Visto <visto@example.com>"')
    return Address(named["name"] if named else "", *found.split("@"))


def _secret_url(url: SecretStr) -> SecretStr:
    try:
        return SecretStr(_URL.validate_python(url.get_secret_value()))
    except ValueError:
        raise ValueError('write a full address such as "https://example.com/hooks"') from None


def _signing_secret(secret: SecretStr) -> SecretStr:
    encoded = secret.get_secret_value().strip().removeprefix("whsec_").rstrip("=")
    with suppress(ValueError):
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
        if len(key) >= MIN_SECRET_BYTES:
            return SecretStr(f"whsec_{base64.b64encode(key).decode()}")
    raise ValueError(
        f'write "whsec_" and the base64 of at least {MIN_SECRET_BYTES} random bytes. '
        "Make one with: echo whsec_$(openssl rand -base64 32)"
    )


SecretUrl = Annotated[SecretStr, AfterValidator(_secret_url)]


class Mail(Settings):
    url: Annotated[MailServer, PlainValidator(_server)]
    sender: Annotated[Address, PlainValidator(_sender)] = Field(alias="from")


class Webhook(Settings):
    url: SecretUrl
    secret: Annotated[SecretStr, AfterValidator(_signing_secret)]


class Notify(Settings):
    slack: SecretUrl | None = None
    webhooks: list[Webhook] = []

    @field_validator("webhooks")
    @classmethod
    def _each_once(cls, webhooks: list[Webhook]) -> list[Webhook]:
        if len({webhook.url for webhook in webhooks}) < len(webhooks):
            raise ValueError("two of them have the same url. Remove one")
        return webhooks
