"""API tokens. A member makes only their own, so that the audit log names who acted."""

from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from visto.errors import Conflict, Forbidden, NotFound, Problem
from visto.i18n import N_
from visto.store import Topic, Tx
from visto.store.ids import digest
from visto.store.tables import Member, Pass
from visto.team import Access, Permission, managing, passes
from visto.team.passes import PassKind

MAX_NAME_CHARS = 100
MOST = 100


def held_by(tx: Tx, access: Access, member_id: str) -> SelectOfScalar[Pass]:
    is_own = member_id == access.member.id
    if not (is_own or managing.may_change(access, managing.member_for(tx, access, member_id))):
        raise Forbidden("This member has permissions that you lack, so you cannot see their tokens.")
    return select(Pass).where(col(Pass.member_id) == member_id, col(Pass.kind) == PassKind.TOKEN)


def of(tx: Tx, access: Access, member_id: str) -> list[Pass]:
    return tx.all(held_by(tx, access, member_id).order_by(col(Pass.created_at)))


def create(tx: Tx, access: Access, name: str) -> tuple[Pass, str]:
    """Returns the token's row and its secret."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_CHARS:
        raise Problem(N_("Give the token a name of at most 100 characters."))
    tx.lock(Member, access.member.id)  # A token that slipped past a removal would wake with a new invitation.
    member = access.fresh(tx).member
    if len(passes.tokens(tx, member)) >= MOST:
        raise Conflict(N_("A member has at most 100 tokens. Revoke one first."), code="too_many_tokens")
    secret = passes.issue(tx, member, PassKind.TOKEN, name=name, by=member.email)
    tx.signal(Topic.MEMBER, member.id)
    [token] = tx.all(select(Pass).where(col(Pass.digest) == digest(secret)))
    return token, secret


def revoke(tx: Tx, access: Access, token_id: str) -> None:
    token = tx.get(Pass, token_id)
    if not token or token.kind != PassKind.TOKEN:
        raise _missing()
    if token.member_id != access.member.id:
        if not access.may(Permission.MANAGE_MEMBERS):
            raise _missing()
        try:
            managing.take(tx, access, token.member_id)
        except NotFound:
            raise _missing() from None
    passes.revoke(tx, token, by=access.email)


def _missing() -> NotFound:
    return NotFound("No such token.")
