"""Reads an action's data from a message. What a visitor typed fills a field only if it is clear."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from visto.agent import candidates
from visto.agent.candidates import Candidate, DateMention, Field, dates_in
from visto.agent.surroundings import names_of
from visto.config import Param
from visto.i18n.amounts import Mention, amounts_in
from visto.i18n.spelling import folded_words, normalized
from visto.protocol import Json

_ID_NAME = re.compile(
    r"\b(?:id|nr|no|ref|sku|code|codigo|codice|referen\w+|\w*nummer|(?:number|numero)(?! of)|order$)\b"
)


@dataclass(frozen=True)
class Prefilled:
    values: dict[str, Json]
    unclear: list[str]
    """Params for which the text has an ambiguous value, or several. They stay empty."""


def prefill(params: Mapping[str, Param], text: str) -> Prefilled:
    """Fill fields from a message.

    A value is taken only if it is marked as that kind of thing, and nothing next to it could be part of it.
    The clearest kinds go first, and each removes what it takes, so that no number fills two fields.
    """
    form = _Form(params, text)
    references = {name: form.fields[name] for name, param in params.items() if is_reference(name, param)}
    # An amount's digits are in doubt where they follow the name of a reference.
    of_references = frozenset().union(*(field.names for field in references.values()))
    money = {name: field._replace(names=of_references) for name, field in form.of_type("money").items()}
    form.fill(candidates.emails, form.of_type("email"))
    form.fill(candidates.amounts, money)
    form.hide(found for found in amounts_in(form.text, None) if found.foreign)
    form.fill(candidates.dates, form.of_type("date"))
    form.fill(candidates.choices, {name: field for name, field in form.fields.items() if field.param.choices})
    form.fill(
        candidates.references, {name: field for name, field in references.items() if field.param.pattern}
    )
    form.hide(dates_in(form.text))
    form.fill(candidates.references, references)
    form.fill(candidates.bare_amounts, form.of_type("money"))
    numbers = form.of_type("integer", "number")
    form.fill(candidates.numbers, {name: field for name, field in numbers.items() if name not in references})
    return Prefilled(form.values, [name for name in params if name in form.unclear])


class _Form:
    def __init__(self, params: Mapping[str, Param], text: str) -> None:
        self.params = params
        self.fields = {
            name: Field(param.of or param, names_of(name, param)) for name, param in params.items()
        }
        self.text = normalized("NFC", text)
        self.values: dict[str, Json] = {}
        self.unclear: set[str] = set()

    def of_type(self, *types: str) -> dict[str, Field]:
        return {name: field for name, field in self.fields.items() if field.param.type in types}

    def fill(self, find: Callable[[Field, str], Iterator[Candidate]], fields: Mapping[str, Field]) -> None:
        empty = [name for name in fields if name not in self.values and name not in self.unclear]
        found = {name: list(find(fields[name], self.text)) for name in empty}
        for name, own in found.items():
            claimed = {each.start for other in found if other != name for each in found[other]}
            distinct = list(dict.fromkeys(each.value for each in own))
            too_many = len(distinct) > 1 and not self.params[name].of
            if too_many or None in distinct or any(each.start in claimed for each in own):
                self.unclear.add(name)
            elif distinct:
                self.values[name] = distinct if self.params[name].of else distinct[0]
        self.hide(each for own in found.values() for each in own)

    def hide(self, spans: Iterable[Candidate | Mention | DateMention]) -> None:
        characters = list(self.text)
        for span in spans:
            characters[span.start : span.end] = "\ufffc" * (span.end - span.start)
        self.text = "".join(characters)


def is_reference(name: str, param: Param) -> bool:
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
