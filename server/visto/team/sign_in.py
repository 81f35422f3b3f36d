"""Starts a session, by password or by one-time link."""

import asyncio

from visto.config import Config
from visto.db import Store, Tx, audit
from visto.db.ids import Signer
from visto.db.tables import AuthToken, Member
from visto.errors import NotFound, Unauthorized
from visto.i18n import N_
from visto.team import Access, auth_tokens, managing, members, passwords
from visto.team.auth_tokens import LINKS, TokenKind

_WRONG = N_("The email or the password is wrong.")


async def with_password(store: Store, email: str, password: str, address: str, browser_proof: str) -> str:
    """Returns the session's secret.

    An unknown email is handled like a member's, so nothing tells them apart.
    """
    email = members.normal_email(email)
    member, limits = await store.write(_count_try, store.signer, email, address, browser_proof)
    is_right = await asyncio.to_thread(passwords.matches, member.password_hash if member else None, password)
    if not (member and is_right):
        raise Unauthorized(_WRONG)
    return await store.write(_admit, member, limits)


async def with_link(store: Store, config: Config, secret: str, password: str, language: str) -> str:
    """Use up a one-time link. A link that sets a password also stores a new member's `language`."""
    kind, _ = await store.read(link, config, secret)
    is_new_password = kind is TokenKind.PASSWORD_LINK
    password_hash = await asyncio.to_thread(passwords.hash_password, password) if is_new_password else None
    return await store.write(_use_link, config, secret, password_hash, language)


def link(tx: Tx, config: Config, secret: str) -> tuple[TokenKind, Member]:
    found = _live_link(tx, config, secret)
    return TokenKind(found.kind), tx.one(Member, found.member_id)


def sign_out(tx: Tx, secret: str) -> None:
    if session := auth_tokens.find(tx, secret, TokenKind.SESSION):
        auth_tokens.revoke(tx, session)


def _count_try(
    tx: Tx, signer: Signer, email: str, address: str, proof: str
) -> tuple[Member | None, passwords.Limits]:
    member = members.find(tx, email)
    is_known = member and passwords.is_their_browser(signer, member, proof)
    limits = passwords.from_their_browser(email) if is_known else passwords.from_anywhere(email, address)
    passwords.count(tx, limits)
    return member, limits


def _admit(tx: Tx, checked: Member, limits: passwords.Limits) -> str:
    member = tx.lock(Member, checked.id)
    # The password was reset during the check.
    if not member or member.password_hash != checked.password_hash:
        raise Unauthorized(_WRONG)
    passwords.was_right(tx, limits)
    return auth_tokens.issue(tx, member, TokenKind.SESSION)


def _live_link(tx: Tx, config: Config, secret: str) -> AuthToken:
    """A link lasts only while its maker could make it again: visto.toml may have changed a role."""
    if not (found := auth_tokens.find(tx, secret, *LINKS)):
        raise _spent()
    if found.made_by:
        maker = members.find(tx, found.made_by)
        if not (maker and managing.may_change(Access(maker, config), tx.one(Member, found.member_id))):
            raise _spent()
    return found


def _use_link(tx: Tx, config: Config, secret: str, password_hash: str | None, language: str) -> str:
    found = _live_link(tx, config, secret)
    member = tx.lock(Member, found.member_id)
    if not (member and auth_tokens.revoke(tx, found)):
        raise _spent()
    if password_hash:
        if member.password_hash:  # A reset: whoever knew the old password may have made a token.
            auth_tokens.revoke_tokens(tx, member, by=member.email)
        tx.update(Member, member.id, password_hash=password_hash, language=member.language or language)
        auth_tokens.revoke_all(tx, member, TokenKind.SESSION, *LINKS)
        audit.record(tx, member.email, "password_set", member=member.email)
    return auth_tokens.issue(tx, member, TokenKind.SESSION)


def _spent() -> NotFound:
    return NotFound("This link was used already, or has expired.")
