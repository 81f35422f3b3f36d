"""Finds what a message asks for: a written answer or an action for each of its parts."""

import re
from dataclasses import dataclass, field, replace

from visto.actions import NamedAction
from visto.agent.guided import phrases as moves
from visto.agent.guided.naming import Names, names_of, words_for_what_it_ends
from visto.agent.guided.said import Said
from visto.agent.guided.typed_values import prefill_request
from visto.agent.turn import TurnContext
from visto.i18n.wording import plain
from visto.knowledge.answers import Answer
from visto.knowledge.index import KnowledgeIndex, Subject
from visto.knowledge.matching import VERBATIM, Certainty, Judgement, Match

_CLOSE = 0.08
"""A match this near to the best one may be the meant one, where the wording speaks for it."""
_NAMED_LEAD = 0.2  # Naming an action counts as much as this lead over the next match.
_OPPOSITE = re.compile(r"^(?:un|des?|dis|ab|ent)(?=\w{4})")


@dataclass(frozen=True)
class Wanted:
    match: Match[Subject]
    said: Said
    """The part of the message that asks for it."""
    is_named: bool = False
    certainty: Certainty = Certainty.CERTAIN

    @property
    def subject(self) -> Subject:
        return self.match.subject

    @property
    def is_doubtful(self) -> bool:
        """For an answer to a piece of a message. Each piece is one more chance of a false match."""
        return isinstance(self.subject, Answer) and self.certainty < Certainty.CERTAIN


@dataclass
class Found:
    wanted: list[Wanted] = field(default_factory=list)
    nearest: list[Match[Subject]] = field(default_factory=list)
    """For buttons, if nothing is wanted."""
    asked_about: list[str] = field(default_factory=list)
    """Writes that are named in a question."""
    negated: list[str] = field(default_factory=list)
    likely: Match[Subject] | None = None
    unanswered: list[Match[Subject]] | None = None
    """What is nearest to a further question in the message, which was not understood."""


