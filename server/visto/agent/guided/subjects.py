"""Finds what a message asks for: a written answer or an action for each of its parts."""

from dataclasses import dataclass, field, replace

from visto.agent.guided import phrases as moves
from visto.agent.guided.naming import names_of
from visto.agent.guided.said import Said
from visto.agent.guided.unmarked import prefill_request
from visto.agent.guided.writes import CLOSE, Writes
from visto.agent.turn import TurnContext
from visto.knowledge.answers import Answer
from visto.knowledge.index import KnowledgeIndex, Subject
from visto.knowledge.matching import VERBATIM, Certainty, Judgement, Match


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
    def __init__(self, context: TurnContext, knowledge: KnowledgeIndex, whole: Said) -> None:
        self._knowledge, self._offered, self._whole = knowledge, context.on_offer, whole
        self.names = {name: names_of(name, one, whole.languages) for name, one in self._offered.items()}
        self._writes = Writes(self._offered, self.names, whole)

    def is_write(self, subject: Subject) -> bool:
        return subject in self._writes.names

    async def find(self, said: Said) -> Found:
        if verbatim := self._knowledge.spelling.verbatim(said.text, said.language):
            sure = [Wanted(verbatim.matches[0], said, is_named=True)] if verbatim.sure else []
            return Found(sure, [*verbatim.matches[:3]])
        negations = {name: names.negations_in(said) for name, names in self._writes.names.items()}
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
        is_named = any(names.occur_in(part) for names in self._writes.names.values())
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
            judgement = whole.among(
                lambda one: not self._writes.is_ruled_out(one.subject, said, found.negated)
            )
            if judgement.matches and judgement.matches[0].score < whole.matches[0].score - CLOSE:
                # No answer wins only because a better match was ruled out.
                judgement = judgement.among(lambda one: self.is_write(one.subject))
        near = judgement.nearest
        found.nearest = [match for match in judgement.matches if match.subject in near]
        found.likely = judgement.matches[0] if judgement.certainty >= Certainty.LIKELY else None
        if judgement.matches and judgement.matches[0].score == VERBATIM:
            return Wanted(judgement.matches[0], said, is_named=True) if judgement.sure else None
        if not said.only_asks and any(
            one.kinds and said.may_negate(one.words) for one in self._writes.names.values()
        ):
            return None
        for match in judgement.matches:
            if isinstance(name := match.subject, str) and self._writes.is_named(match, said, judgement):
                if not all(one.only_asks for one in said.clauses if self.names[name].occur_in(one)):
                    return Wanted(match, said, is_named=True)
                found.asked_about += [name] * (name not in found.asked_about)
        if wished := self._writes.plainly_wished(said, judgement):
            return Wanted(Match(wished, 0, ""), said, is_named=True)
        if not judgement.matches:
            return None
        if said.only_asks:  # Then no write is meant, and an answer need not beat those that are as close.
            best = judgement.matches[0].score
            others = judgement.among(lambda one: not self.is_write(one.subject))
            if not others.matches or others.matches[0].score < best - CLOSE:
                return None
            judgement = _favouring_its_kind(others, said)
        if self._is_enough(judgement, said):
            return Wanted(judgement.matches[0], said, certainty=judgement.certainty)
        return self.read_for(said) if said.only_asks and not (said.kinds or found.likely) else None

    def read_for(self, said: Said) -> Wanted | None:
        """The one read that has all its data in the message, as in "has 48377 left yet?"."""
        params = {name: one.params for name, one in self._offered.items() if not self.is_write(name)}
        given = {name: prefill_request(params[name], said.text).values.keys() for name in params}
        needed = {
            name: {key for key, one in params[name].items() if one.required and one.pattern}
            for name in params
        }
        fitting = [name for name in params if needed[name] and needed[name] <= given[name]]
        return Wanted(Match(fitting[0], 0, ""), said) if len(fitting) == 1 else None

    def writes_for_amount(self, said: Said) -> list[str]:
        """Those that could take the amount in "just give me 12.50 for it"."""
        params = {name: one.params for name, one in self._offered.items() if self.is_write(name)}
        given = {name: prefill_request(params[name], said.text).values for name in params}
        return [name for name in params if any(params[name][key].type == "money" for key in given[name])]

    def _is_enough(self, judgement: Judgement[Subject], said: Said) -> bool:
        match, certainty = judgement.matches[0], judgement.certainty
        if isinstance(name := match.subject, Answer):
            return certainty >= Certainty.SURE and not _says_yes_to_another_question(
                name, match.example, said
            )
        if self.is_write(name):
            return self._writes.is_meant(name, match, certainty, said)
        names, has_data = self.names[name], prefill_request(self._offered[name].params, said.text).values
        if said.kinds and not said.only_asks and not names.occur_in(said):
            return False  # "Cancel my order" does not ask where it is.
        is_its_record = bool(names.records & said.records)
        if has_data and said.is_question:
            return certainty >= Certainty.NEAR
        return certainty >= (Certainty.LIKELY if has_data or is_its_record else Certainty.SURE)


def _says_yes_to_another_question(answer: Answer, heading: str, said: Said) -> bool:
    """A yes to "can plates go in the microwave?" is false for the oven, however alike the two are."""
    if not Said(answer.text[:12], said.language, said.languages).starts_with((moves.YES, moves.NO)):
        return False
    asked, its = said.stems, Said(heading, said.language, said.languages).stems
    known = Said(" ".join([*answer.questions, answer.text[:1000]]), said.language, said.languages).stems
    return bool(asked & its) and len(asked - known) == len(its - asked) == 1


def _favouring_its_kind(judgement: Judgement[Subject], said: Said) -> Judgement[Subject]:
    """For a question about returns, an answer that does not name them is less of a rival than it looks."""

    def is_alike(match: Match[Subject]) -> bool:
        return not {*said.kinds}.isdisjoint(Said(match.example, said.language, said.languages).kinds)

    if not (said.kinds and is_alike(judgement.matches[0])):
        return judgement
    matches = (one if is_alike(one) else replace(one, score=one.score - CLOSE) for one in judgement.matches)
    return Judgement(sorted(matches, key=lambda one: -one.score), judgement.grade)
