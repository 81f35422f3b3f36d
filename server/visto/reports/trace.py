"""What the agent did about each message of a playground conversation."""

import json
from contextlib import suppress

from pydantic import BaseModel, Field
from sqlmodel import col, select

from visto.actions.masks import Mask
from visto.approvals import transitions
from visto.chat.playground import Move
from visto.db import Tx
from visto.db.tables import Approval, Conversation, Message, ToolCall
from visto.errors import NotFound
from visto.protocol import Channel, Json, Role, State
from visto.team import Access, Permission

LAST_TURNS = 20


class MoveView(BaseModel):
    kind: Move = Field(description="A model makes tool calls; the other kinds are the guided agent's.")
    name: str
    arguments: Json
    result: Json


class FiledView(BaseModel):
    id: str
    action: str
    state: State
    confirmed: bool


class TurnView(BaseModel):
    seq: int
    text: str
    is_over: bool
    moves: list[MoveView]
    approvals: list[FiledView]


def turns(tx: Tx, access: Access, conversation_id: str) -> list[TurnView]:
    """The latest, newest first."""
    access.require(Permission.EDIT_ACTIONS)
    access.require(Permission.READ)  # It may be a colleague's chat.
    conversation = tx.get(Conversation, conversation_id)
    if not (conversation and conversation.channel is Channel.PLAYGROUND and access.sees(conversation.agent)):
        raise NotFound("No such conversation in the playground.")
    theirs = select(Message).where(
        col(Message.conversation_id) == conversation.id, col(Message.role) == Role.VISITOR
    )
    messages = tx.all(theirs.order_by(col(Message.seq).desc()).limit(LAST_TURNS))
    calls = select(ToolCall).where(
        col(ToolCall.conversation_id) == conversation.id,
        col(ToolCall.question).in_([message.seq for message in messages]),
    )
    made = tx.all(calls.order_by(col(ToolCall.id)))
    requests = select(Approval).where(col(Approval.conversation_id) == conversation.id)
    filed = tx.all(requests.order_by(col(Approval.created_at)))
    mask = Mask.for_deciders(tx, [conversation.id])[conversation.id]
    return [
        TurnView(
            seq=message.seq,
            text=mask.text(message.text),
            is_over=not message.awaits or message.seq <= conversation.answered,
            moves=[_move(call, mask) for call in made if call.question == message.seq],
            approvals=[_filed(tx, one) for one in filed if _cause(one, messages) == message.seq],
        )
        for message in messages
    ]


def _cause(approval: Approval, messages: list[Message]) -> int | None:
    """What a procedure files belongs to no turn, so it is shown with the message before it."""
    earlier = (message.seq for message in messages if message.at <= approval.created_at)
    return approval.filed_for or next(earlier, None)


def _filed(tx: Tx, approval: Approval) -> FiledView:
    state = transitions.state_of(tx, approval)
    return FiledView(id=approval.id, action=approval.action, state=state, confirmed=approval.confirmed)


def _move(call: ToolCall, mask: Mask) -> MoveView:
    kind, colon, name = call.name.partition(":")
    if not (colon and kind in [*Move]):
        kind, name = Move.TOOL, call.name
    result: Json = call.answer
    with suppress(ValueError):  # What is not JSON is a sentence to the model.
        result = json.loads(call.answer)
    return MoveView(kind=Move(kind), name=name, arguments=mask.data(call.arguments), result=mask.data(result))
