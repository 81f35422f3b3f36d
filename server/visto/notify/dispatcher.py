"""Turns each event in the outbox into one delivery for each recipient, and removes old deliveries."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Mapped
from sqlmodel import col, select

from visto.actions import Catalog
from visto.approvals import decisions, transitions
from visto.config import Config
from visto.db import SignalKind, Store, Tx, rates
from visto.db.outbox import Event
from visto.db.tables import Approval, Conversation, Delivery, HandOver, Lane, Member, OutboxEvent, Reminder
from visto.db.tables.deliveries import About, Cause, Progress
from visto.db.workers import Worker
from visto.notify import mail_opt_in, queue, slack, webhooks
from visto.notify.slack_app import messages
from visto.protocol import Channel, State
from visto.team import Access, members

BATCH = 200
MAILS_PER_HOUR = 30
LONGEST_WARNING = timedelta(hours=4)

TIDY_BATCH = 500
TIDY_EVERY = timedelta(minutes=10)
KEEP_ENDED = timedelta(days=1)
KEEP_FAILED = timedelta(days=30)
LONGEST_WAIT = timedelta(days=3)

# Each kind has its own hourly limit, so that a flood of one kind cannot hide another.
_COUNTED_APART = {
    About.PAUSED: ("pause mails", About.SUMMARY),
    About.NEEDS_PERSON: ("hand-over mails", About.NEEDS_PERSON_SUMMARY),
}

_EVENTS = select(OutboxEvent.approval_id).order_by(col(OutboxEvent.id)).limit(BATCH)
_HAND_OVERS = select(HandOver.conversation_id).order_by(col(HandOver.id)).limit(BATCH)
_REMINDERS = select(Reminder.approval_id).where(col(Reminder.due_at) <= sa.bindparam("now")).limit(BATCH)

log = logging.getLogger("visto")


def pass_on(tx: Tx, catalog: Catalog, approval_id: str) -> None:
    """Queue an approval's events. The conversation is locked, so a second node finds nothing left."""
    if not ((seen := tx.get(Approval, approval_id)) and tx.lock(Conversation, seen.conversation_id)):
        return
    approval, its_own = tx.one(Approval, approval_id), col(OutboxEvent.approval_id) == approval_id
    for event in tx.all(select(OutboxEvent).where(its_own).order_by(col(OutboxEvent.id))):
        _announce(tx, catalog, approval, event)
    tx.delete(OutboxEvent, its_own)
    is_due = (col(Reminder.approval_id) == approval_id, col(Reminder.due_at) <= tx.now)
    if tx.delete(Reminder, *is_due) and transitions.state_of(tx, approval) is State.PENDING:
        _alert(tx, catalog, approval, About.EXPIRING)
        _show_in_slack(tx, catalog.config, approval, About.EXPIRING)


def pass_on_hand_overs(tx: Tx, catalog: Catalog, conversation_id: str) -> None:
    if not (conversation := tx.lock(Conversation, conversation_id)):
        return
    config, its_own = catalog.config, col(HandOver.conversation_id) == conversation_id
    for event in tx.all(select(HandOver).where(its_own).order_by(col(HandOver.id))):
        columns: queue.Details = {
            "agent": conversation.agent,
            "conversation_id": conversation_id,
            "created_at": event.at,
        }
        webhooks.enqueue_hand_over(tx, config, conversation, event)
        slack.enqueue(tx, config, About.NEEDS_PERSON, columns)
        messages.enqueue_hand_over(tx, config, conversation, event.at)
        for access in _mailed(tx, config):
            if access.may_answer(conversation.agent):
                _mail(tx, access.member, About.NEEDS_PERSON, columns)
    tx.delete(HandOver, its_own)


def _announce(tx: Tx, catalog: Catalog, approval: Approval, event: OutboxEvent) -> None:
    config, about = catalog.config, About[Event(event.event).name]
    _show_in_slack(tx, config, approval, about, event.id)
    if about is About.CHANGED:
        return
    webhooks.enqueue(tx, catalog, approval, event, about)
    if about is not About.SIGNED:  # A first approval moves no deadline.
        tx.delete(Reminder, col(Reminder.approval_id) == approval.id)
    if about is About.COMPLETED:
        mail_opt_in.enqueue_outcome(tx, config, approval)
    elif about is not About.DECIDED and transitions.state_of(tx, approval) is event.state:
        _alert(tx, catalog, approval, about)
        if about is About.REQUESTED and (warn_at := _warning_time(approval)) > tx.now:
            tx.insert(Reminder, approval_id=approval.id, due_at=warn_at)


def _warning_time(approval: Approval) -> datetime:
    return approval.expires_at - min(timedelta(seconds=approval.decide_within / 4), LONGEST_WARNING)


def _alert(tx: Tx, catalog: Catalog, approval: Approval, about: About) -> None:
    columns: queue.Details = {"until": approval.expires_at, **queue.concerning(approval)}
    if not _is_from_playground(tx, approval):
        slack.enqueue(tx, catalog.config, about, columns)
    for access in _mailed(tx, catalog.config):
        if decisions.is_awaited(tx, catalog, access, approval):
            _mail(tx, access.member, about, columns)


