"""Messages and notes as the team reads them, with credentials hidden."""

from collections.abc import Sequence

from pydantic import BaseModel, Field
from sqlmodel import col, select

from visto.approvals import sensitive
from visto.approvals.views import Moment
from visto.conversations import markup
from visto.helpdesk import lists, views
from visto.masking import mask_params, mask_text
from visto.protocol import Json, Kind, Payload, Role, State
from visto.store import Page, Paging, Tx
from visto.store.tables import Approval, Conversation, Message, Note
from visto.team import Access, Permission


class ApprovalThen(BaseModel):
    id: str
    action: str
    state: State
    payload: Payload


class MessageView(BaseModel):
    seq: int
    role: Role
    kind: Kind
    text: str
    html: str
    language: str
    at: Moment
    author: str | None = Field(description="On a member's reply: the name that the visitor was shown.")
    member: str | None = Field(description="On a member's reply: their email.")
    approval: ApprovalThen | None = Field(description="The request as it was then, for those who may decide.")


class NoteView(BaseModel):
    number: int
    after: int = Field(description="The `seq` of the message that it follows.")
    member: str
    text: str
    at: Moment


def page(tx: Tx, access: Access, id: str, paging: Paging) -> Page[MessageView]:
    """Oldest first."""
    query = select(Message).where(col(Message.conversation_id) == lists.conversation_for(tx, access, id).id)
    found = paging.read(tx, query, col(Message.seq), descending=False)
    return Page(messages(tx, access, found.items), found.next)


def messages(tx: Tx, access: Access, rows: Sequence[Message]) -> list[MessageView]:
    """For rows of one conversation that the member may see."""
    if not rows:
        return []
    id = rows[0].conversation_id
    known, team = hidden_from(tx, access, id), views.members(tx, (row.member_id for row in rows))
    confirmed = select(Approval.id).where(col(Approval.conversation_id) == id, col(Approval.confirmed))
    theirs = {*tx.execute(confirmed).scalars()} if access.may(Permission.DECIDE) else set()

    def view(row: Message) -> MessageView:
        text, extras = mask_text(row.text, known), row.extras or {}
        approval: Json = extras.get("approval")
        # Markup can split or escape a credential, so where there is one the HTML is made anew.
        is_clean = text == row.text and mask_text(row.html, known) == row.html
        return MessageView(
            seq=row.seq,
            role=row.role,
            kind=row.kind,
            text=text,
            html=row.html if is_clean else markup.from_plain(text),
            language=row.language,
            at=row.at,
            author=extras.get("author"),
            member=team[row.member_id].email if row.member_id else None,
            approval=approval | {"payload": mask_params(approval["payload"])}
            if approval and approval["id"] in theirs
            else None,
        )

    return [*map(view, rows)]


def notes(tx: Tx, rows: Sequence[Note], access: Access) -> list[NoteView]:
    """For rows of one conversation that the member may see."""
    known = hidden_from(tx, access, rows[0].conversation_id) if rows else []
    team = views.members(tx, (row.member_id for row in rows))
    return [
        NoteView(
            number=row.number,
            after=row.after,
            member=team[row.member_id].email,
            text=mask_text(row.text, known),
            at=row.at,
        )
        for row in rows
    ]


def hidden_from(tx: Tx, access: Access, id: str) -> list[str]:
    return sensitive.hidden_from(tx, access, [tx.one(Conversation, id)])[id]