class Subjects:
    def __init__(self, context: TurnContext, knowledge: KnowledgeIndex, languages: tuple[str, ...]) -> None:
        self._knowledge, self._offered = knowledge, context.on_offer
        self._whole = Said("", languages[0], languages)
        self.names = {name: names_of(name, one, languages) for name, one in self._offered.items()}
        self._writes = {
            name: self.names[name]
            for name, one in self._offered.items()
            if not isinstance(one, NamedAction) or one.is_filed
        }

    def is_write(self, subject: Subject) -> bool:
        return subject in self._writes

    async def find(self, said: Said) -> Found:
        if verbatim := self._knowledge.spelling.verbatim(said.text, said.language):
            sure = [Wanted(verbatim.matches[0], said, is_named=True)] if verbatim.sure else []
            return Found(sure, [*verbatim.matches[:3]])
        self._whole = said
        negations = {name: names.negations_in(said) for name, names in self._writes.items()}
        rest = said.without([match for matches in negations.values() for match in matches])
        found = Found(negated=[name for name, matches in negations.items() if matches])
        if found.negated and rest.is_only(moves.CORRECTING):
            return found
        asking = [one for one in rest.parts if self._asks_something(one)]
        if asking[1:]:
            await self._in_parts(asking, found)
        if not found.wanted:
            wanted = await self._in_part(rest, found)
            if not wanted and (core := await self._in_core(asking[0] if len(asking) == 1 else rest, rest)):
                is_borne_out = bool(found.likely and found.likely.subject == core.subject)
                wanted = core if is_borne_out or not isinstance(core.subject, Answer) else None
            found.wanted = [wanted] if wanted else []
        return found

    def _asks_something(self, part: Said) -> bool:
        is_named = any(names.occur_in(part) for names in self._writes.values())
        is_named = is_named and not (self._whole.is_question and part.is_only(*moves.KINDS))  # Only a noun.
        return part.is_question or is_named or part.has((moves.WISHING, moves.NO_LONGER))

    async def _in_parts(self, parts: list[Said], found: Found) -> None:
        understood, open_questions = [], []
        for part in parts:
            if wanted := await self._in_part(part, found) or await self._in_core(part, part):
                understood.append(wanted)
            elif part.is_question and len(part.words) > 2 and not part.is_only(moves.HELP, moves.WISHING):
                open_questions.append(found.nearest)
        found.wanted = self._together(understood)
        if len(found.wanted) == 1 and isinstance(found.wanted[0].subject, Answer):
            whole = await self._knowledge.judge(self._whole.text, self._whole.language)
            is_borne_out = (
                whole.certainty >= Certainty.LIKELY and whole.matches[0].subject == found.wanted[0].subject
            )
            found.wanted = found.wanted if is_borne_out else []
        taken = {one.subject for one in found.wanted}
        # One that is nearest to something already taken up most likely just goes on about that.
        rest = [near for near in open_questions if not (near and near[0].subject in taken)]
        found.unanswered = [one for one in rest[0] if one.subject not in taken] if rest and taken else None

    async def _in_core(self, part: Said, whole: Said) -> Wanted | None:
        """The question or the wish alone, without what leads up to it."""
        core = [part, *(one for one in part.clauses if one.is_question and one.words[2:])][-1]
        wanted = None if core is whole else await self._in_part(core, Found())
        return None if wanted and wanted.is_doubtful else wanted

    def _together(self, parts: list[Wanted]) -> list[Wanted]:
        """Beside a wish, a statement such as "I paid by card" or "it is broken" is only its background."""
        distinct = [*{one.subject: one for one in reversed(parts)}.values()][::-1]
        writes = [one for one in distinct if self.is_write(one.subject)]
        writes = [one for one in writes if one.is_named] or writes[:1]
        others = [one for one in distinct if not self.is_write(one.subject)]
        asked = [one for one in others if one.said.is_question]
        return (asked if writes or asked else others) + writes

    async def _in_part(self, said: Said, found: Found) -> Wanted | None:
        """Also notes in `found` what was near."""
        judgement = self._knowledge.spelling.verbatim(said.text, said.language)
        if not judgement:
            whole = await self._knowledge.judge(said.text, said.language)
            judgement = whole.among(lambda one: not self._is_ruled_out(one.subject, said, found))
            if judgement.matches and judgement.matches[0].score < whole.matches[0].score - _CLOSE:
                judgement = judgement.among(
                    lambda one: self.is_write(one.subject)
                )  # No answer wins by default.
        near = judgement.nearest
        found.nearest = [match for match in judgement.matches if match.subject in near]
        found.likely = judgement.matches[0] if judgement.certainty >= Certainty.LIKELY else None
        if judgement.matches and judgement.matches[0].score == VERBATIM:
            return Wanted(judgement.matches[0], said, is_named=True) if judgement.sure else None
        if not said.only_asks and any(
            one.kinds and said.may_negate(one.words) for one in self._writes.values()
        ):
            return None
        for match in judgement.matches:
            if isinstance(name := match.subject, str) and self._is_named(match, said, judgement):
                if not all(one.only_asks for one in said.clauses if self.names[name].occur_in(one)):
                    return Wanted(match, said, is_named=True)
                found.asked_about += [name] * (name not in found.asked_about)
        if wished := self._plainly_wished(said, judgement):
            return wished
        if not judgement.matches:
            return None
        if said.only_asks:  # Then no write is meant, and an answer need not beat those that are as close.
            best = judgement.matches[0].score
            others = judgement.among(lambda one: not self.is_write(one.subject))
            if not others.matches or others.matches[0].score < best - _CLOSE:
                return None
            judgement = _favouring_its_kind(others, said)
        if self._is_enough(judgement, said):
            return Wanted(judgement.matches[0], said, certainty=judgement.certainty)
        return self.read_for(said) if said.only_asks and not (said.kinds or found.likely) else None

    def read_for(self, said: Said) -> Wanted | None:
        """The one read that has all its data in the message, as in "has 48377 left yet?"."""
        params = {name: one.params for name, one in self._offered.items() if name not in self._writes}
        given = {name: prefill_request(params[name], said.text).values.keys() for name in params}
        needed = {
            name: {key for key, one in params[name].items() if one.required and one.pattern}
            for name in params
        }
        fitting = [name for name in params if needed[name] and needed[name] <= given[name]]
        return Wanted(Match(fitting[0], 0, ""), said) if len(fitting) == 1 else None

    def _plainly_wished(self, said: Said, judgement: Judgement[Subject]) -> Wanted | None:
        """Where a long story drowns the wish for the encoder, its words still name one action."""
        if isinstance(judgement.sure, Answer):
            return None
        wishes = [one for one in said.clauses if not one.only_asks]
        named = []
        for name, names in self._writes.items():
            if moves.ENDING in names.kinds:
                is_near = name in [match.subject for match in judgement.matches[:2]]
                is_wish = any(
                    one.has(moves.NO_LONGER) or (names.occur_in(one) and one.has(moves.WISHING))
                    for one in wishes
                )
                is_wish = is_wish and is_near and self._says_what_ends(name)
            else:
                has_data = bool(prefill_request(self._offered[name].params, said.text).values)
                is_wish = any(
                    names.kinds and names.occur_in(one) and (has_data or one.has(moves.WISHING))
                    for one in wishes
                )
            named += [name] * (is_wish and not names.is_about_another_record(said))
        return Wanted(Match(named[0], 0, ""), said, is_named=True) if len(named) == 1 else None

    def _is_ruled_out(self, subject: Subject, said: Said, found: Found) -> bool:
        if not isinstance(subject, str) or not (names := self._writes.get(subject)):
            return False
        is_negated = subject in found.negated and not names.occur_in(said)
        if is_negated or moves.ENDING not in names.kinds:
            return is_negated
        # Whoever wants to subscribe must not even be offered the opposite.
        may_want_an_end = names.occur_in(said) or said.has_negation or said.has(moves.NO_LONGER)
        return not may_want_an_end or names.is_about_another_record(said)

    def _is_named(self, match: Match[Subject], said: Said, judgement: Judgement[Subject]) -> bool:
        names = self._writes.get(match.subject) if isinstance(match.subject, str) else None
        if not (names and names.kinds and names.occur_in(said)) or names.is_about_another_record(said):
            return False
        if moves.ENDING in names.kinds and not self._says_what_ends(match.subject):
            return False
        ahead = judgement.matches[: judgement.matches.index(match)]
        has_rival = any(isinstance(one.subject, Answer) and one.score > match.score + _CLOSE for one in ahead)
        return not has_rival and judgement.grade(match, _NAMED_LEAD) >= Certainty.NEAR

    def _says_what_ends(self, name: Subject) -> bool:
        """Unlike "stop sending me mails" or "cancel it", for the action that cancels a subscription."""
        if not isinstance(name, str):
            return False
        whole = self._whole
        own_words = words_for_what_it_ends(self._offered[name], whole.languages)
        return bool(self.names[name].records & whole.records or own_words.search(whole.plain))

    def _is_enough(self, judgement: Judgement[Subject], said: Said) -> bool:
        match, certainty = judgement.matches[0], judgement.certainty
        if isinstance(name := match.subject, Answer):
            return certainty >= Certainty.SURE
        names, has_data = (
            self.names[name],
            bool(prefill_request(self._offered[name].params, said.text).values),
        )
        if name in self._writes:
            least = Certainty.SURE if has_data else Certainty.CERTAIN
            if moves.ENDING in names.kinds and not (
                self._says_what_ends(name) or self._whole.is_only(moves.ENDING)
            ):
                return False
            return certainty >= least and not _may_be_the_opposite(names, match, said)
        if said.kinds and not said.only_asks and not names.occur_in(said):
            return False  # "Cancel my order" does not ask where it is.
        is_its_record = bool(names.records & said.records)
        if has_data and said.is_question:
            return certainty >= Certainty.NEAR
        return certainty >= (Certainty.LIKELY if has_data or is_its_record else Certainty.SURE)


def _favouring_its_kind(judgement: Judgement[Subject], said: Said) -> Judgement[Subject]:
    """For a question about returns, an answer that does not name them is less of a rival than it looks."""

    def is_alike(match: Match[Subject]) -> bool:
        return not {*said.kinds}.isdisjoint(Said(match.example, said.language, said.languages).kinds)

    if not (said.kinds and is_alike(judgement.matches[0])):
        return judgement
    matches = (one if is_alike(one) else replace(one, score=one.score - _CLOSE) for one in judgement.matches)
    return Judgement(sorted(matches, key=lambda one: -one.score), judgement.grade)


def _may_be_the_opposite(names: Names, match: Match[Subject], said: Said) -> bool:
    """To the encoder, "subscribe" and "unsubscribe" are nearly the same."""
    if moves.ENDING in names.kinds:
        return not (said.has(moves.NO_LONGER) or names.occur_in(said))
    theirs, ours = {*said.words}, {*plain(match.example).split()}
    differing = [
        {_OPPOSITE.sub("", word) for word in one - other} for one, other in ((theirs, ours), (ours, theirs))
    ]
    return not differing[0].isdisjoint(differing[1])
