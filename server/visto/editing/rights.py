"""Editing must not reach what `approvers`, or a limit to some agents, keep from a member."""

from visto.actions.entries import Entry
from visto.errors import Forbidden, NotFound
from visto.i18n import N_
from visto.team import Access, Permission


class NotAnApprover(Forbidden):
    code = "not_an_approver"

    def __init__(self) -> None:
        super().__init__(N_("Only a role among the approvers can make this change."))


def check_agent(access: Access, agent: str, permission: Permission) -> None:
    access.require(permission)
    if agent not in access.agents:
        raise NotFound("No such agent.")


def connections(access: Access) -> list[str]:
    """Those that they may make actions on. Any call of a connection can be imitated by another path."""
    return [name for name in access.config.connections if _is_open(access, name)]


def has_a_say(access: Access, entry: Entry) -> bool:
    """Whether they may change it at will. Any editor may switch it off, or make it need approval."""
    if not access.may(Permission.EDIT_ACTIONS):
        return False
    if not entry.action:
        return True
    connection = entry.action.connection or ""
    is_open = entry.original or connection not in access.config.connections or _is_open(access, connection)
    # A role that the file no longer has would otherwise leave a broken action that nobody can mend.
    approvers = [role for role in entry.action.approvers or () if role in access.config.deciding_roles]
    return bool(is_open) and access.may_decide(entry.agent, approvers or None)


def _is_open(access: Access, connection: str) -> bool:
    users = [
        (name, action)
        for name, agent in access.config.agents.items()
        for action in agent.actions.values()
        if action.connection == connection
    ]
    is_theirs = access.member.agents is None or any(access.sees(agent) for agent, _ in users)
    return is_theirs and all(
        access.member.role in action.approvers for _, action in users if action.approvers
    )
