"""Reading, switching, making and deleting actions."""

from pydantic import BaseModel, Field, StrictBool, StrictInt, field_validator

from visto.actions.editing import changes, views
from visto.actions.editing.views import ActionVersionView, ActionView
from visto.actions.restrictions import OPERATORS_KEYS
from visto.config.values import read_duration, write_duration
from visto.i18n import Text
from visto.protocol import Json
from visto.team import Permission
from visto.web.api.operations import Caller, Input, Listing, Operations, Paged

operations = Operations("Actions")

_SEEN = "The version that was looked at."
_KEYS = f"The keys of an action in visto.toml, except these: {', '.join(OPERATORS_KEYS)}."


class AgentView(BaseModel):
    id: str
    name: Text
    connections: list[str] = Field(description="Those that the caller may make actions on.")


class Switches(Input):
    """A switch that is left out stays. Null sets it back to visto.toml, or to the default."""

    enabled: StrictBool | None = None
    approval: StrictBool | None = None
    decide_within: str | None = Field(None, examples=["4h"])
    version: StrictInt | None = Field(None, description=_SEEN)

    @field_validator("decide_within")
    @classmethod
    def _a_duration(cls, text: str | None) -> str | None:
        return None if text is None else write_duration(read_duration(text))


class NewAction(Input):
    name: str
    definition: dict[str, Json] = Field(description=_KEYS)


class Redefinition(Input):
    version: StrictInt = Field(description=_SEEN)
    definition: dict[str, Json] = Field(description=_KEYS)


class SeenVersion(Input):
    version: int = Field(description=_SEEN)


@operations.get("/agents", None)
async def list_agents(caller: Caller) -> Listing[AgentView]:
    """List the caller's agents."""
    access = caller.access
    connections = views.connections(access) if access.may(Permission.EDIT_ACTIONS) else []
    agents = [
        AgentView(id=id, name=access.config.agents[id].name, connections=connections) for id in access.agents
    ]
    return Listing[AgentView](items=agents, next=None)


@operations.get("/agents/{agent}/actions", Permission.DECIDE)
async def list_actions(caller: Caller, agent: str) -> Listing[ActionView]:
    """List all of an agent's actions, those from visto.toml first."""
    entries = await caller.store.read(views.entries, caller.services.catalog, caller.access, agent)
    return Listing[ActionView](items=[views.view(entry) for entry in entries], next=None)


@operations.post(
    "/agents/{agent}/actions", Permission.EDIT_ACTIONS, status=201, conflicts=("too_many_actions", "in_use")
)
async def create_action(caller: Caller, agent: str, body: NewAction) -> ActionView:
    """Make an action on a connection from visto.toml."""
    catalog = caller.services.catalog
    return views.view(
        await caller.store.write(changes.create, catalog, caller.access, agent, body.name, body.definition)
    )


@operations.get("/agents/{agent}/actions/{name}", Permission.DECIDE)
async def get_action(caller: Caller, agent: str, name: str) -> ActionView:
    """Read an action."""
    return views.view(
        await caller.store.read(views.entry_for, caller.services.catalog, caller.access, agent, name)
    )


@operations.patch(
    "/agents/{agent}/actions/{name}", Permission.EDIT_ACTIONS, conflicts=("stale_version", "in_use")
)
async def switch_action(caller: Caller, agent: str, name: str, body: Switches) -> ActionView:
    """Set an action's switches.

    Requests that are already waiting keep their deadline, and still need a decision.
    """
    switches, catalog = body.model_dump(exclude_unset=True, exclude={"version"}), caller.services.catalog
    return views.view(
        await caller.store.write(changes.switch, catalog, caller.access, agent, name, switches, body.version)
    )


@operations.put(
    "/agents/{agent}/actions/{name}",
    Permission.EDIT_ACTIONS,
    conflicts=("stale_version", "read_only", "in_use"),
)
async def change_action(caller: Caller, agent: str, name: str, body: Redefinition) -> ActionView:
    """Replace an action that was made in the inbox."""
    changed = await caller.store.write(
        changes.change, caller.services.catalog, caller.access, agent, name, body.version, body.definition
    )
    return views.view(changed)


@operations.delete(
    "/agents/{agent}/actions/{name}",
    Permission.EDIT_ACTIONS,
    conflicts=("stale_version", "read_only", "in_use"),
)
async def delete_action(caller: Caller, agent: str, name: str, query: SeenVersion) -> None:
    """Delete an action that was made in the inbox.

    Its waiting requests can no longer be carried out.
    """
    await caller.store.write(
        changes.delete, caller.services.catalog, caller.access, agent, name, query.version
    )


@operations.get("/agents/{agent}/actions/{name}/versions", Permission.DECIDE)
async def list_action_versions(
    caller: Caller, agent: str, name: str, query: Paged
) -> Listing[ActionVersionView]:
    """List what members have saved of an action, newest first, even after it is deleted."""
    return Listing[ActionVersionView].of(
        await caller.store.read(views.history, caller.access, agent, name, query.paging)
    )
