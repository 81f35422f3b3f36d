"""Limits how often a password can be guessed, without letting a stranger's guesses lock its member out."""

from datetime import timedelta

from visto.errors import RateLimited
from visto.i18n import N_
from visto.store import Tx, rates
from visto.store.ids import Signer
from visto.store.tables import Member

WINDOW = timedelta(minutes=15)

Limits = dict[tuple[str, ...], int]
"""The most wrong tries in a window, by what they are counted under. The narrowest comes first."""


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
    """For a browser in which they have signed in. A new password voids it."""
    return signer.sign(*_proven(member))


def is_their_browser(signer: Signer, member: Member, proof: str) -> bool:
    return signer.verify(proof, *_proven(member))


def count(tx: Tx, limits: Limits) -> None:
    """Call it before the password is checked, so that guesses sent at once cannot pass a limit."""
    for key, limit in limits.items():
        if not rates.allow(tx, *key, limit=limit, per=WINDOW):
            raise RateLimited(N_("Too many tries. Wait 15 minutes, then try again."))


def was_right(tx: Tx, limits: Limits) -> None:
    """Their own typos are forgotten. The wider counts keep what others have guessed."""
    own, *shared = limits
    rates.forget(tx, *own)
    for key in shared:
        rates.give_back(tx, *key)


def _proven(member: Member) -> tuple[str, ...]:
    return "known browser", member.id, member.password_hash or ""
