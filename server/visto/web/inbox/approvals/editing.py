"""An action's params as the fields of a form, and back."""

from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from visto.actions import Labels, NamedAction
from visto.config import Param
from visto.i18n import Words
from visto.protocol import Json, Payload

_PREFIX = "payload."


class Field(NamedTuple):
    name: str
    label: str
    value: str
    param: Param


def fields(action: NamedAction, payload: Payload, words: Words) -> list[Field]:
    labels = Labels.of(action).fields
    return [
        Field(name, words.pick(labels[name].label), _as_typed(payload.get(name)), param)
        for name, param in action.params.items()
    ]


def given(form: Mapping[str, str]) -> dict[str, str]:
    return {name.removeprefix(_PREFIX): text for name, text in form.items() if name.startswith(_PREFIX)}


def changes(form: Mapping[str, str], shown: Payload) -> dict[str, str]:
    """Only what the member touched, so that the rest stays exactly as it is stored."""
    return {
        name: text
        for name, text in given(form).items()
        if text.replace("\r\n", "\n").strip() != _as_typed(shown.get(name))
    }


def _as_typed(value: Json) -> str:
    if isinstance(value, list):
        return "\n".join(map(_as_typed, value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{Decimal(str(value)):f}"
    return "" if value is None else str(value)
