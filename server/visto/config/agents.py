"""A configured assistant."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr

from visto.config.actions import Action
from visto.config.models import ModelSettings
from visto.config.notifications import Notify
from visto.config.procedures import Procedure
from visto.config.values import Language, Name, Settings, Text, Url


def origin_of(url: str) -> str:
    """An address's origin as a browser would write it."""
    parts = urlsplit(url.lower())
    default_port = {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    return f"{parts.scheme}://{parts.netloc.removesuffix(default_port).encode('idna').decode()}"


def _origin(url: str) -> str:
    if urlsplit(url).path.strip("/") or "*" in url:
        raise ValueError('write each site in full and without a path, such as "https://example.com"')
    return origin_of(url)


def _long_enough(secret: SecretStr) -> SecretStr:
    if len(secret.get_secret_value().encode()) < 32:
        raise ValueError(
            "shorter than 32 bytes, so it could be guessed from one JWT. Make a new one with "
            "`openssl rand -hex 32`, and have your site sign its JWTs with it too"
        )
    return secret


class Agent(Settings):
    name: Text = "Visto"
    greeting: Text | None = None
    languages: list[Language] = Field(["en", "es", "de", "fr", "it"], min_length=1)
    origins: list[Annotated[Url, AfterValidator(_origin)]] = []
    links: list[Annotated[Url, AfterValidator(_origin)]] = []
    instructions: str = ""
    knowledge: list[str] = []
    identity_secret: Annotated[SecretStr, AfterValidator(_long_enough)] | None = None
    identity_audience: str | None = Field(None, min_length=1)
    accept_requests: bool = True
    chat: bool = True
    model: ModelSettings | None = None
    notify: Notify = Notify()
    actions: dict[Name, Action] = {}
    procedures: dict[Name, Procedure] = {}
