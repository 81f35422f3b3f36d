"""Where mail, Slack messages and webhooks go."""

import base64
import re
from contextlib import suppress
from dataclasses import dataclass, field
from email.headerregistry import Address
from typing import Annotated, Self
from urllib.parse import unquote, urlsplit

from pydantic import (
    AfterValidator,
    Field,
    PlainValidator,
    SecretStr,
    TypeAdapter,
    field_validator,
    model_validator,
)

from visto.config.connections import OAuth2
from visto.config.values import BaseUrl, Settings, Url

MIN_SECRET_BYTES = 24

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
    """One plain address, with its domain in ASCII. None if the text is anything else."""
    local, _, domain = (text := text.strip()).partition("@")
    if len(text) <= 254 and _MAILBOX.fullmatch(text):
        with suppress(UnicodeError):
            return f"{local}@{domain.lower().encode('idna').decode()}"
    return None


def public_mailbox(text: str) -> str | None:
    """For what a visitor types. "sam@gmail" is a slip, and no host on the mail server's own network."""
    found = mailbox(text)
    return found if found and "." in found.partition("@")[2] else None


def _server(url: object) -> MailServer:
    # Split by hand, so that a password from the environment may hold "@", "/" or "#" as it is.
    scheme, _, rest = str(url).strip().partition("://")
    login, _, place = rest.rpartition("@")
    username, _, password = login.partition(":")
    if unquote(password) != password:
        raise ValueError(
            'its password has a "%" escape, which may or may not be part of the password. Move the user and '
            "the password out of the url, to mail.username and mail.password, which are taken as they are"
        )
    with suppress(ValueError):
        parts, is_tls = urlsplit(f"//{place}"), scheme == "smtps"
        is_bare = parts.netloc == place.rstrip("/") and " " not in place
        if scheme in ("smtp", "smtps") and parts.hostname and parts.port != 0 and is_bare:
            port = parts.port or (465 if is_tls else 587)
            return MailServer(parts.hostname, port, is_tls, unquote(username) or None, password or None)
    raise ValueError('write "smtp://HOST:587", or "smtps://…" for TLS from the start')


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


def _signing_secret(secret: str) -> SecretStr:
    encoded = secret.strip().removeprefix("whsec_").rstrip("=")
    with suppress(ValueError):
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
        if len(key) >= MIN_SECRET_BYTES:
            return SecretStr(f"whsec_{base64.b64encode(key).decode()}")
    raise ValueError(
        f'write "whsec_" and the base64 of at least {MIN_SECRET_BYTES} random bytes. '
        "Make one with `echo whsec_$(openssl rand -base64 32)`, and give it to the receiver too"
    )


def _signing_secrets(given: object) -> tuple[SecretStr, ...]:
    secrets = given if isinstance(given, list) else [given]
    if not 1 <= len(secrets) <= 2:
        raise ValueError("write one secret, or a list of the new and the old one while you change it")
    return tuple(_signing_secret(str(secret)) for secret in secrets)


def _slack_secret(secret: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]+", text := secret.get_secret_value().strip()):
        raise ValueError("copy it from the Slack app's settings. It is not empty, and has no spaces")
    return SecretStr(text)


def _channel_id(text: str) -> str:
    if not re.fullmatch(r"[CG][A-Z0-9]{1,30}", text := text.strip()):
        raise ValueError(
            "write the channel's ID, such as \"C0123456789\". Slack shows it in the channel's details"
        )
    return text


SecretUrl = Annotated[SecretStr, AfterValidator(_secret_url)]
SlackSecret = Annotated[SecretStr, AfterValidator(_slack_secret)]


class Mail(Settings):
    url: Annotated[MailServer, PlainValidator(_server)]
    sender: Annotated[Address, PlainValidator(_sender)] = Field(alias="from")
    username: SecretStr | None = None
    password: SecretStr | None = None
    auth: OAuth2 | None = None

    @property
    def login(self) -> tuple[str | None, str]:
        """The user and the password, wherever they were given. OAuth2 signs in as the sender by default."""
        username = self.username.get_secret_value() if self.username else self.url.username
        password = self.password.get_secret_value() if self.password else self.url.password
        return username or (self.sender.addr_spec if self.auth else None), password or ""

    @model_validator(mode="after")
    def _one_way_to_sign_in(self) -> Self:
        username, password = self.login
        if (self.username and self.url.username) or (self.password and self.url.password):
            raise ValueError("the user or the password is given twice. Remove it from the url")
        if password and self.auth:
            raise ValueError("give either a password or auth, not both")
        if password and not username:
            raise ValueError("a password needs a username")
        return self


class Webhook(Settings):
    url: SecretUrl
    secrets: Annotated[tuple[SecretStr, ...], PlainValidator(_signing_secrets)] = Field(alias="secret")


class Slack(Settings):
    bot_token: SlackSecret
    signing_secret: SlackSecret | None = None
    app_token: SlackSecret | None = None
    api_url: BaseUrl = "https://slack.com/api"

    @model_validator(mode="after")
    def _can_get_presses(self) -> Self:
        if not (self.signing_secret or self.app_token):
            raise ValueError("add signing_secret for signed requests, or app_token for Socket Mode")
        if self.bot_token.get_secret_value().startswith("xapp-"):
            raise ValueError(
                'bot_token starts with "xoxb-". A token that starts with "xapp-" is the app_token'
            )
        if self.app_token and self.app_token.get_secret_value().startswith("xoxb-"):
            raise ValueError(
                'app_token starts with "xapp-". A token that starts with "xoxb-" is the bot_token'
            )
        return self


class Notify(Settings):
    slack: SecretUrl | None = None
    slack_channel: Annotated[str, AfterValidator(_channel_id)] | None = None
    webhooks: list[Webhook] = []

    @field_validator("webhooks")
    @classmethod
    def _each_once(cls, webhooks: list[Webhook]) -> list[Webhook]:
        if len({webhook.url for webhook in webhooks}) < len(webhooks):
            raise ValueError("two of them have the same url. Remove one")
        return webhooks
