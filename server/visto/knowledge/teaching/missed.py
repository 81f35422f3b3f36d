"""The questions that got no answer, or an unhelpful one, until a member has dealt with them."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlmodel import col, select

from visto.actions.masks import Mask
from visto.clock import Moment
from visto.db import SignalKind, Tx, audit
from visto.db.tables import Conversation, Message, Unanswered
from visto.knowledge.spelling import word_for_word
from visto.knowledge.teaching.checks import agent_for
from visto.team import Access, Permission

COMPARED, MOST_WORDINGS, CLEARED = 2000, 300, 10_000
_COMPARED_CHARS = 1000

Key = tuple[str, int]


class Asked(BaseModel):
    """A question in one wording, whatever its case and punctuation."""

    id: str
    text: str = Field(description="As it was last asked, with credentials and `sensitive` values hidden.")
    times: int
    unhelpful: int = Field(description="How many of those times it got an answer that was rated unhelpful.")
    language: str
    conversation: str
    at: Moment


class _Row(NamedTuple):
    conversation: str
    seq: int
    at: datetime
    rated_seq: int | None
    text: str
    language: str

    @property
    def id(self) -> str:
        return f"{self.conversation}.{self.seq}"


def most_asked(tx: Tx, access: Access, agent: str, ids: Sequence[str] | None = None) -> list[Asked]:
    """Or those with the given ids, in their order."""
    agent_for(access, agent)
    access.require(Permission.READ)
    wordings = [*_by_wording(tx, agent, COMPARED).values()]
    if ids is None:
        wordings = sorted(wordings, key=len, reverse=True)[:MOST_WORDINGS]
    else:
        by_id = {row.id: rows for rows in wordings for row in rows}
        wordings = [by_id[id] for id in dict.fromkeys(ids) if id in by_id]
    theirs = select(Conversation).where(col(Conversation.id).in_({rows[0].conversation for rows in wordings}))
    # These words may become a heading that other visitors see, so they are masked as for the outside.
    masks = Mask.of_each(tx, None, tx.all(theirs))
    return [_asked(rows, masks[rows[0].conversation]) for rows in wordings if rows[0].conversation in masks]


def settled_by(tx: Tx, agent: str, ids: Collection[str], questions: Sequence[str] = ()) -> list[Key]:
    """Each time that one of these was asked in the same words."""
    said, wanted = {*map(word_for_word, questions)}, {*ids}
    return [
        (row.conversation, row.seq)
        for words, rows in _by_wording(tx, agent, CLEARED).items()
        if words in said or any(row.id in wanted for row in rows)
        for row in rows
    ]


def clear(tx: Tx, agent: str, keys: Sequence[Key]) -> None:
    place = sa.tuple_(col(Unanswered.conversation_id), col(Unanswered.seq))
    for start in range(0, len(keys), 500):
        tx.delete(Unanswered, place.in_(keys[start : start + 500]))
    tx.signal(SignalKind.KNOWLEDGE, agent)


def dismiss(tx: Tx, access: Access, agent: str, keys: Sequence[Key]) -> None:
    agent_for(access.fresh(tx), agent)
    if keys:
        clear(tx, agent, keys)
        audit.record(tx, access.email, "questions_dismissed", agent=agent, count=len(keys))


def _by_wording(tx: Tx, agent: str, limit: int) -> dict[str, list[_Row]]:
    """The latest first."""
    columns: list[Any] = [Unanswered.conversation_id, Unanswered.seq, Unanswered.at, Unanswered.rated_seq]
    latest = sa.select(*columns, col(Message.text), col(Message.language)).where(
        col(Unanswered.agent) == agent,
        col(Message.conversation_id) == col(Unanswered.conversation_id),
        col(Message.seq) == col(Unanswered.seq),
    )
    wordings: dict[str, list[_Row]] = {}
    for row in map(_Row._make, tx.execute(latest.order_by(col(Unanswered.at).desc()).limit(limit))):
        wordings.setdefault(word_for_word(row.text[:_COMPARED_CHARS]), []).append(row)
    return wordings


def _asked(rows: list[_Row], mask: Mask) -> Asked:
    last = rows[0]
    return Asked(
        id=last.id,
        text=" ".join(mask.text(last.text).split()),
        times=len(rows),
        unhelpful=sum(row.rated_seq is not None for row in rows),
        language=last.language,
        conversation=last.conversation,
        at=last.at,
    )
