"""Finds the values of `sensitive` params in conversations, to hide them from all but deciders."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import sqlalchemy as sa
from sqlmodel import col, select

from visto.actions import Catalog
from visto.actions.labels import FieldLabel
from visto.chat import credentials
from visto.config import Action, Procedure
from visto.db import Tx
from visto.db.tables import Approval, Conversation, Message, Run, SearchEntry, Setting, ToolCall, Version
from visto.i18n import words
from visto.protocol import Json

_Fields = dict[str, dict[str, Json]]
"""By action or procedure, and then by param: each one's `FieldLabel`."""


def values_in(tx: Tx, rows: Sequence[Conversation]) -> defaultdict[str, list[str]]:
    """By conversation, in each spelling that its messages may hold."""
    known: defaultdict[str, list[str]] = defaultdict(list)
    fields = {agent: _fields(tx, agent) for agent in {row.agent for row in rows}}
    theirs = {row.id: row for row in rows if fields[row.agent]}
    for id, name, data in _data(tx, [*theirs]) if theirs else ():
        for param, label in fields[theirs[id].agent].get(name, {}).items():
            known[id] += _spellings(FieldLabel(**label), data.get(param), theirs[id].language)
    return known


def remember_all(tx: Tx, catalog: Catalog) -> None:
    """At each start."""
    for name, agent in sorted(catalog.config.agents.items()):
        remember(tx, name, {**agent.procedures, **catalog.actions(tx, name)})


def remember(tx: Tx, agent: str, definitions: Mapping[str, Action | Procedure]) -> None:
    """What is no longer defined stays, since its values do."""
    tx.insert_if_new(Setting, name=_key(agent), value="{}")
    tx.lock(Setting, _key(agent))
    before = _fields(tx, agent)
    now = before | {
        name: {
            key: FieldLabel.of(key, param).model_dump()
            for key, param in one.params.items()
            if param.sensitive
        }
        for name, one in definitions.items()
    }
    tx.update(Setting, _key(agent), value=json.dumps({name: keys for name, keys in now.items() if keys}))
    if any(key not in before.get(name, ()) for name, keys in now.items() for key in keys):
        # Search could confirm such a value letter by letter.
        tx.delete(SearchEntry, col(SearchEntry.agent) == agent)
        tx.execute(sa.update(Conversation).where(col(Conversation.agent) == agent).values(indexed=0))
        credentials.unindex_requests(tx, col(Approval.agent) == agent)


def _fields(tx: Tx, agent: str) -> _Fields:
    fields: _Fields = json.loads(row.value) if (row := tx.get(Setting, _key(agent))) else {}
    return fields


def _data(tx: Tx, ids: list[str]) -> Iterator[tuple[str, str, dict[str, Json]]]:
    """All that was given to an action or a procedure: the conversation, the name and the data."""
    given: sa.Executable = sa.union_all(
        select(Approval.conversation_id, Approval.action, Version.payload)
        .join(Version)
        .where(col(Approval.conversation_id).in_(ids)),
        select(Run.conversation_id, Run.procedure, Run.given).where(col(Run.conversation_id).in_(ids)),
        select(ToolCall.conversation_id, ToolCall.name, ToolCall.arguments).where(
            col(ToolCall.conversation_id).in_(ids)
        ),
    )
    yield from ((id, name, data) for id, name, data in tx.execute(given) if isinstance(data, dict))
    forms = select(Message.conversation_id, Message.submission, Message.extras).where(
        col(Message.conversation_id).in_(ids),
        sa.or_(col(Message.submission).is_not(None), col(Message.extras).is_not(None)),
    )
    for id, submission, extras in tx.execute(forms):
        if submission:
            yield id, submission["action"], submission["payload"]
        elif form := extras.get("form"):
            yield id, form["action"], {field["name"]: field["value"] for field in form["fields"]}


def _spellings(label: FieldLabel, value: Json, language: str) -> Iterator[str]:
    """As it is stored, and as a receipt words it."""
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            for name in item.keys() & label.fields.keys():
                yield from _spellings(label.fields[name], item[name], language)
        elif item not in (None, "") and not isinstance(item, bool):
            yield str(item)
            with suppress(ArithmeticError, TypeError, ValueError):  # A model's value may fit no type.
                yield label.show(item, words(language))


def _key(agent: str) -> str:
    return f"sensitive params of {agent}"
