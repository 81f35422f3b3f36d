"""Asks a guest for an address and its code. Each step is a system message, whose `prove` a client draws.

The conversation must be locked.
"""

from sqlmodel import col

from visto.chat import credentials, log
from visto.chat.guests import addresses, codes
from visto.config import Agent
from visto.db import Tx
from visto.db.tables import AwaitedProof, Conversation
from visto.i18n import Words, words
from visto.protocol import Json, Role


def offer(
    tx: Tx,
    agent: Agent,
    conversation: Conversation,
    question: int | None = None,
    wanted: dict[str, Json] | None = None,
    *,
    by_model: bool = False,
) -> None:
    """`wanted` is the action and the payload that the message numbered `question` asked for."""
    id, theirs = conversation.id, words(conversation.language)
    if question and (awaited := tx.get(AwaitedProof, id)) and awaited.question == question:
        return
    if code := codes.live(tx, id):
        prove = {"step": "code", "email": code.email}
        text = theirs.gettext("To go on, please enter the code that was sent to {email}.", email=code.email)
    elif email := addresses.last_proved(tx, id):
        prove = {"step": "email", "email": email}
        text = theirs.gettext("It has been a while. To go on, please confirm your email address again.")
    else:
        prove = {"step": "email"}
        text = theirs.gettext("To go on, please confirm your email address. You will get a code there.")
        if agent.identity_secret:
            text += " " + theirs.gettext("If you have an account, you can sign in instead.")
    credentials.drop_if_secret(tx, id, wanted)
    message = log.post(tx, id, Role.SYSTEM, text, extras={"prove": prove}, submission=wanted)
    end(tx, id)
    tx.insert(AwaitedProof, conversation_id=id, offer=message.seq, question=question, by_model=by_model)


def offer_mailed_reply(tx: Tx, conversation: Conversation, theirs: Words) -> None:
    """For a guest who waits for a person, unless they have an address or are being asked for one."""
    id = conversation.id
    if not addresses.last_proved(tx, id) and tx.insert_if_new(AwaitedProof, conversation_id=id):
        text = theirs.gettext(
            "You do not have to wait here. Confirm your email address to get the reply by email."
        )
        log.post(tx, id, Role.SYSTEM, text, extras={"prove": {"step": "email"}})


def say_sent(tx: Tx, conversation: Conversation, email: str) -> None:
    """Nothing is looked up about the address, so this reads the same for a customer and a stranger."""
    text = words(conversation.language).gettext(
        "A code is on its way to {email}. It is valid for {minutes} minutes.",
        email=email,
        minutes=codes.MINUTES,
    )
    log.post(tx, conversation.id, Role.SYSTEM, text, extras={"prove": {"step": "code", "email": email}})
    tx.insert_if_new(AwaitedProof, conversation_id=conversation.id)


def cancel(tx: Tx, conversation: Conversation) -> None:
    if end(tx, conversation.id):
        guest = addresses.identity(tx, conversation.id)
        prove = {"step": "cancelled", **({"email": guest["email"]} if guest else {})}
        text = words(conversation.language).gettext("The confirmation of your email address is cancelled.")
        log.post(tx, conversation.id, Role.SYSTEM, text, extras={"prove": prove})


def end(tx: Tx, conversation_id: str) -> bool:
    return bool(tx.delete(AwaitedProof, col(AwaitedProof.conversation_id) == conversation_id))
