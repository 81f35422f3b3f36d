"""Finds the verbs with which a sentence says that something has happened, and not that it will or may."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from visto.agent.claims import wordings as lists
from visto.agent.claims.vocabulary import Vocabulary, plain

HELPERS = (lists.I_HAVE, lists.HAS_BEEN, lists.IS, lists.WILL_BE)
VERB_SIGNS = (lists.PARTICIPLES, lists.PAST_TENSE, lists.JUST_DID, lists.I_DID)
"""`verbs` finds nothing in a text that has none of these."""
REACH = 160
"""How many characters before a verb are read, which keeps the work linear."""

_PAUSE = re.compile(r"[,:](?!\d)|[;()–—¡!|]| - |[\u2600-\u27bf\U0001f300-\U0001faff]")  # Emoji too.
# "Order no. 48213" and "commande n° 48213" deny nothing.
_NUMBER_SIGN = re.compile(r"\bn\.?[°º]|\bno?\.\s?(?=#?[a-z-]{0,5}\d)|\bno\s(?=#?\d{4})", re.IGNORECASE)
_IS_QUESTION = re.compile(r"\?\W{0,9}$")


@dataclass(frozen=True)
class Clause:
    text: str
    follows_and: bool = False
    helper: str | None = None
    """The helping verb that it shares with the clause before: "I have checked it | and refunded you"."""
    is_doubted: bool = False


@dataclass(frozen=True)
class Verb:
    word: str
    helper: str
    """One of `HELPERS`."""
    lead: str | None = None
    """The clause up to and with the verb, if grammar alone shows that the word is a verb."""


def all_words(sentence: str) -> str:
    """The text of which each clause is a part."""
    return plain(_NUMBER_SIGN.sub("", sentence))


def clauses(sentence: str, own: Vocabulary) -> Iterator[Clause]:
    """Those that assert something, which a question does not."""
    found = [*_split(sentence.partition("¿")[0], own)]
    if "¿" not in sentence and _IS_QUESTION.search(sentence) and found:
        found = [] if own.pattern(lists.ASKING).match(found[0].text) else found[:-1]
    helper, is_denied, is_condition = None, False, False
    for clause in found:
        goes_on = helper and clause.follows_and and own.pattern(lists.PARTICIPLES).match(clause.text)
        last = None if goes_on and not own.has_verb_last else _last_helper(clause.text, own)
        is_reported = bool(own.pattern(lists.THAT).match(clause.text))
        is_denied = is_denied and (is_reported or bool(helper and not last))
        is_condition = is_condition and (is_reported or clause.follows_and or not last)
        yield replace(clause, helper=None if last else helper, is_doubted=is_denied or is_condition)
        helper = last[0] if last else helper
        is_denied = is_denied or own.has(lists.DOUBTS, clause.text)
        is_condition = is_condition or own.has(lists.CONDITIONS, clause.text)


def verbs(clause: Clause, own: Vocabulary, has_condition: bool) -> Iterator[Verb]:
    """`has_condition` is about the whole sentence: "it is cancelled once the team agrees"."""
    text = clause.text
    for lead in own.pattern(lists.JUST_DID).finditer(text):
        if is_asserted(clause, lead.start(), own):
            next_words = text[lead.end() : lead.end() + REACH].split()
            yield from (Verb(word, lists.HAS_BEEN) for word in next_words[:2])
    for lead in own.pattern(lists.I_DID).finditer(text):
        rest = text[lead.end() : lead.end() + REACH]
        found_words = [one for one in rest.split() if own.has_verb_last or not own.is_one(lists.FILLERS, one)]
        word = found_words[-1 if own.has_verb_last else 0] if found_words else ""
        if word and is_asserted(clause, lead.end() + rest.find(word) + len(word), own):
            yield Verb(word, lists.I_HAVE, word)
    for found in own.pattern(lists.PAST_TENSE).finditer(text):
        if not own.is_one(lists.WILL_BE, word := found[0]) and is_asserted(clause, found.start(), own):
            is_first = own.has_only(lists.FILLERS, _before(text, found.start()))
            is_mine = is_first and own.is_one(lists.MY_PAST, word)
            yield Verb(word, lists.I_HAVE, word) if is_mine else Verb(word, lists.HAS_BEEN)
    is_rule = has_condition or own.has(lists.HABITS, text)
    for found in own.pattern(lists.PARTICIPLES).finditer(text):
        before, after = _before(text, found.start()), text[found.end() + 1 : found.end() + REACH]
        verb = _with_helper(found[0], before, after, clause, own)
        if not verb or verb.helper == lists.WILL_BE or not is_asserted(clause, found.start(), own):
            continue
        is_headline = not (_last_helper(before, own) or _last_helper(after, own))
        is_this_case = clause.helper or is_headline or own.has(lists.THIS_CASE, before + found[0])
        if verb.helper != lists.IS or (is_this_case and not is_rule):
            yield verb


def is_asserted(clause: Clause, start: int, own: Vocabulary) -> bool:
    before = _before(clause.text, start)
    return not (clause.is_doubted or own.has(lists.DOUBTS, before) or own.has(lists.CONDITIONS, before))


def _with_helper(word: str, before: str, after: str, clause: Clause, own: Vocabulary) -> Verb | None:
    following = next((one for one in HELPERS if own.pattern(one).match(after)), None)
    if following and own.pattern(lists.THAT).match(clause.text) and len(after.split()) <= 2:
        return Verb(word, following)  # "…, dass es storniert wurde"
    if following == lists.WILL_BE and len(after.split()) <= 2 and own.has_only(lists.FILLERS, after):
        return None  # "…, der erstattet wird"
    last = _last_helper(before, own)
    gap = before[last[1] :] if last else before
    is_noun = own.is_one(lists.ARTICLES, gap.rstrip().rpartition(" ")[2])
    is_placed = not is_noun and (not own.has_verb_last or after in ("", *own.entries(lists.WAS_DONE)))
    if last:
        lead = f"{before}{word} {after}" if own.has_verb_last else before + word  # "… geändert worden"
        return Verb(word, last[0], lead if is_placed else None) if own.has_only(lists.FILLERS, gap) else None
    ends = not after or after[0].isdigit() or own.pattern(lists.FOLLOWERS).match(after)
    if clause.helper and (ends or not before) and own.has_only(lists.FILLERS, before):
        is_joined = clause.follows_and and (own.has_verb_last or not before)
        return Verb(word, clause.helper, word if is_placed and is_joined else None)
    is_short = len(before.split()) <= (12 if own.has_verb_last and not after else 6)
    if ends and not is_noun and is_short and clause.helper != lists.WILL_BE:
        return None if _last_helper(after, own) else Verb(word, lists.IS)
    return None


def _last_helper(text: str, own: Vocabulary) -> tuple[str, int] | None:
    """Its list, and where it ends. Of two that end together the longer counts: "will have", not "have"."""
    found = [
        (match.end(), len(match[0]), one) for one in HELPERS for match in own.pattern(one).finditer(text)
    ]
    return (max(found)[2], max(found)[0]) if found else None


def _before(text: str, start: int) -> str:
    return text[:start] if start <= REACH else text[start - REACH : start].partition(" ")[2]


def _split(sentence: str, own: Vocabulary) -> Iterator[Clause]:
    word_for_and = own.entries(lists.BREAKS)[0]
    for text in map(plain, _PAUSE.split(_NUMBER_SIGN.sub("", sentence))):
        start, follows_and = 0, False
        for found in own.pattern(lists.BREAKS).finditer(text):
            if part := text[start : found.start()].strip():
                yield Clause(part, follows_and)
            start, follows_and = found.end(), found[0] == word_for_and
        if part := text[start:].strip():
            yield Clause(part, follows_and)
