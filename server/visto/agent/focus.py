"""What a conversation is in the middle of. A message is read against this first."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from sqlmodel import col, select

from visto.agent.procedures import status
from visto.chat import log
from visto.db import Prepared, Tx
from visto.db.tables import Approval, Message
from visto.i18n import words
from visto.protocol import Json, Role, State

MESSAGES, REQUESTS = 30, 12

_REQUESTS = Prepared(
    select(Approval)
    .where(col(Approval.conversation_id) == sa.bindparam("conversation"))
    .order_by(col(Approval.created_at).desc())
    .limit(REQUESTS)
)


@dataclass(frozen=True)
class Form:
    action: str
    """Or the procedure."""
    title: str
    values: dict[str, Json]
    """By field, with None for an empty one."""
    seq: int


def open_form(messages: Sequence[Message]) -> Form | None:
    for message in reversed(messages):
        if form := (message.extras or {}).get("form"):
            values = {field["name"]: field["value"] for field in form["fields"]}
            return Form(form["action"], form["title"], values, message.seq)
        if (message.extras or {}).get("closes_form"):
            break
    return None


def cancel(tx: Tx, conversation_id: str) -> bool:
    """End the open form, or else a procedure that waits for the visitor. False if there is neither."""
    conversation = log.lock(tx, conversation_id)
    form = open_form(log.before(tx, conversation_id, conversation.seq + 1, MESSAGES))
    run, theirs = status.current(tx, conversation_id), words(conversation.language)
    if run and (run.asking or not form) and (not form or form.action == run.procedure):
        request = status.request_of(tx, run)
        if request and request.state is State.UNCONFIRMED:
            status.end(tx, run)
            return True
        if run.asking:
            status.end(tx, run)
            form = Form(run.procedure, theirs.pick(run.title), {}, 0)
    if form:
        sentence = theirs.gettext("The form “{title}” is closed. It was not sent.", title=form.title)
        log.post(tx, conversation_id, Role.SYSTEM, sentence, extras={"closes_form": True})
    return bool(form)
