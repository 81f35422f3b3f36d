"""An action as the team sees it, and who may change it."""

from typing import Literal

from pydantic import BaseModel, Field
from sqlmodel import col, select

from visto.actions import Catalog
from visto.actions.catalog import Entry
from visto.clock import Moment
from visto.config.values import write_duration
from visto.db import Page, Paging, Tx
from visto.db.tables import ActionVersion
from visto.db.tables.agent import Change
from visto.errors import Forbidden, NotFound
from visto.i18n import N_, Text
from visto.protocol import Json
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
    """The connections on which the member may make actions.

    A new action could imitate any other call on its connection. Only visto.toml can name an MCP tool.
    """
    return [name for name, one in access.config.connections.items() if one.url and _is_open(access, name)]


def has_a_say(access: Access, entry: Entry) -> bool:
    """Whether the member may change the action freely.

    Any editor may switch it off, or make it need approval.
    """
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


class ActionView(BaseModel):
    agent: str
    name: str
    source: Literal["file", "inbox"]
    version: int = Field(description="0 until a member changes it.")
    title: Text
    description: str
    writes: bool
    enabled: bool
    approval: bool
    decide_within: str
    approvers: list[str] | None
    switched: list[str] = Field(description="The switches that differ from visto.toml.")
    definition: dict[str, Json] | None = Field(
        description="Null for an action from visto.toml, whose call may hold values from the environment."
    )
    faults: dict[str, str] = Field(description="By key, why it no longer fits visto.toml and is not offered.")
    changed_by: str | None
    changed_at: Moment | None


class ActionVersionView(BaseModel):
    version: int
    change: Change
    settings: dict[str, Json]
    author: str
    at: Moment


def entries(tx: Tx, catalog: Catalog, access: Access, agent: str) -> list[Entry]:
    check_agent(access, agent, Permission.DECIDE)
    return [*catalog.entries(tx, agent).values()]


def entry_for(tx: Tx, catalog: Catalog, access: Access, agent: str, name: str) -> Entry:
    check_agent(access, agent, Permission.DECIDE)
    if not (entry := catalog.entries(tx, agent).get(name)):
        raise NotFound("No such action.")
    return entry


def view(entry: Entry) -> ActionView:
    action, saved = entry.usable, entry.saved
    return ActionView(
        agent=entry.agent,
        name=entry.name,
        source="file" if entry.original else "inbox",
        version=entry.version,
        title=(action and action.title) or entry.name,
        description=action.description if action else "",
        writes=not action or action.writes,
        enabled=bool(action and action.enabled),
        approval=not action or action.needs_approval,
        decide_within=write_duration(action.decide_within) if action else "1d",
        approvers=action.approvers if action else None,
        switched=[*entry.settings] if entry.original else [],
        definition=None if entry.original else entry.settings,
        faults=dict(entry.faults),
        changed_by=saved.author if saved else None,
        changed_at=saved.at if saved else None,
    )


def history(tx: Tx, access: Access, agent: str, name: str, paging: Paging) -> Page[ActionVersionView]:
    """The action's versions, newest first. They remain after it is deleted."""
    check_agent(access, agent, Permission.DECIDE)
    query = select(ActionVersion).where(col(ActionVersion.agent) == agent, col(ActionVersion.name) == name)
    return paging.read(tx, query, col(ActionVersion.number)).map(
        lambda row: ActionVersionView(
            version=row.number, change=row.change, settings=row.settings, author=row.author, at=row.at
        )
    )
