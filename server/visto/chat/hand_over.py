"""Passes a conversation to the team, which is then told by mail, Slack and webhook."""

from datetime import timedelta

from visto.chat import log
from visto.db import SignalKind, Tx
from visto.db.tables import Conversation, HandOver
from visto.i18n import N_, Words
from visto.protocol import Channel, Role

ASK_AGAIN_AFTER = timedelta(days=1)
"""Until then, asking again is part of the same hand-over."""

_PASSED = N_("This conversation has been passed to the team. A person will answer here.")
_NOT_PASSED = {
    Channel.TEMPORARY: N_("A temporary chat never reaches the team. Please use a regular chat."),
    Channel.PLAYGROUND: N_("In a real chat, the team would now be notified. In the playground, nobody is."),
}


def to_team(tx: Tx, conversation_id: str, words: Words) -> None:
    """Hand it over, and tell the visitor what has happened."""
    call_team(tx, conversation_id)
    sentence = _NOT_PASSED.get(log.lock(tx, conversation_id).channel, _PASSED)
    log.post(tx, conversation_id, Role.SYSTEM, words.gettext(sentence))


def still_waiting(words: Words) -> str:
    return words.gettext(
        "The team has been told, and a person will answer here as soon as one is free. "
        "You can leave and come back: the answer will be waiting."
    )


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
