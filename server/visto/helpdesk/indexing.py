"""Takes conversations into search once they are quiet, or when someone searches: never during a turn."""

import asyncio
from collections.abc import Iterable, Iterator
from datetime import timedelta

from sqlmodel import col, select

from visto.actions import sensitive
from visto.db import Store, Tx
from visto.db.tables import Conversation, Message, SearchEntry, Visitor
from visto.db.tables.conversations import UNINDEXED
from visto.helpdesk import notes, search
from visto.masking import mask, mask_text
from visto.protocol import Json

QUIET = timedelta(seconds=15)
MOST_FOR_A_SEARCH = 25

_BEHIND = (
    select(Conversation.id, Conversation.updated_at)
    .where(UNINDEXED)
    .order_by(col(Conversation.indexed))  # Only so that the planner takes the small index.
    .limit(1000)
)


def quiet(tx: Tx, limit: int) -> list[str]:
    return [row.id for row in tx.execute(_BEHIND) if row.updated_at <= tx.now - QUIET][:limit]


async def catch_up(store: Store) -> None:
    """Before a search, so that it finds what was just written."""
    behind = await store.read(lambda tx: tx.execute(_BEHIND).all())
    latest = sorted(behind, key=lambda row: row.updated_at)[-MOST_FOR_A_SEARCH:]
    await asyncio.gather(*(store.write(take_in, row.id) for row in latest))


def take_in(tx: Tx, conversation_id: str) -> None:
    conversation = tx.lock(Conversation, conversation_id)
    if not conversation or conversation.indexed >= conversation.seq:
        return
    known = sensitive.hidden_from(tx, None, [conversation])[conversation.id]
    # A credential may have become known since, and must leave the words of earlier messages too.
    earlier = tx.get(SearchEntry, conversation.id) if conversation.indexed and not known else None
    texts = _texts(tx, conversation, conversation.indexed if earlier else 0)
    words = {word for text in texts for word in search.words_of(mask_text(text, known))}
    tx.delete(SearchEntry, col(SearchEntry.conversation_id) == conversation.id)
    tx.insert(SearchEntry, **entry(conversation, words.union(earlier.words.split() if earlier else ())))
    tx.update(Conversation, conversation.id, indexed=conversation.seq)


def entry(conversation: Conversation, words: Iterable[str]) -> dict[str, Json]:
    words = sorted(words)
    return {
        "conversation_id": conversation.id,
        "agent": conversation.agent,
        "at": conversation.updated_at,
        "words": f" {' '.join(words)} ",
        **search.signature(words),
    }


def _texts(tx: Tx, conversation: Conversation, after: int) -> Iterator[str]:
    identity = tx.one(Visitor, conversation.visitor_id).identity if conversation.visitor_id else {}
    yield from filter(None, map(identity.get, ("id", "email", "name")))
    yield from mask(conversation.contact or {}).values()
    yield from (note.text for note in notes.of(tx, conversation.id))
    new = select(Message.text).where(
        col(Message.conversation_id) == conversation.id, col(Message.seq) > after
    )
    yield from tx.execute(new).scalars()
