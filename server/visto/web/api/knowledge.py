"""An agent's sources and answers, and the questions that it missed."""

from pydantic import BaseModel, Field

from visto.agent.trying import TriedReply, try_question
from visto.knowledge.teaching import changes
from visto.knowledge.teaching.checks import Draft
from visto.knowledge.teaching.teaching import MAX_QUERY_CHARS, Teaching
from visto.knowledge.teaching.views import AnswerView, GroupView, SourceView
from visto.team import Permission
from visto.web.api.operations import Caller, Input, Listing, Operations, Paged

operations = Operations("Knowledge")

_EDIT = Permission.EDIT_KNOWLEDGE


class Settling(Input):
    settles: list[str] = Field([], max_length=300, description="The ids of missed questions that it answers.")


class NewAnswer(Settling):
    questions: list[str] = Field(description="Visitors may be shown any of them.")
    text: str = Field(description="Markdown.")
    language: str | None = Field(None, description="Without one, it is told from the text.")


class NewWording(Settling):
    text: str


class AnswersQuery(Paged):
    q: str = Field("", max_length=MAX_QUERY_CHARS)


class Dismissal(Input):
    ids: list[str] = Field(max_length=300)


class Trial(Input):
    text: str


class Tried(BaseModel):
    replies: list[TriedReply]


def _teaching(caller: Caller, agent: str) -> Teaching:
    return Teaching(caller.store, caller.services.indexes, caller.access, agent)


@operations.get("/agents/{agent}/sources", _EDIT)
async def list_sources(caller: Caller, agent: str) -> Listing[SourceView]:
    """List the agent's sites and files, with what each gave."""
    return Listing[SourceView](items=await _teaching(caller, agent).sources(), next=None)


@operations.post("/agents/{agent}/sources/refresh", _EDIT)
async def refresh_sources(caller: Caller, agent: str) -> None:
    """Have the agent's sites read again, in the background."""
    await caller.store.write(changes.read_sites_again, caller.access, agent)


@operations.get("/agents/{agent}/answers", _EDIT)
async def list_answers(caller: Caller, agent: str, query: AnswersQuery) -> Listing[AnswerView]:
    """List or search all of the agent's answers, those from the inbox first."""
    return Listing[AnswerView].of(await _teaching(caller, agent).answers(query.q, query.paging))


@operations.post("/agents/{agent}/answers", _EDIT, status=201, conflicts=("too_many_answers",))
async def create_answer(caller: Caller, agent: str, body: NewAnswer) -> AnswerView:
    """Write an answer. It is given from the next message on."""
    return await _teaching(caller, agent).save(Draft(body.questions, body.text, body.language), body.settles)


@operations.get("/agents/{agent}/answers/{id}", _EDIT)
async def get_answer(caller: Caller, agent: str, id: str) -> AnswerView:
    """Read an answer."""
    return await _teaching(caller, agent).answer(id)


@operations.put("/agents/{agent}/answers/{id}", _EDIT)
async def change_answer(caller: Caller, agent: str, id: str, body: NewAnswer) -> AnswerView:
    """Replace an answer that was written in the inbox."""
    draft = Draft(body.questions, body.text, body.language)
    return await _teaching(caller, agent).save(draft, body.settles, id)


@operations.delete("/agents/{agent}/answers/{id}", _EDIT)
async def delete_answer(caller: Caller, agent: str, id: str) -> None:
    """Delete an answer that was written in the inbox."""
    await caller.store.write(changes.delete, caller.access, agent, id)


@operations.post("/agents/{agent}/answers/{id}/wordings", _EDIT, status=201, conflicts=("too_many_wordings",))
async def add_wording(caller: Caller, agent: str, id: str, body: NewWording) -> AnswerView:
    """Give any answer one more question."""
    return await _teaching(caller, agent).add_wording(id, body.text, body.settles)


@operations.delete("/agents/{agent}/wordings/{id}", _EDIT)
async def remove_wording(caller: Caller, agent: str, id: str) -> None:
    """Take back a question that was added to an answer."""
    await caller.store.write(changes.remove_wording, caller.access, agent, id)


@operations.get("/agents/{agent}/questions", _EDIT)
async def list_missed_questions(caller: Caller, agent: str) -> Listing[GroupView]:
    """List the questions without a helpful answer, grouped by meaning. It also needs `read`."""
    caller.access.require(Permission.READ)
    return Listing[GroupView](items=await _teaching(caller, agent).groups(), next=None)


@operations.post("/agents/{agent}/questions/dismiss", _EDIT)
async def dismiss_questions(caller: Caller, agent: str, body: Dismissal) -> None:
    """Take questions off that list. It also needs `read`."""
    caller.access.require(Permission.READ)
    await _teaching(caller, agent).dismiss(body.ids)


@operations.post("/agents/{agent}/try", _EDIT)
async def try_a_question(caller: Caller, agent: str, body: Trial) -> Tried:
    """See what the guided agent would say to a new visitor. Nothing is stored, and no action runs."""
    usual, its = _teaching(caller, agent).settings.languages[0], caller.services
    return Tried(
        replies=await try_question(its.store, its.catalog, its.reader, its.indexes, agent, body.text, usual)
    )
