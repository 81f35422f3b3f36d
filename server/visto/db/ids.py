"""Opaque identifiers, secrets and their digests."""

import hashlib
import hmac
import secrets

import rfc8785

from visto.protocol import Json


def new_id() -> str:
    return secrets.token_hex(16)


def digest(data: Json) -> str:
    """SHA-256 of the canonical JSON form, so that equal data has one digest whatever its key order."""
    return hashlib.sha256(rfc8785.dumps(data)).hexdigest()


class Signer:
    """Signs with the installation's secret. The first part names the purpose, so a signature has one use."""

    def __init__(self, secret: str) -> None:
        self._secret = secret.encode()

    def sign(self, *parts: str) -> str:
        return hmac.new(self._secret, ascii(parts).encode(), "sha256").hexdigest()[:32]

    def verify(self, signature: str, *parts: str) -> bool:
        return signature.isascii() and hmac.compare_digest(signature, self.sign(*parts))
