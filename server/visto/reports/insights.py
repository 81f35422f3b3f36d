"""Figures on a period's requests and unanswered questions. The playground's are left out."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from enum import StrEnum
from math import ceil
from statistics import median
from typing import Any, Self

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlmodel import col

from visto.actions import Catalog
from visto.actions.masks import Mask
from visto.clock import Moment
from visto.db import Prepared, Tx, audit
from visto.db.rows import table_of
from visto.db.tables import Approval, AuditEntry, Conversation, Message, Unanswered
from visto.errors import NotFound
from visto.protocol import Channel, State
from visto.reports import chats, second_approvals
from visto.team import Access, Permission

COMPARED, SHOWN = 2000, 50

MAX_DAYS = 90

_DECISIONS = ("approved", "rejected")
_RESOLUTIONS = ("resolved_as_succeeded", "resolved_as_failed", "resolved_as_retry")
_ARRIVALS = ("requested", "confirmed", "returned")
_ORDERS = ("approved", "resolved_as_retry")
_FIRST_APPROVALS = ("first_approval", "first_approval_of_retry")

_Transition = tuple[int, str, str, datetime]
"""Its number in the audit log, its request, its event and its time."""

_SINCE: sa.BindParameter[datetime] = sa.bindparam("since", type_=table_of(Approval).c.created_at.type)
_IS_OVERDUE = sa.and_(col(Approval.state) == State.PENDING, col(Approval.expires_at) <= sa.bindparam("now"))
# Filing adds a message, so the conversation has changed since too. That lets an index answer.
_PLAYGROUND = sa.select(col(Conversation.id)).where(
    col(Conversation.updated_at) >= _SINCE, col(Conversation.channel) == Channel.PLAYGROUND
)
_FILED: Prepared[tuple[str, str, datetime, str]] = Prepared(
    sa.select(
        col(Approval.id),
        col(Approval.agent),
        col(Approval.created_at),
        sa.case((_IS_OVERDUE, State.EXPIRED.value), else_=sa.cast(Approval.state, sa.String)).label("state"),
    ).where(
        col(Approval.created_at) >= _SINCE,
        col(Approval.confirmed),
        col(Approval.conversation_id).not_in(_PLAYGROUND),
    )
)
_TRANSITIONS: Prepared[_Transition] = Prepared(
    sa.select(
        col(AuditEntry.id), col(AuditEntry.approval_id), col(AuditEntry.event), col(AuditEntry.at)
    ).where(
        col(AuditEntry.at) >= _SINCE,
        col(AuditEntry.event).in_(
            [
                *map(
                    sa.literal,
                    (
                        *_ARRIVALS,
                        *_DECISIONS,
                        *_RESOLUTIONS,
                        *_FIRST_APPROVALS,
                        "edited",
                        "paused",
                        "duplicate",
                    ),
                )
            ]
        ),
        col(AuditEntry.actor) != audit.RULE,
    )
)


class Question(BaseModel):
    text: str = Field(description="As it was last asked, with credentials hidden.")
    times: int
    agent: str
    language: str
    conversation: str
    at: Moment


def most_asked(tx: Tx, access: Access, since: datetime, agent: str | None) -> tuple[int, list[Question]]:
    """How many there were, and the latest grouped by their words, whatever the case and punctuation."""
    theirs = [
        col(Unanswered.at) >= since,
        col(Unanswered.agent) == agent if agent else access.scope(col(Unanswered.agent)),
    ]
    columns: list[Any] = [
        Message.text,
        Message.language,
        Message.conversation_id,
        Unanswered.agent,
        Unanswered.at,
    ]
    latest = sa.select(*columns).where(
        *theirs,
        col(Message.conversation_id) == col(Unanswered.conversation_id),
        col(Message.seq) == col(Unanswered.seq),
    )
    total = tx.execute(sa.select(sa.func.count()).select_from(Unanswered).where(*theirs)).scalar_one()
    if not access.may(Permission.READ):
        return total, []
    groups: dict[tuple[str, ...], list[Any]] = {}
    for row in tx.execute(latest.order_by(col(Unanswered.at).desc()).limit(COMPARED)):
        words = re.findall(r"\w+", row.text.casefold()) or [row.text]
        groups.setdefault((row.agent, *words), []).append(row)
    commonest = sorted(groups.values(), key=len, reverse=True)[:SHOWN]
    masks = Mask.for_deciders(tx, {rows[0].conversation_id for rows in commonest})
    return total, [_question(rows, masks[rows[0].conversation_id]) for rows in commonest]


def _question(rows: list[Any], mask: Mask) -> Question:
    last = rows[0]
    return Question(
        text=mask.text(last.text),
        times=len(rows),
        agent=last.agent,
        language=last.language,
        conversation=last.conversation_id,
        at=last.at,
    )


class Outcome(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    REJECTED = "rejected"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"
    UNFINISHED = "unfinished"


class Day(BaseModel):
    day: date
    outcomes: dict[Outcome, int]


class Waits(BaseModel):
    count: int
    median_seconds: float | None
    p90_seconds: float | None

    @classmethod
    def of(cls, waits: Sequence[timedelta]) -> Self:
        seconds = sorted(wait.total_seconds() for wait in waits)
        return cls(
            count=len(seconds),
            median_seconds=median(seconds) if seconds else None,
            p90_seconds=seconds[ceil(len(seconds) * 0.9) - 1] if seconds else None,
        )


class Insights(chats.ChatFigures):
    requests: int
    outcomes: dict[Outcome, int]
    days: list[Day] = Field(description="By the day of filing, oldest first.")
    to_decide: Waits = Field(description="From reaching the team to a member's yes or no.")
    to_second_approval: Waits = Field(description="From the first of two approvals to the second.")
    awaiting_second_approval: list[second_approvals.HalfApproved] = Field(
        description="The oldest that wait now, whenever they were filed."
    )
    duplicates: int = Field(description="How often a request was asked for again, and not filed twice.")
    pauses: int
    to_resolve: Waits = Field(description="From a pause to a member's resolution.")
    unanswered: int = Field(description="With those rated unhelpful, until a member deals with them.")
    questions: list[Question] = Field(
        description="The most frequent of those that went unanswered, if you may `read`."
    )


def gather(
    tx: Tx, catalog: Catalog, access: Access, days: int, agent: str | None = None, zone: tzinfo = UTC
) -> Insights:
    access.require(Permission.DECIDE)
    if agent and agent not in access.agents:
        raise NotFound("No such agent.")
    first = tx.now.astimezone(zone).date() - timedelta(days=days - 1)
    since = datetime.combine(first, time(), zone).astimezone(UTC)
    filed = _filed(tx, access, since, agent, zone)
    counted = Counter(filed.values())
    transitions = sorted(row for row in tx.all(_TRANSITIONS, since=since) if row[1] in filed)
    events = Counter(event for _, _, event, _ in transitions)
    by_day = [
        Day(day=day, outcomes={outcome: counted[day, outcome] for outcome in Outcome})
        for day in (first + timedelta(days=number) for number in range(days))
    ]
    outcomes = {outcome: sum(day.outcomes[outcome] for day in by_day) for outcome in Outcome}
    unanswered, asked = most_asked(tx, access, since, agent)
    return Insights(
        **dict(chats.figures(tx, [agent] if agent else access.agents, since)),
        requests=sum(outcomes.values()),
        outcomes=outcomes,
        days=by_day,
        to_decide=Waits.of(_waits(transitions, _ARRIVALS, _DECISIONS)),
        to_second_approval=Waits.of(_waits(transitions, _FIRST_APPROVALS, _ORDERS, unless="edited")),
        awaiting_second_approval=second_approvals.awaiting(tx, catalog, access, agent),
        duplicates=events["duplicate"],
        pauses=events["paused"],
        to_resolve=Waits.of(_waits(transitions, ("paused",), _RESOLUTIONS)),
        unanswered=unanswered,
        questions=asked,
    )


def _filed(
    tx: Tx, access: Access, since: datetime, agent: str | None, zone: tzinfo
) -> dict[str, tuple[date, Outcome]]:
    """Each request's day and outcome, by its id."""
    ended = {outcome.value: outcome for outcome in Outcome}
    return {
        id: (at.astimezone(zone).date(), ended.get(state, Outcome.UNFINISHED))
        for id, its_agent, at, state in tx.all(_FILED, since=since, now=tx.now)
        if (its_agent == agent if agent else access.sees(its_agent))
    }


def _waits(
    transitions: Sequence[_Transition], starts: Sequence[str], ends: Sequence[str], unless: str | None = None
) -> list[timedelta]:
    began: dict[str, datetime] = {}
    waits = []
    for _, approval, event, at in transitions:
        if event in starts:
            began[approval] = at
        elif event == unless:
            began.pop(approval, None)
        elif event in ends and approval in began:
            waits.append(at - began.pop(approval))
    return waits
