"""A configured assistant, and its language model."""

from datetime import timedelta
from typing import Annotated, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import AfterValidator, Field, JsonValue, SecretStr, field_validator, model_validator

from visto.config.actions import Action
from visto.config.expressions import Path
from visto.config.hours import Hours
from visto.config.notifications import Notify
from visto.config.procedures import Procedure
from visto.config.values import Duration, Language, Name, Settings, Text, Url, fault_at

GUEST_FIELD: Path = ("visitor", "email")
"""All that is known of a guest."""


class ModelSettings(Settings):
    provider: Literal["openai", "anthropic", "azure", "google", "mistral", "ollama", "openrouter", "ag-ui"]
    name: str = ""
    """An AG-UI agent chooses its own model."""
    base_url: Url | None = None
    api_key: SecretStr | None = None
    api: Literal["responses", "chat"] | None = None
    timeout: Duration = timedelta(seconds=60)
    max_tokens: int = Field(8192, gt=0)
    max_steps: int = Field(12, ge=2, le=100)
    settings: dict[str, JsonValue] = Field({}, repr=False)  # Its headers may hold a key.

    @property
    def address(self) -> str | None:
        """`base_url` without its query."""
        return self.base_url and self.base_url.partition("?")[0].rstrip("/")

    @property
    def api_version(self) -> str | None:
        return dict(parse_qsl(urlsplit(self.base_url or "").query)).get("api-version")

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        parts = urlsplit(url or "")
        names = [name for name, _ in parse_qsl(parts.query)]
        if parts.fragment or parts.username or (parts.query and names != ["api-version"]):
            raise ValueError("write the address without a fragment, a user name or any query but api-version")
        return url

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if self.provider == "ag-ui" and not self.base_url:
            raise fault_at(
                "base_url", 'missing. Add the agent\'s address, such as "http://127.0.0.1:8100/agent"'
            )
        if self.provider != "ag-ui" and not self.name:
            raise fault_at("name", "missing. Add the model's name")
        headers = self.settings.get("extra_headers", {})
        if not (isinstance(headers, dict) and all(isinstance(value, str) for value in headers.values())):
            raise fault_at(
                "settings.extra_headers", 'write a table of strings, such as { X-Team = "support" }'
            )
        if self.provider == "azure" and not self.base_url:
            raise ValueError('add base_url = "https://RESOURCE.openai.azure.com"')
        if not (self.api_key or self.base_url or self.provider == "ollama"):
            raise ValueError('add api_key = "${MODEL_KEY}", or the base_url of a server that needs none')
        if (self.api or self.api_version) and self.provider not in ("openai", "azure"):
            raise ValueError('api and "?api-version=" are only for the providers openai and azure')
        return self


def origin_of(url: str) -> str:
    """An address's origin as a browser would write it."""
    parts = urlsplit(url.lower())
    default_port = {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    return f"{parts.scheme}://{parts.netloc.removesuffix(default_port).encode('idna').decode()}"


def _origin(url: str) -> str:
    if urlsplit(url).path.strip("/") or "*" in url:
        raise ValueError('write each site in full and without a path, such as "https://example.com"')
    return origin_of(url)


def is_site(entry: str) -> bool:
    """Whether an entry of `knowledge` is an address rather than a path."""
    return "://" in entry


def _source(entry: str) -> str:
    if not entry.strip():
        raise ValueError("name a file, a folder or an address")
    if not is_site(entry):
        return entry
    parts = urlsplit(entry := entry.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or " " in entry:
        raise ValueError('write a full address such as "https://example.com/help/"')
    if parts.username or parts.password or "*" in entry:
        raise ValueError("write the address without a user name or a *. All that is below it is read")
    return entry.partition("#")[0]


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
    knowledge: list[Annotated[str, AfterValidator(_source)]] = []
    identity_secret: Annotated[SecretStr, AfterValidator(_long_enough)] | None = None
    identity_audience: str | None = Field(None, min_length=1)
    guests: Literal["mail"] | None = None
    hours: Hours | None = None
    accept_requests: bool = True
    chat: bool = True
    model: ModelSettings | None = None
    notify: Notify = Notify()
    actions: dict[Name, Action] = {}
    procedures: dict[Name, Procedure] = {}

    def can_learn(self, needs: set[Path]) -> bool:
        """Whether any of its visitors can have these fields of `visitor`."""
        return bool(self.identity_secret) or needs <= ({GUEST_FIELD} if self.guests else set())
