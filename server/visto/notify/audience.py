"""Who hears of an event. Its deliveries are queued in the transaction that takes it from the outbox."""

from datetime import datetime, timedelta
from functools import partial

from sqlmodel import col, select

from visto.actions import Catalog
from visto.approvals import decisions, steps
from visto.config import Config
from visto.notify import queue, slack, webhooks, wishes
from visto.protocol import Json, State
from visto.store import Tx, rates
from visto.store.outbox import Event
from visto.store.tables import Approval, Conversation, HandOver, Member, OutboxEvent, Reminder
from visto.store.tables.deliveries import About
from visto.team import Access, members

MAILS_PER_HOUR = 30
LONGEST_WARNING = timedelta(hours=4)

# Anyone can flood an agent with requests or with calls for a person, and that must not hide another kind.
_COUNTED_APART = {
    About.PAUSED: ("pause mails", About.SUMMARY),
    About.NEEDS_PERSON: ("hand-over mails", About.NEEDS_PERSON_SUMMARY),
}


def pass_on(tx: Tx, catalog: Catalog, approval_id: str) -> None:
    """The conversation's lock is the claim: a node that comes second finds nothing left."""
    if not ((seen := tx.get(Approval, approval_id)) and tx.lock(Conversation, seen.conversation_id)):
        return
    approval, its_own = tx.one(Approval, approval_id), col(OutboxEvent.approval_id) == approval_id
    for event in tx.all(select(OutboxEvent).where(its_own).order_by(col(OutboxEvent.id))):
        _announce(tx, catalog, approval, event)
    tx.delete(OutboxEvent, its_own)
    is_due = (col(Reminder.approval_id) == approval_id, col(Reminder.due_at) <= tx.now)
    if tx.delete(Reminder, *is_due) and steps.state_of(tx, approval) is State.PENDING:
        _alert(tx, catalog, approval, About.EXPIRING)


def pass_on_hand_overs(tx: Tx, catalog: Catalog, conversation_id: str) -> None:
    if not (conversation := tx.lock(Conversation, conversation_id)):
        return
    config, its_own = catalog.config, col(HandOver.conversation_id) == conversation_id
    for event in tx.all(select(HandOver).where(its_own).order_by(col(HandOver.id))):
        columns = {"agent": conversation.agent, "conversation_id": conversation_id, "created_at": event.at}
        webhooks.enqueue_hand_over(tx, config, conversation, event)
        slack.enqueue(tx, config, About.NEEDS_PERSON, columns)
        for access in _mailed(tx, config):
            if access.may_answer(conversation.agent):
                _mail(tx, access.member, About.NEEDS_PERSON, columns)
    tx.delete(HandOver, its_own)


def _announce(tx: Tx, catalog: Catalog, approval: Approval, event: OutboxEvent) -> None:
    config, about = catalog.config, About[Event(event.event).name]
    webhooks.enqueue(tx, config, approval, event, about)
    tx.delete(Reminder, col(Reminder.approval_id) == approval.id)
    if about is About.COMPLETED:
        wishes.enqueue_outcome(tx, config, approval)
    elif about is not About.DECIDED and steps.state_of(tx, approval) is event.state:
        _alert(tx, catalog, approval, about)
        if about is About.REQUESTED and (warn_at := _warning_time(approval)) > tx.now:
            tx.insert(Reminder, approval_id=approval.id, due_at=warn_at)


def _warning_time(approval: Approval) -> datetime:
    return approval.expires_at - min(timedelta(seconds=approval.decide_within / 4), LONGEST_WARNING)


def _alert(tx: Tx, catalog: Catalog, approval: Approval, about: About) -> None:
    columns = {"until": approval.expires_at, **queue.concerning(approval)}
    slack.enqueue(tx, catalog.config, about, columns)
    for access in _mailed(tx, catalog.config):
        if decisions.may_decide(tx, catalog, access, approval):
            _mail(tx, access.member, about, columns)


def _mailed(tx: Tx, config: Config) -> list[Access]:
    everyone = members.everyone(tx) if config.mail else []
    return [Access(member, config) for member in everyone if members.takes_mail(member)]


def _mail(tx: Tx, member: Member, about: About, columns: dict[str, Json]) -> None:
    kind, summary = _COUNTED_APART.get(about, ("request mails", About.SUMMARY))
    hour = rates.count(tx, kind, columns["agent"], member.id, per=timedelta(hours=1))
    mail = partial(queue.add_mail, tx, member.email, member_id=member.id)
    if hour.used <= MAILS_PER_HOUR:
        mail(about, **columns)
    elif hour.used == MAILS_PER_HOUR + 1:
        mail(summary, until=hour.ends_at, agent=columns["agent"])
