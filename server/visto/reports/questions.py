"""The questions that an agent had no answer to."""

import re
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlmodel import col

from visto.approvals.views import Moment
from visto.conversations import credentials
from visto.masking import mask_text
from visto.store import Tx
from visto.store.tables import Message, Unanswered
from visto.team import Access, Permission

COMPARED, SHOWN = 2000, 50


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
    return total, [_question(tx, rows) for rows in sorted(groups.values(), key=len, reverse=True)[:SHOWN]]


def _question(tx: Tx, rows: list[Any]) -> Question:
    last = rows[0]
    return Question(
        text=mask_text(last.text, credentials.of(tx, last.conversation_id)),
        times=len(rows),
        agent=last.agent,
        language=last.language,
        conversation=last.conversation_id,
        at=last.at,
    )
