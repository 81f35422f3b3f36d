"""Words an action and its data for a person, with local money and date formats."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import NamedTuple, Self

from pydantic import BaseModel

from visto.actions.catalog import NamedAction
from visto.config import Param
from visto.config.expressions import Path, look_up, paths_in_template, pieces
from visto.connections.calls import as_text
from visto.i18n import Text, Words
from visto.i18n.spelling import as_label
from visto.masking import HIDDEN, credentials_in, mask
from visto.protocol import Json, Payload, storable


class Detail(NamedTuple):
    name: str
    label: str
    value: str


class FieldLabel(BaseModel):
    label: Text
    type: str
    """For a list, the type of its items."""
    currency: str | None = None
    sensitive: bool = False

    @classmethod
    def of(cls, name: str, param: Param) -> Self:
        item = param.of or param
        label = param.label or as_label(name)
        return cls(label=label, type=item.type, currency=item.currency, sensitive=param.sensitive)

    def show(self, value: Json, words: Words) -> str:
        if isinstance(value, list):
            return words.list(self.show(item, words) for item in value)
        if value == HIDDEN or self.type in ("string", "email", "integer"):
            return str(value)
        return words.money(Decimal(value), self.currency) if self.currency else show_value(value, words)


class Labels(BaseModel):
    """Stored with each approval."""

    title: Text
    fields: dict[str, FieldLabel]
    answer: Text | None = None

    @classmethod
    def of(cls, action: NamedAction) -> Self:
        return cls.of_params(action.title or action.name, action.params, action.answer)

    @classmethod
    def of_params(cls, title: Text, params: Mapping[str, Param], answer: Text | None = None) -> Self:
        fields = {name: FieldLabel.of(name, param) for name, param in params.items()}
        return cls(title=title, fields=fields, answer=answer)

    @property
    def quotes_result(self) -> bool:
        return any(path[0] == "result" for path in paths_in_template(self.answer))

    def details(self, payload: Payload, words: Words) -> list[Detail]:
        """The data, with credentials hidden."""
        return [
            Detail(name, words.pick(field.label), field.show(value, words))
            for name, value in mask(payload).items()
            for field in [self.fields.get(name) or FieldLabel(label=name, type="string")]
        ]

    def summary(self, payload: Payload, words: Words) -> str:
        """The title and the data in one line, to stand in a sentence."""
        details = self.details(payload, words)
        data = " · ".join(
            words.gettext("{label}: {value}", label=label, value=value) for _, label, value in details
        )
        return f"{words.pick(self.title)} ({data})" if data else words.pick(self.title)

    def answer_for(
        self, payload: Payload, context: Mapping[str, Json], words: Words, escape: Callable[[str], str] = str
    ) -> str | None:
        """The action's `answer`, filled from the data and from `context`: `result` and the like."""
        if self.answer is None:
            return None
        shown = {name: value for name, _, value in self.details(payload, words)}
        context = mask(dict(context), credentials_in(payload))

        def fill(path: Path) -> str:
            return escape(shown.get(path[0]) or show_value(look_up(context, path), words))

        return "".join(
            piece if isinstance(piece, str) else fill(piece) for piece in pieces(words.pick(self.answer))
        )


def show_value(value: Json, words: Words) -> str:
    """A value whose type is known only by its looks, such as one from a reply."""
    if isinstance(value, bool):
        return words.gettext("Yes") if value else words.gettext("No")
    if isinstance(value, float):
        return words.number(value)
    if isinstance(value, list):
        return words.list(show_value(item, words) for item in value)
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        with suppress(ValueError):
            return words.date(date.fromisoformat(value))
    return "–" if value is None else storable(as_text(value))
