"""Who is on the team. These functions trust their caller; managing.py checks a member's rights first."""

import re
import unicodedata
from collections.abc import Sequence

from sqlmodel import col, select

from visto.config import Config
from visto.config.values import suggest
from visto.db import SignalKind, Tx, audit, new_id
from visto.db.tables import AuthToken, Member, Passkey, ReadMark
from visto.errors import Conflict, NotFound, Problem
from visto.protocol import storable


def normal_email(email: str) -> str:
    return storable(email).strip().lower()


def everyone(tx: Tx) -> list[Member]:
    return tx.all(select(Member).where(col(Member.removed_at).is_(None)).order_by(col(Member.email)))


def find(tx: Tx, email: str) -> Member | None:
    member = _ever(tx, email)
    return member if member and not member.removed_at else None


def vouched_for(tx: Tx, email: str) -> Member | None:
    """The member whose address Slack or a sign-in provider has confirmed.

    Lower case turns some signs into letters, such as the Kelvin sign into a k, and that is another mailbox.
    """
    return find(tx, email) if unicodedata.is_normalized("NFKC", email) else None


def named(tx: Tx, email: str) -> Member:
    if not (member := find(tx, email)):
        known = [member.email for member in everyone(tx)]
        first = f"The team is empty. Add them first: visto member add {email} --role owner"
        raise NotFound(f'No member "{email}". {suggest(email, known) if known else first}')
    return member


def takes_mail(member: Member) -> bool:
    """Whether to mail the member. Not before they have joined, since an invitation may have a typo."""
    return member.wants_mail and member.joined_at is not None


def check_rights(config: Config, role: str, agents: Sequence[str] | None) -> None:
    if role not in config.grants:
        raise Problem(f'No role "{role}". {suggest(role, config.grants)}')
    for agent in set(agents or ()) - config.agents.keys():
        raise Problem(f'No agent "{agent}". {suggest(agent, config.agents)}')


def add(
    tx: Tx,
    config: Config,
    email: str,
    role: str,
    agents: Sequence[str] | None = None,
    *,
    password_hash: str | None = None,
    by: str = audit.SYSTEM,
) -> Member:
    email = normal_email(email)
    if len(email) > 254 or not re.fullmatch(r"[\w.!#$%&'*+/^`{|}~-]+@[\w-]+(\.[\w-]+)*", email):
        raise Problem(f'"{email[:254]}" is not an email address.', code="bad_email")
    check_rights(config, role, agents)
    seen = sorted(set(agents)) if agents else None
    if not (member := _ever(tx, email)):
        member = tx.insert(Member, id=new_id(), email=email, created_at=tx.now, role=role, agents=seen)
    elif not member.removed_at:
        raise Conflict(f"{email} is already a member.", code="already_member")
    audit.record(tx, by, "member_added", member=email, role=role, agents=seen)
    tx.signal(SignalKind.MEMBER, member.id)
    tx.delete(ReadMark, col(ReadMark.member_id) == member.id)
    tx.delete(AuthToken, col(AuthToken.member_id) == member.id)  # One may have been made during the removal.
    joined_at = tx.now if password_hash else None
    return tx.update(
        Member,
        member.id,
        password_hash=password_hash,
        joined_at=joined_at,
        removed_at=None,
        role=role,
        agents=seen,
        # Whoever is invited again starts afresh: the address may be someone else's by now.
        name=None,
        language=None,
        time_zone=None,
        wants_mail=True,
    )


def remove(tx: Tx, member: Member, *, by: str = audit.SYSTEM) -> None:
    """The row stays, so that past decisions and replies keep their author."""
    tx.update(Member, member.id, removed_at=tx.now, password_hash=None)
    tx.delete(AuthToken, (col(AuthToken.member_id) == member.id) | (col(AuthToken.made_by) == member.email))
    tx.delete(Passkey, col(Passkey.member_id) == member.id)
    audit.record(tx, by, "member_removed", member=member.email)
    tx.signal(SignalKind.MEMBER, member.id)


def _ever(tx: Tx, email: str) -> Member | None:
    return tx.first(select(Member).where(col(Member.email) == normal_email(email)))
