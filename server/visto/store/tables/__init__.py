"""Every table. Importing this package registers them all."""

from visto.store.tables.actions import ActionVersion
from visto.store.tables.approvals import Approval, Attempt, FactsHold, Spending, Version
from visto.store.tables.base import Table
from visto.store.tables.conversations import Conversation, Erased, Message, Visitor
from visto.store.tables.deliveries import Delivery, Lane, MailWish, Reminder
from visto.store.tables.helpdesk import Note, ReadMark, SearchEntry
from visto.store.tables.page_calls import PageCall
from visto.store.tables.procedures import Run
from visto.store.tables.records import AuditEntry, AuditNote, HandOver, OutboxEvent, Setting, Tally
from visto.store.tables.team import Member, Pass
from visto.store.tables.turns import ToolCall, Unanswered

__all__ = [
    "ActionVersion",
    "Approval",
    "Attempt",
    "AuditEntry",
    "AuditNote",
    "Conversation",
    "Delivery",
    "Erased",
    "FactsHold",
    "HandOver",
    "Lane",
    "MailWish",
    "Member",
    "Message",
    "Note",
    "OutboxEvent",
    "PageCall",
    "Pass",
    "ReadMark",
    "Reminder",
    "Run",
    "SearchEntry",
    "Setting",
    "Spending",
    "Table",
    "Tally",
    "ToolCall",
    "Unanswered",
    "Version",
    "Visitor",
]
