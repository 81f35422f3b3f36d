"""What a run writes in the chat, in the language that the conversation has by then."""

from sqlmodel import col, select

from visto.actions import Labels
from visto.actions.labels import FieldLabel
from visto.agent.attachments import with_recent_files
from visto.agent.forms import form_for
from visto.agent.prefill import Prefilled
from visto.agent.turn import TurnContext
from visto.approvals import versions
from visto.chat import log, markup
from visto.config import Procedure
from visto.db import Tx
from visto.db.tables import Approval, Conversation, Message, Run
from visto.i18n import Text, Words, words
from visto.protocol import Json, Role, State


def say(tx: Tx, run: Run, procedure: Procedure, text: Text, document: dict[str, Json]) -> None:
    labels, theirs = Labels.of_params(run.title, procedure.params, text), _words(tx, run)
    labels = _as_filed(tx, run, procedure, labels)
    plain, markdown = (
        labels.answer_for(run.payload, document, theirs, escape) for escape in (str, markup.literal)
    )
    if _follows_a_rehearsal(tx, run):  # The step may say that something was done.
        sentence = theirs.gettext(
            "Nothing was sent. After a real call, the agent would say: “{text}”", text=plain or ""
        )
        log.post(tx, run.conversation_id, Role.SYSTEM, sentence)
    else:
        log.post(tx, run.conversation_id, Role.AGENT, plain or "", markdown=markdown)


def _follows_a_rehearsal(tx: Tx, run: Run) -> bool:
    if not tx.one(Conversation, run.conversation_id).is_rehearsal:
        return False
    rehearsed = select(Approval).where(
        col(Approval.conversation_id) == run.conversation_id,
        col(Approval.state) == State.REHEARSED,
        col(Approval.ended_at) >= run.created_at,
    )
    return bool(tx.first(rehearsed))


def _as_filed(tx: Tx, run: Run, procedure: Procedure, labels: Labels) -> Labels:
    """A run looks nothing up, so the labels of choices and the currency come from its forms and requests."""
    if not (names := {name for name, param in procedure.params.items() if param.is_looked_up}):
        return labels
    filed = select(Approval).where(
        col(Approval.conversation_id) == run.conversation_id, col(Approval.created_at) >= run.created_at
    )
    known = {
        name: field
        for approval in tx.all(filed.order_by(col(Approval.created_at)))
        for name, field in versions.labels_of(approval).fields.items()
        if name in names
    }
    return labels.model_copy(update={"fields": labels.fields | _as_sent(tx, run) | known})


def _as_sent(tx: Tx, run: Run) -> dict[str, FieldLabel]:
    theirs = select(Message).where(
        col(Message.conversation_id) == run.conversation_id, col(Message.role) == Role.VISITOR
    )
    opening = theirs.where(col(Message.at) <= run.created_at).order_by(col(Message.seq).desc()).limit(1)
    later = theirs.where(col(Message.at) > run.created_at).order_by(col(Message.seq))
    return {
        name: FieldLabel.model_validate(field)
        for message in (*tx.all(opening), *tx.all(later))
        if (form := message.submission) and form["action"] == run.procedure
        for name, field in form.get("labels", ())
        if form["payload"].get(name) == run.payload.get(name)
    }


def show_form(tx: Tx, run: Run, procedure: Procedure, names: list[str], why: str = "") -> None:
    theirs, params = _words(tx, run), {name: procedure.params[name] for name in names}
    form = form_for(run.procedure, run.title, params, Prefilled(**run.suggested), theirs)
    form = with_recent_files(tx, run.conversation_id, form)
    empty = [field for field in form["fields"] if field["value"] is None]
    if len(empty) == len(names) or any(field["required"] for field in empty):
        sentence = theirs.gettext("Please fill in this form.")
    else:
        sentence = theirs.gettext("Please check this form and send it.")
    sentence = why or sentence
    log.post(
        tx,
        run.conversation_id,
        Role.AGENT,
        sentence,
        markdown=markup.literal(sentence),
        extras={"form": form},
    )


def form_sent(tx: Tx, context: TurnContext, procedure: Procedure, name: str) -> None:
    theirs = context.words
    sentence = theirs.gettext("I have sent the form “{title}”.", title=theirs.pick(procedure.title_or(name)))
    extras = {"submitted": name, "closes_form": True}
    log.post(
        tx,
        context.turn.conversation.id,
        Role.AGENT,
        sentence,
        markdown=markup.literal(sentence),
        extras=extras,
    )


def name_missing(tx: Tx, run: Run, procedure: Procedure, names: list[str]) -> None:
    theirs, fields = _words(tx, run), Labels.of_params(run.title, procedure.params).fields
    sentence = theirs.gettext(
        "For “{action}”, this is still needed: {fields}.",
        action=theirs.pick(run.title),
        fields=theirs.list(theirs.pick(fields[name].label) for name in names),
    )
    log.post(tx, run.conversation_id, Role.AGENT, sentence, markdown=markup.literal(sentence))


def announce(tx: Tx, run: Run, sentence: str, cause: str = "") -> None:
    """Post a system message. The sentence has a `{procedure}` placeholder."""
    theirs = _words(tx, run)
    text = f"{cause}\n{theirs.gettext(sentence, procedure=theirs.pick(run.title))}"
    log.post(tx, run.conversation_id, Role.SYSTEM, text.strip())


def _words(tx: Tx, run: Run) -> Words:
    return words(tx.one(Conversation, run.conversation_id).language)
