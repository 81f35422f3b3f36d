"""Puts the files that a visitor has just sent in the chat into a form's empty file fields."""

from collections.abc import Sequence
from datetime import timedelta

from visto.chat import log
from visto.db import Tx
from visto.db.tables import Conversation, Message
from visto.protocol import MAX_FILES, Json, Kind

_MESSAGES, _AGE = 20, timedelta(hours=1)


def files_of(message: Message) -> list[dict[str, str]]:
    files: list[dict[str, str]] = (message.extras or {}).get("files", [])
    return files


def with_recent_files(tx: Tx, conversation_id: str, form: dict[str, Json]) -> dict[str, Json]:
    if not any(field["value"] is None for field in _file_fields(form)):
        return form
    messages = log.before(tx, conversation_id, tx.one(Conversation, conversation_id).seq + 1, _MESSAGES)
    return with_files(form, _not_yet_in_a_form([one for one in messages if one.at > tx.now - _AGE]))


def with_files(form: dict[str, Json], ids: Sequence[str]) -> dict[str, Json]:
    """Each empty field takes the next file, and a list takes the rest."""
    held = {field["name"]: _as_list(field["value"]) for field in _file_fields(form)}
    spare = [id for id in dict.fromkeys(ids) if not any(id in own for own in held.values())]
    values: dict[str, Json] = {}
    for field in sorted(_file_fields(form), key=lambda field: field["type"] == "list"):
        name = field["name"]
        if spare and field["type"] == "list":
            values[name], spare = held[name] + spare[:MAX_FILES], spare[MAX_FILES:]
        elif spare and not held[name]:
            values[name] = spare.pop(0)
    return form | {
        "fields": [field | {"value": values.get(field["name"], field["value"])} for field in form["fields"]]
    }


def _file_fields(form: dict[str, Json]) -> list[dict[str, Json]]:
    return [field for field in form["fields"] if "file" in (field["type"], field.get("of"))]


def _as_list(value: Json) -> list[str]:
    return value if isinstance(value, list) else [value] if value else []


def _not_yet_in_a_form(messages: Sequence[Message]) -> list[str]:
    """The latest message's come first. Those from before a request were about that request."""
    found: list[str] = []
    taken: list[str] = []
    for message in reversed(messages):
        if message.kind is Kind.RECEIPT:
            break
        is_a_form = "submitted" in (message.extras or {})
        (taken if is_a_form else found).extend(file["id"] for file in files_of(message))
    return [id for id in found if id not in taken]
