"""Every table. Importing this package registers them all."""

from visto.store.tables.approvals import Approval, Attempt, FactsHold, Version
from visto.store.tables.base import Table
from visto.store.tables.conversations import Conversation, Message, Visitor
from visto.store.tables.records import AuditEntry, AuditNote, OutboxEvent, Setting, Tally
from visto.store.tables.team import Member, Pass
from visto.store.tables.turns import ToolCall, Unanswered

__all__ = [
    "Approval",
    "Attempt",
    "AuditEntry",
    "AuditNote",
    "Conversation",
    "FactsHold",
    "Member",
    "Message",
    "OutboxEvent",
    "Pass",
    "Setting",
    "Table",
    "Tally",
    "ToolCall",
    "Unanswered",
    "Version",
    "Visitor",
]
