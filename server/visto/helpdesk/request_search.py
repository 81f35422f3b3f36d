"""Finds requests by their data, who asked and what they said. They are indexed later, never while filing."""

import asyncio
from collections.abc import Callable

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import TSQUERY
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from visto.approvals import references, transitions, versions
from visto.db import Page, Paging, Store, Tx
from visto.db.rows import table_of
from visto.db.tables import Approval, Conversation
from visto.db.tables.approvals import UNINDEXED
from visto.db.tables.helpdesk import RequestEntry
from visto.errors import Problem
from visto.helpdesk import request_words, search
from visto.helpdesk.request_words import Term, Wish
from visto.helpdesk.search_index import REQUESTS, fts_term
from visto.i18n import N_
from visto.team import Access, Permission

MOST_BEFORE_A_SEARCH = 500

_AT_ONCE = 25
_FEW = 1500
_BEHIND = select(Approval.id).where(UNINDEXED).order_by(col(Approval.created_at).desc())


def page(
    tx: Tx,
    access: Access,
    among: SelectOfScalar[Approval],
    text: str,
    paging: Paging,
    *,
    newest_first: bool = True,
) -> Page[Approval]:
    """`among` is from `approvals.lists`, and so within the member's rights. An empty text finds them all."""
    check(text)
    if not text.strip():
        return paging.read(tx, among, col(Approval.created_at), col(Approval.id), descending=newest_first)
    may_read = access.may(Permission.READ) and access.may(Permission.DECIDE)
    if not (wishes := request_words.wishes(text, with_quotes=may_read)):
        return Page([], None)
    query, position = _matching(tx, wishes, among.with_only_columns(col(Approval.id)))
    entries = paging.read(tx, query, position, descending=newest_first)
    ids = [entry.approval_id for entry in entries.items]
    found = {one.id: one for one in tx.all(select(Approval).where(col(Approval.id).in_(ids)))}
    return Page([found[id] for id in ids if id in found], entries.next)


def check(text: str) -> None:
    if len(text) > search.MAX_CHARS:
        raise Problem(N_("Search for at most 200 characters."), code="too_long")


def quiet(tx: Tx, limit: int) -> list[str]:
    """Requests that are due for `index`."""
    return tx.all(_BEHIND.where(col(Approval.created_at) <= tx.now - search.QUIET).limit(limit))


async def catch_up(store: Store, text: str) -> bool:
    """Before a search, so that it finds what was just filed. False if older requests still wait."""
    check(text)
    if not text.strip():
        return True
    behind = await store.read(lambda tx: tx.all(_BEHIND.limit(MOST_BEFORE_A_SEARCH + 1)))
    latest = behind[:MOST_BEFORE_A_SEARCH]
    for start in range(0, len(latest), _AT_ONCE):  # A chat waits behind no more than these.
        await asyncio.gather(*(store.write(index, id) for id in latest[start : start + _AT_ONCE]))
    return behind == latest


def index(tx: Tx, approval_id: str) -> None:
    if not (approval := transitions.lock(tx, approval_id)) or approval.is_indexed:
        return
    words = " ".join(sorted(request_words.of(tx, approval, tx.one(Conversation, approval.conversation_id))))
    # An upgrade leaves the key to this, since SQL cannot work it out.
    reference_key = references.key_of(versions.current(tx, approval).payload)
    tx.update(Approval, approval.id, is_indexed=True, reference_key=reference_key)
    tx.delete(RequestEntry, col(RequestEntry.approval_id) == approval.id)
    position = int(approval.created_at.timestamp() * 1000)
    while not tx.insert_if_new(RequestEntry, position=position, approval_id=approval.id, words=words):
        position += 1


def _matching(
    tx: Tx, wishes: list[Wish], ids: sa.Select[str]
) -> tuple[SelectOfScalar[RequestEntry], sa.Column[int]]:
    """The entries, and the column to order them by."""
    entries = table_of(RequestEntry)
    is_wanted: sa.ColumnElement[bool] = ids.where(col(Approval.id) == entries.c.approval_id).exists()
    if tx.dialect != "sqlite":
        text = _as_query(wishes, " & ", " | ", lambda term: f"'{term.word}'" + ":*" * term.is_prefix)
        has_all = entries.c.words.bool_op("@@")(sa.cast(text, TSQUERY))
        return select(RequestEntry).where(has_all, is_wanted), entries.c.position
    position = REQUESTS.c.position  # FTS5 gives its matches in this order, and stops when the page is full.
    if not tx.execute(ids.offset(_FEW).limit(1)).first():  # Quicker than looking up each of many matches.
        theirs = entries.alias()
        is_wanted = (position + 0).in_(sa.select(theirs.c.position).where(theirs.c.approval_id.in_(ids)))
    text = _as_query(
        wishes, " AND ", " OR ", lambda term: fts_term(tx, REQUESTS, term.word, is_prefix=term.is_prefix)
    )
    joined = select(RequestEntry).join(REQUESTS, position == entries.c.position)
    return joined.where(REQUESTS.c.command.match(text), is_wanted), position


def _as_query(wishes: list[Wish], both: str, either: str, write: Callable[[Term], str]) -> str:
    def word(forms: list[Term]) -> str:
        return f"({either.join(map(write, forms))})"

    def wish(readings: Wish) -> str:
        return f"({either.join(f'({both.join(map(word, words))})' for words in readings)})"

    return both.join(map(wish, wishes))
