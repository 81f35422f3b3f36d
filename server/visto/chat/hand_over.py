"""Passes a conversation to the team, which is then told by mail, Slack and webhook."""

from datetime import datetime, timedelta

from sqlmodel import col, select

from visto.chat import away, log
from visto.chat.guests import addresses, asking
from visto.config import Config
from visto.config.schedule import Schedule
from visto.db import SignalKind, Tx
from visto.db.tables import Conversation, HandOver, Message
from visto.i18n import N_, Words
from visto.protocol import Channel, Role

ASK_AGAIN_AFTER = timedelta(days=1)
"""Until then, asking again is part of the same hand-over."""
MEMBER_GONE_AFTER = timedelta(minutes=15)
"""So long after their last reply, a member who has taken over may no longer be looking."""

_PASSED = N_("This conversation has been passed to the team. A person will answer here.")
_NOT_PASSED = {
    Channel.TEMPORARY: N_("A temporary chat never reaches the team. Please use a regular chat."),
    Channel.PLAYGROUND: N_("In a real chat, the team would now be notified. In the playground, nobody is."),
}


def to_team(tx: Tx, config: Config, conversation_id: str, words: Words) -> None:
    """Hand it over, and tell the visitor what has happened."""
    conversation = log.lock(tx, conversation_id)
    call_team(tx, conversation_id)
    text, agent = (
        words.gettext(_NOT_PASSED.get(conversation.channel, _PASSED)),
        config.agents[conversation.agent],
    )
    if conversation.channel is not Channel.TEMPORARY:
        text = away.with_notice(text, Schedule.of(config, conversation.agent), tx.now, words)
    offers_mail = config.mail and conversation.channel is Channel.CHAT and not conversation.needs_person_since
    by_code = addresses.may_prove(agent, conversation)
    extras = {"offers_mail": True} if offers_mail and not by_code else None
    log.post(tx, conversation_id, Role.SYSTEM, text, extras=extras)
    if offers_mail and by_code:
        asking.offer_mailed_reply(tx, conversation, words)


def still_waiting(words: Words, schedule: Schedule, now: datetime) -> str:
    text = words.gettext(
        "The team has been told, and a person will answer here as soon as one is free. "
        "You can leave and come back: the answer will be waiting."
    )
    return away.with_notice(text, schedule, now, words)


def call_back(tx: Tx, config: Config, conversation: Conversation, words: Words) -> None:
    """The visitor has written during a takeover. The agent is silent, so someone else has to hear it."""
    since = conversation.needs_person_since
    if conversation.channel is not Channel.CHAT or (since and tx.now < since + ASK_AGAIN_AFTER):
        return
    last = last_reply(tx, conversation.id)
    if not last or tx.now >= last.at + MEMBER_GONE_AFTER:
        call_team(tx, conversation.id)
        notice = still_waiting(words, Schedule.of(config, conversation.agent), tx.now)
        log.post(tx, conversation.id, Role.SYSTEM, notice)


def last_reply(tx: Tx, conversation_id: str) -> Message | None:
    replies = select(Message).where(
        col(Message.conversation_id) == conversation_id, col(Message.role) == Role.STAFF
    )
    return tx.first(replies.order_by(col(Message.seq).desc()).limit(1))


def call_team(tx: Tx, conversation_id: str) -> None:
    """Hand the conversation over without telling the visitor."""
    conversation = log.lock(tx, conversation_id)
    if conversation.channel is not Channel.TEMPORARY:
        log.open_for_team(tx, conversation_id)
    since = conversation.needs_person_since
    if conversation.channel in _NOT_PASSED or (since and tx.now < since + ASK_AGAIN_AFTER):
        return
    tx.update(Conversation, conversation_id, needs_person_since=tx.now, had_person=True)
    tx.insert(HandOver, conversation_id=conversation_id, at=tx.now)
    tx.signal(SignalKind.OUTBOX)
    tx.signal(SignalKind.HAND_OVER, conversation_id)
