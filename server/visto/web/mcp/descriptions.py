"""The tools, as an outside agent reads of them."""

from collections.abc import Collection, Mapping
from enum import StrEnum

from mcp.types import Tool, ToolAnnotations

from visto.actions import Catalog, NamedAction
from visto.actions.schemas import schema_of
from visto.approvals.over_mcp import offer
from visto.approvals.over_mcp.following import LONGEST_WAIT
from visto.config import Param
from visto.db import Tx
from visto.i18n import words
from visto.protocol import Json, State

INSTRUCTIONS = (
    "Tools that change something file a request, which the team may have to approve. They answer at once. "
    'Never say that something was done until its request has the state "succeeded".'
)


class OwnTool(StrEnum):
    STATUS = "request_status"
    WITHDRAW = "withdraw_request"


def _option(description: str, max_length: int) -> Param:
    return Param(type="string", required=False, max_length=max_length, description=description)


OPTIONS = {
    "visto_thread": _option("Your id for this case, such as a ticket's. Keep it when you call again.", 200),
    "visto_note": _option("Why you ask, for the person who decides.", 1000),
    "visto_again": _option(
        "Only to have the same done once more, on purpose: the id of the earlier, ended request.", 64
    ),
}
_REQUEST = Param(type="string", max_length=64, description="The `request` that a tool answered with.")
_WAIT = f"Wait this long for it to end. More than {LONGEST_WAIT} counts as {LONGEST_WAIT}."
OWN_PARAMS = {
    OwnTool.STATUS: {
        "request": _REQUEST,
        "wait_seconds": Param(type="number", required=False, min=0, description=_WAIT),
    },
    OwnTool.WITHDRAW: {"request": _REQUEST},
}

_FILES = (
    'This only files a request{decided}. Nothing is done until {status} says "succeeded". '
    "The same call again files nothing, and answers with the earlier request, even if that has ended."
)
_STATUS = (
    "Where a request of yours stands. It has ended once it is succeeded, failed, rejected, expired or "
    'withdrawn, and only "succeeded" means that it was done. "uncertain" and "paused" mean that it may have '
    "been done, and is being checked. The team may have changed the data: `payload` is what they approved. "
    "They may also file a failed or expired request again: then ask for the status of `filed_again_as`."
)
_STATE = {"type": "string", "enum": [str(state) for state in State if state is not State.REHEARSED]}
_RECEIPT: dict[str, Json] = {"request": {"type": "string"}, "state": _STATE}
_STANDING: dict[str, Json] = _RECEIPT | {
    "payload": {"type": "object"},
    "result": {"description": "What may be shown of the answer to it, or null."},
    "reason": {"type": ["string", "null"]},
    "filed_again_as": {"type": ["string", "null"], "description": "The request that has replaced it."},
}


def own_names(taken: Collection[str]) -> dict[OwnTool, str]:
    """An action may have any name, so Visto's tool gives way to it."""

    def free(name: str) -> str:
        return free(f"{name}_") if name in taken else name

    return {tool: free(tool.value) for tool in OwnTool}


def options_of(action: NamedAction) -> dict[str, Param]:
    return {name: option for name, option in OPTIONS.items() if name not in action.params}


def tools(tx: Tx, catalog: Catalog, agent: str) -> list[Tool]:
    actions = offer.actions(tx, catalog, agent)
    names = own_names(actions)
    return [
        *(_of_action(action, names[OwnTool.STATUS]) for action in actions.values()),
        Tool(
            name=names[OwnTool.STATUS],
            description=_STATUS,
            input_schema=schema_of(OWN_PARAMS[OwnTool.STATUS]),
            output_schema=_with_all(_STANDING),
            annotations=ToolAnnotations(read_only_hint=True),
        ),
        Tool(
            name=names[OwnTool.WITHDRAW],
            description="Take back a request of yours that is still pending.",
            input_schema=schema_of(OWN_PARAMS[OwnTool.WITHDRAW]),
            output_schema=_with_all(_RECEIPT),
            annotations=ToolAnnotations(read_only_hint=False, idempotent_hint=True),
        ),
    ]


def _of_action(action: NamedAction, status: str) -> Tool:
    title = words("en").pick(action.title or action.name)
    purpose, options = action.description or f"{title}.", options_of(action)
    if action.is_filed:
        decided = ", which the team decides on" if offer.needs_a_member(action) else ""
        purpose = f"{purpose} {_FILES.format(decided=decided, status=status)}"
    else:
        options.pop("visto_again", None)
    return Tool(
        name=action.name,
        title=title,
        description=purpose,
        input_schema=schema_of(offer.params_of(action.params) | options),
        output_schema=_with_all(_RECEIPT) if action.is_filed else None,
        annotations=ToolAnnotations(read_only_hint=not action.is_filed, idempotent_hint=True),
    )


def _with_all(properties: Mapping[str, Json]) -> dict[str, Json]:
    return {"type": "object", "properties": properties, "required": [*properties]}
