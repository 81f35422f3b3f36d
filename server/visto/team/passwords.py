"""Argon2 hashes, slow on purpose: call these off the event loop and outside transactions."""

import unicodedata
from functools import cache
from threading import BoundedSemaphore

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from visto.errors import Problem
from visto.protocol import storable

MIN_CHARS, MAX_CHARS = 8, 1024

_hasher = PasswordHasher()
_memory = BoundedSemaphore(2)  # Each hash takes 64 MiB.


def hash_password(password: str) -> str:
    if not MIN_CHARS <= len(password) <= MAX_CHARS:
        raise Problem(f"A password has between {MIN_CHARS} and {MAX_CHARS} characters.", code="bad_password")
    with _memory:
        return _hasher.hash(_normal(password))


def matches(password_hash: str | None, password: str) -> bool:
    """Takes as long without a hash as with one, so that timing does not tell who is a member."""
    against = password_hash or _decoy()
    try:
        with _memory:
            return _hasher.verify(against, _normal(password[:MAX_CHARS])) and password_hash is not None
    except VerificationError:
        return False


def _normal(password: str) -> str:
    return unicodedata.normalize("NFKC", storable(password))


@cache
def _decoy() -> str:
    return _hasher.hash("")
