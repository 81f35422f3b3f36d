"""Finds conversations by the beginnings of words, in the same way on both databases.

Each conversation has one entry: its words, and a Bloom filter of their beginnings. A search walks the index
of the filters, newest first, and reads the words only where the filter says "maybe".
"""

from collections.abc import Iterable
from functools import lru_cache, reduce
from hashlib import blake2b
from operator import or_
from typing import cast

import sqlalchemy as sa
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from visto.db import Tx
from visto.db.rows import table_of
from visto.db.tables import SearchEntry
from visto.db.tables.helpdesk import SIGNATURE
from visto.errors import Problem
from visto.i18n import N_
from visto.i18n.spelling import folded_words

MAX_CHARS = 200
SHORTEST_BEGINNING = 3
"""A shorter term must be a whole word."""

_LONGEST_BEGINNING = 12
_LONGEST_WORD = 64
_WIDTH = 63  # The sign takes the last bit of a BIGINT.
_STORED = table_of(SearchEntry).alias()


def words_of(text: str) -> set[str]:
    return {word[:_LONGEST_WORD] for word in folded_words(text)}


def fits(term: str, word: str) -> bool:
    return word == term if len(term) < SHORTEST_BEGINNING else word.startswith(term)


def entries(tx: Tx, text: str) -> SelectOfScalar[SearchEntry]:
    """The time and id of each entry that has all the text's words."""
    if len(text) > MAX_CHARS:
        raise Problem(N_("Search for at most 200 characters."), code="too_long")
    terms = sorted(words_of(text))
    query = cast(SelectOfScalar[SearchEntry], select(SearchEntry.at, SearchEntry.conversation_id))
    if not terms:
        return query.where(sa.false())
    masks = zip(SIGNATURE, signature(terms).values(), strict=True)
    may_have = [column.bitwise_and(mask) == mask for column, mask in masks if mask]
    patterns = [f"% {term}{' ' if len(term) < SHORTEST_BEGINNING else ''}%" for term in terms]
    if tx.dialect == "sqlite":
        return query.where(*may_have, *map(col(SearchEntry.words).like, patterns))
    # PostgreSQL fetches every row before it tests the filter, unless the outer query needs only the index.
    has = select(sa.and_(*map(_STORED.c.words.like, patterns))).where(
        _STORED.c.conversation_id == col(SearchEntry.conversation_id)
    )
    return query.where(*may_have, has.scalar_subquery())


def signature(words: Iterable[str]) -> dict[str, int]:
    bits = reduce(or_, map(_bits_of, words), 0)
    return {column.name: (bits >> n * _WIDTH) % 2**_WIDTH for n, column in enumerate(SIGNATURE)}


@lru_cache(10_000)
def _bits_of(word: str) -> int:
    """Two for each of its beginnings. Stored entries depend on exactly this."""
    lengths = range(SHORTEST_BEGINNING, min(len(word), _LONGEST_BEGINNING) + 1)
    bits = 0
    for beginning in [word[:length] for length in lengths] or [word]:
        number = int.from_bytes(blake2b(beginning.encode(), digest_size=8).digest())
        for half in divmod(number, 2**32):
            bits |= 1 << half % (_WIDTH * len(SIGNATURE))
    return bits
