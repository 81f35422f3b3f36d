"""One language's lists of words, ready to be searched for. A text here is lower-case words between spaces."""

import re
from collections.abc import Sequence
from functools import cache

from visto.agent.claims import wordings as lists
from visto.i18n import words
from visto.i18n.phrases import COMMON_WORDS, phrases
from visto.i18n.spelling import fold, normalized

KINDS = (lists.REFUNDS, lists.CANCELLATIONS, lists.RETURNS)
"""Kinds of action that are known by name in every language, whatever a shop calls them."""

_WORD = re.compile(r"[^\W_]+")


def plain(text: str) -> str:
    """Accents stay, since they tell "canceló" from "cancelo", and "è" from "e"."""
    return " ".join(_WORD.findall(normalized("NFC", text).lower()))


def stem(word: str) -> str:
    return fold(word)[: max(4, min(5, len(word) - 2))]


class Vocabulary:
    def __init__(self, language: str) -> None:
        self.language = language
        self.common = phrases(COMMON_WORDS, language)
        self._patterns: dict[tuple[str, int], re.Pattern[str]] = {}
        self._entries: dict[str, list[str]] = {}
        self.has_verb_last = "*" in self.entries(lists.FILLERS)

    def entries(self, listed: str) -> list[str]:
        if listed not in self._entries:
            written = normalized("NFC", words(self.language).gettext(listed)).split(",")
            self._entries[listed] = [*filter(None, (" ".join(re.findall(r"[\w*]+", one)) for one in written))]
        return self._entries[listed]

    def pattern(self, listed: str, month: int = 0) -> re.Pattern[str]:
        """Finds the list's phrases, the longer ones first. `month` is the present one."""
        if (listed, month) not in self._patterns:
            entries = sorted(self.entries(listed), key=lambda entry: -entry.count(" "))
            either = "|".join(" ".join(self._word(one, month) for one in entry.split()) for entry in entries)
            self._patterns[listed, month] = re.compile(rf"\b(?:{either})\b")
        return self._patterns[listed, month]

    def has(self, listed: str, text: str) -> bool:
        return bool(self.pattern(listed).search(text))

    def is_one(self, listed: str, text: str) -> bool:
        return bool(self.pattern(listed).fullmatch(text))

    def has_only(self, listed: str, text: str) -> bool:
        return not self.pattern(listed).sub("", text).strip()

    def kinds(self, text: str) -> frozenset[str]:
        """Of the first word that has any: "the refund for your return" is a refund."""
        found = {kind: match.start() for kind in KINDS if (match := self.pattern(kind).search(text))}
        return frozenset(kind for kind, start in found.items() if start == min(found.values()))

    def stems(self, text: str) -> frozenset[str]:
        return frozenset(
            stem(word)
            for word in text.split()
            if len(word) > 2 and word.isalpha() and fold(word) not in self.common
        )

    def telling_stems(self, text: str) -> frozenset[str]:
        """Without words such as "order" and "request", which fit any action."""
        return self.stems(self.pattern(lists.REQUESTS).sub("", self.pattern(lists.ORDINARY).sub("", text)))

    def _word(self, word: str, month: int) -> str:
        if word == "M":  # This month and the next two may be what a claim promises.
            names = words(self.language).locale.months["format"]["wide"]
            return f"(?:{'|'.join(plain(names[one]) for one in names if (one - month) % 12 > 2)})"
        if word == "N":
            return r"\d{1,2}\w{0,2}"
        return r"\w{1,40}" if word == "*" else word.lower().replace("*", r"\w{0,24}")


@cache
def vocabulary(language: str) -> Vocabulary:
    return Vocabulary(language)


def likely(text: str, languages: Sequence[str]) -> list[Vocabulary]:
    """The languages that a text may be in. The first is the expected one, which a model may not keep to."""
    found = fold(text).split()
    counts = {one: sum(word in one.common for word in found) for one in map(vocabulary, languages)}
    best = max(counts.values())
    return [one for one, count in counts.items() if count + (one.language == languages[0]) >= best]
