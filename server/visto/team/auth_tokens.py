"""Sessions, API tokens and one-time links: random secrets of which only the digest is stored."""

import secrets
from datetime import timedelta
from enum import StrEnum

import sqlalchemy as sa
from sqlmodel import col, select

from visto.config import Config
from visto.db import Prepared, SignalKind, Tx, audit, new_id
from visto.db.ids import digest
from visto.db.tables import AuthToken, Member
from visto.protocol import storable
from visto.team.access import Access, access_of


class TokenKind(StrEnum):
    SESSION = "session"
    TOKEN = "token"
    PASSWORD_LINK = "password_link"
    """An invitation or a reset. Without passwords, it leads to a passkey or the provider."""
    RESET_LINK = "reset_link"
    """What "Forgot your password?" mails. Anyone can ask for one, so it replaces no other link."""
    SIGN_IN_LINK = "sign_in_link"


LINKS = (TokenKind.SIGN_IN_LINK, TokenKind.PASSWORD_LINK, TokenKind.RESET_LINK)

_LIFETIMES = {
    TokenKind.SESSION: timedelta(days=14),
    TokenKind.PASSWORD_LINK: timedelta(days=3),
    TokenKind.RESET_LINK: timedelta(hours=1),
    TokenKind.SIGN_IN_LINK: timedelta(days=1),
}
_BY_DIGEST = Prepared(select(AuthToken).where(col(AuthToken.digest) == sa.bindparam("digest")))


def issue(tx: Tx, member: Member, kind: TokenKind, *, name: str | None = None, by: str = audit.SYSTEM) -> str:
    """Returns the secret, which cannot be shown again. A new link replaces the member's earlier one."""
    if kind not in LINKS and not member.joined_at:
        tx.update(Member, member.id, joined_at=tx.now)
    if kind in LINKS and kind is not TokenKind.RESET_LINK:
        revoke_all(tx, member, kind)
    secret = _new_secret()
    lifetime = _LIFETIMES.get(kind)
    issued = tx.insert(
        AuthToken,
        id=new_id(),
        digest=digest(secret),
        kind=kind,
        member_id=member.id,
        name=name,
        made_by=by if kind in LINKS and by != audit.SYSTEM else None,
        created_at=tx.now,
        expires_at=tx.now + lifetime if lifetime else None,
    )
    if kind is not TokenKind.SESSION:
        audit.record(tx, by, f"{kind}_created", member=member.email, id=issued.id)
    return secret


def copy(tx: Tx, link: AuthToken) -> str:
    """A second secret for a link, whose first cannot be read. Using either ends both."""
    secret = _new_secret()
    tx.insert(
        AuthToken,
        id=new_id(),
        digest=digest(secret),
        kind=link.kind,
        member_id=link.member_id,
        made_by=link.made_by,
        created_at=tx.now,
        expires_at=link.expires_at,
    )
    return secret


def _new_secret() -> str:
    return f"visto_{secrets.token_urlsafe(32)}"


def link_to(base_url: str, secret: str) -> str:
    return f"{base_url}/inbox/link/{secret}"


def find(tx: Tx, secret: str, *kinds: TokenKind) -> AuthToken | None:
    found = tx.first(_BY_DIGEST, digest=digest(storable(secret)))
    is_live = found and found.kind in kinds and not (found.expires_at and found.expires_at <= tx.now)
    return found if is_live else None


def holder(tx: Tx, config: Config, secret: str, kind: TokenKind) -> Access | None:
    found = find(tx, secret, kind)
    return access_of(tx, config, found.member_id) if found else None


def tokens(tx: Tx, member: Member | None = None) -> list[AuthToken]:
    query = (
        select(AuthToken).where(col(AuthToken.kind) == TokenKind.TOKEN).order_by(col(AuthToken.created_at))
    )
    return tx.all(query.where(col(AuthToken.member_id) == member.id) if member else query)


def revoke(tx: Tx, held: AuthToken, *, by: str = audit.SYSTEM) -> bool:
    """False if it was gone already, as when two requests race for a one-time link."""
    if not tx.delete(AuthToken, col(AuthToken.id) == held.id):
        return False
    if held.kind == TokenKind.TOKEN:
        audit.record(tx, by, "token_revoked", member=tx.one(Member, held.member_id).email, id=held.id)
    tx.signal(SignalKind.MEMBER, held.member_id)
    return True


def revoke_all(tx: Tx, member: Member, *kinds: TokenKind) -> None:
    tx.delete(AuthToken, col(AuthToken.member_id) == member.id, col(AuthToken.kind).in_(kinds))
    tx.signal(SignalKind.MEMBER, member.id)


def revoke_tokens(tx: Tx, member: Member, *, by: str) -> None:
    for token in tokens(tx, member):
        revoke(tx, token, by=by)


def drop_expired(tx: Tx, limit: int) -> None:
    expired = select(AuthToken.id).where(col(AuthToken.expires_at) < tx.now).limit(limit)
    tx.delete(AuthToken, col(AuthToken.id).in_(expired.with_for_update(skip_locked=True)))
