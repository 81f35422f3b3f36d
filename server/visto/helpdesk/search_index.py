"""The database's full-text index of the search entries: FTS5 on SQLite, GIN on PostgreSQL."""

import sqlite3
from collections.abc import Iterable, Sequence
from itertools import accumulate

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import TSQUERY
from sqlmodel import col, select

from visto.db import Page, Paging, Tx, scrubbing
from visto.db.rows import table_of
from visto.db.tables import Conversation, SearchEntry, Setting

SHORTEST_PREFIX = 3
"""A shorter term must be a whole word."""
MOST_BYTES = 500_000
"""Of one conversation's different words. A tsvector holds less than a megabyte."""

_QUICK_TO_REBUILD = 5000
"""Entries. A larger index is left to housekeeping, which spaces its rebuilds out."""
_FIRST_WITH_SECURE_DELETE = (3, 42)
_REBUILD_DUE = "erased words in the search index"
_FTS, REQUESTS = (
    sa.Table(
        name,
        sa.MetaData(),
        sa.Column("rowid", sa.BigInteger, key="position"),
        sa.Column(name, sa.String, key="command"),
        sa.Column("rank", sa.Integer, key="argument"),
    )
    for name in ("search_index", "search_index_requests")
)
_MOST_SPELLED_OUT = 100
# An index's table of words has a row for each word in each entry, so this jumps from one word to the next.
_WORDS_WITH_PREFIX = {
    index: sa.text(f"""
        WITH RECURSIVE found (word) AS (
            SELECT (SELECT term FROM {index.name}_words WHERE term >= :prefix LIMIT 1)
            UNION ALL
            SELECT (SELECT term FROM {index.name}_words WHERE term >= word || ' ' LIMIT 1)
            FROM found WHERE instr(word, :prefix) = 1
        )
        SELECT word FROM found WHERE instr(word, :prefix) = 1 LIMIT :limit
    """)
    for index in (_FTS, REQUESTS)
}
_DELETES_SECURELY = sa.text("SELECT v FROM search_index_config WHERE k = 'secure-delete'")


def add(tx: Tx, conversation: Conversation, words: Iterable[str]) -> None:
    distinct = [*dict.fromkeys(words)]
    room = sum(size <= MOST_BYTES for size in accumulate(len(word.encode()) for word in distinct))
    position, text = int(conversation.updated_at.timestamp() * 1000), " ".join(sorted(distinct[:room]))
    while not tx.insert_if_new(
        SearchEntry, position=position, conversation_id=conversation.id, agent=conversation.agent, words=text
    ):
        position += 1


def matches(
    tx: Tx,
    terms: Sequence[str],
    paging: Paging,
    where: Iterable[sa.ColumnElement[bool]],
    among: list[str] | None,
) -> Page[SearchEntry]:
    """The terms are from `search.words_of`, so none holds a character of either query syntax."""
    if tx.dialect == "sqlite":
        position = _FTS.c.position  # FTS5 gives its matches in this order, and stops when the page is full.
        parts = (fts_term(tx, _FTS, term, is_prefix=len(term) >= SHORTEST_PREFIX) for term in terms)
        has_all = _FTS.c.command.match(" AND ".join(parts))
        query = select(SearchEntry).join(_FTS, position == col(SearchEntry.position))
    else:
        position = table_of(SearchEntry).c.position
        text = " & ".join(f"'{term}'" if len(term) < SHORTEST_PREFIX else f"'{term}':*" for term in terms)
        has_all, query = col(SearchEntry.words).bool_op("@@")(sa.cast(text, TSQUERY)), select(SearchEntry)
    if among is not None:
        theirs = tx.all(select(SearchEntry.position).where(col(SearchEntry.conversation_id).in_(among)))
        # Without the sum, FTS5 would run its query once for each of them.
        query = query.where((position + 0 if tx.dialect == "sqlite" else position).in_(theirs))
    return paging.read(tx, query.where(has_all, *where), position)


def fts_term(tx: Tx, index: sa.Table, term: str, *, is_prefix: bool) -> str:
    """FTS5 collects all matches of a prefix before it gives the first. Whole words match one by one."""
    if not is_prefix:
        return f'"{term}"'
    words = tx.execute(_WORDS_WITH_PREFIX[index], prefix=term, limit=_MOST_SPELLED_OUT + 1).scalars().all()
    if len(words) > _MOST_SPELLED_OUT:
        return f'"{term}"*'
    return "({})".format(" OR ".join(f'"{word}"' for word in words or [term]))


def note_erasure(tx: Tx) -> None:
    """Without its secure-delete option, FTS5 only marks words as deleted, and they stay in the file."""
    if tx.dialect == "sqlite" and not tx.execute(_DELETES_SECURELY).scalar():
        tx.insert_if_new(Setting, name=_REBUILD_DUE, value="")


def holds_erased_words(tx: Tx) -> bool:
    return tx.dialect == "sqlite" and tx.get(Setting, _REBUILD_DUE) is not None


def drop_erased_words(tx: Tx) -> None:
    """Where SQLite has secure-delete, this is needed only once."""
    rebuild(tx, secure_delete=True)
    scrubbing.ask(tx)


def drop_erased_words_if_quick(tx: Tx) -> None:
    one_too_many = select(SearchEntry.position).offset(_QUICK_TO_REBUILD).limit(1)
    if holds_erased_words(tx) and tx.first(one_too_many) is None:
        drop_erased_words(tx)


def rebuild(tx: Tx, *, secure_delete: bool) -> None:
    """Makes the FTS5 indexes anew. With `secure_delete`, a SQLite without the option can no longer read them.

    FTS5's "optimize" would be quicker, but in SQLite 3.40 its thousandth run corrupts the index.
    """
    for index in _FTS, REQUESTS:
        if sqlite3.sqlite_version_info >= _FIRST_WITH_SECURE_DELETE:
            tx.execute(sa.insert(index).values(command="secure-delete", argument=int(secure_delete)))
        tx.execute(sa.insert(index).values(command="rebuild"))
    tx.delete(Setting, col(Setting.name) == _REBUILD_DUE)
