"""Reads a reply to a form. Since the form has asked for them, values need no word that marks them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from visto.actions.refusals import Sentence
from visto.actions.validation import normalise
from visto.agent.guided import phrases as moves
from visto.agent.guided.said import RECORDS, Said
from visto.agent.guided.typed_choices import awaited_choice, named_values
from visto.agent.guided.unmarked import MONEY, VALUE, fault_of, phone_numbers
from visto.agent.prefill import Prefilled, is_reference, prefill
from visto.agent.surroundings import names_of, touches_digits
from visto.config import Param
from visto.i18n import phrases as lists
from visto.i18n.wording import plain
from visto.masking import is_credential
from visto.protocol import Json, Payload

_WITH_DATA = re.compile(r"\w*\d\w*|\b(?:eur|euros?|chf|usd|gbp)\b")
_AROUND_DATA = (moves.CORRECTING, moves.YES, moves.OKAY, moves.FOLLOWING_UP, lists.NUMBER_WORDS)
_NUMBERS = ("money", "integer", "number")
_SHORTEST_REFERENCE = 3


@dataclass
class Typed:
    values: Payload = field(default_factory=dict)
    """Only those that differ from the form's."""
    unclear: list[str] = field(default_factory=list)
    wrong: dict[str, Sentence] = field(default_factory=dict)
    """What is expected instead, by field."""
    is_only_data: bool = False
    is_correction: bool = False

    def __bool__(self) -> bool:
        return bool(self.values or self.unclear or self.wrong)


def typed_values(params: Mapping[str, Param], current: Payload, said: Said) -> Typed:
    if named := named_values(params, current, said):
        return Typed(
            {name: value for name, value in named.items() if value != current.get(name)}, is_only_data=True
        )
    awaited = awaited_choice(params, current)
    if (
        awaited
        and re.fullmatch(r"#?\d{3,}", said.text.strip())
        and (why := fault_of(params[awaited], said.text))
    ):
        return Typed(wrong={awaited: why}, is_only_data=True)
    if phones := phone_numbers(params, said.text):
        return Typed(phones, is_only_data=not said.is_question)
    marked = prefill(params, said.text)
    has_data = bool(marked.values or marked.unclear or VALUE.search(said.text))
    typed = Typed(dict(marked.values), is_only_data=has_data and _is_only_data(params, marked, said))
    typed.is_correction = has_data and said.has(moves.CORRECTING)
    found: dict[str, list[Json]] = {name: [] for name in marked.unclear}
    for token in VALUE.finditer(said.text):
        clause = next((one for one in said.clauses if token[0] in one.text), said)
        is_alone = typed.is_only_data or (typed.is_correction and _is_only_data(params, marked, clause))
        for name, value in _readings(params, current, token, typed, is_alone=is_alone):
            found.setdefault(name, []).append(value)
    for name, values in found.items():
        # Of "not 48377, I meant 48213", the value that the form does not have yet is the meant one.
        new = [*dict.fromkeys(value for value in values if value != current.get(name))]
        is_correction = len(new) < len({*values})
        if len(new) == 1 and new[0] is not None and (is_correction or name not in marked.unclear):
            typed.values[name] = new[0] if is_correction else typed.values.get(name, new[0])
        elif name not in typed.values and (new or not values):
            typed.unclear.append(name)
    typed.values = {name: value for name, value in typed.values.items() if value != current.get(name)}
    if not typed and typed.is_correction and _has_another_number(said.text, current):
        # It corrects something, and a yes must not then send the value that it may have meant to replace.
        typed.unclear = [
            name for name, param in params.items() if param.type in _NUMBERS and current.get(name)
        ]
    typed.wrong = {name: why for name, why in typed.wrong.items() if name not in typed.values}
    return typed


def _has_another_number(text: str, current: Payload) -> bool:
    known = {str(value).removesuffix(".00") for value in current.values()}
    return any(token[0].replace(",", ".").removesuffix(".00") not in known for token in VALUE.finditer(text))


