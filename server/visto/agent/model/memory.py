"""What is stored of a conversation, as far as a model's turn needs it."""

from dataclasses import dataclass
from datetime import date, datetime

from sqlmodel import col, or_, select

from visto.actions.judging import bounded
from visto.agent import focus
from visto.agent.procedures import status
from visto.agent.turn import TurnContext
from visto.approvals import transitions, versions
from visto.chat import log
from visto.db import Tx
from visto.db.tables import Approval, Message, ToolCall
from visto.i18n import Text
from visto.masking import credentials_in, mask, mask_params
from visto.protocol import Json, State

REQUESTS, LOOK_UPS, RESULT_CHARS = 12, 50, 1500

FROM_THE_PAGE = "From the visitor's page, and not verified: "
"""How the answer to a browser action begins, if it worked."""

MEANINGS = {
    State.UNCONFIRMED: "waiting for the visitor to press Confirm",
    State.PENDING: "waiting for the team; nothing has been done",
    State.UNCERTAIN: "not known yet whether it worked",
    State.PAUSED: "the team is checking whether it worked",
    State.REHEARSED: "approved in a test, and never sent; nothing has been done",
}


@dataclass(frozen=True)
class Request:
    id: str
    action: str
    title: Text
    state: State
    facts: dict[str, Json]
    """What a model is told of it."""


@dataclass(frozen=True)
class Memory:
    now: datetime
    """In the team's zone."""
    messages: list[Message]
    requests: list[Request]
    """The unfinished ones last, and the newest of them at the end."""
    look_ups: list[ToolCall]
    """Newest first."""
    in_page: list[ToolCall]
    """The browser actions that worked. A model is not shown them again."""
    form: focus.Form | None
    procedure: dict[str, Json] | None

    @property
    def today(self) -> date:
        return self.now.date()


def recall(tx: Tx, context: TurnContext) -> Memory:
    conversation = context.turn.conversation
    messages = log.before(tx, conversation.id, conversation.seq + 1, 200)
    worked = or_(col(ToolCall.is_result), col(ToolCall.answer).startswith(FROM_THE_PAGE))
    calls = select(ToolCall).where(col(ToolCall.conversation_id) == conversation.id, worked)
    found = tx.all(calls.order_by(col(ToolCall.id).desc()).limit(LOOK_UPS))
    return Memory(
        tx.now.astimezone(context.schedule.zone),
        messages,
        requests_of(tx, conversation.id),
        [call for call in found if call.is_result],
        [call for call in found if not call.is_result],
        focus.open_form(messages[-focus.MESSAGES :]),
        status.under_way(tx, conversation.id) if context.agent.procedures else None,
    )


def requests_of(tx: Tx, conversation_id: str) -> list[Request]:
    requests = select(Approval).where(col(Approval.conversation_id) == conversation_id)
    requests = requests.order_by(col(Approval.ended_at).desc().nulls_first(), col(Approval.created_at).desc())
    return [_request(tx, approval) for approval in reversed(tx.all(requests.limit(REQUESTS)))]


def _request(tx: Tx, approval: Approval) -> Request:
    state = transitions.state_of(tx, approval)
    payload = versions.visitors_payload(tx, approval, state, approval.version)
    facts = {
        "id": approval.id,
        "action": approval.action,
        "data": bounded(mask_params(payload), RESULT_CHARS),
        "state": state,
        "meaning": MEANINGS.get(state),
        "changed_by_the_team": payload != versions.visitors_payload(tx, approval, State.PENDING, 1) or None,
        "reason": approval.reason,
        "result": bounded(mask(approval.shown_result, credentials_in(payload)), RESULT_CHARS),
    }
    known = {name: value for name, value in facts.items() if value is not None}
    return Request(approval.id, approval.action, versions.labels_of(approval).title, state, known)
