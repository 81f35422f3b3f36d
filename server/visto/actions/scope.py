"""What an action's placeholders and expressions can see."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from typing import Self

from visto.actions.values import as_number
from visto.config import Param
from visto.config.expressions import Path, look_up
from visto.masking import HIDDEN
from visto.protocol import Json, Payload
from visto.store import Tx
from visto.store.tables import Conversation, Visitor


@dataclass(frozen=True)
class Asker:
    conversation: str
    visitor: dict[str, Json] | None = None
    """`id`, `email`, `name` and `claims` of a verified visitor."""
    contact: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, tx: Tx, conversation: Conversation) -> Self:
        visitor = tx.one(Visitor, conversation.visitor_id).identity if conversation.visitor_id else None
        return cls(conversation.id, visitor, conversation.contact or {})


@dataclass(frozen=True)
class Scope:
    params: Mapping[str, Param]
    payload: Payload
    asker: Asker
    key: str | None = None
    facts: Json = None

    def document(self, **more: Json) -> dict[str, Json]:
        return {
            "params": {name: _as_json(self.params[name], value) for name, value in self.payload.items()},
            "visitor": self.asker.visitor,
            "contact": self.asker.contact,
            "conversation": {"id": self.asker.conversation},
            "facts": self.facts,
            "idempotency_key": self.key,
            **more,
        }

    def value(self, path: Path, *, as_text: bool) -> Json:
        """A placeholder's value, or None. Money is a number, except `as_text`, where it keeps its zeros."""
        name, *form = path
        if name not in self.params:
            return look_up(self.document(), path)
        param, value = self.params[name], self.payload.get(name)
        if value is None or value == HIDDEN:
            return value
        match form:
            case ["minor"]:
                return int(Decimal(value).scaleb(param.minor_digits))
            case ["unix"]:
                return int(datetime.fromisoformat(value).replace(tzinfo=UTC).timestamp())
        return value if as_text or form else _as_json(param, value)


def _as_json(param: Param, value: Json) -> Json:
    if value == HIDDEN:
        return value
    if param.of:
        return [_as_json(param.of, item) for item in value]
    return as_number(Decimal(value)) if param.type == "money" else value
