"""The visitor's words that led to a request. They are read from the chat, so they are masked as it is."""

from collections.abc import Sequence
from itertools import takewhile

import sqlalchemy as sa
from sqlmodel import col, select

from visto.actions.masks import Mask
from visto.db import Prepared, Tx
from visto.db.tables import Approval, Conversation, Message
from visto.protocol import Channel, Kind, Role

MOST_MESSAGES = 5
MOST_CHARS = 1000

_LATEST = (
    select(Message)
    .where(col(Message.conversation_id) == sa.bindparam("conversation"))
    .order_by(col(Message.seq).desc())
    .limit(4 * MOST_MESSAGES)
)
_UP_TO_MESSAGE = Prepared(_LATEST.where(col(Message.seq) <= sa.bindparam("last")))
_UP_TO_MOMENT = Prepared(_LATEST.where(col(Message.at) < sa.bindparam("moment")))
_PREDECESSOR = Prepared(
    select(Approval).where(
        col(Approval.conversation_id) == sa.bindparam("conversation"),
        col(Approval.filed_again_as) == sa.bindparam("id"),
    )
)


def of_each(
    tx: Tx, approvals: Sequence[Approval], conversations: dict[str, Conversation], *, outward: bool = False
) -> dict[str, str]:
    """By request, for those that have one."""
    said = {one.id: texts(tx, one, conversations[one.conversation_id].channel) for one in approvals}
    quoted = [one for one in approvals if said[one.id]]
    theirs = {one.conversation_id: conversations[one.conversation_id] for one in quoted}
    masks = (
        Mask.of_each(tx, None, [*theirs.values()]) if outward and theirs else Mask.for_deciders(tx, theirs)
    )
    return {one.id: _shortened([*map(masks[one.conversation_id].text, said[one.id])]) for one in quoted}


def texts(tx: Tx, approval: Approval, channel: Channel) -> list[str]:
    """Not masked. What the visitor typed since their last request, oldest first."""
    if channel is Channel.TEMPORARY:
        return []
    while approval.filed_for is None and (earlier := predecessor(tx, approval)):
        approval = earlier
    if approval.filed_for is None:  # A member or a procedure's later step has filed it.
        messages = tx.all(_UP_TO_MOMENT, conversation=approval.conversation_id, moment=approval.created_at)
    else:
        messages = tx.all(_UP_TO_MESSAGE, conversation=approval.conversation_id, last=approval.filed_for)
        messages = [*takewhile(lambda message: message.kind is not Kind.RECEIPT, messages)]
    typed = [message.text.strip() for message in messages if _was_typed(message, channel)]
    return [*filter(None, typed)][:MOST_MESSAGES][::-1]


def predecessor(tx: Tx, approval: Approval) -> Approval | None:
    """The failed or expired request that a member has filed again as this one."""
    if "@" not in approval.filed_by:
        return None
    return tx.first(_PREDECESSOR, conversation=approval.conversation_id, id=approval.id)


def _was_typed(message: Message, channel: Channel) -> bool:
    """A form, or an intake's data, is stored as a message too, but Visto has worded that."""
    is_form = "submitted" in (message.extras or {}) or (channel is Channel.INTAKE and not message.awaits)
    return message.role is Role.VISITOR and not is_form


def _shortened(said: list[str]) -> str:
    """The longest messages give way."""
    room, shares = MOST_CHARS - len(said) + 1, {}
    for done, text in enumerate(sorted(said, key=len)):
        shares[text] = min(len(text), room // (len(said) - done))
        room -= shares[text]
    return "\n".join(text if len(text) <= shares[text] else f"{text[: shares[text] - 1]}…" for text in said)
