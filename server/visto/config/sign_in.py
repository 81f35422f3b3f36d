"""How members may sign in."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr

from visto.config.connections import THIS_MACHINE
from visto.config.values import BaseUrl, Settings

DISCOVERY_PATH = "/.well-known/openid-configuration"
REDIRECT_PATH = "/inbox/sign-in/oidc/callback"


def is_secure(url: str) -> bool:
    """Whether nobody on the network can read or change what goes to this address."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    is_local = host in THIS_MACHINE or host.endswith(".localhost")
    return bool(host) and (parts.scheme == "https" or (parts.scheme == "http" and is_local))


def _issuer(url: str) -> str:
    if not is_secure(url):
        raise ValueError('write an address that starts with "https://". Only localhost may use "http://"')
    return url.removesuffix(DISCOVERY_PATH).rstrip("/")


class Oidc(Settings):
    issuer: Annotated[BaseUrl, AfterValidator(_issuer)]
    client_id: str = Field(min_length=1)
    client_secret: SecretStr = Field(min_length=1)
    name: str | None = Field(None, min_length=1, max_length=40)


class SignIn(Settings):
    passwords: bool = True
    oidc: Oidc | None = None
