"""Argon2 hashes, and limits on guessing that let no stranger lock a member out."""

import unicodedata
from datetime import timedelta
from functools import cache
from threading import BoundedSemaphore

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from visto.config import Config
from visto.db import Tx, rates
from visto.db.ids import Signer
from visto.db.tables import Member
from visto.errors import Conflict, Problem, RateLimited
from visto.i18n import N_
from visto.protocol import storable

MIN_CHARS, MAX_CHARS = 8, 1024
WINDOW = timedelta(minutes=15)

_hasher = PasswordHasher()
_memory = BoundedSemaphore(2)  # Each hash takes 64 MiB.


Limits = dict[tuple[str, ...], int]
"""The most wrong tries in a window, by what they are counted under. The narrowest comes first."""


def require_allowed(config: Config) -> None:
    if not config.sign_in.passwords:
        raise Conflict(N_("Passwords are switched off for this team."), code="passwords_off")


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


def from_anywhere(email: str, address: str) -> Limits:
    return {
        ("sign-in as, from", email, address): 10,
        ("sign-in from", address): 50,
        ("sign-in as", email): 50,
    }


def from_their_browser(email: str) -> Limits:
    return {("sign-in again as", email): 10}


def while_signed_in(email: str) -> Limits:
    return {("current password of", email): 10}


def browser_proof(signer: Signer, member: Member) -> str:
    """A cookie value that shows the member has signed in with this browser. A new password voids it."""
    return signer.sign(*_proof_parts(member))


def is_their_browser(signer: Signer, member: Member, proof: str) -> bool:
    return signer.verify(proof, *_proof_parts(member))


def count(tx: Tx, limits: Limits) -> None:
    """Count a try. Call it before checking the password, so that parallel guesses cannot pass a limit."""
    for key, limit in limits.items():
        if not rates.allow(tx, *key, limit=limit, per=WINDOW):
            raise RateLimited(N_("Too many tries. Wait 15 minutes, then try again."))


def was_right(tx: Tx, limits: Limits) -> None:
    """After a right password: reset the narrowest count, and take this try off the wider ones."""
    own, *shared = limits
    rates.forget(tx, *own)
    for key in shared:
        rates.give_back(tx, *key)


def _proof_parts(member: Member) -> tuple[str, ...]:
    return "known browser", member.id, member.password_hash or ""
