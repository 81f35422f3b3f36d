"""Starts a session, by password or by one-time link."""

import asyncio
from datetime import timedelta

from visto.errors import NotFound, RateLimited, Unauthorized
from visto.i18n import N_
from visto.store import Store, Tx, audit, rates
from visto.store.tables import Member
from visto.team import members, passes, passwords
from visto.team.passes import PassKind

TRIES_PER_ACCOUNT, TRIES_PER_ADDRESS = 10, 50
WINDOW = timedelta(minutes=15)
LINKS = (PassKind.SIGN_IN_LINK, PassKind.PASSWORD_LINK)

_ACCOUNT, _ADDRESS = "sign-in as", "sign-in from"
_WRONG = N_("The email or the password is wrong.")
_TOO_MANY = N_("Too many tries. Wait 15 minutes, then try again.")


async def with_password(store: Store, email: str, password: str, address: str) -> str:
    """Returns the session's secret. A stranger's email takes the same path as a member's."""
    email = members.normal_email(email)
    member = await store.write(_count_try, email, address)
    is_right = await asyncio.to_thread(passwords.matches, member.password_hash if member else None, password)
    if not (member and is_right):
        raise Unauthorized(_WRONG)
    return await store.write(_admit, member, address)


async def with_link(store: Store, secret: str, password: str, language: str) -> str:
    """Uses the link up. One that sets a password also gives a new member `language` for their mails."""
    kind, _ = await store.read(link, secret)
    is_new_password = kind is PassKind.PASSWORD_LINK
    password_hash = await asyncio.to_thread(passwords.hash_password, password) if is_new_password else None
    return await store.write(_use_link, secret, password_hash, language)


def link(tx: Tx, secret: str) -> tuple[PassKind, Member]:
    if not (found := passes.find(tx, secret, *LINKS)):
        raise _spent()
    return PassKind(found.kind), tx.one(Member, found.member_id)


def sign_out(tx: Tx, secret: str) -> None:
    if session := passes.find(tx, secret, PassKind.SESSION):
        passes.revoke(tx, session)


def count_guess(tx: Tx, email: str) -> None:
    if not rates.allow(tx, _ACCOUNT, email, limit=TRIES_PER_ACCOUNT, per=WINDOW):
        raise RateLimited(_TOO_MANY)


def forget_guesses(tx: Tx, email: str) -> None:
    rates.forget(tx, _ACCOUNT, email)


def _count_try(tx: Tx, email: str, address: str) -> Member | None:
    """Counted before the password is checked, so that guesses sent at once cannot pass the limit."""
    if not rates.allow(tx, _ADDRESS, address, limit=TRIES_PER_ADDRESS, per=WINDOW):
        raise RateLimited(_TOO_MANY)
    count_guess(tx, email)
    return members.find(tx, email)


def _admit(tx: Tx, checked: Member, address: str) -> str:
    member = tx.lock(Member, checked.id)
    if not member or member.password_hash != checked.password_hash:  # It was reset while it was checked.
        raise Unauthorized(_WRONG)
    rates.give_back(tx, _ADDRESS, address)
    return _start(tx, member)


def _use_link(tx: Tx, secret: str, password_hash: str | None, language: str) -> str:
    found = passes.find(tx, secret, *LINKS)
    member = tx.lock(Member, found.member_id) if found else None
    if not (found and member and passes.revoke(tx, found)):
        raise _spent()
    if password_hash:
        tx.update(Member, member.id, password_hash=password_hash, language=member.language or language)
        passes.revoke_all(tx, member, PassKind.SESSION, *LINKS)
        audit.record(tx, member.email, "password_set", member=member.email)
    return _start(tx, member)


def _start(tx: Tx, member: Member) -> str:
    forget_guesses(tx, member.email)
    return passes.issue(tx, member, PassKind.SESSION)


def _spent() -> NotFound:
    return NotFound("This link was used already, or has expired.")
