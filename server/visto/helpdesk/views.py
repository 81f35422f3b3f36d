"""Conversations, messages and notes as the team reads them, with credentials hidden."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlmodel import col, select

from visto.actions.masks import Mask
from visto.approvals.over_mcp import askers
from visto.chat import markup, plain_text
from visto.chat.guests import addresses
from visto.clock import Moment
from visto.db import Page, Paging, Tx
from visto.db.tables import Approval, Conversation, Member, Message, Note, Visitor
from visto.helpdesk import files, lists, search
from visto.helpdesk.files import FileView
from visto.protocol import Channel, Json, Kind, Payload, Role, State, Status
from visto.team import Access, Permission

_ONLY_FILES = "📎"
_EXCERPT_CHARS = 200
_SEARCHED_FOR_AN_EXCERPT = 30
_SINCE_THE_VISITOR = 6


class VisitorView(BaseModel):
    id: str = Field(description="The `sub` of their identity.")
    email: str | None
    name: str | None


class Excerpt(BaseModel):
    role: Role
    text: str


class _Said(NamedTuple):
    role: Role
    text: str
    html: str


class ConversationView(BaseModel):
    id: str
    agent: str
    channel: Channel
    status: Status
    language: str
    verified: bool
    visitor: VisitorView | None
    test_customer: VisitorView | None = Field(description="Whom a member plays in the playground.")
    outside_agent: str | None = Field(description="The name of the agent that calls over MCP.")
    guest: str | None = Field(description="The address that they last proved with a mailed code.")
    contact: dict[str, str] = Field(description="As told, unverified.")
    taken_by: str | None = Field(description="The email of the member who has taken over from the agent.")
    needs_person: bool = Field(description="Whether it was handed to the team, and no member has answered.")
    needs_person_since: Moment | None
    unread: bool = Field(description="Whether the visitor has written since the caller last read it.")
    seq: int = Field(description="The number of its last message.")
    excerpt: Excerpt | None = Field(
        description="Of the last message; the visitor's while it needs a person; in a search, one that fits."
    )
    created_at: Moment
    updated_at: Moment


def view(tx: Tx, access: Access, id: str) -> ConversationView:
    return views(tx, access, [lists.conversation_for(tx, access, id)])[0]


def views(tx: Tx, access: Access | None, rows: Sequence[Conversation], q: str = "") -> list[ConversationView]:
    """For rows that came through `lists`, which checks the member's right. `access` is None for a webhook."""
    ids, terms = [row.id for row in rows], search.words_of(q)
    masks, team = Mask.of_each(tx, access, rows), members(tx, (row.taken_by for row in rows))
    theirs = select(Visitor).where(col(Visitor.id).in_([row.visitor_id for row in rows if row.visitor_id]))
    visitors = {visitor.id: VisitorView(**visitor.identity) for visitor in tx.all(theirs)}
    proofs = addresses.latest(tx, ids)
    unread = _unread(tx, access, ids) if access else ids
    waiting = {row.id for row in rows if row.needs_person_since}
    latest = _latest(tx, ids, _SEARCHED_FOR_AN_EXCERPT if terms else _SINCE_THE_VISITOR if waiting else 1)
    return [
        ConversationView(
            id=row.id,
            agent=row.agent,
            channel=row.channel,
            status=row.status,
            language=row.language,
            verified=bool(row.visitor_id) and not row.has_test_customer,
            visitor=None if row.has_test_customer else visitors.get(row.visitor_id or ""),
            test_customer=visitors.get(row.visitor_id or "") if row.has_test_customer else None,
            outside_agent=askers.name_in(tx, row),
            guest=proofs[row.id].email if row.id in proofs else None,
            contact=masks[row.id].data(row.contact or {}),
            taken_by=team[row.taken_by].email if row.taken_by else None,
            needs_person=row.needs_person_since is not None,
            needs_person_since=row.needs_person_since,
            unread=row.id in unread,
            seq=row.seq,
            excerpt=_excerpt(latest[row.id], terms, masks[row.id], row.id in waiting),
            created_at=row.created_at,
            updated_at=row.updated_at,
        )
        for row in rows
    ]


def members(tx: Tx, ids: Iterable[str | None]) -> dict[str, Member]:
    return {id: tx.one(Member, id) for id in set(ids) if id}


def _unread(tx: Tx, access: Access, ids: list[str]) -> list[str]:
    new_to_them = select(Conversation.id).where(col(Conversation.id).in_(ids), lists.is_unread(access))
    return [*tx.execute(new_to_them).scalars()]


