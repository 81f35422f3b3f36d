"""API tokens. A member makes only their own, so that the audit log names who acted."""

from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from visto.db import SignalKind, Tx
from visto.db.ids import digest
from visto.db.tables import AuthToken, Member
from visto.errors import Conflict, Forbidden, NotFound, Problem
from visto.i18n import N_
from visto.team import Access, Permission, auth_tokens, managing
from visto.team.auth_tokens import TokenKind

MAX_NAME_CHARS = 100
MOST = 100


def held_by(tx: Tx, access: Access, member_id: str) -> SelectOfScalar[AuthToken]:
    is_own = member_id == access.member.id
    if not (is_own or managing.may_change(access, managing.member_for(tx, access, member_id))):
        raise Forbidden("This member has permissions that you lack, so you cannot see their tokens.")
    return select(AuthToken).where(
        col(AuthToken.member_id) == member_id, col(AuthToken.kind) == TokenKind.TOKEN
    )


def of(tx: Tx, access: Access, member_id: str) -> list[AuthToken]:
    return tx.all(held_by(tx, access, member_id).order_by(col(AuthToken.created_at)))


def create(tx: Tx, access: Access, name: str) -> tuple[AuthToken, str]:
    """Returns the token's row and its secret."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_CHARS:
        raise Problem(N_("Give the token a name of at most 100 characters."))
    # A token made during a removal would start to work if the member were invited again.
    tx.lock(Member, access.member.id)
    member = access.fresh(tx).member
    if len(auth_tokens.tokens(tx, member)) >= MOST:
        raise Conflict(N_("A member has at most 100 tokens. Revoke one first."), code="too_many_tokens")
    secret = auth_tokens.issue(tx, member, TokenKind.TOKEN, name=name, by=member.email)
    tx.signal(SignalKind.MEMBER, member.id)
    [token] = tx.all(select(AuthToken).where(col(AuthToken.digest) == digest(secret)))
    return token, secret


def revoke(tx: Tx, access: Access, token_id: str) -> None:
    token = tx.get(AuthToken, token_id)
    if not token or token.kind != TokenKind.TOKEN:
        raise _missing()
    if token.member_id != access.member.id:
        if not access.may(Permission.MANAGE_MEMBERS):
            raise _missing()
        try:
            managing.take(tx, access, token.member_id)
        except NotFound:
            raise _missing() from None
    auth_tokens.revoke(tx, token, by=access.email)


def _missing() -> NotFound:
    return NotFound("No such token.")
