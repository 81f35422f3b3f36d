"""Starts a session, by password or by one-time link."""

import asyncio

from visto.config import Config
from visto.db import Store, Tx, audit
from visto.db.ids import Signer
from visto.db.tables import AuthToken, Member
from visto.errors import Unauthorized
from visto.i18n import N_
from visto.team import auth_tokens, links, members, passwords
from visto.team.auth_tokens import LINKS, TokenKind
from visto.team.passkeys import stored as passkeys

_WRONG = N_("The email or the password is wrong.")


async def with_password(
    store: Store, config: Config, email: str, password: str, address: str, browser_proof: str
) -> str:
    """Returns the session's secret.

    An unknown email is handled like a member's, so nothing tells them apart.
    """
    passwords.require_allowed(config)
    email = members.normal_email(email)
    member, limits = await store.write(_count_try, store.signer, email, address, browser_proof)
    is_right = await asyncio.to_thread(passwords.matches, member.password_hash if member else None, password)
    if not (member and is_right):
        raise Unauthorized(_WRONG)
    return await store.write(_admit, member, limits)


async def with_link(store: Store, config: Config, secret: str, password: str, language: str) -> str:
    """Use up a one-time link. A link that sets a password also stores a new member's `language`."""
    link, _ = await store.read(links.find, config, secret)
    password_hash = None
    if link.kind != TokenKind.SIGN_IN_LINK and (password or not links.signs_in_alone(config, link)):
        passwords.require_allowed(config)
        password_hash = await asyncio.to_thread(passwords.hash_password, password)
    return await store.write(_use_link, config, secret, password_hash, language)


def start_afresh(tx: Tx, link: AuthToken, member: Member, password_hash: str | None, language: str) -> Member:
    """End every earlier way into the account, as a link gives it a new password or passkey."""
    # A reset: whoever had the old password or passkey may have made a token, or added a passkey.
    if member.password_hash or passkeys.of(tx, member) or link.kind == TokenKind.RESET_LINK:
        auth_tokens.revoke_tokens(tx, member, by=member.email)
    passkeys.remove_all(tx, member, by=member.email)
    auth_tokens.revoke_all(tx, member, TokenKind.SESSION, *LINKS)
    return tx.update(Member, member.id, password_hash=password_hash, language=member.language or language)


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


def _use_link(tx: Tx, config: Config, secret: str, password_hash: str | None, language: str) -> str:
    link, member = links.use(tx, config, secret)
    if password_hash:
        member = start_afresh(tx, link, member, password_hash, language)
        audit.record(tx, member.email, "password_set", member=member.email)
    else:
        auth_tokens.revoke_all(tx, member, TokenKind(link.kind))
        if link.kind == TokenKind.PASSWORD_LINK:
            audit.record(tx, member.email, "signed_in_by_link", member=member.email)
    return auth_tokens.issue(tx, member, TokenKind.SESSION)
