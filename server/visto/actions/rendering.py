"""Turns an action and its data into the exact call. Each value is escaped for where it goes."""

import re
import string
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Self
from urllib.parse import quote

from visto.actions.connections.calls import Call, as_text
from visto.actions.file_params import without_files
from visto.actions.money import amount_of
from visto.actions.numbers import as_number
from visto.actions.refusals import Invalid, Unreadable
from visto.chat.guests import addresses
from visto.config import Action, Agent, Param
from visto.config.expressions import Path, look_up, paths_in_template, pieces
from visto.db import Tx
from visto.db.tables import Conversation, Visitor
from visto.masking import HIDDEN, is_credential, mask_fields, mask_params, mask_text
from visto.protocol import Json, Payload

_SAFE_IN_HEADER = string.punctuation.replace("%", "") + " "


@dataclass(frozen=True)
class Asker:
    conversation: str
    visitor: dict[str, Json] | None = None
    """`id`, `email`, `name` and `claims` of a verified visitor. A guest has only `email`."""
    contact: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, tx: Tx, conversation: Conversation, agent: Agent) -> Self:
        if conversation.visitor_id:
            visitor: dict[str, Json] | None = tx.one(Visitor, conversation.visitor_id).identity
        else:
            visitor = addresses.identity(tx, conversation.id) if agent.guests else None
        return cls(conversation.id, visitor, conversation.contact or {})

    @property
    def is_signed_in(self) -> bool:
        return bool(self.visitor and self.visitor.get("id"))


@dataclass(frozen=True)
class Scope:
    params: Mapping[str, Param]
    payload: Payload
    asker: Asker
    key: str | None = None
    facts: Json = None
    now: datetime | None = None

    def document(self, **more: Json) -> dict[str, Json]:
        return {
            "params": {name: _as_json(self.params[name], value) for name, value in self.payload.items()},
            "visitor": self.asker.visitor,
            "contact": self.asker.contact,
            "conversation": {"id": self.asker.conversation},
            "facts": self.facts,
            "idempotency_key": self.key,
            "now": self.now,
            **more,
        }

    def value(self, path: Path, *, as_text: bool) -> Json:
        """A placeholder's value, or None. Money is a number, except `as_text`, where it keeps its zeros."""
        name, *form = path
        if name not in self.params:
            return look_up(self.document(), path)
        param, value = self.params[name], self.payload.get(name)
        while param.fields and form and form[0] in param.fields and value != HIDDEN:
            inner, *form = form
            param, value = param.fields[inner], (value or {}).get(inner)
        if value is None or value == HIDDEN:
            return value
        match form:
            case ["currency"]:
                return param.for_facts(self.facts).currency
            case ["minor"]:
                return int(amount_of(value).scaleb(param.for_facts(self.facts).minor_digits))
            case ["unix"]:
                return int(datetime.fromisoformat(value).replace(tzinfo=UTC).timestamp())
        return value if as_text or form else _as_json(param, value)


def _as_json(param: Param, value: Json) -> Json:
    if value == HIDDEN:
        return value
    if param.of:
        return [_as_json(param.of, item) for item in value]
    if param.fields:
        return {name: _as_json(param.fields[name], item) for name, item in value.items()}
    return as_number(amount_of(value)) if param.type == "money" else value


def render(action: Action, scope: Scope) -> Call:
    if action.handler or action.manual:
        return Call(handler=action.handler, manual=action.manual, body=scope.payload)
    in_path = {path[0] for path in paths_in_template(action.path)}
    rest: Json = {name: f"{{{name}}}" for name in action.params if name not in in_path}
    query, body = action.query, action.body
    if action.graphql or (action.method == "DELETE" and body == {}):
        body = None
    elif action.method == "GET":
        query = rest if query is None else query
    elif body is None and (rest or action.method != "DELETE"):
        body = rest
    headers = {name: _fill(template, scope, text=True) for name, template in action.headers.items()}
    fileless = replace(scope, payload=without_files(scope.params, scope.payload))
    return Call(
        connection=action.connection,
        method=action.method,
        path=None if action.tool else render_path(action.path or "", scope),
        query=_fill(query or {}, fileless if query is rest else scope, text=True),
        headers={name: _for_header(value) for name, value in headers.items() if value is not None},
        body=_graphql(action, scope)
        or _fill(body, fileless if body is rest else scope, text=action.encoding == "form"),
        encoding=action.encoding,
        tool=action.tool,
    )


