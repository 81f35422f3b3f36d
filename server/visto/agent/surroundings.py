"""What the words around a value say: which field it is for, and whether it is whole."""

import re
from functools import cache

from visto.config import Param
from visto.i18n import languages
from visto.i18n import phrases as lists
from visto.i18n.spelling import folded_words

_NEAR = 60
_RECORDS = (lists.ORDERS, lists.SUBSCRIPTIONS, lists.INVOICES, lists.BOOKINGS)
_ENDS_A_PHRASE = re.compile(r"[\d\ufffc!?;,]|(?<=\w{4})\.")
_GROUP_BEFORE = re.compile(r"(?:\d\)?(?:\s+|\s*[-–—/]\s*)|\+\s?)$")
_GROUP_AFTER = re.compile(r"(?:\s+|\s*[-–—/]\s*|[.,] (?=\d{3}\b))\d|\s?%")
_RANGE = r"(?:[-–—/x×*+]|to|or|times|at|a|al|o|por|bis|oder|mal|à|au|ou|fois|per)"
_NUMBER = r"(?<![\w#.,/:-])\d{1,3}(?:[.,]\d\d?|[.º°]|st|nd|rd|th|er)?"
_RANGE_BEFORE = re.compile(rf"{_NUMBER}(?:\s*{_RANGE}\s*|\s+)$", re.IGNORECASE)
_RANGE_AFTER = re.compile(rf"\s*{_RANGE}\s*{_NUMBER}\b(?!\s?[^\W\d])|\s*[x×*]\s*\d", re.IGNORECASE)
_WORD_AFTER_A_NUMBER = re.compile(rf"{_NUMBER}%?\s+\w+\s+$")


def names_of(name: str, param: Param) -> frozenset[str]:
    """What visitors call a field: the words of its name and labels, and the same in other languages."""
    labels = [param.label] if isinstance(param.label, str) else [*(param.label or {}).values()]
    own = {*folded_words(" ".join([re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name), *labels]))}
    names = own - _listed(lists.COMMON_WORDS) - _listed(lists.NUMBER_WORDS) or own
    return frozenset(names.union(*(words for words in map(_listed, _RECORDS) if words & names)))


def is_named(text: str, start: int, names: frozenset[str], *, is_distinct: bool) -> bool:
    """As in "order 48213" or "order no. 48213", and not "order from 2026".

    After "my order is" may come any number, so that names only a value that `is_distinct` from a count.
    """
    words, numbers = _words_before(text, start), _listed(lists.NUMBER_WORDS)
    passed = set()
    while words and words[-1] not in names and words[-1] in numbers | _listed(lists.LINKING_WORDS):
        passed.add(words.pop())
    if not words or words[-1] not in names:
        return False
    is_verb = words[-2:-1] in (["to"], ["i"], ["we"])  # "I want to order 500"
    return is_distinct or not numbers.isdisjoint([*words[-3:], *passed]) or not (passed or is_verb)


def is_another_records(text: str, start: int, names: frozenset[str]) -> bool:
    """As "order 48213" is, for a field that takes a phone number."""
    others = frozenset().union(*map(_listed, _RECORDS)) - names
    return is_named(text, start, others, is_distinct=True)


def is_asked_about(text: str, start: int, end: int) -> bool:
    """As in "where is 48213?" or "return an item: 48213", and not "return it to 28014 Madrid"."""
    is_before_a_name = text[end : end + 1] == " " and text[end + 1 : end + 3].istitle()
    return not is_before_a_name and not _listed(lists.REQUEST_WORDS).isdisjoint(
        _words_before(text, start)[-3:]
    )


def is_called_money(text: str, start: int, names: frozenset[str] = frozenset()) -> bool:
    """As in "refund 12.50"."""
    return is_named(text, start, names | _listed(lists.MONEY_WORDS), is_distinct=True)


def counts(text: str, end: int, names: frozenset[str]) -> bool:
    """As in "3 nights"."""
    following = re.match(r" (\w+)", text[end : end + _NEAR])
    return bool(following and names.intersection(folded_words(following[1])))


def opens_the_message(text: str, start: int, end: int) -> bool:
    """As an answer does: "48213", or "48213, it arrived broken"."""
    is_first = start < _NEAR and not text[:start].strip()
    return is_first and bool(re.match(r"\s*(?:$|[\n,.:;!?\ufffc])", text[end : end + _NEAR]))


def touches_digits(text: str, start: int, end: int) -> bool:
    """As each group of "48 213" or of a phone number does."""
    return bool(_GROUP_BEFORE.search(_before(text, start)) or _GROUP_AFTER.match(text, end, end + _NEAR))


def is_one_of_several(text: str, start: int, end: int) -> bool:
    """As in "10 to 15 €", "2 x 12,50 €" or "3 or 4 March 2026"."""
    return bool(_RANGE_BEFORE.search(_before(text, start)) or _RANGE_AFTER.match(text, end, end + _NEAR))


def may_continue_a_number(text: str, start: int) -> bool:
    """As in "2 mil 500 €", whatever the word between them."""
    return bool(_WORD_AFTER_A_NUMBER.search(_before(text, start)))


def _before(text: str, start: int) -> str:
    return text[max(0, start - _NEAR) : start]


def _words_before(text: str, start: int) -> list[str]:
    return folded_words(_ENDS_A_PHRASE.split(_before(text, start))[-1])


@cache
def _listed(listed: str) -> frozenset[str]:
    return frozenset().union(*(lists.phrases(listed, language) for language in languages()))
