"""Finds conversations by their words. They are indexed when quiet or before a search, never in a turn."""

import asyncio
import re
from collections.abc import Iterable, Iterator
from datetime import timedelta

import sqlalchemy as sa
from sqlmodel import col, select

from visto.actions.masks import Mask
from visto.db import Page, Paging, Store, Tx
from visto.db.tables import Conversation, Message, Note, SearchEntry, Visitor
from visto.db.tables.conversations import UNINDEXED
from visto.errors import Problem
from visto.helpdesk import search_index
from visto.i18n import N_
from visto.i18n.spelling import fold, folded_words

MAX_CHARS = 200
QUIET = timedelta(seconds=15)
MOST_BEFORE_A_SEARCH = 25

_LONGEST_WORD = 64
_BEHIND = (
    select(Conversation.id, Conversation.updated_at)
    .where(UNINDEXED)
    .order_by(col(Conversation.indexed))  # Only so that the planner takes the small index.
    .limit(1000)
)


def words_of(text: str) -> list[str]:
    """Each once, folded, and of letters and digits only."""
    return [*dict.fromkeys(word[:_LONGEST_WORD] for word in folded_words(text))]


def find(
    tx: Tx,
    text: str,
    paging: Paging,
    where: Iterable[sa.ColumnElement[bool]] = (),
    among: list[str] | None = None,
) -> Page[SearchEntry]:
    """The entries that have all the text's words, newest first. `among` holds conversations' ids."""
    if len(text) > MAX_CHARS:
        raise Problem(N_("Search for at most 200 characters."), code="too_long")
    terms = words_of(text)
    return search_index.matches(tx, terms, paging, where, among) if terms else Page([], None)


def count_found(terms: list[str], text: str) -> int:
    """How many of the terms a search would find in this text."""
    folded = fold(text)
    return sum(term in folded and bool(re.search(_pattern(term), folded)) for term in terms)


def _pattern(term: str) -> str:
    end = r"(?![^\W_])" if len(term) < search_index.SHORTEST_PREFIX else ""
    return rf"(?<![^\W_]){term}{end}"


def quiet(tx: Tx, limit: int) -> list[str]:
    """Conversations that are due for `index`."""
    return [row.id for row in tx.execute(_BEHIND) if row.updated_at <= tx.now - QUIET][:limit]


async def catch_up(store: Store) -> None:
    """Before a search, so that it finds what was just written."""
    behind = await store.read(lambda tx: tx.execute(_BEHIND).all())
    latest = sorted(behind, key=lambda row: row.updated_at)[-MOST_BEFORE_A_SEARCH:]
    await asyncio.gather(*(store.write(index, row.id) for row in latest))


def index(tx: Tx, conversation_id: str) -> None:
    conversation = tx.lock(Conversation, conversation_id)
    if not conversation or conversation.indexed >= conversation.seq:
        return
    if conversation.has_test_customer:  # Not everyone who searches may read it.
        tx.update(Conversation, conversation.id, indexed=conversation.seq)
        return
    mask, its_own = Mask.of(tx, None, conversation), col(SearchEntry.conversation_id) == conversation.id
    # A credential may have become known since, and must leave the words of earlier messages too.
    may_add = conversation.indexed and not mask.values
    earlier = tx.first(select(SearchEntry).where(its_own)) if may_add else None
    words = earlier.words.split() if earlier else []
    for text in _texts(tx, conversation, mask, conversation.indexed if earlier else 0):
        words += words_of(mask.text(text))
    tx.delete(SearchEntry, its_own)
    search_index.add(tx, conversation, words)
    tx.update(Conversation, conversation.id, indexed=conversation.seq)


def _texts(tx: Tx, conversation: Conversation, mask: Mask, after: int) -> Iterator[str]:
    identity = tx.one(Visitor, conversation.visitor_id).identity if conversation.visitor_id else {}
    yield from filter(None, map(identity.get, ("id", "email", "name")))
    yield from mask.data(conversation.contact or {}).values()
    yield from tx.all(select(Note.text).where(col(Note.conversation_id) == conversation.id))
    new = col(Message.conversation_id) == conversation.id, col(Message.seq) > after
    yield from tx.all(select(Message.text).where(*new).order_by(col(Message.seq)))
