"""Says what a sentence claims to have been done, without judging whether that is true."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from visto.agent.claims import wordings as lists
from visto.agent.claims.clauses import VERB_SIGNS, Clause, Verb, all_words, clauses, is_asserted, verbs
from visto.agent.claims.vocabulary import KINDS, Vocabulary, likely, plain
from visto.i18n.spelling import fold

_LONGEST_CLAUSE = 400
"""No more of a clause is searched for what its verbs are about, which keeps the work linear."""
_SAYINGS = {
    lists.SAYS_REFUNDED: [lists.REFUNDS],
    lists.SAYS_CANCELLED: [lists.CANCELLATIONS],
    lists.SAYS_CHANGED: [],
}


class Says(Enum):
    CHANGED = auto()
    """By a verb of its own, such as "refunded" or "moved"."""
    FINISHED = auto()
    APPROVED = auto()
    SOMETHING = auto()
    """By a verb that no list has, so it may be another word for anything that did happen."""


@dataclass(frozen=True)
class Claim:
    says: Says
    kinds: frozenset[str] = frozenset()
    """Of `KINDS`. Empty for any other action, and where it is not named."""
    stems: frozenset[str] = frozenset()
    telling_stems: frozenset[str] = frozenset()
    helper: str = lists.HAS_BEEN
    withdraws: frozenset[str] | None = None
    """The kinds of request that it may call withdrawn, as "I have cancelled your refund" does."""


def claims_in(
    sentence: str, languages: Sequence[str], titles: frozenset[str], month: int | None
) -> Iterator[Claim]:
    """`titles` are the telling stems of the shop's own actions, and `month` is the present one.

    What is dated well before that month is left out, since no request of this chat can be meant.
    """
    text = all_words(sentence)
    for rank, own in enumerate(likely(plain(sentence), languages)):
        if not any(own.has(listed, text) for listed in (*VERB_SIGNS, *_SAYINGS, lists.SAYS_DONE)):
            continue
        reader = _Reader(own, sentence, titles)
        for clause in clauses(sentence, own):
            is_earlier = month and bool(own.pattern(lists.EARLIER, month).search(clause.text))
            for one in reader.claims(clause):
                is_guess = rank > 0 and one.says is Says.SOMETHING  # French "demandé" looks Spanish too.
                if not is_guess and (not is_earlier or one.helper == lists.I_HAVE):
                    yield one


class _Reader:
    """Reads one sentence in one language."""

    def __init__(self, own: Vocabulary, sentence: str, titles: frozenset[str]) -> None:
        self._own, self._titles, whole = own, titles, plain(sentence)
        self._names = {word.lower() for word in re.findall(r"(?<=\w )\w+", sentence) if word.istitle()}
        self._has_condition = own.has(lists.CONDITIONS, own.pattern(lists.OFFERS).split(whole)[0])
        self._is_passed_on = own.has(lists.PASSED_ON, whole) or own.has(lists.REQUESTS, whole)
        self._is_theirs = own.has(lists.THIS_CASE, whole)
        self._subject = ""
        """The last clause that named something, for a later "it"."""

    def claims(self, clause: Clause) -> Iterator[Claim]:
        own, text = self._own, clause.text
        if own.is_one(lists.SAYS_DONE, text):
            if not (self._is_passed_on or self._has_condition or clause.is_doubted):
                yield Claim(Says.FINISHED, helper=lists.I_HAVE)
            return
        for saying, kinds in _SAYINGS.items():
            found = own.pattern(saying).search(text)
            if found and not self._has_condition and is_asserted(clause, found.start(), own):
                yield Claim(Says.CHANGED, frozenset(kinds), own.stems(text), own.telling_stems(text))
        text = text[:_LONGEST_CLAUSE]
        for verb in dict.fromkeys(verbs(clause, own, self._has_condition)):
            # In "it was delivered too late to be returned", what is yet to happen is not what was done.
            later = own.pattern(lists.WILL_BE).search(text, text.find(verb.word) + len(verb.word))
            told = text[: later.start()] if later and verb.helper == lists.HAS_BEEN else text
            if claim := self._claim(verb, f" {told} ".replace(f" {verb.word} ", " ").strip()):
                yield replace(
                    claim, stems=own.stems(text), telling_stems=own.telling_stems(text), helper=verb.helper
                )
        if self._names_something(text):
            self._subject = text

    def _claim(self, verb: Verb, rest: str) -> Claim | None:
        own, word = self._own, verb.word
        about = rest if self._names_something(rest) else self._subject
        named, is_request = own.kinds(about), own.has(lists.REQUESTS, about)
        is_titled = not self._titles.isdisjoint(own.telling_stems(about))
        is_action = bool(named) or is_titled or own.has(lists.THINGS, about)
        if kinds := frozenset(kind for kind in KINDS if own.is_one(kind, word)):
            may_withdraw = lists.CANCELLATIONS in kinds and (
                named or is_request or not about or own.has(lists.PASSED_ON, rest)
            )
            return Claim(Says.CHANGED, kinds & named or kinds, withdraws=named if may_withdraw else None)
        if own.has(lists.PASSED_ON, rest):
            return None
        for listed, says in ((lists.APPROVING, Says.APPROVED), (lists.FINISHING, Says.FINISHED)):
            if own.is_one(listed, word):
                is_ordinary = own.has(lists.ORDINARY, about) and not (is_action or is_request)
                return None if is_ordinary else Claim(says, named)
        if is_request:
            return None
        is_own_verb = any(len(one) > 3 and one in fold(word) for one in self._titles)
        if own.is_one(lists.CHANGES, word):
            is_theirs = self._is_theirs or is_action or verb.helper == lists.I_HAVE
            is_theirs = is_theirs or (verb.helper == lists.HAS_BEEN and own.has(lists.DETAILS, rest))
            return Claim(Says.CHANGED, named) if is_theirs else None
        if own.is_one(lists.SENDING, word) and (is_action or is_own_verb):
            return Claim(Says.FINISHED, named)
        if own.is_one(lists.HARMLESS, word):
            return None
        if is_own_verb and (verb.lead or verb.helper != lists.IS):
            return Claim(Says.CHANGED, named)
        if verb.lead and verb.helper == lists.I_HAVE and is_titled and not named:
            return Claim(Says.CHANGED)
        is_deed = verb.lead and self._is_deed(verb, verb.lead, rest, is_action)
        return Claim(Says.SOMETHING, named) if is_deed else None

    def _is_deed(self, verb: Verb, lead: str, rest: str, is_action: bool) -> bool:
        """Whether the assistant did it, or it was done to something of the customer's."""
        own = self._own
        if verb.word in self._names or own.has(lists.TALK, rest):
            return False
        is_about_shop = self._subject or self._names_something(rest) or own.has(lists.DETAILS, rest)
        if verb.helper == lists.I_HAVE:
            return bool(is_about_shop) and (own.has(lists.I_HAVE, lead) or not own.has(lists.STATES, lead))
        is_ours = own.has(lists.WE, lead)
        is_theirs = is_action or own.has(lists.YOURS, rest if is_ours else lead)
        return is_theirs and (is_ours or own.has(lists.WAS_DONE, lead)) and not own.has(lists.STATES, lead)

    def _names_something(self, text: str) -> bool:
        nouns = (*KINDS, lists.THINGS, lists.ORDINARY, lists.REQUESTS)
        is_titled = not self._titles.isdisjoint(self._own.telling_stems(text))
        return is_titled or any(self._own.has(listed, text) for listed in nouns)
