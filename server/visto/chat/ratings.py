"""A visitor says whether an answer helped. The last word counts."""

from sqlmodel import col, select

from visto.chat import log
from visto.db import SignalKind, Tx
from visto.db.tables import Conversation, Message, Rating, Unanswered
from visto.errors import Problem
from visto.i18n import words
from visto.protocol import Channel, Role


def rate(tx: Tx, conversation: Conversation | None, seq: int, is_helpful: bool) -> None:
    """The conversation must be locked."""
    answer = tx.get(Message, (conversation.id, seq)) if conversation else None
    if not (conversation and answer and answer.role is Role.AGENT):
        raise Problem("seq: give the number of one of the agent’s messages.")
    if (extras := answer.extras or {}).get("helpful") is is_helpful:
        return
    tx.update(Message, (conversation.id, seq), extras=extras | {"helpful": is_helpful})
    tx.signal(SignalKind.CONVERSATION, conversation.id)
    if conversation.channel is Channel.CHAT:
        _count(tx, conversation, seq, is_helpful)
    if not is_helpful:
        _offer_a_person(tx, conversation)


def _count(tx: Tx, conversation: Conversation, seq: int, is_helpful: bool) -> None:
    id, agent = conversation.id, conversation.agent
    tx.delete(Rating, col(Rating.conversation_id) == id, col(Rating.seq) == seq)
    tx.insert(Rating, conversation_id=id, seq=seq, agent=agent, is_helpful=is_helpful, at=tx.now)
    before = select(Message).where(Message.conversation_id == id, Message.seq < seq, col(Message.awaits))
    if is_helpful:
        tx.delete(Unanswered, col(Unanswered.conversation_id) == id, col(Unanswered.rated_seq) == seq)
    elif (asked := tx.first(before.order_by(col(Message.seq).desc()).limit(1))) and not asked.submission:
        tx.insert_if_new(Unanswered, conversation_id=id, seq=asked.seq, agent=agent, at=tx.now, rated_seq=seq)


def _offer_a_person(tx: Tx, conversation: Conversation) -> None:
    theirs, last = words(conversation.language), tx.one(Message, (conversation.id, conversation.seq))
    button = theirs.gettext("Talk to a person")
    is_with_team = conversation.taken_by or conversation.needs_person_since
    is_offered = button in (last.extras or {}).get("choices", ())
    if conversation.channel in (Channel.CHAT, Channel.PLAYGROUND) and not (is_with_team or is_offered):
        sentence = theirs.gettext("Sorry that this did not help. Would you like to talk to a person?")
        log.post(tx, conversation.id, Role.AGENT, sentence, extras={"choices": [button]})
