"""The address that passkeys belong to, and why some addresses cannot have any."""

from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Self
from urllib.parse import urlsplit

from visto.config.connections import THIS_MACHINE
from visto.config.sign_in import is_secure
from visto.errors import Conflict
from visto.i18n import N_

_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Site:
    host: str
    origin: str

    @classmethod
    def at(cls, url: str, asked_host: str | None = None) -> Self:
        """A server on 127.0.0.1 can also be opened as localhost, where browsers allow passkeys."""
        parts = urlsplit(url)
        host = parts.hostname or ""
        if host in THIS_MACHINE and asked_host == "localhost":
            host = asked_host
        with suppress(UnicodeError):
            host = host.encode("idna").decode()
        port = "" if parts.port in (None, _DEFAULT_PORTS.get(parts.scheme)) else f":{parts.port}"
        return cls(host, f"{parts.scheme}://{host}{port}")

    @property
    def obstacle(self) -> str | None:
        """Why browsers refuse passkeys here, as a sentence to translate."""
        if self.host in ("127.0.0.1", "::1"):
            return N_("Passkeys do not work at an IP address. To use one, open this page at localhost.")
        with suppress(ValueError):
            ip_address(self.host)
            return N_("Passkeys do not work at an IP address. They need a domain name and HTTPS.")
        return None if is_secure(self.origin) else N_("Passkeys need HTTPS, which this address does not use.")

    def require_usable(self) -> None:
        if self.obstacle:
            raise Conflict(self.obstacle, code="no_passkeys_here")
