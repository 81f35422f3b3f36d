"""An action as the team sees it."""

from typing import Literal

from pydantic import BaseModel, Field
from sqlmodel import col, select

from visto.actions import Catalog
from visto.actions.entries import Entry
from visto.approvals.views import Moment
from visto.config.values import write_duration
from visto.editing import rights
from visto.errors import NotFound
from visto.i18n import Text
from visto.protocol import Json
from visto.store import Page, Paging, Tx
from visto.store.tables import ActionVersion
from visto.store.tables.actions import Change
from visto.team import Access, Permission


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
    rights.check_agent(access, agent, Permission.DECIDE)
    return [*catalog.entries(tx, agent).values()]


def entry_for(tx: Tx, catalog: Catalog, access: Access, agent: str, name: str) -> Entry:
    rights.check_agent(access, agent, Permission.DECIDE)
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
    """Newest first. It outlives the action."""
    rights.check_agent(access, agent, Permission.DECIDE)
    query = select(ActionVersion).where(col(ActionVersion.agent) == agent, col(ActionVersion.name) == name)
    return paging.read(tx, query, col(ActionVersion.number)).map(
        lambda row: ActionVersionView(
            version=row.number, change=row.change, settings=row.settings, author=row.author, at=row.at
        )
    )
