"""What is known to have happened in a conversation, and whether it bears a claim out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from visto.agent.claims import wordings as lists
from visto.agent.claims.finding import Claim, Says, claims_in
from visto.agent.claims.records import Record, record_of
from visto.agent.claims.vocabulary import likely, plain, vocabulary
from visto.i18n import Text
from visto.protocol import DONE, Json, State

_APPROVED = {State.APPROVED, State.EXECUTING, State.UNCERTAIN, State.PAUSED, State.FAILED, *DONE}
_NUMBER = re.compile(r"[1-9]\d*")
MOST_NUMBERS = 20
ID_DIGITS = 5
"""A number as long as this names a record. A shorter one may be an amount or a year."""


@dataclass(frozen=True)
class Deed:
    """An action that an agent has, or one request for it."""

    action: str
    title: Text
    state: State | None = None
    """None for an action that nobody has asked for."""
    data: Json = None
    id: str | None = None


@dataclass(frozen=True)
class Unfounded:
    deed: Deed | None
    """What the claim is about, if that can be told."""


@dataclass(frozen=True)
class _Named:
    deed: Deed
    kinds: frozenset[str]
    stems: frozenset[str]
    numbers: frozenset[str]


@dataclass(frozen=True)
class Evidence:
    languages: Sequence[str]
    """That the agent may write in, the expected one first."""
    today: date
    deeds: Sequence[Deed] = ()
    """The conversation's requests, newest first, and then the agent's actions that change something."""
    reads: Sequence[Json] = ()
    """What the shop's API returned."""
    told: Sequence[Json] = ()
    """What else may be repeated, such as a team member's words."""

    def unfounded(self, sentence: str) -> list[Unfounded]:
        numbers = frozenset(_NUMBER.findall(sentence)[:MOST_NUMBERS])
        claims = dict.fromkeys(claims_in(sentence, self.languages, self._titles, self.today.month))
        return [fault for claim in claims if (fault := self._judge(claim, numbers))]

    def _judge(self, claim: Claim, numbers: frozenset[str]) -> Unfounded | None:
        request = None
        if claim.withdraws is not None:
            asked = [one for one in self._named if one.deed.state and _is_of(one, claim.withdraws)]
            request = _nearest(asked, claim, numbers)
            if request and request.deed.state is State.WITHDRAWN:
                return None
        nearest = _nearest([one for one in self._named if _fits(one, claim)], claim, numbers)
        if nearest and not _may_be_same(numbers, nearest.numbers):
            nearest = None
        state = nearest.deed.state if nearest else None
        if state is State.SUCCEEDED or (claim.says is Says.APPROVED and state in _APPROVED):
            return None
        if claim.helper != lists.I_HAVE and self._is_on_record(claim, numbers, nearest):
            return None
        about = nearest if state else request or nearest
        is_plain = about and (about.deed.state or claim.kinds or claim.telling_stems & about.stems)
        return Unfounded(about.deed if about and is_plain else None)

    def _is_on_record(self, claim: Claim, numbers: frozenset[str], nearest: _Named | None) -> bool:
        """A request's own state outweighs a record, unless the numbers point to the record."""
        if claim.says is Says.SOMETHING and self.reads:
            return True
        least = len(numbers & nearest.numbers) + 1 if nearest and nearest.deed.state else 0
        is_no_action = not (nearest and claim.telling_stems & nearest.stems)
        # An API has its own words for "moved" or "booked", so here any read will do.
        is_loose = (
            not claim.kinds and claim.says is Says.CHANGED and (is_no_action or claim.helper == lists.IS)
        )
        return any(
            (is_loose and record.is_read) or record.bears_out(claim)
            for record, its in self._records
            if len(numbers & its) >= least and _may_be_same(numbers, its)
        )

    @cached_property
    def _records(self) -> list[tuple[Record, frozenset[str]]]:
        return [
            (record_of(data, self.languages, self._titles, is_read=is_read), _numbers(data))
            for is_read, source in ((True, self.reads), (False, self.told))
            for data in source
        ]

    @cached_property
    def _named(self) -> list[_Named]:
        found = []
        for deed in self.deeds:
            names = [(vocabulary(language), text) for language, text in self._names(deed)]
            kinds = frozenset().union(*(own.kinds(text) for own, text in names))
            stems = frozenset().union(*(own.stems(text) for own, text in names))
            found.append(_Named(deed, kinds, stems, _numbers(deed.data)))
        return found

    @cached_property
    def _titles(self) -> frozenset[str]:
        """Of a title whose language is unclear, only the words that are telling in each."""
        found: dict[str, frozenset[str]] = {}
        for language, text in {name for deed in self.deeds for name in self._names(deed)}:
            stems = vocabulary(language).telling_stems(text)
            found[text] = found.get(text, stems) & stems
        return frozenset().union(*found.values())

    def _names(self, deed: Deed) -> Iterator[tuple[str, str]]:
        yield "en", plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", deed.action))
        if isinstance(deed.title, str):
            yield from (
                (own.language, plain(deed.title)) for own in likely(plain(deed.title), self.languages)
            )
        else:
            yield from ((language, plain(text)) for language, text in deed.title.items())


def _is_of(one: _Named, kinds: frozenset[str]) -> bool:
    return not kinds or bool(one.kinds & kinds)


def _fits(one: _Named, claim: Claim) -> bool:
    if claim.kinds or claim.says is not Says.CHANGED:
        return _is_of(one, claim.kinds)
    return not one.kinds or bool(claim.telling_stems & one.stems)


def _nearest(among: list[_Named], claim: Claim, numbers: frozenset[str]) -> _Named | None:
    """By words, then by numbers. Of equals it is the first, which is the newest request."""

    def nearness(one: _Named) -> tuple[int, int, int]:
        all_words = len(claim.stems & one.stems) if claim.kinds else 0
        return len(claim.telling_stems & one.stems), all_words, len(numbers & one.numbers)

    return max(among, key=nearness, default=None)


def _numbers(data: Json) -> frozenset[str]:
    return frozenset(_NUMBER.findall(str(data)))


def _may_be_same(numbers: frozenset[str], others: frozenset[str]) -> bool:
    ids, other_ids = ({one for one in each if len(one) >= ID_DIGITS} for each in (numbers, others))
    return not (ids and other_ids and ids.isdisjoint(other_ids))
