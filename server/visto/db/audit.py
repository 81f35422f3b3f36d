"""The append-only record of who did what."""

import logging
from functools import partial

from visto import metrics
from visto.db.tables import Approval, AuditEntry, AuditNote, Conversation
from visto.db.transaction import Tx
from visto.protocol import Json, State

VISITOR, AGENT, RULE, SYSTEM = "visitor", "agent", "rule", "system"

log = logging.getLogger("visto")


def record(
    tx: Tx, actor: str, event: str, *, agent: str | None = None, version: int | None = None, **details: Json
) -> None:
    """Record an event that is not a transition. `details` are ids and settings, never a visitor's words."""
    tx.insert(
        AuditEntry, at=tx.now, actor=actor, event=event, agent=agent, version=version, details=details or None
    )


def record_about(
    tx: Tx, actor: str, event: str, conversation: Conversation, details: dict[str, Json] | None = None
) -> None:
    tx.insert(
        AuditEntry,
        at=tx.now,
        actor=actor,
        event=event,
        agent=conversation.agent,
        conversation_id=conversation.id,
        details=details,
    )


def record_remark(tx: Tx, event: str, approval: Approval) -> None:
    """Part of an approval's history that changes no state."""
    entry = tx.insert(
        AuditEntry,
        at=tx.now,
        actor=SYSTEM,
        event=event,
        version=approval.version,
        agent=approval.agent,
        conversation_id=approval.conversation_id,
        approval_id=approval.id,
    )
    tx.reports.append(partial(_report, entry))


def record_transition(
    tx: Tx,
    actor: str,
    event: str,
    approval: Approval,
    note: str | None = None,
    *,
    state: State | None = None,
    details: dict[str, Json] | None = None,
) -> None:
    details = details or ({"why": approval.why} if approval.why else None)
    if tx.via and actor not in (SYSTEM, RULE):
        details = {**(details or {}), **tx.via}
    entry = tx.insert(
        AuditEntry,
        at=tx.now,
        actor=actor,
        event=event,
        agent=approval.agent,
        conversation_id=approval.conversation_id,
        approval_id=approval.id,
        version=approval.version,
        state=state or approval.state,
        details={**(details or {}), "rehearsal": True} if approval.is_rehearsal else details,
    )
    if note:
        tx.insert(AuditNote, entry_id=entry.id, approval_id=approval.id, text=note)
    tx.reports.append(partial(_report, entry))


def _report(entry: AuditEntry) -> None:
    if "rehearsal" not in (entry.details or {}):
        metrics.STEPS.labels(entry.agent, entry.event).inc()
    ids = {"agent": entry.agent, "conversation": entry.conversation_id, "approval": entry.approval_id}
    fields = ids | {"state": entry.state, "version": entry.version} | (entry.details or {})
    log.info("approval %s", entry.event, extra={"fields": fields})