def _is_only_data(params: Mapping[str, Param], marked: Prefilled, said: Said) -> bool:
    rest = said.other_words(*_AROUND_DATA, lists.LINKING_WORDS, *RECORDS)
    rest = [word for word in rest if not _WITH_DATA.fullmatch(word)]
    names = (word for name in params for word in names_of(name, params[name]))
    return not rest or {*rest} <= {*plain(" ".join([*map(str, marked.values.values()), *names])).split()}


def _readings(
    params: Mapping[str, Param], current: Payload, token: re.Match[str], typed: Typed, *, is_alone: bool
) -> Iterator[tuple[str, Json]]:
    """The field that a token is for, and its value there. A wrong one is noted in `typed`."""
    text = token.string
    single = {name: param for name, param in params.items() if not param.of and not is_credential(name)}
    is_money = bool(MONEY.match(text, token.end()) or MONEY.match(text, token.start()))
    is_money |= bool(re.fullmatch(r"\d+[.,]\d\d", token[0]))
    references = [] if is_money else [name for name in single if is_reference(name, single[name])]
    numbers = [name for name in single if single[name].type in _NUMBERS]
    numbers = [name for name in numbers if name not in references]
    is_whole = not touches_digits(text, *token.span())
    with_pattern = [name for name in references if single[name].pattern]
    if fitting := [name for name in with_pattern if fault_of(single[name], token[0]) is None]:
        if name := _one_of(fitting, current):
            yield name, normalise(single[name], token[0], typed=True) if is_whole else None
        return
    if not (is_alone or (is_money and len(numbers) == 1 and single[numbers[0]].type == "money")):
        return
    meant = [
        name for name in references if _looks_like(token[0], current.get(name), has_rivals=bool(numbers))
    ]
    if any(current.get(name) is None for name in numbers) and not typed.is_correction:
        meant = [name for name in meant if current.get(name) is None]
    if not (name := _one_of(meant or numbers, current)):
        return
    if why := fault_of(single[name], token[0]):
        typed.wrong[name] = why
    else:
        yield name, normalise(single[name], token[0], typed=True) if is_whole else None


def _looks_like(token: str, known: Json, *, has_rivals: bool) -> bool:
    """Whether the token is meant as a reference, although it may be a mistyped one."""
    if not has_rivals or not token.isdigit():
        return True
    return len(token) >= (_SHORTEST_REFERENCE if known is None else max(4, len(str(known)) - 1))


def _one_of(names: list[str], current: Payload) -> str | None:
    """The first empty one, as the form asks in that order. If all are filled, only a lone one is clear."""
    empty = [name for name in names if current.get(name) is None]
    return empty[0] if empty else names[0] if len(names) == 1 else None


def as_free_text(params: Mapping[str, Param], current: Payload, said: Said) -> Typed:
    """The whole message as the value of the field that the form asks for next, if that takes words."""
    empty = [name for name in params if current.get(name) is None]
    name = next((name for name in empty if params[name].required), empty[0] if len(empty) == 1 else None)
    if not name or is_credential(name) or params[name].sensitive or said.is_question:
        return Typed()
    param = params[name]
    if param.type == "boolean" and (said.is_just(moves.YES) or said.is_just(moves.NO)):
        return Typed({name: said.is_just(moves.YES)})
    takes_words = (
        param.type == "string" and not (param.choices or param.choices_from) and not is_reference(name, param)
    )
    if said.is_only(moves.YES, moves.NO, moves.OKAY) or not (
        takes_words or (param.required and len(said.words) < 5)
    ):
        return Typed()
    why = fault_of(param, said.text)
    if is_reference(name, param) and (said.words[1:] or (why and not VALUE.search(said.text))):
        return Typed()
    return Typed(wrong={name: why}) if why else Typed({name: normalise(param, said.text, typed=True)})
