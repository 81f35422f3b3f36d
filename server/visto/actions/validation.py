"""Checks data against an action's params and gives each value its one normal form."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date

from visto.actions.choices import choose_one, meant
from visto.actions.formats import expected_format
from visto.actions.numbers import read_decimal, read_money, read_number
from visto.actions.phones import as_e164
from visto.actions.refusals import Invalid, Sentence, Unfit
from visto.actions.texts import read_text
from visto.config import Param
from visto.i18n.spelling import as_label, is_email
from visto.protocol import Json, Payload, read_json, storable

MAX_LENGTH = 2000
MAX_ITEMS = 100

_TRUTH = {"true": True, "false": False}
_TYPED_TRUTH = _TRUTH | {"on": True, "yes": True, "off": False, "no": False}


def normalise(param: Param, value: Json, *, typed: bool) -> Json:
    return _BY_TYPE[param.type](param, value, typed)


def _string(param: Param, value: Json, typed: bool) -> str:
    text = read_text(value, param.max_length or MAX_LENGTH)
    if param.allow_empty and not text:
        return text
    text = _chosen(param, text, typed)
    if not (pattern := param.pattern):
        return text
    # People copy "#48213" from a mail, and type "sub-12" for "SUB-12".
    bare = text.lstrip("# ")
    for spelling in (text, bare, bare.upper()) if typed else (text,):
        if re.fullmatch(pattern, spelling):
            return spelling
    raise Unfit(lambda words: expected_format(pattern, words))


def _chosen(param: Param, text: str, typed: bool) -> str:
    if param.choices is None or text in param.choices:
        return text
    if typed and (choice := meant(param, text)) is not None:
        return choice
    raise Unfit(lambda words: choose_one(param, words))


def _email(param: Param, value: Json, typed: bool) -> str:
    name, at, domain = _string(param, value, typed).rpartition("@")
    if not is_email(address := f"{name}{at}{domain.lower()}"):
        raise Unfit(lambda words: words.gettext("Enter an email address, such as name@example.com."))
    return address


def _file(param: Param, value: Json, typed: bool) -> str:
    """Whether the conversation has this file is checked when the data is stored."""
    if not (isinstance(value, str) and re.fullmatch("[0-9A-Za-z]{1,64}", value.strip())):
        raise Unfit(lambda words: words.gettext("Attach a photo or a PDF."))
    return value.strip()


def _phone(param: Param, value: Json, typed: bool) -> str:
    if isinstance(value, str) and (number := as_e164(value)):
        return number
    raise Unfit(
        lambda words: words.gettext("Enter a phone number with its country code, such as +49 30 901820.")
    )


def _boolean(param: Param, value: Json, typed: bool) -> bool:
    truth = (
        (_TYPED_TRUTH if typed else _TRUTH).get(value.strip().lower()) if isinstance(value, str) else value
    )
    if not isinstance(truth, bool):
        raise Unfit(lambda words: words.gettext("This must be true or false."))
    return truth


def _date(param: Param, value: Json, typed: bool) -> str:
    try:
        if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value.strip()):
            return date.fromisoformat(value.strip()).isoformat()
    except ValueError:
        pass
    raise Unfit(lambda words: words.gettext("Enter a date as year-month-day, such as 2026-03-31."))


def _integer(param: Param, value: Json, typed: bool) -> int:
    if param.choices is not None:
        value, typed = _chosen(param, read_text(value, MAX_LENGTH), typed), False
    number = read_decimal(param, value, typed)
    if number != int(number):
        raise Unfit(lambda words: words.gettext("Enter a whole number."))
    return int(number)


def _object(param: Param, value: Json, typed: bool) -> Payload:
    fields, given = param.fields or {}, _from_json(value) if typed else value
    if not isinstance(given, dict):
        raise Unfit(lambda words: words.gettext("This needs the fields {fields}.", fields=words.list(fields)))
    try:
        return validate(fields, given, typed=typed)
    except Invalid as invalid:
        faults = invalid.sentences
    labels = {name: field.label or as_label(name) for name, field in fields.items()}
    raise Unfit(
        lambda words: " ".join(
            words.gettext("{label}: {value}", label=words.pick(labels.get(name, name)), value=why(words))
            for name, why in faults.items()
        )
    )


def _from_json(value: Json) -> Json:
    """A form's text field or a command line holds objects as JSON."""
    with suppress(ValueError):
        return read_json(value) if isinstance(value, str) else value
    return value


def _list(param: Param, value: Json, typed: bool) -> list[Json]:
    assert param.of
    if typed and param.of.fields and isinstance(items := _from_json(value), list):
        value = items
    if typed and isinstance(value, str):
        value = [line for line in value.splitlines() if line.strip()]
    if not isinstance(value, list) or len(value) > MAX_ITEMS:
        raise Unfit(lambda words: words.gettext("Give a list of at most {limit} items.", limit=MAX_ITEMS))
    items = [normalise(param.of, item, typed=typed) for item in value]
    if chosen := param.chosen_part:
        # A rule about each line's quantity could be passed by naming an item twice.
        picked = [one for item in items if (one := item.get(chosen[0]) if chosen[0] else item) is not None]
        if len({*picked}) < len(picked):
            raise Unfit(lambda words: words.gettext("Choose each one only once."))
    return items


_BY_TYPE: dict[str, Callable[[Param, Json, bool], Json]] = {
    "string": _string,
    "email": _email,
    "file": _file,
    "phone": _phone,
    "object": _object,
    "boolean": _boolean,
    "date": _date,
    "integer": _integer,
    "number": read_number,
    "money": read_money,
    "list": _list,
}


def validate(params: Mapping[str, Param], given: Mapping[str, Json], *, typed: bool = False) -> Payload:
    """`typed` is for forms, whose values are as people type them; programs and models must be exact."""
    payload: Payload = {}
    faults: dict[str, Sentence] = {}
    for name, param in params.items():
        value = given.get(name)
        if value is None or value in ([], {}) or (_is_blank(value) and not param.allow_empty):
            if param.required:
                faults[name] = lambda words: words.gettext("This is required.")
            continue
        try:
            payload[name] = normalise(param, value, typed=typed)
        except Unfit as unfit:
            faults[name] = unfit.sentence
    for name in [name for name in given if name not in params][:10]:
        faults[storable(name[:64])] = lambda words: words.gettext("There is no such field.")
    if faults:
        raise Invalid(faults)
    return payload


def _is_blank(value: Json) -> bool:
    return isinstance(value, str) and not value.strip()