def _latest(tx: Tx, ids: list[str], count: int) -> dict[str, list[_Said]]:
    """Each conversation's last messages, newest first, and not yet masked."""
    is_late = sa.and_(
        col(Message.conversation_id) == col(Conversation.id), col(Message.seq) > col(Conversation.seq) - count
    )
    query = select(Message.conversation_id, Message.role, Message.text, Message.html).join(
        Conversation, is_late
    )
    latest: dict[str, list[_Said]] = {id: [] for id in ids}
    for id, role, text, html in tx.execute(
        query.where(col(Conversation.id).in_(ids)).order_by(col(Message.seq).desc())
    ):
        latest[id].append(_Said(role, text or _ONLY_FILES, html))
    return latest


def _excerpt(messages: list[_Said], terms: list[str], mask: Mask, needs_person: bool) -> Excerpt | None:
    def fit(message: _Said) -> int:
        return search.count_found(terms, mask.text(message.text) if mask.values else message.text)

    if not messages:
        return None
    if needs_person:  # The last message would be Visto's notice, which is the same in every conversation.
        messages = sorted(messages, key=lambda message: message.role != Role.VISITOR)
    best = max(messages, key=fit) if terms else messages[0]
    text = " ".join(" ".join(plain_lines(*best, mask)).split())
    return Excerpt(role=best.role, text=text if len(text) <= _EXCERPT_CHARS else f"{text[:_EXCERPT_CHARS]}…")


def plain_lines(role: Role, text: str, html: str, mask: Mask, *, with_addresses: bool = False) -> list[str]:
    """A message without its Markdown. Markup can change a credential or split it, so it is masked twice."""
    masked = mask.text(text)
    if role not in (Role.AGENT, Role.STAFF):
        return masked.splitlines()
    html = html if masked == text else markup.from_chat(masked)
    return mask.text("\n".join(plain_text.lines_of(html, with_addresses=with_addresses))).splitlines()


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
    files: list[FileView]
    author: str | None = Field(description="On a member's reply: the name that the visitor was shown.")
    member: str | None = Field(description="On a member's reply: their email.")
    source: dict[str, str] | None = Field(description="On a written answer, as on the socket.")
    helpful: bool | None = Field(description="How the visitor rated it.")
    approval: ApprovalThen | None = Field(description="The request as it was then, for those who may decide.")


class NoteView(BaseModel):
    number: int
    after: int = Field(description="The `seq` of the message that it follows.")
    member: str
    text: str
    at: Moment


def message_page(tx: Tx, access: Access, id: str, paging: Paging) -> Page[MessageView]:
    """Oldest first."""
    query = select(Message).where(col(Message.conversation_id) == lists.conversation_for(tx, access, id).id)
    found = paging.read(tx, query, col(Message.seq), descending=False)
    return Page(message_views(tx, access, found.items), found.next)


def message_views(tx: Tx, access: Access, rows: Sequence[Message]) -> list[MessageView]:
    """For rows of one conversation that the member may see."""
    if not rows:
        return []
    id = rows[0].conversation_id
    mask, team = Mask.of(tx, access, tx.one(Conversation, id)), members(tx, (row.member_id for row in rows))
    confirmed = select(Approval.id).where(col(Approval.conversation_id) == id, col(Approval.confirmed))
    theirs = {*tx.execute(confirmed).scalars()} if access.may(Permission.DECIDE) else set()

    def view(row: Message) -> MessageView:
        text, extras = mask.text(row.text), row.extras or {}
        approval: Json = extras.get("approval")
        # Markup can split or escape a credential, so where there is one the HTML is made anew.
        is_clean = text == row.text and mask.text(row.html) == row.html
        return MessageView(
            seq=row.seq,
            role=row.role,
            kind=row.kind,
            text=text,
            html=row.html if is_clean else markup.from_plain(text),
            language=row.language,
            at=row.at,
            files=files.views(extras.get("files", ()), mask),
            author=extras.get("author"),
            member=team[row.member_id].email if row.member_id else None,
            source=extras.get("source"),
            helpful=extras.get("helpful"),
            approval=approval | {"payload": mask.payload(approval["payload"])}
            if approval and approval["id"] in theirs
            else None,
        )

    return [*map(view, rows)]


def note_views(tx: Tx, rows: Sequence[Note], access: Access) -> list[NoteView]:
    """For rows of one conversation that the member may see."""
    if not rows:
        return []
    mask = Mask.of(tx, access, tx.one(Conversation, rows[0].conversation_id))
    team = members(tx, (row.member_id for row in rows))
    return [
        NoteView(
            number=row.number,
            after=row.after,
            member=team[row.member_id].email,
            text=mask.text(row.text),
            at=row.at,
        )
        for row in rows
    ]
