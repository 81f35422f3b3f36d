"""What a conversation is in the middle of. A message is read against this first."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa
from sqlmodel import col, select

from visto.agent.procedures import status
from visto.approvals import transitions, versions
from visto.chat import log
from visto.db import Prepared, Tx
from visto.db.tables import Approval, Message
from visto.i18n import Text, words
from visto.protocol import Json, Payload, Role, State

MESSAGES, REQUESTS = 30, 12
_EVEN_OLD_FORMS = 1000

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


@dataclass(frozen=True)
class Request:
    id: str
    action: str
    title: Text
    state: State
    payload: Payload


@dataclass(frozen=True)
class Focus:
    messages: Sequence[Message] = ()
    """The latest, without the one that is being answered and the visitor's later ones."""
    requests: Sequence[Request] = field(default_factory=list)
    """Newest first."""
    form: Form | None = None

    @property
    def unconfirmed(self) -> Request | None:
        return next((one for one in self.requests if one.state is State.UNCONFIRMED), None)

    @property
    def last_replies(self) -> list[Message]:
        """What the visitor was told since their message before this one."""
        asked = [at for at, message in enumerate(self.messages) if message.role is Role.VISITOR]
        return [*self.messages[asked[-1] + 1 if asked else 0 :]]

    @property
    def last_action(self) -> tuple[str, Payload] | None:
        """The action or procedure last spoken of, with its data, unless the subject has changed since."""
        for message in reversed(self.messages):
            extras = message.extras or {}
            if message.submission:
                return message.submission["action"], message.submission["payload"]
            if form := _form_in(message):
                return form.action, {name: value for name, value in form.values.items() if value is not None}
            if name := extras.get("submitted"):
                return name, next((one.payload for one in self.requests if one.action == name), {})
            is_cancelled = extras.get("closes_form") and message.role is Role.SYSTEM
            if is_cancelled or extras.get("source") or extras.get("choices"):
                break
        return None


def read(tx: Tx, message: Message) -> Focus:
    id = message.conversation_id
    recent = log.after(tx, id, max(0, message.seq - MESSAGES), 3 * MESSAGES)
    requests = [
        Request(one.id, one.action, versions.labels_of(one).title, state, payload)
        for one in tx.all(_REQUESTS, conversation=id)
        if one.confirmed or one.state is State.UNCONFIRMED
        for state in [transitions.state_of(tx, one)]
        for payload in [versions.visitors_payload(tx, one, state, one.version)]
    ]
    known = [one for one in recent if one.seq < message.seq or one.role is not Role.VISITOR]
    return Focus(known, requests, open_form(recent))


def open_form(messages: Sequence[Message]) -> Form | None:
    for message in reversed(messages):
        if form := _form_in(message):
            return form
        if (message.extras or {}).get("closes_form"):
            break
    return None


def _form_in(message: Message) -> Form | None:
    if not (form := (message.extras or {}).get("form")):
        return None
    values = {one["name"]: one["value"] for one in form["fields"]}
    return Form(form["action"], form["title"], values, message.seq)


def cancel(tx: Tx, conversation_id: str) -> bool:
    """End the open form, or else a procedure that waits for the visitor. False if there is neither."""
    conversation = log.lock(tx, conversation_id)
    form = open_form(log.before(tx, conversation_id, conversation.seq + 1, _EVEN_OLD_FORMS))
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
