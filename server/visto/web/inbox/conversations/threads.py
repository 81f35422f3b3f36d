"""One conversation as its page shows it: messages, notes and requests in their order."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlmodel import col

from visto.actions import Labels
from visto.actions.masks import Mask
from visto.approvals import lists as requests
from visto.chat import log
from visto.db import Tx
from visto.db.tables import Approval, Conversation, Message
from visto.helpdesk import files, lists, notes, views
from visto.helpdesk.files import FileView
from visto.helpdesk.views import ConversationView, MessageView, NoteView
from visto.notify import reply_mails
from visto.protocol import UNFINISHED, Channel, Json, Role
from visto.team import Permission
from visto.web.inbox.approvals import cards, editing
from visto.web.inbox.visit import Visit

WINDOW = 100


class Entry(NamedTuple):
    message: MessageView
    card: cards.Card | None
    """Under the first message about its request."""
    notes: list[NoteView]


class Form(NamedTuple):
    action: str
    title: str
    fields: list[editing.Field]
    needs_approval: bool
    is_asked_for: bool


@dataclass(frozen=True)
class Thread:
    conversation: ConversationView
    entries: list[Entry]
    other_cards: list[cards.Card]
    """Unfinished requests that these messages do not mention."""
    forms: list[Form]
    has_open_question: bool
    files: list[FileView]
    """For the forms to offer."""
    mail: reply_mails.Standing | None


def thread(tx: Tx, visit: Visit, id: str, before: int | None) -> Thread:
    access = visit.access
    conversation = lists.conversation_for(tx, access, id)
    rows = log.before(tx, id, min(max(before or conversation.seq + 1, 2), conversation.seq + 1), WINDOW)
    messages = views.message_views(tx, access, rows)
    written = views.note_views(tx, notes.of(tx, id), access)
    may_decide = access.may(Permission.DECIDE)
    unplaced = _cards(tx, visit, id, messages) if may_decide else {}
    is_asking = conversation.channel is Channel.INTAKE and may_decide and not unplaced
    entries = [
        Entry(
            message,
            unplaced.pop(message.approval.id, None) if message.approval else None,
            [note for note in written if note.after == message.seq],
        )
        for message in messages
    ]
    forms = _forms(tx, visit, conversation, rows, is_asking) if may_decide else []
    sent = files.of_conversation(tx, access, id) if forms else []
    mail = reply_mails.standing(tx, access.config, conversation)
    return Thread(views.view(tx, access, id), entries, [*unplaced.values()], forms, is_asking, sent, mail)


def _cards(tx: Tx, visit: Visit, id: str, messages: list[MessageView]) -> dict[str, cards.Card]:
    mentioned = {message.approval.id for message in messages if message.approval}
    its = requests.visible(visit.access).where(col(Approval.conversation_id) == id)
    found = tx.all(its.order_by(col(Approval.created_at)))
    shown = [approval for approval in found if approval.id in mentioned or approval.state in UNFINISHED]
    return {card.request.id: card for card in cards.each(tx, visit, shown)}


def _forms(
    tx: Tx, visit: Visit, conversation: Conversation, rows: list[Message], is_asking: bool
) -> list[Form]:
    """For an intake, the form that the agent could not complete is open, with what it did find."""
    last = next((row for row in reversed(rows) if row.role is Role.AGENT), None)
    asked: dict[str, Json] = (last.extras or {}).get("form", {}) if last and is_asking else {}
    found = {field["name"]: field["value"] for field in asked.get("fields", ())}
    found = found and Mask.of(tx, visit.access, conversation).untouched(found)
    return [
        Form(
            name,
            visit.words.pick(Labels.of(action).title),
            editing.fields(action, found if name == asked.get("action") else {}, visit.words),
            action.needs_approval,
            name == asked.get("action"),
        )
        for name, action in visit.services.catalog.offered(tx, conversation.agent).items()
        if action.is_filed
    ]
