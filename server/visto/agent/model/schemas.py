"""Describes actions to a model as tools."""

import re
from collections.abc import Mapping

from pydantic_ai.tools import ToolDefinition

from visto.actions.values import as_number
from visto.agent.procedures.needs import offered_params
from visto.agent.situation import Situation
from visto.config import Param
from visto.i18n import words
from visto.protocol import Json

OFFER_PERSON = "offer_person"

_PROCEDURE = "Call it at once, with only the values that the visitor has given: it asks for the rest itself."
_TYPES = {"money": "number", "date": "string", "email": "string", "list": "array"}
_HINTS = {"date": "As YYYY-MM-DD.", "email": "An email address."}


def tools_for(situation: Situation) -> list[ToolDefinition]:
    tools = {
        name: _tool(name, action.description or words("en").pick(action.title or name), action.params)
        for name, action in situation.offered.items()
    }
    for name, procedure in situation.procedures.items():
        purpose = procedure.description or words("en").pick(procedure.title_or(name))
        tools[name] = _tool(name, f"{purpose} {_PROCEDURE}", offered_params(procedure, situation.actions))
    purpose = "Call this when you cannot answer a question. It gives the visitor a button to reach the team."
    tools.setdefault(OFFER_PERSON, _tool(OFFER_PERSON, purpose, {}))
    return [*tools.values()]


def _tool(name: str, description: str, params: Mapping[str, Param]) -> ToolDefinition:
    schema = {
        "type": "object",
        "properties": {key: _schema(param) for key, param in params.items()},
        "required": [key for key, param in params.items() if param.required],
        "additionalProperties": False,
    }
    # Not strict: a model that is forced to fit the schema invents the values that it lacks.
    return ToolDefinition(name=name, description=description, parameters_json_schema=schema, strict=False)


def _schema(param: Param) -> dict[str, Json]:
    notes = [
        param.description or (param.label and words("en").pick(param.label)),
        f"In {param.currency}, such as 12.5." if param.currency else _HINTS.get(param.type),
        param.must_be_mentioned and "Only as the visitor or a look-up gave it.",
    ]
    schema = {
        "type": _TYPES.get(param.type, param.type),
        "description": " ".join(note for note in notes if note) or None,
        "enum": param.choices,
        "pattern": param.pattern and _anchored(param.pattern),
        "maxLength": param.max_length,
        "minimum": None if param.min is None else as_number(param.min),
        "maximum": None if param.max is None else as_number(param.max),
        "items": param.of and _schema(param.of),
    }
    return {key: value for key, value in schema.items() if value is not None}


def _anchored(pattern: str) -> str:
    """JSON Schema searches for a pattern. llama.cpp makes a grammar of it, and takes only outer anchors."""
    if pattern.startswith("^") and pattern.endswith("$"):
        return pattern
    inner = re.sub(r"^\^|(?<!\\)\$$", "", pattern)
    return f"^({inner})$"
