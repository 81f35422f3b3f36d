"""How visitors name an action, beyond the examples that it has."""

import re
from dataclasses import dataclass
from functools import lru_cache

from visto.actions import NamedAction
from visto.agent.guided import phrases as moves
from visto.agent.guided.said import RECORDS, Said
from visto.config import Procedure
from visto.i18n import Text
from visto.i18n.spelling import as_label
from visto.i18n.wording import any_of, matching

_STEM = 5
_NO_NAMES = (*RECORDS, moves.NO_LONGER, moves.CORRECTING, moves.WISHING)


@dataclass(frozen=True)
class Names:
    kinds: frozenset[str]
    records: frozenset[str]
    """What it acts on, such as an order."""
    words: re.Pattern[str]
    """Those of its kind, or else of its title."""

    def occur_in(self, said: Said) -> bool:
        return not self.kinds.isdisjoint(said.kinds) if self.kinds else bool(self.words.search(said.plain))

    def negations_in(self, said: Said) -> list[re.Match[str]]:
        return [*said.negations(self.words.pattern)] if self.occur_in(said) else []

    def is_about_another_record(self, said: Said) -> bool:
        """As "cancel my order" is, for the action that cancels a subscription."""
        return bool(self.records and said.records and self.records.isdisjoint(said.records))


def names_of(name: str, action: NamedAction | Procedure, languages: tuple[str, ...]) -> Names:
    return names_in(action.title or as_label(name), languages)


def words_for_what_it_ends(action: NamedAction | Procedure, languages: tuple[str, ...]) -> re.Pattern[str]:
    """Such as "box", from the example "stop my monthly box"."""
    titles = [action.title] if isinstance(action.title, str) else [*(action.title or {}).values()]
    return _own_words((*titles, *(one for each in action.examples.values() for one in each)), languages)


@lru_cache(1024)
def _own_words(texts: tuple[str, ...], languages: tuple[str, ...]) -> re.Pattern[str]:
    words = Said(". ".join(texts), languages[0], languages).other_words(*moves.KINDS, *_NO_NAMES)
    return matching(f"{word[: max(_STEM, len(word) - 3)]}*" for word in words if len(word) > 2)


def names_in(title: Text, languages: tuple[str, ...]) -> Names:
    return _names((title,) if isinstance(title, str) else tuple(title.values()), languages)


@lru_cache(1024)
def _names(titles: tuple[str, ...], languages: tuple[str, ...]) -> Names:
    said = Said(". ".join(titles), languages[0], languages)
    if kinds := tuple(kind for kind in moves.KINDS if kind in said.kinds):
        return Names(frozenset(kinds), frozenset(said.records), any_of(kinds, languages))
    return Names(frozenset(), frozenset(said.records), _own_words(titles, languages))
