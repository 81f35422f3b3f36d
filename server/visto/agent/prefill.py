"""Fills in a form from what the visitor typed. A field is better left empty than guessed."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from visto.actions.values import Unfit, normalise
from visto.agent.dates import dates_in
from visto.config import Param
from visto.i18n.amounts import Mention, amounts_in
from visto.i18n.spelling import fold, folded_words
from visto.protocol import Json


@dataclass(frozen=True)
class Prefilled:
    values: dict[str, Json]
    unclear: list[str]
    """Params for which the text has an ambiguous value, or several. They stay empty."""


class _Candidate(NamedTuple):
    start: int
    end: int
    value: Json
    """None if it is ambiguous."""


_Candidates = Iterator[_Candidate]
_EMAIL = re.compile(r"(?<![\w.+%-])[\w.+%-]+(?:'[\w.+%-]+)?@[\w-]+(?:\.[\w-]+)+")
_TOKEN = re.compile(r"#?[^\Wº]+(?:(?:[-/@]|(?<=\d)\.|\.(?!\d)|(?<=\d)[,:'](?=\d{1,3}\b))\w+)*")
_ID = re.compile(r"(?=.*\d{3}|(?=.*\d)(?=.*[A-Z]).{5})[A-Za-z0-9]+(?:[-_/][A-Za-z0-9]+)*")
_ID_NAME = re.compile(
    r"\b(?:id|nr|no|ref|sku|code|codigo|codice|referen\w+|\w*nummer|(?:number|numero)(?! of)|order$)\b"
)
_UNIT = re.compile(r"\s?(?:[kcm]?[glm]|lbs?|oz|h|x|uhr|[ap]m)\b(?!['’])", re.IGNORECASE)


def prefill(params: Mapping[str, Param], text: str) -> Prefilled:
    """The least doubtful kinds go first, and each hides what it takes: no number serves two fields."""
    form = _Form(params, text)
    form.fill(_emails, form.of_type("email"))
    form.fill(form.marked_amounts, form.of_type("money"))
    form.hide(found for found in amounts_in(form.text, None) if found.foreign)
    form.fill(_dates, form.of_type("date"))
    form.fill(_choices, [name for name, item in form.items.items() if item.choices])
    form.fill(_references, [name for name in form.references if form.items[name].pattern])
    form.hide(_dates(Param(type="date"), form.text))
    form.fill(_references, [name for name in form.references if not form.items[name].pattern])
    form.fill(_bare_amounts, form.of_type("money"))
    form.fill(_numbers, [name for name in form.of_type("integer", "number") if name not in form.references])
    return Prefilled(form.values, [name for name in params if name in form.unclear])


class _Form:
    def __init__(self, params: Mapping[str, Param], text: str) -> None:
        self.params = params
        self.items = {name: param.of or param for name, param in params.items()}
        self.references = [name for name, param in params.items() if _is_reference(name, param)]
        self.text = unicodedata.normalize("NFC", text)
        self.values: dict[str, Json] = {}
        self.unclear: set[str] = set()

    def of_type(self, *types: str) -> list[str]:
        return [name for name, item in self.items.items() if item.type in types]

    def fill(self, find: Callable[[Param, str], _Candidates], names: list[str]) -> None:
        empty = [name for name in names if name not in self.values and name not in self.unclear]
        found = {name: list(find(self.items[name], self.text)) for name in empty}
        for name, candidates in found.items():
            claimed = {each.start for other in found if other != name for each in found[other]}
            distinct = list(dict.fromkeys(each.value for each in candidates))
            too_many = len(distinct) > 1 and not self.params[name].of
            if too_many or None in distinct or any(each.start in claimed for each in candidates):
                self.unclear.add(name)
            elif distinct:
                self.values[name] = distinct if self.params[name].of else distinct[0]
        self.hide(each for candidates in found.values() for each in candidates)

    def hide(self, spans: Iterable[_Candidate | Mention]) -> None:
        for span in list(spans):
            self.text = self.text[: span.start] + "\ufffc" * (span.end - span.start) + self.text[span.end :]

    def marked_amounts(self, param: Param, text: str) -> _Candidates:
        for found in amounts_in(text, param.currency):
            if found.marked:
                # "Order 123 450 €" is one number or two.
                head = re.match(r"\d+(?= \d)", text[found.start : found.end])
                splits = head and any(any(_references(self.items[name], head[0])) for name in self.references)
                yield _money(param, replace(found, value=None) if splits else found)
            elif found.foreign:
                yield _money(param, found)


def _is_reference(name: str, param: Param) -> bool:
    """Whether it holds something like an order number."""
    item, label = param.of or param, param.label or ""
    if item.choices or item.type not in ("string", "integer"):
        return False
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|s$", " ", name)
    # "Número de unidades" is a count, so only its name can make an integer a reference.
    labels = [] if item.type == "integer" else [label] if isinstance(label, str) else label.values()
    return bool(item.pattern) or any(
        _ID_NAME.search(" ".join(folded_words(each))) for each in (name, *labels)
    )


def _fitting(param: Param, *spellings: Json) -> Json:
    for spelling in spellings:
        with suppress(Unfit):
            return normalise(param, spelling, typed=False)
    return None


def _emails(param: Param, text: str) -> _Candidates:
    for match in _EMAIL.finditer(text):
        yield _Candidate(*match.span(), _fitting(param, match[0]))


def _dates(param: Param, text: str) -> _Candidates:
    for found in dates_in(text):
        yield _Candidate(found.start, found.end, found.day and found.day.isoformat())


def _choices(param: Param, text: str) -> _Candidates:
    folded = "".join(fold(character)[:1] or " " for character in text)
    for choice in sorted(param.choices or [], key=len, reverse=True):
        # The size "M" must be typed as it is listed, or every "5 m" would be one.
        spelled, within = (choice, text) if len(choice) < 3 else (choice.lower(), folded)
        letters = "".join(fold(character)[:1] for character in spelled) if within is folded else spelled
        pattern = "[ _-]".join(map(re.escape, re.split("[ _-]", letters)))
        for match in (
            re.finditer(rf"(?<![\w'’])(?<!\d[.,]){pattern}(?![\w'’]|[.,]\d)", within) if choice else ()
        ):
            yield _Candidate(*match.span(), choice)
            text, folded = (
                each[: match.start()].ljust(match.end()) + each[match.end() :] for each in (text, folded)
            )


def _references(param: Param, text: str) -> _Candidates:
    for match in _TOKEN.finditer(text):
        token, bare = match[0], match[0].lstrip("#")
        if param.pattern:
            # A loose pattern fits any word, so a token must also look unlike one.
            stands_out = re.search(r"\d", bare) or (len(bare) > 1 and bare.isupper() and not text.isupper())
            value = _fitting(param, bare, token, bare.upper(), f"#{bare}") if stands_out else None
        else:
            value = (
                _fitting(param, bare) if _ID.fullmatch(bare) or (token != bare and bare.isdigit()) else None
            )
        if value is not None:
            yield _Candidate(*match.span(), value)


def _bare_amounts(param: Param, text: str) -> _Candidates:
    """Without a currency only decimals show an amount: a whole number may be an order, or two mugs."""
    for found in amounts_in(text, param.currency):
        if re.search(r"[.,']", text[found.start : found.end]) and not _UNIT.match(text, found.end):
            yield _money(param, found)


def _money(param: Param, found: Mention) -> _Candidate:
    # One above the maximum is kept, so that the form can say what the maximum is.
    unbounded = param.model_copy(update={"max": None})
    return _Candidate(found.start, found.end, _fitting(unbounded, found.value))


def _numbers(param: Param, text: str) -> _Candidates:
    for found in amounts_in(text, None):
        if re.fullmatch(r"\d{4,}", text[found.start : found.end]):
            continue  # More likely an order or a year than a count.
        if found.value is None or (value := _fitting(param, found.value)) is not None:
            yield _Candidate(found.start, found.end, None if found.value is None else value)
