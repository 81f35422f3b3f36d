"""The language model that answers for an agent."""

from datetime import timedelta
from typing import Literal, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import Field, JsonValue, SecretStr, field_validator, model_validator

from visto.config.values import Duration, Settings, Url


class ModelSettings(Settings):
    provider: Literal["openai", "anthropic", "azure", "google", "mistral", "ollama", "openrouter"]
    name: str = Field(min_length=1)
    base_url: Url | None = None
    api_key: SecretStr | None = None
    api: Literal["responses", "chat"] | None = None
    timeout: Duration = timedelta(seconds=60)
    max_tokens: int = Field(8192, gt=0)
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
        if self.provider == "azure" and not self.base_url:
            raise ValueError('add base_url = "https://RESOURCE.openai.azure.com"')
        if not (self.api_key or self.base_url or self.provider == "ollama"):
            raise ValueError('add api_key = "${MODEL_KEY}", or the base_url of a server that needs none')
        if (self.api or self.api_version) and self.provider not in ("openai", "azure"):
            raise ValueError('api and "?api-version=" are only for the providers openai and azure')
        return self
