"""The passkeys that members have."""

from typing import NamedTuple

from sqlmodel import col, select

from visto.db import SignalKind, Tx, audit, new_id
from visto.db.tables import Member, Passkey
from visto.errors import Conflict, NotFound, Problem
from visto.i18n import N_
from visto.team import Access

MOST, MAX_NAME_CHARS = 20, 100


class NewKey(NamedTuple):
    host: str
    credential_id: str
    public_key: str
    sign_count: int


def of(tx: Tx, member: Member) -> list[Passkey]:
    theirs = select(Passkey).where(col(Passkey.member_id) == member.id)
    return tx.all(theirs.order_by(col(Passkey.created_at), col(Passkey.id)))


def find(tx: Tx, credential_id: str) -> Passkey | None:
    return tx.first(select(Passkey).where(col(Passkey.credential_id) == credential_id))


def holders(tx: Tx) -> set[str]:
    """The ids of the members who have a passkey."""
    return set(tx.execute(select(Passkey.member_id).distinct()).scalars())


def checked_name(name: str) -> str | None:
    if len(name := " ".join(name.split())) > MAX_NAME_CHARS:
        raise Problem(N_("A name has at most 100 characters."))
    return name or None


def require_room(held: list[Passkey]) -> None:
    if len(held) >= MOST:
        raise Conflict(N_("You have 20 passkeys already. Remove one first."), code="too_many_passkeys")


def add(tx: Tx, member: Member, key: NewKey, name: str) -> None:
    """The caller has locked the member."""
    require_room(of(tx, member))
    if find(tx, key.credential_id):
        raise Conflict(N_("This device already has a passkey for your account."), code="passkey_exists")
    added = tx.insert(
        Passkey,
        id=new_id(),
        member_id=member.id,
        name=checked_name(name),
        host=key.host,
        credential_id=key.credential_id,
        public_key=key.public_key,
        sign_count=key.sign_count,
        created_at=tx.now,
    )
    _record(tx, member.email, "passkey_added", member, added)


def rename(tx: Tx, access: Access, id: str, name: str) -> None:
    passkey = tx.update(Passkey, _own(tx, access, id).id, name=checked_name(name))
    _record(tx, access.email, "passkey_renamed", access.member, passkey)


def remove(tx: Tx, access: Access, id: str) -> None:
    passkey, ways = _own(tx, access, id), access.config.sign_in
    others = [other for other in of(tx, access.member) if other.id != passkey.id]
    # An older one for another host is left from before Visto moved, and opens nothing.
    has_another = any(other.host == passkey.host or other.created_at > passkey.created_at for other in others)
    has_password = ways.passwords and tx.one(Member, access.member.id).password_hash
    if not (has_another or has_password or ways.oidc):
        raise Conflict(
            N_("This passkey is your only way to sign in. Add another first."), code="last_passkey"
        )
    _delete(tx, access.member, passkey, access.email)


def remove_all(tx: Tx, member: Member, *, by: str) -> None:
    for passkey in of(tx, member):
        _delete(tx, member, passkey, by)


def _own(tx: Tx, access: Access, id: str) -> Passkey:
    tx.lock(Member, access.member.id)
    passkey = tx.get(Passkey, id)
    if not passkey or passkey.member_id != access.member.id:
        raise NotFound("No such passkey.")
    return passkey


def _delete(tx: Tx, member: Member, passkey: Passkey, by: str) -> None:
    tx.delete(Passkey, col(Passkey.id) == passkey.id)
    _record(tx, by, "passkey_removed", member, passkey)


def _record(tx: Tx, by: str, event: str, member: Member, passkey: Passkey) -> None:
    audit.record(tx, by, event, member=member.email, id=passkey.id)
    tx.signal(SignalKind.MEMBER, member.id)
