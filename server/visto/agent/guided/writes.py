"""When a message means a write. Its form takes more certainty than an answer does."""

import re
from collections.abc import Mapping

from visto.actions import NamedAction
from visto.agent.guided import phrases as moves
from visto.agent.guided.naming import Names, words_for_what_it_ends
from visto.agent.guided.said import Said
from visto.agent.guided.unmarked import prefill_request
from visto.config import Procedure
from visto.i18n.wording import plain
from visto.knowledge.answers import Answer
from visto.knowledge.index import Subject
from visto.knowledge.matching import Certainty, Judgement, Match

CLOSE = 0.08
"""A match this near to the best one may be the meant one, where the wording speaks for it."""
_NAMED_LEAD = 0.2  # Naming an action counts as much as this lead over the next match.
_OPPOSITE = re.compile(r"^(?:un|des?|dis|ab|ent)(?=\w{4})")


class Writes:
    def __init__(
        self, offered: Mapping[str, NamedAction | Procedure], names: Mapping[str, Names], whole: Said
    ) -> None:
        self._offered, self._whole = offered, whole
        self.names = {
            name: names[name] for name, one in offered.items() if isinstance(one, Procedure) or one.is_filed
        }

    def is_meant(self, name: str, match: Match[Subject], certainty: Certainty, said: Said) -> bool:
        """For the best match, where the message does not name it."""
        names, has_data = self.names[name], prefill_request(self._offered[name].params, said.text).values
        is_bare = self._whole.is_only(moves.ENDING)
        if moves.ENDING in names.kinds and not (is_bare or self._says_what_ends(name)):
            return False
        least = (
            Certainty.SURE
            if has_data or (match.is_contained and said.has(moves.WISHING))
            else Certainty.CERTAIN
        )
        return certainty >= least and not _may_be_the_opposite(names, match, said)

    def plainly_wished(self, said: Said, judgement: Judgement[Subject]) -> str | None:
        """Where a long story drowns the wish for the encoder, its words still name one action."""
        if isinstance(judgement.sure, Answer):
            return None
        wishes = [one for one in said.clauses if not one.only_asks]
        named = []
        for name, names in self.names.items():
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
        return named[0] if len(named) == 1 else None

    def is_ruled_out(self, subject: Subject, said: Said, negated: list[str]) -> bool:
        if not isinstance(subject, str) or not (names := self.names.get(subject)):
            return False
        is_negated = subject in negated and not names.occur_in(said)
        if is_negated or moves.ENDING not in names.kinds:
            return is_negated
        # Whoever wants to subscribe must not even be offered the opposite.
        may_want_an_end = names.occur_in(said) or said.has_negation or said.has(moves.NO_LONGER)
        return not may_want_an_end or names.is_about_another_record(said)

    def is_named(self, match: Match[Subject], said: Said, judgement: Judgement[Subject]) -> bool:
        names = self.names.get(match.subject) if isinstance(match.subject, str) else None
        if not (names and names.kinds and names.occur_in(said)) or names.is_about_another_record(said):
            return False
        if moves.ENDING in names.kinds and not self._says_what_ends(match.subject):
            return False
        ahead = judgement.matches[: judgement.matches.index(match)]
        has_rival = any(isinstance(one.subject, Answer) and one.score > match.score + CLOSE for one in ahead)
        return not has_rival and judgement.grade(match, _NAMED_LEAD) >= Certainty.NEAR

    def _says_what_ends(self, name: Subject) -> bool:
        """Unlike "stop sending me mails" or "cancel it", for the action that cancels a subscription."""
        if not isinstance(name, str):
            return False
        whole = self._whole
        own_words = words_for_what_it_ends(self._offered[name], whole.languages)
        return bool(self.names[name].records & whole.records or own_words.search(whole.plain))


def _may_be_the_opposite(names: Names, match: Match[Subject], said: Said) -> bool:
    """To the encoder, "subscribe" and "unsubscribe" are nearly the same."""
    if moves.ENDING in names.kinds:
        return not (said.has(moves.NO_LONGER) or names.occur_in(said))
    theirs, ours = {*said.words}, {*plain(match.example).split()}
    differing = [
        {_OPPOSITE.sub("", word) for word in one - other} for one, other in ((theirs, ours), (ours, theirs))
    ]
    return not differing[0].isdisjoint(differing[1])
