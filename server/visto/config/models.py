"""The language model that answers for an agent."""

from datetime import timedelta
from typing import Literal, Self

from pydantic import Field, SecretStr, model_validator

from visto.config.values import BaseUrl, Duration, Settings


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
