"""Words an action and its data for a person, with local money and date formats."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple, Self

from babel.dates import format_time, get_timezone_gmt
from pydantic import BaseModel

from visto.actions.catalog import NamedAction
from visto.actions.connections.calls import as_text
from visto.actions.facts import show_typed
from visto.actions.money import amount_of, currency_of, with_currency
from visto.config import Action, Param
from visto.config.expressions import Path, look_up, paths_in_template, pieces
from visto.config.facts import Fact
from visto.i18n import Text, Words
from visto.i18n.spelling import as_label
from visto.masking import HIDDEN, credentials_in, mask, mask_params
from visto.protocol import Json, Payload, storable

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]\d\d:?\d\d)?")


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
    choices: dict[str, Text] = {}
    """The labels of its values. A request keeps them, since the shop's list may change."""
    fields: dict[str, "FieldLabel"] = {}

    @classmethod
    def of(cls, name: str, param: Param) -> Self:
        item = param.of or param
        label = param.label or as_label(name)
        return cls(
            label=label,
            type=item.type,
            currency=item.code,
            sensitive=param.sensitive,
            choices=item.choices if isinstance(item.choices, dict) else {},
            fields={key: FieldLabel.of(key, field) for key, field in (item.fields or {}).items()},
        )

    @property
    def currencies(self) -> set[str]:
        inner = {code for field in self.fields.values() for code in field.currencies}
        return inner | {self.currency} if self.currency else inner

    def keeping(self, earlier: "FieldLabel | None") -> Self:
        """With the labels of an earlier version too, whose data is still shown."""
        if not earlier:
            return self
        gone = {value: label for value, label in earlier.choices.items() if value not in self.choices}
        fields = {name: field.keeping(earlier.fields.get(name)) for name, field in self.fields.items()}
        return self.model_copy(update={"choices": self.choices | gone, "fields": fields})

    def onto(self, param: Param) -> Param:
        """The param with these labels for the choices that it looks up."""
        if param.of:
            return param.model_copy(update={"of": self.onto(param.of)})
        if param.fields:
            known = {
                name: self.fields[name].onto(one) for name, one in param.fields.items() if name in self.fields
            }
            return param.model_copy(update={"fields": param.fields | known})
        return param.model_copy(update={"choices": self.choices}) if param.choices_from else param

    def show(self, value: Json, words: Words) -> str:
        if isinstance(value, list) and value and self.type == "file":
            return f"{self.show(value[0], words)} ({len(value)})"
        if isinstance(value, list):
            shown = (self.show(item, words) for item in value)
            return "; ".join(shown) if self.fields else words.list(shown)
        if isinstance(value, dict):
            return self._show_object(value, words)
        if str(value) in self.choices:
            return words.pick(self.choices[str(value)])
        if self.type == "file" and value != HIDDEN:
            return words.gettext("attached")
        if value == "":
            return words.gettext("(empty)")
        if value == HIDDEN or self.type in ("string", "email", "phone", "integer"):
            return str(value)
        if self.currency:
            return words.money(amount_of(value), self.currency)
        if self.type == "money":
            return with_currency(words.number(amount_of(value)), currency_of(value))
        return show_value(value, words)

    def _show_object(self, value: Payload, words: Words) -> str:
        """Such as "Stoneware mug (Quantity: 2)": a lone choice names the thing, and the rest describes it."""
        fields = {name: self.fields.get(name) or FieldLabel(label=name, type="string") for name in value}
        chosen = [name for name, field in fields.items() if field.choices]
        lead = chosen[0] if len(chosen) == 1 else None
        rest = ", ".join(
            words.gettext(
                "{label}: {value}", label=words.pick(field.label), value=field.show(value[name], words)
            )
            for name, field in fields.items()
            if name != lead
        )
        if lead is None:
            return rest
        name = fields[lead].show(value[lead], words)
        return f"{name} ({rest})" if rest else name


class Labels(BaseModel):
    """The wording of an action and its params, which is stored with each approval."""

    title: Text
    fields: dict[str, FieldLabel]
    answer: Text | None = None
    facts: dict[str, Fact] = {}

    @classmethod
    def of(cls, action: NamedAction) -> Self:
        return cls.of_params(action.title or action.name, action.params, action.answer).with_facts_of(action)

    def with_facts_of(self, action: Action) -> Self:
        return self.model_copy(update={"facts": action.facts.fields if action.facts else {}})

    def fact(self, name: str, facts: Json, words: Words) -> Detail:
        """One field of the record. `facts` must be masked already."""
        fact, value = self.facts.get(name) or Fact(), look_up(facts, (name,))
        shown = show_typed(fact, value, facts, words) or show_value(value, words)
        return Detail(name, words.pick(fact.label or as_label(name)), shown)

    @classmethod
    def of_params(cls, title: Text, params: Mapping[str, Param], answer: Text | None = None) -> Self:
        fields = {name: FieldLabel.of(name, param) for name, param in params.items()}
        return cls(title=title, fields=fields, answer=answer)

    def keeping(self, earlier: "Labels") -> Self:
        fields = {name: field.keeping(earlier.fields.get(name)) for name, field in self.fields.items()}
        return self.model_copy(update={"fields": fields})

    @property
    def quotes_result(self) -> bool:
        return any(path[0] == "result" for path in paths_in_template(self.answer))

    def details(self, payload: Payload, words: Words) -> list[Detail]:
        """The data, with credentials hidden."""
        return [
            Detail(name, words.pick(field.label), field.show(value, words))
            for name, value in mask_params(payload).items()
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
            if len(path) > 1 and path[0] in self.fields:
                field, value = self.fields[path[0]], mask_params(payload).get(path[0])
                if path[1] == "currency" and field.currency:
                    return field.currency
                if isinstance(value, dict) and path[1] in field.fields:
                    return escape(
                        field.fields[path[1]].show(value[path[1]], words) if path[1] in value else "–"
                    )
            if len(path) == 2 and path[0] == "facts":
                return escape(self.fact(path[1], context.get("facts"), words).value)
            return escape(shown.get(path[0]) or show_value(look_up(context, path), words))

        return "".join(
            piece if isinstance(piece, str) else fill(piece) for piece in pieces(words.pick(self.answer))
        )


def show_value(value: Json, words: Words) -> str:
    """Format a value of unknown type, such as one from a reply, by what it looks like."""
    if isinstance(value, bool):
        return words.gettext("Yes") if value else words.gettext("No")
    if isinstance(value, float):
        return words.number(value)
    if isinstance(value, list):
        return words.list(show_value(item, words) for item in value)
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        with suppress(ValueError):
            return words.date(date.fromisoformat(value))
    if isinstance(value, str) and _MOMENT.fullmatch(value):
        with suppress(ValueError):
            return _moment(datetime.fromisoformat(value), words)
    return "–" if value is None else storable(as_text(value))


def _moment(at: datetime, words: Words) -> str:
    """In the time zone that it was given in, since the reader's is not known."""
    time = format_time(at.time(), "short", locale=words.locale)
    zone = "" if not at.tzinfo else get_timezone_gmt(at, locale=words.locale) if at.utcoffset() else "UTC"
    return f"{words.date(at.date())}, {time} {zone}".rstrip()
