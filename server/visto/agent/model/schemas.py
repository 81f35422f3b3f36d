"""Describes an agent's actions and procedures, and Visto's own tools, to a model."""

import re
from collections.abc import Iterable, Mapping
from enum import StrEnum

from pydantic_ai.tools import ToolDefinition

from visto.actions.numbers import as_number
from visto.agent.procedures.needs import offered_params
from visto.agent.turn import TurnContext
from visto.config import Param
from visto.i18n import words
from visto.protocol import Json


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
_TYPES = {
    "money": "number",
    "date": "string",
    "email": "string",
    "phone": "string",
    "file": "string",
    "list": "array",
}
_HINTS = {
    "file": "The id of a file that the visitor has attached in this chat.",
    "date": "As YYYY-MM-DD.",
    "email": "An email address.",
    "phone": "With its country code, as +4930901820.",
    "money": "In the record's currency, such as 12.5.",
}
_LISTED = (
    "One of a list of the shop's. If you lack its value, call with what you have: the answer gives the list."
)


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
    schema = _object(params)
    # Not strict: a model that is forced to fit the schema invents the values that it lacks.
    return ToolDefinition(name=name, description=description, parameters_json_schema=schema, strict=False)


def _object(params: Mapping[str, Param]) -> dict[str, Json]:
    return {
        "type": "object",
        "properties": {key: _schema(param) for key, param in params.items()},
        "required": [key for key, param in params.items() if param.required],
        "additionalProperties": False,
    }


def _schema(param: Param) -> dict[str, Json]:
    labels = param.choices if isinstance(param.choices, dict) else {}
    notes = [
        param.description or (param.label and words("en").pick(param.label)),
        f"In {param.code}, such as 12.5." if param.code else _HINTS.get(param.type),
        *(f"{value}: {words('en').pick(label)}." for value, label in labels.items()),
        param.choices_from and _LISTED,
        param.allow_empty and "It may be empty.",
        param.must_be_mentioned and "Only as the visitor or a look-up gave it.",
    ]
    schema = {
        "type": _TYPES.get(param.type, param.type),
        "description": " ".join(note for note in notes if note) or None,
        "enum": param.choices and [*param.choices],
        "pattern": param.pattern and _anchored(param.pattern),
        "maxLength": param.max_length,
        "minimum": None if param.lowest is None else as_number(param.lowest),
        "maximum": None if param.highest is None else as_number(param.highest),
        "items": param.of and _schema(param.of),
        **(_object(param.fields) if param.fields else {}),
    }
    return {key: value for key, value in schema.items() if value is not None}


def _anchored(pattern: str) -> str:
    """JSON Schema searches for a pattern. llama.cpp makes a grammar of it, and takes only outer anchors."""
    if pattern.startswith("^") and pattern.endswith("$"):
        return pattern
    inner = re.sub(r"^\^|(?<!\\)\$$", "", pattern)
    return f"^({inner})$"
