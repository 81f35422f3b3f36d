"""Reads what an API's result, or a person's message, says has been done."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from visto.agent.claims import wordings as lists
from visto.agent.claims.finding import Claim, Says, claims_in
from visto.agent.claims.sentences import sentences
from visto.agent.claims.vocabulary import plain, vocabulary
from visto.protocol import Json

_NOTHING = re.compile(r"[0.,\s]*|false|no|none|null", re.IGNORECASE)
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True)
class Record:
    claims: frozenset[Claim]
    is_read: bool

    def bears_out(self, claim: Claim) -> bool:
        enough = [one for one in self.claims if one.says in (Says.CHANGED, Says.FINISHED, claim.says)]
        if claim.kinds:
            return any(one.kinds & claim.kinds for one in enough)
        is_alike = (one.says is claim.says and self.is_read for one in enough if not one.kinds)
        return any(is_alike) or any(one.telling_stems & claim.telling_stems for one in enough)


def record_of(data: Json, languages: Sequence[str], titles: frozenset[str], *, is_read: bool) -> Record:
    found: set[Claim] = set()
    statements = [(data, False)] if isinstance(data, str) else _statements(data, "", tuple(languages))
    for text, is_key in dict.fromkeys(statements):
        # Nearly every record has an "updated_at", which says nothing about what was changed.
        found |= {one for one in _claims(text, languages, titles) if one.kinds or not is_key}
    return Record(frozenset(found), is_read)


def _claims(text: str, languages: Sequence[str], titles: frozenset[str]) -> list[Claim]:
    return [claim for one in sentences(text) for claim in claims_in(one, languages, titles, None)]


@lru_cache(8192)
def _is_participle(word: str, languages: tuple[str, ...]) -> bool:
    return any(vocabulary(language).is_one(lists.PARTICIPLES, word) for language in languages)


def _statements(data: Json, path: str, languages: tuple[str, ...]) -> Iterator[tuple[str, bool]]:
    """A result as sentences, each with whether it comes from a field's name. Those are taken as English."""

    def tells(text: str) -> bool:
        return any(word.isalpha() and _is_participle(word, languages) for word in plain(text).split())

    if isinstance(data, list):
        for item in data:
            yield from _statements(item, path, languages)
    elif isinstance(data, dict):
        for key, value in data.items():
            name = _WORD_BOUNDARY.sub(" ", key)
            if value and tells(name) and not _NOTHING.fullmatch(str(value)):
                yield f"it has been {name}", True
            if value and isinstance(value, dict | list) and name.isalpha() and "stat" not in str(value):
                yield f"the {name} has been completed", True  # As in "refunds": [{"amount": 20}].
            yield from _statements(value, f"{name} {path}"[:80], languages)
    elif isinstance(data, str) and tells(data):
        yield data, False
        if path and len(data.split()) <= 3:
            yield f"the {path} has been {data}", False
