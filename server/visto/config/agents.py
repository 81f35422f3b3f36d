"""A configured assistant."""

from datetime import timedelta
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr, model_validator

from visto.config.actions import Action
from visto.config.notifications import Notify
from visto.config.procedures import Procedure
from visto.config.values import BaseUrl, Duration, Language, Name, Settings, Text, Url


def origin_of(url: str) -> str:
    """An address's origin as a browser would write it."""
    parts = urlsplit(url.lower())
    default_port = {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    return f"{parts.scheme}://{parts.netloc.removesuffix(default_port).encode('idna').decode()}"


def _origin(url: str) -> str:
    if urlsplit(url).path.strip("/") or "*" in url:
        raise ValueError('write each site in full and without a path, such as "https://example.com"')
    return origin_of(url)


class ModelSettings(Settings):
    provider: Literal["openai", "anthropic"]
    name: str = Field(min_length=1)
    base_url: BaseUrl | None = None
    api_key: SecretStr | None = None
    timeout: Duration = timedelta(seconds=60)
    max_tokens: int = Field(1024, gt=0)

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if not (self.api_key or self.base_url):
            raise ValueError('add api_key = "${MODEL_KEY}", or the base_url of a server that needs none')
        return self


class Agent(Settings):
    name: Text = "Visto"
    greeting: Text | None = None
    languages: list[Language] = Field(["en", "es", "de", "fr", "it"], min_length=1)
    origins: list[Annotated[Url, AfterValidator(_origin)]] = []
    instructions: str = ""
    knowledge: list[str] = []
    identity_secret: SecretStr | None = Field(None, min_length=1)
    accept_requests: bool = True
    chat: bool = True
    model: ModelSettings | None = None
    notify: Notify = Notify()
    actions: dict[Name, Action] = {}
    procedures: dict[Name, Procedure] = {}
