"""Turns an action's definition into the values of its form, and back. Fields are named as the file's keys."""

import json
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal

from visto.actions import Invalid, validate
from visto.actions.editing import changes
from visto.config import Param
from visto.config.values import Fault
from visto.i18n import N_, Words
from visto.protocol import Json, read_json
from visto.web.inbox.refusals import faulty
from visto.web.inbox.visit import Fields

_TEXTS = (
    *("description", "connection", "method", "path", "encoding", "timeout", "decide_within", "run_within"),
    *("require", "succeeded_when", "failed_when", "result", "refusal", "second_approval", "verify"),
    "not_sent_when",
)
_FLAGS = ("enabled", "offered", "verified", "public", "confirm", "idempotent")
_TABLES = {
    "facts": ("action", "pick"),
    "reconcile": ("path", "action", "find", "pending"),
    "auto_approve": ("param",),
}
_PARAM_FLAGS = ("required", "dedupe", "must_be_mentioned", "sensitive")
_MORE, _OR_TABLES = ("fields", "choices_from", "allow_empty"), ("choices", "min", "max")
_LIMITS = {"string": ("max_length",), **dict.fromkeys(("integer", "number", "money"), ("min", "max"))}


def definition_in(form: Fields, words: Words) -> dict[str, Json]:
    given: dict[str, Json] = _filled(form, "", _TEXTS) | {key: key in form for key in _FLAGS}
    given |= {key: _filled(form, f"{key}.", keys) or None for key, keys in _TABLES.items()}
    if (limit := _limit(form, "auto_approve.up_to_per_day", words)) is not None:
        given["auto_approve"] = {**(given["auto_approve"] or {}), "up_to_per_day": limit}
    if fields := _table(form, "facts.fields"):
        given["facts"] = {**(given["facts"] or {}), "fields": fields}
    if re.match(r'\[\s*(\{\s*"|")', given.get("require", "")):
        given["require"] = _rules(given["require"])
    examples = {language: _lines(text) for language, text in _by_language(form, "examples").items()}
    given |= {
        "title": _by_language(form, "title") or None,
        "answer": _by_language(form, "answer") or None,
        "examples": examples,
        "approval": {"always": True, "never": False}.get(form.get("approval", "")),
        "approvers": form.getlist("approvers") or None,
        "params": _params(form, words),
        "query": _table(form, "query"),
        "body": _table(form, "body"),
    }
    return {key: value for key, value in given.items() if value is not None}


def placed(invalid: Invalid, form: Fields, words: Words) -> Invalid:
    """The same faults, each under the name of the field that can mend it."""
    rows = {form[f"params.{row}.name"].strip(): row for row in _rows(form)}

    def field_of(key: str) -> str:
        if key in form:
            return key
        if key.startswith("params."):
            name = max(
                (name for name in rows if f"{key}.".startswith(f"params.{name}.")), key=len, default=""
            )
            rest = key.removeprefix(f"params.{name}").removeprefix(".of").strip(".")
            if rest.partition(".")[0] in _MORE or (
                rest and f'"{rest}"' in form.get(f"params.{rows.get(name)}.more", "")
            ):
                return f"params.{rows.get(name)}.more"
            field = f"params.{rows.get(name)}.{rest or 'name'}"
            return field if field in form or rest in _PARAM_FLAGS else f"params.{rows.get(name)}.name"
        if outer := next((name for name in ("require", "facts.fields") if key.startswith(f"{name}.")), None):
            return outer
        within = [name for name in form if name.startswith(f"{key}.")]
        return next((name for name in within if form[name]), next(iter(within), key))

    return faulty(**{field_of(key): text for key, text in invalid.fields(words).items()})


def in_language(text: Json, language: str, first: str) -> str:
    """A text for everyone is shown as that of the first language."""
    by_language = text if isinstance(text, dict) else {first: text}
    return str(by_language.get(language) or "")


def languages_of(definition: Mapping[str, Json], spoken: Iterable[str]) -> list[str]:
    """The agent's, and any other that the action has texts in, so that saving drops none."""
    texts = [definition.get(key) for key in ("title", "answer", "examples")]
    texts += [param.get("label") for param in definition.get("params", {}).values()]
    return [*dict.fromkeys([*spoken, *(code for text in texts if isinstance(text, dict) for code in text)])]


