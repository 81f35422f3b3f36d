"""An action's params as the fields of a form, and back.

A param inside another is named by its path, such as "lines.#0.quantity".
"""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from visto.actions import Labels, NamedAction
from visto.actions.labels import FieldLabel
from visto.config import Param
from visto.i18n import Words
from visto.protocol import MAX_DEPTH, Json, Payload

_PREFIX = "payload."
_EMPTY_ROWS = 3


class Field(NamedTuple):
    name: str
    label: str
    value: str
    param: Param
    options: dict[str, str]
    """Labels by value. Without them, a choice from a shop's list is typed."""
    currency: str | None
    is_in_row: bool = False


def fields(action: NamedAction, payload: Payload, words: Words, filed: Labels | None = None) -> list[Field]:
    """`filed` has the choices and the currency that a request was filed with."""
    labels, known = Labels.of(action).fields, filed.fields if filed else {}

    def flatten(name: str, label: str, param: Param, own: FieldLabel | None, value: Json) -> Iterator[Field]:
        item = param.of or param
        if param.of and (item.fields or item.choices_from or isinstance(item.choices, dict)):
            items = value if isinstance(value, list) else []
            for at, one in enumerate([*items, *[None] * (1 if items else _EMPTY_ROWS)]):
                row = flatten(f"{name}.#{at}", f"{label} {at + 1}", item, own, one)
                yield from (field._replace(is_in_row=True) for field in row)
        elif param.fields:
            for key, inner in param.fields.items():
                title = f"{label} · {words.pick(FieldLabel.of(key, inner).label)}"
                optional = inner.model_copy(update={"required": inner.required and param.required})
                part = value.get(key) if isinstance(value, dict) else None
                yield from flatten(f"{name}.{key}", title, optional, own and own.fields.get(key), part)
        else:
            choices = own.choices if own and param.choices_from else param.choice_labels
            options = {choice: words.pick(text) for choice, text in choices.items()}
            currency = own.currency if own and param.currency_path else param.code
            yield Field(name, label, _as_typed(value), param, options, currency)

    return [
        field
        for name, param in action.params.items()
        for field in flatten(name, words.pick(labels[name].label), param, known.get(name), payload.get(name))
    ]


def given(form: Mapping[str, str]) -> dict[str, Json]:
    paths = {
        tuple(name.removeprefix(_PREFIX).split(".", MAX_DEPTH)): text
        for name, text in form.items()
        if name.startswith(_PREFIX)
    }
    return _nested(paths)


def _nested(paths: Mapping[tuple[str, ...], str]) -> dict[str, Json]:
    below: dict[str, dict[tuple[str, ...], str]] = {}
    for (first, *rest), text in paths.items():
        below.setdefault(first, {})[(*rest,)] = text
    return {name: inner[()] if () in inner else _whole(_nested(inner)) for name, inner in below.items()}


def _whole(parts: dict[str, Json]) -> Json:
    """A row or an object whose fields are all empty is left out."""
    filled = [part for part in parts.values() if str(part).strip()]
    if not filled:
        return ""
    return filled if all(name.startswith("#") for name in parts) else parts


def changes(form: Mapping[str, str], shown: Payload) -> dict[str, Json]:
    """Only what the member touched, so that the rest stays exactly as it is stored."""
    return {name: typed for name, typed in given(form).items() if not _is_same(typed, shown.get(name))}


def _is_same(typed: Json, stored: Json) -> bool:
    if isinstance(typed, dict):
        return isinstance(stored, dict) and all(_is_same(one, stored.get(key)) for key, one in typed.items())
    if isinstance(typed, list):
        return isinstance(stored, list) and len(typed) == len(stored) and all(map(_is_same, typed, stored))
    return bool(typed.replace("\r\n", "\n").strip() == _as_typed(stored))


def _as_typed(value: Json) -> str:
    if isinstance(value, list):
        return "\n".join(map(_as_typed, value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{Decimal(str(value)):f}"
    return "" if value is None else str(value)
