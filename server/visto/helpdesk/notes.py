"""What the team writes for itself."""

from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from visto.chat import credentials
from visto.db import Page, Paging, SignalKind, Tx
from visto.db.tables import Note
from visto.helpdesk import handling, lists
from visto.team import Access, Permission


def add(tx: Tx, access: Access, id: str, text: str, client_id: str | None = None) -> tuple[Note, bool]:
    """Also says whether the note is new, or its `client_id` was sent before."""
    conversation = lists.lock_for(tx, access, Permission.REPLY, id)
    text, notes = handling.checked(access, text), of(tx, id)
    for note in notes:
        if client_id and (note.member_id, note.client_id) == (access.member.id, client_id):
            return note, False
    credentials.ask_reindex(tx, id)
    tx.signal(SignalKind.CONVERSATION, id)
    note = tx.insert(
        Note,
        conversation_id=id,
        number=len(notes) + 1,
        after=conversation.seq,
        member_id=access.member.id,
        text=text,
        at=tx.now,
        client_id=client_id or None,
    )
    return note, True


def of(tx: Tx, conversation_id: str) -> list[Note]:
    return tx.all(_of(conversation_id).order_by(col(Note.number)))


def page(tx: Tx, access: Access, id: str, paging: Paging) -> Page[Note]:
    return paging.read(tx, _of(lists.conversation_for(tx, access, id).id), col(Note.number))


def _of(conversation_id: str) -> SelectOfScalar[Note]:
    return select(Note).where(col(Note.conversation_id) == conversation_id)
