"""Reads the values that a message which asks for an action has, although no word marks them."""

import re
from collections.abc import Mapping

from visto.actions.refusals import Sentence, Unfit
from visto.actions.validation import normalise
from visto.agent.guided import phrases as moves
from visto.agent.prefill import Prefilled, prefill
from visto.agent.surroundings import is_another_records, names_of, touches_digits
from visto.config import Param
from visto.i18n import languages
from visto.i18n.amounts import amounts_in
from visto.i18n.wording import BREAK, any_of, plain
from visto.masking import is_credential
from visto.protocol import Payload

VALUE = re.compile(r"#?(?<![\w.,])(?=[\w./-]{0,64}\d)\w+(?:(?:[./-]|(?<=\d),(?=\d\d?\b))\w+)*")
MONEY = re.compile(r"\s?(?:[€$£]|eur|euros?|chf|usd|gbp)(?!\w)|(?<=[€$£])", re.IGNORECASE)
_CENTS = re.compile(r"\d+([.,])(\d\d)(?![\w.,]?\d|\w|\s?(?:%|[kcm]?[glm]\b|lbs?\b|oz\b|[ap]m\b|uhr\b))", re.I)
_BEFORE_AN_AMOUNT = re.compile(r"\b\d{5,}(?= \d{1,3}(?:[.,]\d\d)?\s?(?:[€$£]|eur))", re.IGNORECASE)
_PHONE = re.compile(r"(?<![\w.,/-])(?:\+|\(?0)(?:\d[ ()/-]{0,2}){6,14}\d(?![\w.,/-]?\d)")
_DISTINCT = 5


def prefill_request(params: Mapping[str, Param], text: str) -> Prefilled:
    """For a message that asks for the action. Its one long number may go unmarked: "48213 came broken"."""
    # "48213 11 euros" cannot be one number, since at most three digits stand before a gap.
    text = _BEFORE_AN_AMOUNT.sub(r"\g<0>,", text)
    marked = prefill(params, text)
    lone = _lone_reference(params, text) | _lone_amount(params, text)
    unmarked = {name: value for name, value in lone.items() if name not in marked.unclear}
    values = unmarked | marked.values | phone_numbers(params, text)
    money = [name for name in values if params[name].type == "money"]
    has_counts = any(
        params[name].type in ("integer", "number", "date") or params[name].choices for name in values
    )
    doubted = money if money and not has_counts and _has_a_rival(text) else []
    unclear = [name for name in params if name in doubted or (name in marked.unclear and name not in values)]
    return Prefilled({name: value for name, value in values.items() if name not in doubted}, unclear)


def _lone_amount(params: Mapping[str, Param], text: str) -> Payload:
    """Its only small number, if the cents show that this is no date or time of day."""
    money = [name for name, param in params.items() if param.type == "money"]
    tokens = [one for one in VALUE.finditer(text) if len(one[0]) < _DISTINCT or not one[0].isalnum()]
    if len(money) != 1 or len(tokens) != 1 or not (cents := _CENTS.match(text, tokens[0].start())):
        return {}
    [name], [token] = money, tokens
    before = plain(text[max(0, token.start() - 30) : token.start()]).split()[-1:]
    is_introduced = any(any_of(moves.BEFORE_AMOUNT, tuple(languages())).fullmatch(word) for word in before)
    may_be_a_date, may_be_a_time = 1 <= int(cents[2]) <= 12, int(cents[2]) < 60 and not is_introduced
    if cents[1] == "." and (may_be_a_date or may_be_a_time):
        return {}
    is_foreign = any(found.foreign for found in amounts_in(text, params[name].code))
    if is_foreign or touches_digits(text, *token.span()) or fault_of(params[name], token[0]):
        return {}
    return {name: normalise(params[name], token[0], typed=True)}


def _lone_reference(params: Mapping[str, Param], text: str) -> Payload:
    patterned = [
        name for name, param in params.items() if param.pattern and not param.of and not is_credential(name)
    ]
    tokens = [
        one for one in VALUE.finditer(text) if len(one[0]) >= _DISTINCT and not _CENTS.fullmatch(one[0])
    ]
    if len(patterned) != 1 or len(tokens) != 1:
        return {}
    [name], [token] = patterned, tokens
    is_money = MONEY.match(text, token.end()) or MONEY.match(text, token.start())
    is_postcode = re.match(r" [A-ZÀ-Ý][a-zà-ÿ]", text[token.end() : token.end() + 3])
    is_other = is_another_records(text, token.start(), names_of(name, params[name]))
    if (
        is_money
        or is_postcode
        or is_other
        or touches_digits(text, *token.span())
        or fault_of(params[name], token[0])
    ):
        return {}
    return {name: normalise(params[name], token[0], typed=True)}


def phone_numbers(params: Mapping[str, Param], text: str) -> Payload:
    """For a text field that is named for one. People write them in groups, unlike other references."""
    names = [name for name, param in params.items() if param.type == "string" and "phone" in name.lower()]
    found = _PHONE.findall(text) if len(names) == 1 else []
    return {names[0]: found[0]} if len(found) == 1 and not fault_of(params[names[0]], found[0]) else {}


def _has_a_rival(text: str) -> bool:
    """Whether a small number counts nothing, as in "I paid 59.90 € but only want 10 back"."""
    marked = [one for one in amounts_in(text, None) if one.marked or one.foreign]
    for token in VALUE.finditer(text):
        if (
            token[0].isdigit()
            and len(token[0]) < 4
            and not any(one.start <= token.start() < one.end for one in marked)
        ):
            following = plain(text[token.end() : token.end() + 30]).partition(" ")[0]
            if following in ("", BREAK) or any_of(moves.AFTER_AMOUNT, tuple(languages())).fullmatch(
                following
            ):
                return True
    return False


def fault_of(param: Param, token: str) -> Sentence | None:
    try:
        normalise(param, token, typed=True)
    except Unfit as unfit:
        return unfit.sentence
    return None