def _graphql(action: Action, scope: Scope) -> Json:
    """Values travel as variables only, so none can change the query."""
    if not action.operation:
        return None
    declared, variables = action.operation.variables, {}
    for name, template in action.variable_templates.items():
        kind = declared[name].type
        # Amounts are text in every scalar but the built-in numbers: Money and Decimal, for example.
        is_text = isinstance(template, str) and kind not in ("Int", "Float")
        value = _fill(template, scope, text=is_text)
        if value is not None:
            variables[name] = _as_string(value) if kind in ("String", "ID") else value
    return {"query": action.graphql, "variables": variables}


def _as_string(value: Json) -> Json:
    return [*map(_as_string, value)] if isinstance(value, list) else as_text(value)


def render_masked(action: Action, scope: Scope) -> dict[str, Json]:
    """The call with credentials hidden.

    It is rendered again, since `{pin}` can be inside a path or a text.
    """
    templates = {
        key: _masked(getattr(action, key)) for key in ("path", "query", "headers", "body", "variables")
    }
    asker = replace(
        scope.asker, visitor=mask_fields(scope.asker.visitor), contact=mask_fields(scope.asker.contact)
    )
    shown = replace(scope, payload=mask_params(scope.payload), asker=asker, facts=mask_fields(scope.facts))
    return render(action.model_copy(update=templates), shown).model_dump()


def _masked(template: Json) -> Json:
    """Hides the credentials that the action itself holds, before any value is put in."""
    if isinstance(template, dict):
        return {name: HIDDEN if is_credential(name) else _masked(item) for name, item in template.items()}
    if isinstance(template, list):
        return [*map(_masked, template)]
    if not isinstance(template, str):
        return template
    return "".join(
        re.sub("[{}]", r"\g<0>\g<0>", mask_text(piece))
        if isinstance(piece, str)
        else f"{{{'.'.join(piece)}}}"
        for piece in pieces(template)
    )


def render_path(template: str, scope: Scope) -> str:
    path, mark, query = template.partition("?")
    rendered = "".join(piece if isinstance(piece, str) else _segment(piece, scope) for piece in pieces(path))
    return (
        rendered
        + mark
        + "".join(
            piece if isinstance(piece, str) else quote(_text(piece, scope), safe="")
            for piece in pieces(query)
        )
    )


def _segment(placeholder: Path, scope: Scope) -> str:
    text = _text(placeholder, scope)
    if text in ("", ".", ".."):
        name = ".".join(placeholder)
        raise Invalid({name: lambda words: words.gettext("This cannot be empty or only dots.")})
    return quote(text, safe="")


def _for_header(value: Json) -> str:
    return quote(as_text(value), safe=_SAFE_IN_HEADER).strip()


def _value(placeholder: Path, scope: Scope, *, text: bool) -> Json:
    value = scope.value(placeholder, as_text=text)
    if value is None and placeholder[0] == "facts":
        # Leaving it out could widen the call: to some APIs, a refund without an amount is a full one.
        raise Unreadable
    return value


def _text(placeholder: Path, scope: Scope) -> str:
    value = _value(placeholder, scope, text=True)
    return "" if value is None else as_text(value)


def _fill(template: Json, scope: Scope, *, text: bool) -> Json:
    if isinstance(template, dict):
        filled = {name: _fill(item, scope, text=text) for name, item in template.items()}
        return {name: value for name, value in filled.items() if value is not None}
    if isinstance(template, list):
        return [value for item in template if (value := _fill(item, scope, text=text)) is not None]
    if not isinstance(template, str):
        return template
    match parts := pieces(template):
        case [tuple() as placeholder]:
            return _value(placeholder, scope, text=text)
    return "".join(part if isinstance(part, str) else _text(part, scope) for part in parts)
