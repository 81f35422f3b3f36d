"""Reads a reply to a form. Since the form has asked for them, values need no word that marks them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from visto.actions.refusals import Sentence, Unfit
from visto.actions.validation import normalise
from visto.agent.guided import phrases as moves
from visto.agent.guided.said import RECORDS, Said
from visto.agent.guided.typed_choices import awaited_choice, named_values
from visto.agent.prefill import Prefilled, is_reference, prefill
from visto.agent.surroundings import names_of, touches_digits
from visto.config import Param
from visto.i18n import languages
from visto.i18n import phrases as lists
from visto.i18n.amounts import amounts_in
from visto.i18n.wording import any_of, plain
from visto.masking import is_credential
from visto.protocol import Json, Payload

_VALUE = re.compile(r"#?(?<![\w.,])(?=[\w./-]{0,64}\d)\w+(?:(?:[./-]|(?<=\d),(?=\d\d?\b))\w+)*")
_MONEY = re.compile(r"\s?(?:[€$£]|eur|euros?|chf|usd|gbp)(?!\w)|(?<=[€$£])", re.IGNORECASE)
_CENTS = re.compile(r"\d+([.,])(\d\d)(?![\w.,]?\d|\w|\s?(?:%|[kcm]?[glm]\b|lbs?\b|oz\b|[ap]m\b|uhr\b))", re.I)
_BEFORE_AN_AMOUNT = re.compile(r"\b\d{5,}(?= \d{1,3}(?:[.,]\d\d)?\s?(?:[€$£]|eur))", re.IGNORECASE)
_WITH_DATA = re.compile(r"\w*\d\w*|\b(?:eur|euros?|chf|usd|gbp)\b")
_AROUND_DATA = (moves.CORRECTING, moves.YES, moves.OKAY, moves.FOLLOWING_UP, lists.NUMBER_WORDS)
_NUMBERS = ("money", "integer", "number")
_SHORTEST_REFERENCE, _DISTINCT = 3, 5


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
        and (why := _fault(params[awaited], said.text))
    ):
        return Typed(wrong={awaited: why}, is_only_data=True)
    marked = prefill(params, said.text)
    has_data = bool(marked.values or marked.unclear or _VALUE.search(said.text))
    typed = Typed(dict(marked.values), is_only_data=has_data and _is_only_data(params, marked, said))
    typed.is_correction = has_data and said.has(moves.CORRECTING)
    found: dict[str, list[Json]] = {name: [] for name in marked.unclear}
    for token in _VALUE.finditer(said.text):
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
    return any(token[0].replace(",", ".").removesuffix(".00") not in known for token in _VALUE.finditer(text))


def _is_only_data(params: Mapping[str, Param], marked: Prefilled, said: Said) -> bool:
    rest = said.other_words(*_AROUND_DATA, lists.LINKING_WORDS, *RECORDS)
    rest = [word for word in rest if not _WITH_DATA.fullmatch(word)]
    names = (word for name in params for word in names_of(name, params[name]))
    return not rest or {*rest} <= {*plain(" ".join([*map(str, marked.values.values()), *names])).split()}


def prefill_request(params: Mapping[str, Param], text: str) -> Prefilled:
    """For a message that asks for the action. Its one long number may go unmarked: "48213 came broken"."""
    # "48213 11 euros" cannot be one number, since at most three digits stand before a gap.
    text = _BEFORE_AN_AMOUNT.sub(r"\g<0>,", text)
    marked = prefill(params, text)
    lone = _lone_reference(params, text) | _lone_amount(params, text)
    unmarked = {name: value for name, value in lone.items() if name not in marked.unclear}
    return Prefilled(unmarked | marked.values, marked.unclear)


def _lone_amount(params: Mapping[str, Param], text: str) -> Payload:
    """Its only small number, if the cents show that this is no date or time of day."""
    money = [name for name, param in params.items() if param.type == "money"]
    tokens = [one for one in _VALUE.finditer(text) if len(one[0]) < _DISTINCT or not one[0].isalnum()]
    if len(money) != 1 or len(tokens) != 1 or not (cents := _CENTS.match(text, tokens[0].start())):
        return {}
    [name], [token] = money, tokens
    before = plain(text[max(0, token.start() - 30) : token.start()]).split()[-1:]
    is_introduced = any(any_of(moves.BEFORE_AMOUNT, tuple(languages())).fullmatch(word) for word in before)
    may_be_a_date, may_be_a_time = 1 <= int(cents[2]) <= 12, int(cents[2]) < 60 and not is_introduced
    if cents[1] == "." and (may_be_a_date or may_be_a_time):
        return {}
    is_foreign = any(found.foreign for found in amounts_in(text, params[name].code))
    if is_foreign or touches_digits(text, *token.span()) or _fault(params[name], token[0]):
        return {}
    return {name: normalise(params[name], token[0], typed=True)}


def _lone_reference(params: Mapping[str, Param], text: str) -> Payload:
    patterned = [
        name for name, param in params.items() if param.pattern and not param.of and not is_credential(name)
    ]
    tokens = [
        one for one in _VALUE.finditer(text) if len(one[0]) >= _DISTINCT and not _CENTS.fullmatch(one[0])
    ]
    if len(patterned) != 1 or len(tokens) != 1:
        return {}
    [name], [token] = patterned, tokens
    is_money = _MONEY.match(text, token.end()) or _MONEY.match(text, token.start())
    is_postcode = re.match(r" [A-ZÀ-Ý][a-zà-ÿ]", text[token.end() : token.end() + 3])
    if is_money or is_postcode or touches_digits(text, *token.span()) or _fault(params[name], token[0]):
        return {}
    return {name: normalise(params[name], token[0], typed=True)}


def _readings(
    params: Mapping[str, Param], current: Payload, token: re.Match[str], typed: Typed, *, is_alone: bool
) -> Iterator[tuple[str, Json]]:
    """The field that a token is for, and its value there. A wrong one is noted in `typed`."""
    text = token.string
    single = {name: param for name, param in params.items() if not param.of and not is_credential(name)}
    is_money = bool(_MONEY.match(text, token.end()) or _MONEY.match(text, token.start()))
    is_money |= bool(re.fullmatch(r"\d+[.,]\d\d", token[0]))
    references = [] if is_money else [name for name in single if is_reference(name, single[name])]
    numbers = [name for name in single if single[name].type in _NUMBERS]
    numbers = [name for name in numbers if name not in references]
    is_whole = not touches_digits(text, *token.span())
    with_pattern = [name for name in references if single[name].pattern]
    if fitting := [name for name in with_pattern if _fault(single[name], token[0]) is None]:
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
    if why := _fault(single[name], token[0]):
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


def _fault(param: Param, token: str) -> Sentence | None:
    try:
        normalise(param, token, typed=True)
    except Unfit as unfit:
        return unfit.sentence
    return None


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
    why = _fault(param, said.text)
    if is_reference(name, param) and (said.words[1:] or (why and not _VALUE.search(said.text))):
        return Typed()
    return Typed(wrong={name: why}) if why else Typed({name: normalise(param, said.text, typed=True)})
