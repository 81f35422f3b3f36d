"""What a message does, as far as its wording shows: says yes, gives up, negates, or only asks."""

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import pairwise

from visto.agent.guided import phrases as moves
from visto.i18n import phrases as lists
from visto.i18n.wording import BREAK, any_of, tokens

RECORDS = (lists.ORDERS, lists.SUBSCRIPTIONS, lists.INVOICES, lists.BOOKINGS)
FILLERS = (lists.COMMON_WORDS, lists.PLEASANTRIES, lists.GREETINGS, lists.THANKS, moves.FILLERS)
_MOST_PARTS, _NEAR_WORDS = 4, 3
_SENTENCE_END = re.compile(r"[.!?;\n]")

Lists = str | tuple[str, ...]


class Said:
    def __init__(self, text: str, language: str, languages: tuple[str, ...]) -> None:
        """Short messages do not show their language, so most lists are tried in all `languages`."""
        self.text, self.language, self.languages = text, language, languages
        self._tokens = [*tokens(text)]
        self.plain = " ".join(word for word, _, _ in self._tokens)
        self.words = [word for word, _, _ in self._tokens if word != BREAK]

    def has(self, listed: Lists) -> bool:
        return bool(any_of(listed, self.languages).search(self.plain))

    def has_in_own_language(self, listed: Lists) -> bool:
        """For words that mean something else elsewhere, as "was" does in German."""
        return bool(any_of(listed, self.language).search(self.plain))

    def is_only(self, *listed: str, besides: re.Pattern[str] | None = None) -> bool:
        """Whether it has nothing but phrases of these lists, and words that add nothing."""
        return not self.other_words(*listed, besides=besides)

    def other_words(self, *listed: str, besides: re.Pattern[str] | None = None) -> list[str]:
        rest = any_of(listed, self.languages).sub("", self.plain)
        rest = any_of(FILLERS, self.languages).sub("", besides.sub("", rest) if besides else rest)
        return rest.replace(BREAK, "").split()

    def is_just(self, listed: str, *more: str) -> bool:
        return self.has(listed) and self.is_only(listed, *more)

    def starts_with(self, listed: Lists) -> bool:
        return bool(any_of(listed, self.languages).match(self.plain))

    @cached_property
    def stems(self) -> set[str]:
        """How its telling words begin. So few letters overlook most endings and slips."""
        return {word.removesuffix("s")[:4] for word in self.other_words(moves.QUESTIONS) if len(word) > 3}

    def opens_with(self, listed: str) -> bool:
        return bool(any_of(listed, self.languages).match(self._after_courtesies))

    @cached_property
    def _after_courtesies(self) -> str:
        return _courtesies(self.languages).sub("", self.plain)

    @cached_property
    def is_question(self) -> bool:
        opens = any_of(moves.QUESTIONS, self.language).match
        starts = (_courtesies(self.languages, moves.JOINS).sub("", one.plain) for one in self.clauses)
        return "?" in self.text or self.has_in_own_language(moves.ENQUIRING) or any(map(opens, starts))

    @cached_property
    def only_asks(self) -> bool:
        """Whether it wants to know or tell something, unlike "could you refund it?"."""
        is_wish = self.has(moves.WISHING) or not (self.is_question or self.has(moves.TELLING))
        return self.has_in_own_language(moves.ENQUIRING) or not is_wish

    @cached_property
    def kinds(self) -> list[str]:
        """The kinds of action that it names, once for each time."""
        rest, found = self.plain, []
        for kind in moves.KINDS:
            rest, count = any_of(kind, self.languages).subn(BREAK, rest)
            found += [kind] * count
        return found

    @cached_property
    def records(self) -> set[str]:
        implied = {lists.SUBSCRIPTIONS} if self.has(moves.UNSUBSCRIBING) else set()
        return implied | {listed for listed in RECORDS if self.has(listed)}

    @cached_property
    def clauses(self) -> list["Said"]:
        breaks = [end for word, _, end in self._tokens if word == BREAK]
        return self._cut([(at, at) for at in breaks])

    @cached_property
    def parts(self) -> list["Said"]:
        """Its sentences, and what "and" joins in them. Past the fourth they stay together."""
        ends = [
            (end, end)
            for word, start, end in self._tokens
            if word == BREAK and _SENTENCE_END.search(self.text, start, end)
        ]
        spans = map(self._span, any_of(moves.JOINS, self.language).finditer(self.plain))
        joins = [span for span in spans if self.text[span[0]].isascii() or span[1] > span[0] + 1]  # Not "è".
        parts = [one for one in self._cut(sorted([*ends, *joins])) if not one.is_only(moves.CORRECTING)]
        if len(parts) > _MOST_PARTS:
            parts[_MOST_PARTS - 1 :] = [self._like(" ".join(one.text for one in parts[_MOST_PARTS - 1 :]))]
        return parts if len(parts) > 1 else [self]

    @cached_property
    def has_negation(self) -> bool:
        return any(_negating_words(language).search(self.plain) for language in self.languages)

    def may_negate(self, action: re.Pattern[str]) -> bool:
        """Whether a negation comes shortly before the action, although other words stand between them."""
        for verb in action.finditer(self.plain):
            before = " ".join(self.plain[: verb.start()].rpartition(BREAK)[2].split()[-_NEAR_WORDS:])
            negations = [*_negating_words(self.language).finditer(before)]
            if negations and not any_of(moves.WISHING, self.language).search(before, negations[-1].end()):
                return True
        return False

    def negations(self, action: str) -> Iterator[re.Match[str]]:
        """Where it says that something is not to be done. `action` is an expression for plain text."""
        for language in self.languages:
            if _negating_words(language).search(self.plain):
                yield from _negation(action, language).finditer(self.plain)

    def without(self, matches: list[re.Match[str]]) -> "Said":
        text = self.text
        for start, end in map(self._span, matches):
            text = text[:start] + ",".ljust(end - start) + text[end:]
        return self._like(" ".join(text.split())) if matches else self

    def _span(self, match: re.Match[str]) -> tuple[int, int]:
        first, last = (self.plain.count(" ", 0, at) for at in match.span())
        return self._tokens[first][1], self._tokens[last][2]

    def _cut(self, gaps: list[tuple[int, int]]) -> list["Said"]:
        bounds = pairwise([(0, 0), *gaps, (len(self.text), len(self.text))])
        pieces = [piece for (_, start), (end, _) in bounds if (piece := self.text[start:end].strip())]
        return [self] if len(pieces) < 2 else [*map(self._like, pieces)]

    def _like(self, text: str) -> "Said":
        return Said(text, self.language, self.languages)


@cache
def _courtesies(languages: tuple[str, ...], *more: str) -> re.Pattern[str]:
    opening = any_of((lists.GREETINGS, lists.THANKS, moves.OKAY, moves.FILLERS, *more), languages).pattern
    return re.compile(rf"^(?:(?>{opening}|\{BREAK}) )+")


@cache
def _negating_words(language: str) -> re.Pattern[str]:
    return re.compile(any_of(moves.NEGATIONS, language).pattern.replace(" X", "").replace("X ", ""))


@lru_cache(256)
def _negation(action: str, language: str) -> re.Pattern[str]:
    filler = any_of((lists.COMMON_WORDS, moves.FILLERS, *RECORDS), language).pattern
    listed = any_of(moves.NEGATIONS, language).pattern
    before, after = rf" (?:{filler} ){{0,6}}(?:{action})", rf"(?:{action})(?: {filler}){{0,4}} "
    return re.compile(re.sub(" X|X ", lambda x: before if x[0] == " X" else after, listed))
