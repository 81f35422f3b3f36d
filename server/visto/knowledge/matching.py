"""What a matcher is given, and what it says about a message."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)

VERBATIM = 2.0
"""The score of an example typed word for word, as a button sends it. It is above any other."""


@dataclass(frozen=True)
class Topic(Generic[T]):
    subject: T
    examples: Sequence[str]
    language: str | None
    text: str = ""
    """What it answers with. This can raise its score, but never lowers it."""
    is_passage: bool = False
    """Then its text says what it is about, and its one example is only a heading."""


class Certainty(IntEnum):
    NONE = auto()
    NEAR = auto()
    """Enough to offer a button."""
    LIKELY = auto()
    """Enough where the conversation gives a second reason."""
    SURE = auto()
    """Enough to give an answer."""
    CERTAIN = auto()
    """Enough to open the form of a write."""


@dataclass(frozen=True)
class Match(Generic[T]):
    subject: T
    score: float
    example: str
    """The subject's nearest one."""
    is_foreign: bool = False
    """Whether it was found by meaning alone, in another language than the message's."""
    is_contained: bool = False
    """Whether the message has every telling word of that example."""


@dataclass(frozen=True)
class Judgement(Generic[T]):
    matches: Sequence[Match[T]]
    """Best first, without the plainly irrelevant."""
    grade: Callable[[Match[T], float], Certainty]
    """How certain a match is, given its lead over the next."""

    @property
    def certainty(self) -> Certainty:
        if not self.matches:
            return Certainty.NONE
        best = self.matches[0]
        lead = best.score - max((match.score for match in self.matches[1:]), default=0)
        if best.score == VERBATIM:
            return Certainty.CERTAIN if lead else Certainty.NEAR
        return self.grade(best, lead)

    @property
    def sure(self) -> T | None:
        return self.matches[0].subject if self.certainty >= Certainty.SURE else None

    @property
    def nearest(self) -> list[T]:
        """At most three, best first. The sure one is among them."""
        near = [match.subject for match in self.matches[:3] if self.grade(match, 0) >= Certainty.NEAR]
        return near or [match.subject for match in self.matches[:1] if self.certainty >= Certainty.NEAR]

    def among(self, keep: Callable[[Match[T]], bool]) -> "Judgement[T]":
        return Judgement([match for match in self.matches if keep(match)], self.grade)


def base_language(language: str | None) -> str | None:
    return language and language.lower().split("-")[0]
