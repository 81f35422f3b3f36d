"""What a member changes for themselves."""

import asyncio
from zoneinfo import ZoneInfo

from sqlmodel import col

from visto import i18n
from visto.config.values import find_time_zone
from visto.db import SignalKind, Store, Tx, audit
from visto.db.ids import digest
from visto.db.tables import AuthToken, Member
from visto.errors import Problem
from visto.i18n import N_
from visto.team import Access, auth_tokens, passwords
from visto.team.auth_tokens import TokenKind

MAX_NAME_CHARS = 100


def choose_language(tx: Tx, access: Access, language: str | None) -> None:
    if language is not None and language not in i18n.languages():
        raise Problem(N_("The inbox does not have this language."))
    tx.update(Member, access.member.id, language=language)


def remember_time_zone(tx: Tx, access: Access, zone: ZoneInfo) -> None:
    """For their mails, which are read without a browser."""
    tx.update(Member, access.member.id, time_zone=zone.key)


def time_zone_of(access: Access) -> ZoneInfo:
    return find_time_zone(access.member.time_zone) or access.config.server.time_zone


def choose_name(tx: Tx, access: Access, name: str | None) -> None:
    """Visitors see it on the member's replies."""
    name = " ".join((name or "").split())
    if len(name) > MAX_NAME_CHARS:
        raise Problem(N_("A name has at most 100 characters."))
    tx.update(Member, access.member.id, name=name or None)
    tx.signal(SignalKind.MEMBER, access.member.id)


def choose_mail(tx: Tx, access: Access, wants_mail: bool) -> None:
    tx.update(Member, access.member.id, wants_mail=wants_mail)
    tx.signal(SignalKind.MEMBER, access.member.id)


async def change_password(
    store: Store, access: Access, current: str, new: str, *, session: str | None = None
) -> None:
    """Ends every session but `session`. In a session, a first password needs no `current`."""
    passwords.require_allowed(access.config)
    member = access.member
    if member.password_hash or not session:
        await store.write(passwords.count, passwords.while_signed_in(member.email))
        if not await asyncio.to_thread(passwords.matches, member.password_hash, current):
            raise _wrong()
    await store.write(_replace, member, await asyncio.to_thread(passwords.hash_password, new), session)


def _replace(tx: Tx, checked: Member, password_hash: str, session: str | None) -> None:
    member = tx.lock(Member, checked.id)
    is_signed_in = not session or auth_tokens.find(tx, session, TokenKind.SESSION)
    if not (member and is_signed_in) or member.password_hash != checked.password_hash:  # Reset meanwhile.
        raise _wrong()
    tx.update(Member, member.id, password_hash=password_hash)
    others = col(AuthToken.kind) != TokenKind.TOKEN, col(AuthToken.digest) != digest(session)
    tx.delete(AuthToken, col(AuthToken.member_id) == member.id, *others)
    passwords.was_right(tx, passwords.while_signed_in(member.email))
    audit.record(tx, member.email, "password_set", member=member.email)
    tx.signal(SignalKind.MEMBER, member.id)


def _wrong() -> Problem:
    return Problem(N_("This is not your current password."), code="wrong_password")
