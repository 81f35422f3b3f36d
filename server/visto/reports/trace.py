"""What happened after each message of a playground conversation."""

import json

from pydantic import BaseModel, Field
from sqlmodel import col, select

from visto.actions.masks import Mask
from visto.approvals import Why, views
from visto.chat.trace import CHOICES, Move
from visto.db import Tx
from visto.db.tables import Approval, Conversation, Message, ToolCall
from visto.errors import NotFound
from visto.protocol import Channel, Json, Role, State
from visto.team import Access, Permission

LAST_TURNS = 20


class MoveView(BaseModel):
    kind: Move
    name: str
    arguments: Json
    result: Json


class FiledView(BaseModel):
    id: str
    action: str
    state: State
    why: Why | None
    confirmed: bool
    rehearsal: bool
    call: dict[str, Json]


class TurnView(BaseModel):
    seq: int = Field(description="0 for what happened before the first message.")
    text: str
    is_over: bool
    moves: list[MoveView] = Field(description="A model's tool calls, or what the guided agent chose.")
    steps: list[MoveView] = Field(
        description="The moves, with every match, call, rule and refusal, in order."
    )
    approvals: list[FiledView]


def turns(tx: Tx, access: Access, conversation_id: str) -> list[TurnView]:
    """The latest, newest first."""
    access.require(Permission.EDIT_ACTIONS)
    access.require(Permission.READ)  # It may be a colleague's chat.
    conversation = tx.get(Conversation, conversation_id)
    if not (
        conversation and conversation.channel is Channel.PLAYGROUND and access.sees_conversation(conversation)
    ):
        raise NotFound("No such conversation in the playground.")
    theirs = select(Message).where(
        col(Message.conversation_id) == conversation.id, col(Message.role) == Role.VISITOR
    )
    messages = tx.all(theirs.order_by(col(Message.seq).desc()).limit(LAST_TURNS))
    calls = select(ToolCall).where(
        col(ToolCall.conversation_id) == conversation.id,
        col(ToolCall.question).in_([0, *(message.seq for message in messages)]),
    )
    made = tx.all(calls.order_by(col(ToolCall.at), col(ToolCall.id)))
    requests = select(Approval).where(col(Approval.conversation_id) == conversation.id)
    filed = tx.all(requests.order_by(col(Approval.created_at)))
    mask = Mask.for_deciders(tx, [conversation.id])[conversation.id]

    def turn(seq: int, text: str = "", is_over: bool = True) -> TurnView:
        steps = [_move(call, mask) for call in made if call.question == seq]
        return TurnView(
            seq=seq,
            text=mask.text(text),
            is_over=is_over,
            moves=[step for step in steps if step.kind in CHOICES],
            steps=steps,
            approvals=[_filed(tx, one) for one in filed if _cause(one, messages) == seq],
        )

    found = [turn(one.seq, one.text, not one.awaits or one.seq <= conversation.answered) for one in messages]
    return [*found, first] if len(found) < LAST_TURNS and (first := turn(0)).steps else found


def _cause(approval: Approval, messages: list[Message]) -> int | None:
    """What a procedure files belongs to no turn, so it is shown with the message before it."""
    earlier = (message.seq for message in messages if message.at <= approval.created_at)
    return approval.filed_for or next(earlier, None)


def _filed(tx: Tx, approval: Approval) -> FiledView:
    shown = views.view(tx, approval).model_dump(include={*FiledView.model_fields})
    return FiledView(**shown, confirmed=approval.confirmed)


def _move(call: ToolCall, mask: Mask) -> MoveView:
    kind, colon, name = call.name.partition(":")
    try:
        result, is_noted = json.loads(call.answer), colon and kind in [*Move]
    except ValueError:  # A sentence to the model, which may have made up any name for a tool.
        result, is_noted = call.answer, False
    if not is_noted:
        kind, name = Move.TOOL, call.name
    return MoveView(kind=Move(kind), name=name, arguments=mask.data(call.arguments), result=mask.data(result))
