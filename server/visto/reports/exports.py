"""All that is stored about a conversation, a verified visitor or a guest, with credentials hidden."""

from base64 import b64encode
from collections.abc import Sequence

from pydantic import BaseModel, Field
from sqlmodel import col, select

from visto import approvals
from visto.actions import Catalog
from visto.actions.masks import Mask
from visto.approvals import ApprovalView
from visto.chat import log
from visto.clock import Moment
from visto.db import Store, Tx, audit
from visto.db.tables import Approval, Conversation, MailOptIn, PageCall, Run, ToolCall, Visitor
from visto.helpdesk import files, lists, notes, views
from visto.protocol import Channel, Json
from visto.reports import audit_log, erasure
from visto.team import Access, Permission


class ApprovalExport(ApprovalView):
    quote: str | None = Field(exclude=True)  # The messages are there in full.
    steps: list[audit_log.EntryView]


class FileExport(files.FileView):
    content: str = Field(description="In Base64.")


class ConversationExport(views.ConversationView):
    identity: dict[str, Json] | None = Field(description="The claims of a verified visitor's latest token.")
    mail: str | None = Field(description="The address at which they asked to get outcomes.")
    messages: list[views.MessageView]
    files: list[FileExport]
    notes: list[views.NoteView]
    approvals: list[ApprovalExport]
    lookups: list[dict[str, Json]] = Field(
        description="What tools, procedures and the page were asked and said."
    )


class Export(BaseModel):
    at: Moment
    conversations: list[ConversationExport]


async def of_conversation(store: Store, access: Access, id: str) -> Export:
    access.require(Permission.ERASE)
    return await _export(store, access, [await store.read(lists.conversation_for, access, id)])


async def of_visitor(store: Store, access: Access, agent: str, sub: str) -> Export:
    def look(tx: Tx) -> list[Conversation]:
        theirs = select(Conversation).where(
            col(Conversation.visitor_id) == erasure.visitor_for(tx, access, agent, sub).id,
            col(Conversation.channel) != Channel.TEMPORARY,
        )
        return tx.all(theirs.order_by(col(Conversation.created_at)))

    return await _export(store, access, await store.read(look))


async def of_guest(store: Store, access: Access, agents: Sequence[str], email: str) -> Export:
    theirs = await store.read(erasure.of_guest, access, agents, email)
    rows = [row for row in theirs if row.channel is not Channel.TEMPORARY]
    return await _export(store, access, sorted(rows, key=lambda row: row.created_at))


async def _export(store: Store, access: Access, rows: list[Conversation]) -> Export:
    def record(tx: Tx) -> None:
        for row in rows:
            audit.record_about(tx, access.email, "conversation_exported", row)

    export = await store.read(
        lambda tx: Export(at=tx.now, conversations=[_whole(tx, access, row.id) for row in rows])
    )
    await store.write(record)
    return export


def _whole(tx: Tx, access: Access, id: str) -> ConversationExport:
    row = lists.conversation_for(tx, access, id)
    mask, catalog = Mask.of(tx, access, row), Catalog(access.config)
    identity = tx.one(Visitor, row.visitor_id).identity if row.visitor_id else {}
    requests = select(Approval).where(col(Approval.conversation_id) == id).order_by(col(Approval.created_at))
    return ConversationExport(
        **dict(views.view(tx, access, id)),
        identity=mask.data(identity.get("claims")),
        mail=opt_in.email if (opt_in := tx.get(MailOptIn, id)) else None,
        messages=views.message_views(tx, access, log.after(tx, id, 0, row.seq)),
        files=[
            FileExport(**dict(file), content=b64encode(files.read(tx, access, file.id).content).decode())
            for file in files.of_conversation(tx, access, id)
        ],
        notes=views.note_views(tx, notes.of(tx, id), access),
        approvals=[
            ApprovalExport(
                **dict(
                    approvals.view(tx, one, catalog, outward=not access.may(Permission.DECIDE), quoted=False)
                ),
                steps=audit_log.of_approval(tx, one),
            )
            for one in tx.all(requests)
        ],
        lookups=mask.data(_lookups(tx, id)),
    )


def _lookups(tx: Tx, id: str) -> list[dict[str, Json]]:
    tools = tx.all(select(ToolCall).where(col(ToolCall.conversation_id) == id).order_by(col(ToolCall.id)))
    runs = tx.all(select(Run).where(col(Run.conversation_id) == id).order_by(col(Run.created_at)))
    pages = tx.all(
        select(PageCall).where(col(PageCall.conversation_id) == id).order_by(col(PageCall.created_at))
    )
    return [
        *({"name": call.name, "given": call.arguments, "answer": call.answer} for call in tools),
        *({"name": run.procedure, "given": run.given, "answer": run.response} for run in runs),
        *({"name": call.action, "given": call.payload, "answer": call.answer} for call in pages),
    ]
