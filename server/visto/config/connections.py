"""An outside API's address and credentials."""

import os
import re
import ssl
from functools import cache
from typing import Annotated, Literal, Self
from urllib.parse import parse_qsl, urlsplit

import httpx2
from babel.numbers import is_currency
from pydantic import Field, SecretStr, field_validator, model_validator

from visto.config.values import BaseUrl, Settings, Url, fault_at
from visto.masking import is_credential

HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
WITHOUT_PROXY = dict.fromkeys(("all://127.0.0.1", "all://localhost", "all://[::1]"))
"""Mounts for an HTTP client. To a proxy from the environment, these addresses would mean the proxy itself."""


def trusted_certificates() -> ssl.SSLContext:
    """One TLS context for all HTTP clients, since reading the certificates is slow."""
    return _certificates(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@cache
def _certificates(*_files: str | None) -> ssl.SSLContext:
    return httpx2.create_ssl_context()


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
    params: dict[str, str] = {}
    """Further fields of the request for a token, such as Auth0's `audience`."""
    header: str = "Authorization"
    """Any other header than this one carries the token without "Bearer"."""

    @field_validator("params")
    @classmethod
    def _not_a_key_of_its_own(cls, params: dict[str, str]) -> dict[str, str]:
        for name in params.keys() & {"client_id", "client_secret"}:
            raise ValueError(f'write "{name}" beside "params", not in it')
        return params

    @field_validator("header")
    @classmethod
    def _is_a_header(cls, name: str) -> str:
        if not HEADER_NAME.fullmatch(name):
            raise ValueError('write the name of a header, such as "X-Shopify-Access-Token"')
        return name


class Connection(Settings):
    url: BaseUrl | None = None
    mcp: Url | None = None
    """It is used as it is written, since its last slash or its query can matter."""
    headers: dict[str, SecretStr] = {}
    auth: Annotated[BasicAuth | OAuth2, Field(discriminator="type")] | None = None
    minor_digits: dict[str, Annotated[int, Field(ge=0, le=4, strict=True)]] = {}
    """By currency, where the API's minor units are not those of ISO 4217."""

    @property
    def address(self) -> str:
        return self.url or self.mcp or ""

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if self.url and self.mcp:
            raise fault_at("mcp", "a connection has url or mcp, not both. Make two connections")
        if not self.address:
            # As a fault of the whole table, it is not reported on top of a faulty address.
            raise ValueError("the address is missing. Give an API's as url, or an MCP server's as mcp")
        return self

    @field_validator("mcp")
    @classmethod
    def _can_be_stored(cls, address: str | None) -> str | None:
        parts = urlsplit(address or "")
        secrets = (
            name.lower() == "key" or is_credential(name, value) for name, value in parse_qsl(parts.query)
        )
        if parts.username or parts.password or any(secrets):
            raise ValueError("the address is stored with each request. Put its credential in headers or auth")
        return address

    @field_validator("minor_digits")
    @classmethod
    def _by_currency(cls, digits: dict[str, int]) -> dict[str, int]:
        for code in digits:
            if not is_currency(code):
                raise ValueError(f'"{code}" is no ISO 4217 code. Write it as in {{ ISK = 2 }}')
        return digits

    @field_validator("headers")
    @classmethod
    def _can_be_sent(cls, headers: dict[str, SecretStr]) -> dict[str, SecretStr]:
        trimmed = {name: value.get_secret_value().strip() for name, value in headers.items()}
        for name, value in trimmed.items():
            if not (HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
                raise ValueError(f'"{name}" must have a plain name, and one line of ASCII as its value')
        return {name: SecretStr(value) for name, value in trimmed.items()}
