"""Saving and deleting answers and wordings. Each change answers from the next message on."""

from datetime import datetime
from typing import TypeVar

from sqlmodel import col

from visto.actions.catalog import knowledge_changed
from visto.db import Tx, audit, new_id
from visto.db.tables import SavedAnswer, Wording
from visto.errors import Conflict, NotFound
from visto.i18n import N_
from visto.knowledge.site import stored
from visto.knowledge.spelling import word_for_word
from visto.knowledge.teaching.checks import Draft, agent_for, fault
from visto.knowledge.teaching.merging import Taught, share_language, taught
from visto.team import Access

MAX_ANSWERS, MAX_WORDINGS = 2000, 5000
TAKEN = N_("The answer “{title}” already has the question “{question}”.")

_FULL = N_("This agent has no room for more. Delete some of what was saved in the inbox first.")
_STALE = N_("A colleague has changed this answer meanwhile. Copy your text, and reload the page.")

Row = TypeVar("Row", SavedAnswer, Wording)


def save(
    tx: Tx, access: Access, agent: str, draft: Draft, id: str | None = None, seen: datetime | None = None
) -> SavedAnswer:
    """For a checked draft. With an `id` it replaces that answer, unless it has changed since `seen`."""
    own = _begin(tx, access, agent)
    if id and _among(own.answers, id).at != seen and seen:
        raise Conflict(_STALE, code="changed_meanwhile")
    if not id and len(own.answers) >= MAX_ANSWERS:
        raise Conflict(_FULL, code="too_many_answers")
    _refuse_repeats(own, draft, id)
    if id:
        tx.delete(SavedAnswer, col(SavedAnswer.id) == id)
    row = tx.insert(
        SavedAnswer,
        id=id or new_id(),
        agent=agent,
        questions=[*draft.questions],
        text=draft.text,
        language=draft.language,
        author=access.email,
        at=tx.now,
    )
    audit.record(tx, access.email, "answer_changed" if id else "answer_created", agent=agent, answer=row.id)
    return row


def delete(tx: Tx, access: Access, agent: str, id: str) -> None:
    _among(_begin(tx, access, agent).answers, id)
    tx.delete(Wording, col(Wording.agent) == agent, col(Wording.answer_id) == id)
    tx.delete(SavedAnswer, col(SavedAnswer.id) == id)
    audit.record(tx, access.email, "answer_deleted", agent=agent, answer=id)


def add_wording(tx: Tx, access: Access, agent: str, answer_id: str, text: str) -> None:
    wordings = _begin(tx, access, agent).wordings
    if any((one.answer_id, one.text) == (answer_id, text) for one in wordings):
        return
    if len(wordings) >= MAX_WORDINGS:
        raise Conflict(_FULL, code="too_many_wordings")
    tx.insert(
        Wording, id=new_id(), agent=agent, answer_id=answer_id, text=text, author=access.email, at=tx.now
    )
    audit.record(tx, access.email, "wording_added", agent=agent, answer=answer_id)


def remove_wording(tx: Tx, access: Access, agent: str, id: str) -> None:
    wording = _among(_begin(tx, access, agent).wordings, id)
    tx.delete(Wording, col(Wording.id) == id)
    audit.record(tx, access.email, "wording_removed", agent=agent, answer=wording.answer_id)


def read_sites_again(tx: Tx, access: Access, agent: str) -> None:
    if stored.addresses_of(settings := agent_for(access.fresh(tx), agent)):
        stored.refresh(tx, settings)
        audit.record(tx, access.email, "sites_refreshed", agent=agent)


def _begin(tx: Tx, access: Access, agent: str) -> Taught:
    """Also takes the lock under which an agent's knowledge changes."""
    agent_for(access.fresh(tx), agent)
    knowledge_changed(tx, agent)
    return taught(tx, agent)


def _among(rows: list[Row], id: str) -> Row:
    if not (row := next((one for one in rows if one.id == id), None)):
        raise NotFound("Nothing with this id was saved in the inbox.")
    return row


def _refuse_repeats(own: Taught, draft: Draft, id: str | None) -> None:
    """The agent could not choose between two saved answers to one question."""
    asked = {word_for_word(one): one for one in draft.questions}
    others = {
        one.id: one for one in own.answers if one.id != id and share_language(one.language, draft.language)
    }
    theirs = [(one, question) for one in others.values() for question in one.questions]
    theirs += [(others[one.answer_id], one.text) for one in own.wordings if one.answer_id in others]
    for other, question in theirs:
        if repeated := asked.get(word_for_word(question)):
            raise fault("questions", TAKEN, title=other.questions[0], question=repeated)
