"""An outside API's address and credentials."""

from typing import Annotated, Literal

from pydantic import Field, SecretStr, field_validator

from visto.config.action_checks import HEADER_NAME
from visto.config.values import BaseUrl, Settings, Url

WITHOUT_PROXY = dict.fromkeys(("all://127.0.0.1", "all://localhost", "all://[::1]"))
"""Mounts for an HTTP client. To a proxy from the environment, these addresses would mean the proxy itself."""


class BasicAuth(Settings):
    type: Literal["basic"]
    username: SecretStr
    password: SecretStr = SecretStr("")


class OAuth2(Settings):
    type: Literal["oauth2"]
    token_url: Url
    client_id: str
    client_secret: SecretStr
    scope: str | None = None
    client_auth: Literal["body", "basic"] = "body"


class Connection(Settings):
    url: BaseUrl
    headers: dict[str, SecretStr] = {}
    auth: Annotated[BasicAuth | OAuth2, Field(discriminator="type")] | None = None

    @field_validator("headers")
    @classmethod
    def _can_be_sent(cls, headers: dict[str, SecretStr]) -> dict[str, SecretStr]:
        trimmed = {name: value.get_secret_value().strip() for name, value in headers.items()}
        for name, value in trimmed.items():
            if not (HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
                raise ValueError(f'"{name}" must have a plain name, and one line of ASCII as its value')
        return {name: SecretStr(value) for name, value in trimmed.items()}
