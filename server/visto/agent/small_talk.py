"""Greetings, thanks, goodbyes, and asking for a human."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache, lru_cache

from visto.i18n import phrases as lists
from visto.i18n.phrases import phrases
from visto.i18n.spelling import folded_words
from visto.i18n.wording import any_of, plain


class SmallTalk(Enum):
    GREETING = auto()
    THANKS = auto()
    GOODBYE = auto()
    PERSON = auto()


# "Thanks, bye" is a goodbye, so the order counts.
_COURTESIES = {
    lists.GOODBYES: SmallTalk.GOODBYE,
    lists.THANKS: SmallTalk.THANKS,
    lists.GREETINGS: SmallTalk.GREETING,
}
_LONGEST_PHRASE = 6
_WORD = re.compile(r"(?:[^\W_][\u0300-\u036f]*)+")


def small_talk(text: str, languages: Sequence[str], name: str = "") -> SmallTalk | None:
    """The kind of small talk, if the message is nothing else but the agent's `name`.

    Asking for a person also counts in a longer message.
    """
    clauses = [folded_words(clause) for clause in re.split(r"[,.;:!?\n]", text)]
    if any(_asks_for_person(clauses, language) for language in languages):
        return SmallTalk.PERSON
    words = [word for word in folded_words(text) if word not in _words_of(name)]
    said = _made_of(words, (*_COURTESIES, lists.PLEASANTRIES), tuple(languages))
    return next((kind for listed, kind in _COURTESIES.items() if listed in said), None)


def only_thanks(text: str, languages: Sequence[str], name: str, *, was_asked: bool) -> bool:
    """Whether it thanks `name` or says goodbye, and no more. After a question, "ok, thanks" is a yes."""
    words = [word for word in folded_words(text) if word not in _words_of(name)]
    said = _made_of(words, (*_COURTESIES, lists.PLEASANTRIES), tuple(languages))
    may_say_more = "?" in text or (was_asked and lists.PLEASANTRIES in said)
    return bool(said & {lists.THANKS, lists.GOODBYES}) and not may_say_more


def asks_about_people(text: str, language: str) -> bool:
    return bool(any_of(lists.OPENING_HOURS, language).search(plain(text)))


@lru_cache(256)
def _words_of(name: str) -> frozenset[str]:
    return frozenset(folded_words(name))


def without_greeting(text: str, languages: Sequence[str], name: str = "") -> str:
    """The message from where its opening greetings end; all of it if there is nothing more."""
    if not any(_opening(folded_words(text), (lists.GREETINGS,), tuple(languages))):
        return text
    found = list(_WORD.finditer(text))
    words = [" ".join(folded_words(word[0])) for word in found]
    greeted = sum(length for _, length in _opening(words, (lists.GREETINGS,), tuple(languages)))
    greeted += bool(greeted and words[greeted:] and words[greeted] in _words_of(name))
    if greeted in (0, len(words)):
        return text
    return text[found[greeted - 1].end() :].lstrip(" \t\r\n\u00a0\u202f,.;:!?…-–—")


def _asks_for_person(clauses: list[list[str]], language: str) -> bool:
    wish = (lists.PEOPLE, lists.WISHES, lists.GREETINGS)
    if lists.PEOPLE in (said := _made_of([word for clause in clauses for word in clause], wish, (language,))):
        return lists.WISHES in said or lists.GREETINGS not in said  # "Hello team" only greets.
    return any(
        not _is_refused(clause, asked.start(), language)
        for clause in map(" ".join, clauses)
        for asked in _asking(language).finditer(clause)
    )


def _is_refused(clause: str, asked_at: int, language: str) -> bool:
    refusals = re.finditer(_any_of(lists.REFUSALS, language), clause)
    return any(no.start() <= asked_at and len(clause[no.end() : asked_at].split()) < 2 for no in refusals)


@cache
def _asking(language: str) -> re.Pattern[str]:
    person = rf"(?:\w+ ){{0,3}}{_any_of(lists.PEOPLE, language)}(?: \w+){{0,2}}"
    return re.compile(_any_of(lists.ASKING, language).replace(" x", f" {person}"))


@cache
def _any_of(listed: str, language: str) -> str:
    return rf"\b(?:{'|'.join(sorted(phrases(listed, language)))})\b"


def _made_of(words: list[str], among: tuple[str, ...], languages: tuple[str, ...]) -> set[str]:
    """The phrase lists that the words come from, or none if a word is in no list."""
    found = list(_opening(words, among, languages))
    return {listed for listed, _ in found} if sum(length for _, length in found) == len(words) else set()


def _opening(
    words: list[str], among: tuple[str, ...], languages: tuple[str, ...]
) -> Iterator[tuple[str, int]]:
    """The list and the length of each known phrase that the words start with, longest first."""
    known, at = _known(among, languages), 0
    while at < len(words) and _undrawn(words[at]) in _first_words(among, languages):
        for length in range(min(_LONGEST_PHRASE, len(words) - at), 0, -1):
            if listed := known.get(" ".join(map(_undrawn, words[at : at + length]))):
                yield listed, length
                at += length
                break
        else:
            return


@cache
def _known(among: tuple[str, ...], languages: tuple[str, ...]) -> dict[str, str]:
    # Where two lists share a phrase, the later one has it: "ciao" greets before it says goodbye.
    return {
        _undrawn(phrase): listed
        for listed in among
        for language in languages
        for phrase in phrases(listed, language)
    }


@cache
def _first_words(among: tuple[str, ...], languages: tuple[str, ...]) -> set[str]:
    return {phrase.partition(" ")[0] for phrase in _known(among, languages)}


@lru_cache(4096)
def _undrawn(phrase: str) -> str:
    """Shorten repeated letters, so that "holaaa" is "hola"."""
    return re.sub(r"(.)\1+", r"\1", phrase)