def as_json(value: Json) -> str:
    return "" if value is None else json.dumps(value, indent=2, ensure_ascii=False)


def more_keys(param: Mapping[str, Json]) -> str:
    """The keys that have no field of their own."""
    more = {
        key: one
        for key, one in param.items()
        if key in _MORE or (key in _OR_TABLES and isinstance(one, dict))
    }
    return as_json({key: one for key, one in more.items() if one is not None} or None)


def plain(value: Json) -> Json:
    """A table is among the `more_keys` instead."""
    return "" if isinstance(value, dict) else value


def limit_as_typed(limit: Json) -> str:
    return json.dumps(limit) if isinstance(limit, dict) else as_typed(limit)


def as_typed(number: Json) -> str:
    """A stored 1.125 gets a fourth decimal, since typed it could also be read as over a thousand."""
    number = plain(number)
    return f"{number}0" if number and Decimal(number).as_tuple().exponent == -3 else number or ""


def _params(form: Fields, words: Words) -> dict[str, Json]:
    params: dict[str, Json] = {}
    for row in _rows(form):
        if not (name := form[f"params.{row}.name"].strip()):
            raise faulty(**{f"params.{row}.name": words.gettext("This is required.")})
        if name in params:
            raise faulty(**{f"params.{row}.name": words.gettext("This name is taken. Choose another.")})
        params[name] = _param(form, f"params.{row}.", words)
    return params


def _param(form: Fields, prefix: str, words: Words) -> dict[str, Json]:
    kind = form.get(f"{prefix}type", "")
    item: dict[str, Json] = {"type": kind}
    item |= {key: _number(form, prefix + key, words) for key in _LIMITS.get(kind, ())}
    if kind == "string":
        item |= _filled(form, prefix, ["pattern"]) | {
            "choices": _lines(form.get(f"{prefix}choices", "")) or None
        }
    if kind == "money":
        currency = form.get(f"{prefix}currency", "").strip()
        item["currency"] = currency if currency.startswith("{") else currency.upper()
    item |= _table(form, f"{prefix}more") or {}
    return (
        ({"type": "list", "of": item} if f"{prefix}list" in form else item)
        | _filled(form, prefix, ["description"])
        | {key: prefix + key in form for key in _PARAM_FLAGS}
        | {"label": _by_language(form, f"{prefix}label") or None}
    )


def _rows(form: Fields) -> list[str]:
    steps = (name.split(".") for name in form)
    return [parts[1] for parts in steps if len(parts) == 3 and parts[::2] == ["params", "name"]]


def _filled(form: Fields, prefix: str, keys: Iterable[str]) -> dict[str, Json]:
    return {key: text for key in keys if (text := form.get(prefix + key, "").replace("\r\n", "\n").strip())}


def _by_language(form: Fields, key: str) -> dict[str, str]:
    prefix = f"{key}."
    return _filled(form, prefix, [name.removeprefix(prefix) for name in form if name.startswith(prefix)])


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _limit(form: Fields, name: str, words: Words) -> Json:
    return _table(form, name) if form.get(name, "").strip().startswith("{") else _number(form, name, words)


def _number(form: Fields, name: str, words: Words) -> str | None:
    try:
        found = validate({name: Param(type="number", required=False)}, {name: form.get(name)}, typed=True)
    except Invalid as invalid:
        raise faulty(**invalid.fields(words)) from None
    return str(found[name]) if found else None


def _rules(text: str) -> Json:
    try:
        return read_json(text)
    except ValueError:
        raise changes.refusal(
            [Fault("require", N_("Write one expression, or a JSON list of rules."))]
        ) from None


def _table(form: Fields, name: str) -> Json:
    try:
        table = read_json(form.get(name, "").strip() or "null")
    except ValueError:
        table = False
    if table is not None and not isinstance(table, dict):
        sentence = N_("Write a JSON object, or leave this empty.")
        raise changes.refusal([Fault(name, sentence)])
    return table
