"""Which messages Visto has in Slack, and the deliveries that bring them up to date.

A delivery only names its message. What it says is written when its turn comes, and a channel has one lane,
so a late or repeated delivery cannot put an older state back.
"""

from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlmodel import col, select

from visto.config import Config
from visto.db import Tx, new_id
from visto.db.tables import Approval, Conversation, Delivery
from visto.db.tables.deliveries import About, Route, SlackMessage
from visto.notify import queue
from visto.notify.slack_app.cards import channel_of
from visto.protocol import State

BATCH = 200

_LANE = "slack app "
_STARTS_ONE = (About.REQUESTED, About.SIGNED, About.PAUSED, About.EXPIRING)
_IS_ERASED = col(SlackMessage.conversation_id).is_(None)
_NEWLY_ERASED = select(SlackMessage).where(_IS_ERASED, col(SlackMessage.erased_at).is_(None)).limit(BATCH)


def is_for_app(delivery: Delivery) -> bool:
    return delivery.lane.startswith(_LANE)


def of(tx: Tx, approval_id: str) -> list[SlackMessage]:
    return tx.all(select(SlackMessage).where(col(SlackMessage.approval_id) == approval_id))


def enqueue(tx: Tx, config: Config, approval: Approval, about: About, position: int = 0) -> None:
    """The conversation must be locked."""
    if not config.slack:
        return
    channel, messages = channel_of(config, approval.agent), of(tx, approval.id)
    needs_team = about in _STARTS_ONE or (about is About.COMPLETED and approval.state is State.FAILED)
    if channel and needs_team and all(message.channel != channel for message in messages):
        messages.append(_add(tx, approval.agent, approval.conversation_id, approval.id, channel))
    details: queue.Details = {
        "until": approval.expires_at,
        "position": position,
        **queue.concerning(approval),
    }
    alerted = next((message for message in messages if message.channel == channel), None)
    for message in messages:
        _deliver(tx, message, about if message is alerted else About.CHANGED, details)


def enqueue_hand_over(tx: Tx, config: Config, conversation: Conversation, at: datetime) -> None:
    if channel := channel_of(config, conversation.agent):
        message = _add(tx, conversation.agent, conversation.id, None, channel)
        details: queue.Details = {
            "agent": message.agent,
            "conversation_id": conversation.id,
            "created_at": at,
        }
        _deliver(tx, message, About.NEEDS_PERSON, details)


def has_erased(tx: Tx) -> bool:
    return bool(tx.first(_NEWLY_ERASED))


def enqueue_erased(tx: Tx) -> None:
    for message in tx.all(_NEWLY_ERASED.with_for_update(skip_locked=True)):
        tx.update(SlackMessage, message.id, erased_at=tx.now, shown=None)
        _deliver(tx, message, About.ERASED, {"agent": message.agent})


def remember(tx: Tx, id: str, ts: str, shown: str | None) -> None:
    """A message whose post got no answer is posted again. If the first turns up, both are kept up to date."""
    if not (message := tx.lock(SlackMessage, id)):
        return
    if message.ts in (None, ts):
        tx.update(SlackMessage, id, ts=ts, shown=shown if message.conversation_id else None)
    else:
        copy = _add(tx, message.agent, message.conversation_id, message.approval_id, message.channel)
        tx.update(SlackMessage, copy.id, ts=ts)


def forget(tx: Tx, id: str) -> None:
    tx.delete(SlackMessage, col(SlackMessage.id) == id)


def forget_uncleared(tx: Tx, after: timedelta) -> None:
    """Those that could not be cleared, once no delivery is left to try again."""
    has_delivery = sa.exists().where(col(Delivery.body) == col(SlackMessage.id))
    tx.delete(SlackMessage, _IS_ERASED, col(SlackMessage.erased_at) < tx.now - after, ~has_delivery)


def address_of(message: SlackMessage) -> str | None:
    """Opens the message for someone who is signed in to its workspace."""
    return message.ts and f"https://slack.com/archives/{message.channel}/p{message.ts.replace('.', '')}"


def _add(
    tx: Tx, agent: str, conversation_id: str | None, approval_id: str | None, channel: str
) -> SlackMessage:
    return tx.insert(
        SlackMessage,
        id=new_id(),
        agent=agent,
        conversation_id=conversation_id,
        approval_id=approval_id,
        channel=channel,
    )


def _deliver(tx: Tx, message: SlackMessage, about: About, details: queue.Details) -> None:
    details = {**details, "body": message.id}
    queue.add(tx, Route.SLACK, _LANE + message.channel, message.channel, about, **details)
