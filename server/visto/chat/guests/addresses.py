"""Which address a guest has proved, and what that makes of them."""

from collections.abc import Collection
from datetime import timedelta

import sqlalchemy as sa
from sqlmodel import col, select

from visto.config import Agent
from visto.config.notifications import public_mailbox
from visto.db import Tx
from visto.db.tables import Conversation, GuestCode
from visto.protocol import Channel, Json

PROOF_LASTS = timedelta(hours=24)

_IS_PROVED = col(GuestCode.proved_at).is_not(None)


def may_prove(agent: Agent, conversation: Conversation) -> bool:
    return bool(agent.guests) and not conversation.visitor_id and conversation.channel is not Channel.INTAKE


def read(typed: str) -> str | None:
    """The one spelling that is mailed, stored and looked for. None if the text is no address."""
    return public_mailbox(typed.strip().lower().removeprefix("mailto:").strip("<>").removesuffix("."))


def latest(tx: Tx, conversation_ids: Collection[str]) -> dict[str, GuestCode]:
    """Each conversation's last proof, even if it has lapsed."""
    theirs = select(GuestCode).where(col(GuestCode.conversation_id).in_(conversation_ids), _IS_PROVED)
    return {code.conversation_id: code for code in tx.all(theirs.order_by(col(GuestCode.number)))}


def last_proved(tx: Tx, conversation_id: str) -> str | None:
    proof = latest(tx, [conversation_id]).get(conversation_id)
    return proof.email if proof else None


def identity(tx: Tx, conversation_id: str) -> dict[str, Json] | None:
    """The `visitor` that placeholders and expressions see, while the proof lasts."""
    proof = latest(tx, [conversation_id]).get(conversation_id)
    if not (proof and proof.proved_at and tx.now < proof.proved_at + PROOF_LASTS):
        return None
    return {"id": None, "email": proof.email, "name": None, "claims": None}


def was_proved(typed: str) -> sa.ColumnElement[bool]:
    """For conversations. Anyone can type a stranger's address, so only a proof makes one theirs."""
    proofs = select(GuestCode.conversation_id).where(col(GuestCode.email) == (read(typed) or ""), _IS_PROVED)
    return col(Conversation.id).in_(proofs)
