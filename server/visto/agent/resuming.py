"""Once a guest has proved an address, goes on with what needed it."""

from datetime import timedelta

from sqlmodel import col, select

from visto.agent.procedures import status, steps
from visto.chat import log
from visto.chat.guests import asking
from visto.db import SignalKind, Tx
from visto.db.tables import AwaitedProof, Conversation, Message
from visto.i18n import words
from visto.protocol import Json, Role

STILL_MEANT = timedelta(hours=1)


def resume(tx: Tx, conversation: Conversation, email: str, former: str | None) -> Message:
    """Tell the guest. If the message awaits the agent, its turn answers their earlier message once more."""
    id, awaited = conversation.id, tx.get(AwaitedProof, conversation.id)
    asking.end(tx, id)
    wanted = _wanted(tx, awaited) if awaited and not conversation.taken_by else None
    run = status.current(tx, id)
    is_parked = bool(run and status.waits_for_proof(run))
    is_anothers = bool(run and run.asking is not None and former not in (None, email))
    if run and is_parked and not is_anothers and wanted and wanted.get("action") == run.procedure:
        wanted = None
    extras: dict[str, Json] = {"prove": {"step": "proved", "email": email}}
    if awaited and wanted is not None:
        extras["resumes"] = awaited.question
        if not conversation.turn_due_at:
            tx.update(Conversation, id, turn_due_at=tx.now)
            tx.make_due(SignalKind.TURN, id)
    text = words(conversation.language).gettext("Thank you, {email} is confirmed.", email=email)
    message = log.post(
        tx, id, Role.SYSTEM, text, extras=extras, awaits=wanted is not None, submission=wanted or None
    )
    if run and is_anothers:  # Its earlier steps were checked against the other address.
        steps.stop(tx, run, steps.STOPPED)
    elif run and is_parked:
        status.change(tx, run, asking=None, due_at=tx.now)
    return message


def give_up(tx: Tx, conversation: Conversation) -> None:
    """The guest will prove no address, so what waited for one is dropped."""
    asking.cancel(tx, conversation)
    if (run := status.current(tx, conversation.id)) and status.waits_for_proof(run):
        steps.stop(tx, run, steps.STOPPED)


def _wanted(tx: Tx, awaited: AwaitedProof) -> dict[str, Json] | None:
    """A form to send or a draft to take up. Empty if the model is to read the message again."""
    if not (awaited.question and awaited.offer):
        return None
    id = awaited.conversation_id
    question, offer = tx.one(Message, (id, awaited.question)), tx.one(Message, (id, awaited.offer))
    later = select(Message).where(
        col(Message.conversation_id) == id, col(Message.seq) > question.seq, col(Message.awaits)
    )
    # They may have changed their mind meanwhile, so then a write only gets its form, filled in.
    is_still_meant = tx.now < offer.at + STILL_MEANT and not tx.first(later.limit(1))
    if is_still_meant and (question.submission or awaited.by_model):
        return question.submission or {}
    return offer.submission and offer.submission | {"is_draft": True}
