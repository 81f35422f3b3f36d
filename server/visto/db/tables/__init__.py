"""Every table. Importing this package registers them all."""

from visto.db.tables.agent import ActionVersion, PageCall, Run, TokenUse, ToolCall, Unanswered
from visto.db.tables.approvals import (
    Approval,
    Attempt,
    FactsHold,
    RequestChange,
    Signature,
    Spending,
    Version,
)
from visto.db.tables.base import Table
from visto.db.tables.conversations import Conversation, Erased, Message, Visitor
from visto.db.tables.deliveries import Delivery, Lane, MailOptIn, Reminder
from visto.db.tables.files import File, FileContent
from visto.db.tables.guests import AwaitedProof, GuestCode
from visto.db.tables.helpdesk import Note, ReadMark, SearchEntry
from visto.db.tables.knowledge import Rating, SavedAnswer, Wording
from visto.db.tables.mcp import McpRequest
from visto.db.tables.passkeys import Passkey
from visto.db.tables.records import (
    AuditEntry,
    AuditNote,
    AuthToken,
    HandOver,
    Member,
    OutboxEvent,
    Setting,
    Tally,
)
from visto.db.tables.sites import Site, SitePage

__all__ = [
    "ActionVersion",
    "Approval",
    "Attempt",
    "AuditEntry",
    "AuditNote",
    "AuthToken",
    "AwaitedProof",
    "Conversation",
    "Delivery",
    "Erased",
    "FactsHold",
    "File",
    "FileContent",
    "GuestCode",
    "HandOver",
    "Lane",
    "MailOptIn",
    "McpRequest",
    "Member",
    "Message",
    "Note",
    "OutboxEvent",
    "PageCall",
    "Passkey",
    "Rating",
    "ReadMark",
    "Reminder",
    "RequestChange",
    "Run",
    "SavedAnswer",
    "SearchEntry",
    "Setting",
    "Signature",
    "Site",
    "SitePage",
    "Spending",
    "Table",
    "Tally",
    "TokenUse",
    "ToolCall",
    "Unanswered",
    "Version",
    "Visitor",
    "Wording",
]
