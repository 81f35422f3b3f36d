"""Reads a reply to a form that is nothing but a phone number, or names one of a shop's choices."""

import re
from collections.abc import Mapping

from visto.actions.choices import meant
from visto.actions.phones import as_e164
from visto.agent.guided.said import RECORDS, Said
from visto.config import Param
from visto.i18n import phrases
from visto.protocol import Json, Payload

_SHORTEST = 3
_AMOUNT = re.compile(r"\D{0,4}\d+[.,]\d\d?\D{0,6}")


def named_values(params: Mapping[str, Param], current: Payload, said: Said) -> Payload:
    found = {name: _named(param, current.get(name), said) for name, param in params.items()}
    fitting = [name for name, value in found.items() if value is not None]
    empty = [name for name in fitting if current.get(name) is None]
    return {name: found[name] for name in (empty or fitting)[:1]}


def awaited_choice(params: Mapping[str, Param], current: Payload) -> str | None:
    """The field that the form asks for next, if it takes one of a shop's choices."""
    name = next((name for name in params if params[name].required and current.get(name) is None), None)
    return name if name and params[name].choices_from and params[name].choices is not None else None


def _named(param: Param, current: Json, said: Said) -> Json:
    if param.type == "phone":
        return as_e164(said.text)
    if not (chosen := param.chosen_part) or said.is_question:
        return None
    key, part = chosen
    if (value := _choice(part, said, is_empty=current is None)) is None:
        return None
    if not param.of:
        return value
    items = current or []
    if not key:
        return items if value in map(str, items) else [*items, value]
    counts = {
        name: int(field.lowest or 1)
        for name, field in (param.of.fields or {}).items()
        if field.type == "integer" and field.required
    }
    return items if value in (str(item.get(key)) for item in items) else [*items, counts | {key: value}]


def _choice(param: Param, said: Said, *, is_empty: bool) -> str | None:
    """A short number may be an amount or a day, although it stands in a label too."""
    text = said.text.strip()
    if is_empty and text in param.choice_labels:
        return text
    if len(text) < _SHORTEST or _AMOUNT.fullmatch(text):
        return None
    telling = [word for word in text.split() if not _is_filler(word, said)]
    return (meant(param, text) or meant(param, " ".join(telling))) if telling else None


def _is_filler(word: str, said: Said) -> bool:
    return Said(word, said.language, said.languages).is_only(phrases.LINKING_WORDS, *RECORDS)
