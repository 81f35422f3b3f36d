"""Inviting, changing and removing members. Nobody can give or change rights that they lack."""

from collections.abc import Sequence
from types import EllipsisType
from typing import Final

from sqlmodel import col, select

from visto.db import Page, Paging, SignalKind, Tx, audit
from visto.db.tables import AuthToken, Member, Setting
from visto.errors import Conflict, Forbidden, NotFound, Problem
from visto.i18n import N_
from visto.team import Access, Permission, auth_tokens, members
from visto.team.auth_tokens import TokenKind
from visto.team.passkeys import stored as passkeys

OWNER = "owner"
UNCHANGED: Final = ...

Agents = Sequence[str] | None
"""None is every agent, also those configured later."""


def everyone(tx: Tx, access: Access) -> list[Member]:
    access.require(Permission.MANAGE_MEMBERS)
    return [member for member in members.everyone(tx) if _covers(access, member.agents)]


def page(tx: Tx, access: Access, paging: Paging) -> Page[Member]:
    seen = select(Member).where(col(Member.id).in_([member.id for member in everyone(tx, access)]))
    return paging.read(tx, seen, col(Member.created_at), col(Member.id))


def member_for(tx: Tx, access: Access, member_id: str) -> Member:
    access.require(Permission.MANAGE_MEMBERS)
    member = tx.get(Member, member_id)
    if not member or member.removed_at or not _covers(access, member.agents):
        raise NotFound("No such member.")
    return member


def may_give(access: Access, role: str) -> bool:
    """Whether the member may give this role, or change a member who has it."""
    return access.config.grants.get(role, frozenset()) <= access.permissions


def may_change(access: Access, member: Member) -> bool:
    manages = access.may(Permission.MANAGE_MEMBERS)
    return manages and _covers(access, member.agents) and may_give(access, member.role)


def invite(tx: Tx, access: Access, email: str, role: str, agents: Agents) -> tuple[Member, str]:
    """Returns the new member and the secret of their link."""
    access = _lock_team(tx, access)
    _check_grant(access, role, agents)
    member = members.add(tx, access.config, email, role, agents, by=access.email)
    return member, auth_tokens.issue(tx, member, TokenKind.PASSWORD_LINK, by=access.email)


def change(tx: Tx, access: Access, member_id: str, role: str | None, agents: Agents | EllipsisType) -> Member:
    """A role of None stays as it is."""
    access, member = take(tx, access, member_id)
    role = role or member.role
    agents = member.agents if isinstance(agents, EllipsisType) else agents
    _check_grant(access, role, agents)
    members.check_rights(access.config, role, [*set(agents or ()) - set(member.agents or ())])
    agents = sorted(set(agents)) if agents else None
    if (role, agents) == (member.role, member.agents):
        return member
    changed = tx.update(Member, member.id, role=role, agents=agents)
    _keep_an_owner(tx, member)
    # Whoever made a link may have kept it, so it must not gain rights, or outlast its maker's.
    auth_tokens.revoke_all(tx, member, *auth_tokens.LINKS)
    if not may_change(Access(changed, access.config), member):
        tx.delete(AuthToken, col(AuthToken.made_by) == member.email)
    audit.record(tx, access.email, "member_changed", member=member.email, role=role, agents=agents)
    tx.signal(SignalKind.MEMBER, member.id)
    return changed


def remove(tx: Tx, access: Access, member_id: str) -> None:
    access, member = take(tx, access, member_id)
    members.remove(tx, member, by=access.email)
    _keep_an_owner(tx, member)


def reset_password(tx: Tx, access: Access, member_id: str) -> tuple[Member, str]:
    """The old password, passkeys, sessions and tokens end now, in case someone else has them."""
    access, member = take(tx, access, member_id)
    if member.id == access.member.id:
        raise Conflict(N_("Change your own password in your profile."), code="own_password")
    member = tx.update(Member, member.id, password_hash=None)
    auth_tokens.revoke_all(tx, member, TokenKind.SESSION, *auth_tokens.LINKS)
    passkeys.remove_all(tx, member, by=access.email)
    auth_tokens.revoke_tokens(tx, member, by=access.email)
    return member, auth_tokens.issue(tx, member, TokenKind.PASSWORD_LINK, by=access.email)


def take(tx: Tx, access: Access, member_id: str) -> tuple[Access, Member]:
    """The member to change, if the caller may change them, and the caller's current rights."""
    access = _lock_team(tx, access)
    member = member_for(tx, access, member_id)
    if not may_give(access, member.role):
        raise Forbidden(f'The role "{member.role}" has permissions that "{access.member.role}" lacks.')
    return access, member


def _lock_team(tx: Tx, access: Access) -> Access:
    """Make changes to the team one at a time, or two owners could each remove the other."""
    tx.insert_if_new(Setting, name="team", value="")
    tx.lock(Setting, "team")
    access = access.fresh(tx)
    access.require(Permission.MANAGE_MEMBERS)
    return access


def _covers(access: Access, agents: Agents) -> bool:
    return access.member.agents is None or (agents is not None and all(map(access.sees, agents)))


def _check_grant(access: Access, role: str, agents: Agents) -> None:
    if agents is not None and not agents:
        raise Problem(N_("Choose at least one agent."), code="no_agent")
    if not may_give(access, role):
        raise Forbidden(f'The role "{role}" has permissions that "{access.member.role}" lacks.')
    if not _covers(access, agents):
        raise Forbidden(f"You can only give your own agents: {', '.join(access.agents)}.")


def _keep_an_owner(tx: Tx, was: Member) -> None:
    """Keep one owner for all agents. An owner of only some could never give the others back."""
    owners = [member for member in members.everyone(tx) if member.role == OWNER]
    if was.role == OWNER and not any(owner.agents is None or was.agents is not None for owner in owners):
        raise Conflict(
            N_("The team needs an owner for all agents. Make someone else an owner first."), code="last_owner"
        )
