"""Describes params to a model, as JSON Schema."""

import re
from collections.abc import Mapping

from visto.actions.numbers import as_number
from visto.config import Param
from visto.i18n import words
from visto.protocol import Json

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


def schema_of(params: Mapping[str, Param]) -> dict[str, Json]:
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
        **(schema_of(param.fields) if param.fields else {}),
    }
    return {key: value for key, value in schema.items() if value is not None}


def _anchored(pattern: str) -> str:
    """JSON Schema searches for a pattern. llama.cpp makes a grammar of it, and takes only outer anchors."""
    if pattern.startswith("^") and pattern.endswith("$"):
        return pattern
    inner = re.sub(r"^\^|(?<!\\)\$$", "", pattern)
    return f"^({inner})$"
