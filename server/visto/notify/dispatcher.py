"""Empties the outbox: each event becomes one delivery for each of its recipients."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlalchemy.exc import OperationalError
from sqlmodel import col, select

from visto.actions import Catalog
from visto.notify import audience, tidying
from visto.store import Store, Topic, Tx
from visto.store.tables import HandOver, OutboxEvent, Reminder
from visto.store.workers import Worker

BATCH = 200
TIDY_EVERY = timedelta(minutes=10)

_EVENTS = select(OutboxEvent.approval_id).order_by(col(OutboxEvent.id)).limit(BATCH)
_HAND_OVERS = select(HandOver.conversation_id).order_by(col(HandOver.id)).limit(BATCH)
_REMINDERS = select(Reminder.approval_id).where(col(Reminder.due_at) <= sa.bindparam("now")).limit(BATCH)

log = logging.getLogger("visto")


class Dispatcher(Worker):
    grace = timedelta()

    def __init__(self, store: Store, catalog: Catalog) -> None:
        super().__init__(store)
        self._catalog, config = catalog, catalog.config
        self._tidied_at: datetime | None = None
        has_links = config.mail or any(agent.notify.slack for agent in config.agents.values())
        self._has_audience = has_links or any(agent.notify.webhooks for agent in config.agents.values())
        self.topics = (Topic.OUTBOX,) if self._has_audience else ()
        if has_links and not config.server.public_url:
            log.warning("server.public_url is not set, so notifications link to %s", config.public_url)

    async def due(self) -> list[str]:
        is_untidy = not self._tidied_at or self._tidied_at + TIDY_EVERY <= self.store.clock()
        due = {"outbox": await self.store.read(_waiting), "tidy": is_untidy}
        return [key for key, is_due in due.items() if is_due]

    async def work(self, key: str) -> None:
        if key == "tidy":
            began = self.store.clock()
            while await self.store.write(tidying.tidy):
                pass
            self._tidied_at = began
        elif self._has_audience:
            await self._dispatch()
        else:
            await self.store.write(tidying.discard_events)

    async def _dispatch(self) -> None:
        """One at a time, so that a full outbox never takes the database from the chats."""
        failures = []
        for pass_on, id in await self.store.read(_waiting):
            try:
                await self.store.write(pass_on, self._catalog, id)
            except OperationalError:
                raise
            except Exception as error:  # It must not hold up those behind it.
                failures.append(error)
        if failures:
            raise failures[0]


def _waiting(tx: Tx) -> list[tuple[Callable[[Tx, Catalog, str], None], str]]:
    approvals = [*tx.execute(_EVENTS).scalars(), *tx.execute(_REMINDERS, now=tx.now).scalars()]
    return [
        *((audience.pass_on, id) for id in dict.fromkeys(approvals)),
        *((audience.pass_on_hand_overs, id) for id in tx.execute(_HAND_OVERS).scalars()),
    ]