def _show_in_slack(tx: Tx, config: Config, approval: Approval, about: About, position: int = 0) -> None:
    if not _is_from_playground(tx, approval):
        messages.enqueue(tx, config, approval, about, position)


def _is_from_playground(tx: Tx, approval: Approval) -> bool:
    return tx.one(Conversation, approval.conversation_id).channel is Channel.PLAYGROUND


def _mailed(tx: Tx, config: Config) -> list[Access]:
    everyone = members.everyone(tx) if config.mail else []
    return [Access(member, config) for member in everyone if members.takes_mail(member)]


def _mail(tx: Tx, member: Member, about: About, columns: queue.Details) -> None:
    kind, summary = _COUNTED_APART.get(about, ("request mails", About.SUMMARY))
    hour = rates.count(tx, kind, columns["agent"], member.id, per=timedelta(hours=1))
    mail = partial(queue.add_mail, tx, member.email, member_id=member.id)
    if hour.used <= MAILS_PER_HOUR:
        mail(about, **columns)
    elif hour.used == MAILS_PER_HOUR + 1:
        mail(summary, until=hour.ends_at, agent=columns["agent"])


def tidy(tx: Tx) -> bool:
    """Remove one batch of old deliveries. False once nothing is left."""
    id, state, ended_at = col(Delivery.id), col(Delivery.state), col(Delivery.ended_at)
    is_on = col(Lane.disabled_at).is_(None)
    removed = [
        tx.delete(Delivery, _some(id, state != Progress.FAILED, ended_at < tx.now - KEEP_ENDED)),
        tx.delete(Delivery, _some(id, ended_at < tx.now - KEEP_FAILED)),
        tx.delete(Lane, _some(col(Lane.name), is_on, col(Lane.free_at) < tx.now - KEEP_ENDED)),
    ]
    messages.forget_uncleared(tx, KEEP_FAILED)
    return max(*removed, _give_up(tx)) == TIDY_BATCH


def discard_events(tx: Tx) -> None:
    """Empty the outbox of a configuration that notifies nobody."""
    tx.delete(OutboxEvent, _some(col(OutboxEvent.id)))
    tx.delete(HandOver, _some(col(HandOver.id)))
    tx.delete(Reminder, _some(col(Reminder.approval_id)))


def _give_up(tx: Tx) -> int:
    """Fail deliveries that have waited too long, as they do behind a server whose every try times out."""
    stuck = _some(col(Delivery.id), col(Delivery.due_at) < tx.now - LONGEST_WAIT)
    ending = {"state": Progress.FAILED, "cause": Cause.TIMED_OUT, "due_at": None, "ended_at": tx.now}
    ended = tx.execute(sa.update(Delivery).where(stuck).values(ending).returning(col(Delivery.agent)))
    for agent in (agents := ended.scalars().all()):
        tx.signal(SignalKind.DELIVERY, agent)
    return len(agents)


def _some(key: Mapped[Any], *where: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    """One batch of rows. It skips locked ones, so that it cannot deadlock with another node or an erasure."""
    return key.in_(
        sa.select(key).where(*where).limit(TIDY_BATCH).with_for_update(skip_locked=True).correlate(None)
    )


class Dispatcher(Worker):
    grace = timedelta()

    def __init__(self, store: Store, catalog: Catalog) -> None:
        super().__init__(store)
        self._catalog, config = catalog, catalog.config
        self._tidied_at: datetime | None = None
        has_links = config.mail or config.slack or any(agent.notify.slack for agent in config.agents.values())
        self._has_audience = has_links or any(agent.notify.webhooks for agent in config.agents.values())
        self.woken_by = (SignalKind.OUTBOX, SignalKind.ERASURE) if self._has_audience else ()
        if has_links and not config.server.public_url:
            log.warning("server.public_url is not set, so notifications link to %s", config.public_url)

    async def due(self) -> list[str]:
        is_untidy = not self._tidied_at or self._tidied_at + TIDY_EVERY <= self.store.clock()
        due = {"outbox": await self.store.read(_waiting), "tidy": is_untidy}
        if self._catalog.config.slack:
            due["erased"] = await self.store.read(messages.has_erased)
        return [key for key, is_due in due.items() if is_due]

    async def work(self, key: str) -> None:
        if key == "tidy":
            began = self.store.clock()
            while await self.store.write(tidy):
                pass
            self._tidied_at = began
        elif key == "erased":
            await self.store.write(messages.enqueue_erased)
        elif self._has_audience:
            await self._dispatch()
        else:
            await self.store.write(discard_events)

    async def _dispatch(self) -> None:
        """Use one transaction at a time, so that a full outbox does not slow the chats."""
        failures = []
        for pass_on, id in await self.store.read(_waiting):
            try:
                await self.store.write(pass_on, self._catalog, id)
            except OperationalError:
                raise
            except Exception as error:  # One failure must not block the later events.
                failures.append(error)
        if failures:
            raise failures[0]


def _waiting(tx: Tx) -> list[tuple[Callable[[Tx, Catalog, str], None], str]]:
    approvals = [*tx.execute(_EVENTS).scalars(), *tx.execute(_REMINDERS, now=tx.now).scalars()]
    return [
        *((pass_on, id) for id in dict.fromkeys(approvals)),
        *((pass_on_hand_overs, id) for id in tx.execute(_HAND_OVERS).scalars()),
    ]
