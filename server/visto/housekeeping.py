"""Erases what has outlived its time, ends abandoned takeovers and updates search, a few rows at a time."""

from collections.abc import Callable
from datetime import timedelta
from time import monotonic

import sqlalchemy as sa
from sqlmodel import col, select

from visto.approvals import rules
from visto.chat.files import stored as stored_files
from visto.config import Config
from visto.db import Store, Tx, rates, scrubbing
from visto.db.tables import Approval, AuthToken, Conversation, Tally
from visto.db.tables.conversations import TEMPORARY
from visto.db.workers import Worker
from visto.helpdesk import handling, request_search, search, search_index
from visto.protocol import UNFINISHED
from visto.reports import erasure
from visto.team import auth_tokens

TEMPORARY_LIFE = timedelta(minutes=30)
BATCH = 50
REBUILD_PAUSE = 1000
"""Rebuilding the search index holds up all writes, so the next rebuild waits this many times as long."""


class Housekeeping(Worker):
    """Each conversation has a transaction of its own, so that a chat never waits behind a batch."""

    poll = 2

    def __init__(self, store: Store, config: Config) -> None:
        super().__init__(store)
        self._config, self._retention = config, config.server.retention
        self._scrub_from = self._rebuild_from = 0.0

    async def due(self) -> list[str]:
        return await self.store.read(self._chores)

    async def work(self, key: str) -> None:
        match key:
            case "erase":
                await self._each(self._outlived, self._erase)
            case "scrub":  # It holds up writes for a moment, so it leaves a gap before its next try.
                self._scrub_from = monotonic() + self.poll
                await scrubbing.scrub(self.store)
            case "rebuild":
                await self.store.write(self._rebuild_index)
            case "index":
                await self._each(_quiet, search.index)
            case "requests":
                await self._each(_quiet_requests, request_search.index)
            case "takeovers":  # A command or visto.toml has taken a member's rights away.
                await self._each(self._abandoned, lambda tx, id: handling.release(tx, self._config, id))
            case "uploads":
                await self._each(_unused_files, stored_files.drop_unused)
            case "tallies":
                await self.store.write(rates.drop_ended, limit=10 * BATCH)
            case "spending":
                await self.store.write(rules.drop_old_spending)
            case "tokens":
                await self.store.write(auth_tokens.drop_expired, limit=10 * BATCH)

    async def _each(self, find: Callable[[Tx], list[str]], change: Callable[[Tx, str], None]) -> None:
        for id in await self.store.read(find):
            await self.store.write(change, id)

    def _chores(self, tx: Tx) -> list[str]:
        found = {
            "erase": self._outlived(tx),
            "scrub": monotonic() >= self._scrub_from and scrubbing.wish(tx),
            "rebuild": monotonic() >= self._rebuild_from and search_index.holds_erased_words(tx),
            "index": _quiet(tx),
            "requests": _quiet_requests(tx),
            "takeovers": self._abandoned(tx),
            "uploads": _unused_files(tx),
            "tallies": tx.first(select(Tally).where(col(Tally.ends_at) < tx.now).limit(1)),
            "spending": rules.old_spending(tx),
            "tokens": tx.first(select(AuthToken).where(col(AuthToken.expires_at) < tx.now).limit(1)),
        }
        return [chore for chore, rows in found.items() if rows]

    def _rebuild_index(self, tx: Tx) -> None:
        start = monotonic()
        search_index.drop_erased_words(tx)
        self._rebuild_from = start + (monotonic() - start) * REBUILD_PAUSE

    def _abandoned(self, tx: Tx) -> list[str]:
        return handling.abandoned(tx, self._config)[:BATCH]

    def _outlived(self, tx: Tx, *only: sa.ColumnElement[bool]) -> list[str]:
        def idle(span: timedelta, kept_by: frozenset[str], *kind: sa.TextClause) -> list[str]:
            is_kept = sa.exists().where(
                col(Approval.conversation_id) == col(Conversation.id), col(Approval.state).in_(kept_by)
            )
            query = select(Conversation.id).where(col(Conversation.updated_at) <= tx.now - span, ~is_kept)
            oldest = query.where(*kind, *only).order_by(col(Conversation.updated_at)).limit(BATCH)
            return [*tx.execute(oldest).scalars()]

        # Retention lets a waiting request take its course; nobody is coming back to a temporary chat.
        old = idle(self._retention, UNFINISHED) if self._retention else []
        return idle(TEMPORARY_LIFE, erasure.UNDER_WAY, TEMPORARY) + old

    def _erase(self, tx: Tx, id: str) -> None:
        if (conversation := tx.lock(Conversation, id)) and self._outlived(tx, col(Conversation.id) == id):
            erasure.erase(tx, conversation)


def _unused_files(tx: Tx) -> list[str]:
    return stored_files.unused(tx, BATCH)


def _quiet_requests(tx: Tx) -> list[str]:
    return request_search.quiet(tx, BATCH)


def _quiet(tx: Tx) -> list[str]:
    return search.quiet(tx, BATCH)
