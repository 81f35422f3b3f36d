"""API tokens. A member makes only their own, so that the audit log names who acted."""

from dataclasses import replace

from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from visto.config import Config
from visto.db import SignalKind, Tx, audit
from visto.db.ids import digest
from visto.db.tables import AuthToken, Member
from visto.errors import Conflict, Forbidden, NotFound, Problem, Unauthorized
from visto.i18n import N_
from visto.team import Access, Permission, access_of, auth_tokens, managing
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


def of_outside_agents(tx: Tx, access: Access) -> list[AuthToken]:
    """Those that the member may revoke."""
    team = [member for member in managing.everyone(tx, access) if managing.may_change(access, member)]
    held = (token for member in team for token in auth_tokens.tokens(tx, member))
    return [token for token in held if token.for_mcp or token.only_files]


def create(
    tx: Tx, access: Access, name: str, for_mcp: bool = False, by: str | None = None
) -> tuple[AuthToken, str]:
    """Returns the token's row and its secret."""
    if for_mcp:
        access.require(Permission.FILE)
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_CHARS:
        raise Problem(N_("Give the token a name of at most 100 characters."))
    # A token made during a removal would start to work if the member were invited again.
    tx.lock(Member, access.member.id)
    member = access.fresh(tx).member
    if len(auth_tokens.tokens(tx, member)) >= MOST:
        raise Conflict(N_("A member has at most 100 tokens. Revoke one first."), code="too_many_tokens")
    secret = auth_tokens.issue(tx, member, TokenKind.TOKEN, name=name, by=by or member.email)
    tx.signal(SignalKind.MEMBER, member.id)
    [token] = tx.all(select(AuthToken).where(col(AuthToken.digest) == digest(secret)))
    return tx.update(AuthToken, token.id, for_mcp=for_mcp), secret


def bearer(tx: Tx, config: Config, secret: str) -> tuple[AuthToken, Access]:
    token = auth_tokens.find(tx, secret, TokenKind.TOKEN)
    if not (token and (access := access_of(tx, config, token.member_id))):
        raise Unauthorized("This token is unknown, or was revoked.")
    is_an_agents = token.only_files or token.for_mcp
    return token, replace(access, outside_agent=(token.name or "") if is_an_agents else None)


def for_staff_api(tx: Tx, config: Config, secret: str) -> Access:
    token, access = bearer(tx, config, secret)
    if token.for_mcp:
        raise Forbidden("This token was made for an agent. It opens /mcp/{agent}, and not the staff API.")
    return access


def limit_to_filing(tx: Tx, token: AuthToken, access: Access) -> None:
    """Otherwise the agent could approve its request, switch approval off, or make a token that does."""
    if not access.only_files and tx.update_if(AuthToken, token.id, {"only_files": False}, only_files=True):
        audit.record(tx, access.email, "token_limited", member=access.email, id=token.id)
        tx.signal(SignalKind.MEMBER, token.member_id)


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
