"""Describes an agent's actions and procedures, and Visto's own tools, to a model."""

from collections.abc import Iterable, Mapping
from enum import StrEnum

from pydantic_ai.tools import ToolDefinition

from visto.actions.schemas import schema_of
from visto.agent.procedures.needs import offered_params
from visto.agent.turn import TurnContext
from visto.config import Param
from visto.i18n import words


class OwnTool(StrEnum):
    OFFER_PERSON = "offer_person"
    SEARCH = "search_knowledge"
    SHOW_REQUEST = "show_request"
    WITHDRAW = "withdraw_request"
    CLOSE_FORM = "close_form"


_REQUEST = Param(type="string", required=False, description="Its id. Needed only if there are several.")
_PURPOSES = {
    OwnTool.OFFER_PERSON: (
        "Call this when you cannot answer a question. It gives the visitor a button to reach the team."
    ),
    OwnTool.SEARCH: "Search the shop's written answers and articles.",
    OwnTool.SHOW_REQUEST: "Show the visitor where one of their requests stands, when they ask after it.",
    OwnTool.WITHDRAW: "Call this only when the visitor wants to take back a request made in this chat.",
    OwnTool.CLOSE_FORM: "Close the open form without sending it, only when the visitor gives it up.",
}
OWN_PARAMS = {
    OwnTool.SEARCH: {
        "query": Param(type="string", max_length=400, description="A question, a few words, or a title."),
        "part": Param(
            type="integer", required=False, min=1, description="To read on in the article with this title."
        ),
    },
    OwnTool.SHOW_REQUEST: {"request": _REQUEST},
    OwnTool.WITHDRAW: {"request": _REQUEST},
}

_PROCEDURE = "Call it at once, with only the values that the visitor has given: it asks for the rest itself."


def own_name(tool: OwnTool, context: TurnContext) -> str:
    """An action may have any name that providers accept, so Visto's tool gives way to it."""
    name = tool.value
    while name in context.actions or name in context.agent.procedures:
        name += "_"
    return name


def tools_for(context: TurnContext, own: Iterable[OwnTool]) -> list[ToolDefinition]:
    tools = [
        _tool(name, action.description or words("en").pick(action.title or name), action.params)
        for name, action in context.offered.items()
    ]
    for name, procedure in context.procedures.items():
        purpose = procedure.description or words("en").pick(procedure.title_or(name))
        tools.append(_tool(name, f"{purpose} {_PROCEDURE}", offered_params(procedure, context.actions)))
    return tools + [_tool(own_name(one, context), _PURPOSES[one], OWN_PARAMS.get(one, {})) for one in own]


def _tool(name: str, description: str, params: Mapping[str, Param]) -> ToolDefinition:
    schema = schema_of(params)
    # Not strict: a model that is forced to fit the schema invents the values that it lacks.
    return ToolDefinition(name=name, description=description, parameters_json_schema=schema, strict=False)
