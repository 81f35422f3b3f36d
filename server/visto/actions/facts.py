"""Names the record of some facts, reads them by their declared types, and words them for a person."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal

from visto.actions.connections import Reply
from visto.actions.rendering import Scope, render
from visto.config import Action
from visto.config.expressions import paths_in_template
from visto.config.facts import Fact
from visto.config.functions import as_json, exact, is_number, moment_of
from visto.config.money import currency_in
from visto.db.ids import digest
from visto.i18n import Words, currencies
from visto.protocol import Json


def record_key(read: Action, scope: Scope) -> str:
    """Two quotes for different items of one order are about one record, so their refunds take turns."""
    in_path = {path[0] for path in paths_in_template(read.path)}
    lines = {name for name, param in read.params.items() if param.of and param.of.fields} - in_path
    naming = {name: value for name, value in scope.payload.items() if name not in lines}
    call = render(read, replace(scope, payload=naming or scope.payload))
    return digest([call.handler or call.connection, call.tool or call.target, str(call.body)])


@dataclass(frozen=True)
class Facts:
    values: Json = None
    key: str | None = None
    """Equal for any two reads of the same record."""
    reply: Reply | None = field(default=None, compare=False, repr=False)
    """The whole answer, for `verify`. It is never stored."""


def with_amounts(values: Json, fields: Mapping[str, Fact], minor_digits: Mapping[str, int]) -> Json:
    """Money becomes a number of whole units. What is no amount becomes null, and so meets no rule."""

    def amount(fact: Fact, value: Json) -> Json:
        if not (is_number(value) and (code := currency_in(fact.currency, values))):
            return None
        digits = minor_digits.get(code, currencies.minor_digits(code)) if fact.minor else 0
        return as_json(exact(value) / 10**digits)

    if not isinstance(values, dict):
        return values
    return {
        name: amount(fields[name], value) if name in fields and fields[name].type == "money" else value
        for name, value in values.items()
    }


def show_typed(fact: Fact, value: Json, facts: Json, words: Words) -> str | None:
    """None if the value is not of its type, as when it is missing or hidden."""
    if fact.type == "money" and is_number(value) and (code := currency_in(fact.currency, facts)):
        amount = Decimal(str(value))
        # A share of an amount may not end. Below a hundredth of a cent, nobody decides differently.
        return words.money(round(amount, 4) if abs(amount) < 10**15 else amount, code)
    if fact.type in ("number", "integer") and is_number(value):
        return words.number(Decimal(str(value))) if fact.type == "number" else str(value)
    if fact.type == "date":
        with suppress(TypeError, ValueError, OverflowError, OSError):
            return words.date(moment_of(value).date())
    return None
