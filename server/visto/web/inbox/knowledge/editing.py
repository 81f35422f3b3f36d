"""The forms that write an answer, or add a wording to one."""

from datetime import datetime

from starlette.responses import Response

from visto import i18n
from visto.actions.masks import Mask
from visto.chat import log
from visto.db import Paging, Tx
from visto.errors import NotFound
from visto.helpdesk import lists
from visto.knowledge.teaching import changes, checks
from visto.knowledge.teaching.checks import Draft
from visto.knowledge.teaching.missed import Asked
from visto.knowledge.teaching.teaching import Teaching
from visto.knowledge.teaching.views import AnswerView
from visto.protocol import Role
from visto.team import Access
from visto.web.inbox.knowledge.pages import EDIT, teaching_of
from visto.web.inbox.refusals import faulty
from visto.web.inbox.section import Section
from visto.web.inbox.visit import StaleForm, Visit

OFFERED = 6

section = Section()


@section.get("/knowledge/{agent}/new", EDIT)
async def new(visit: Visit, agent: str) -> Response:
    """Empty, or from missed questions, a member's reply, or an answer to replace or translate."""
    teaching, query = teaching_of(visit, agent), visit.query
    draft = Draft([], "", i18n.negotiate([visit.words.language], teaching.settings.languages))
    original = await teaching.answer(query["translate"]) if query.get("translate") else None
    if asked := await teaching.asked(query.get("about", "").split()):
        draft = Draft([asked[0].text], "", asked[0].language)
    elif query.get("reply"):
        draft = await visit.store.read(_from_reply, visit.access, agent, query["reply"])
    elif query.get("replace"):
        old = await teaching.answer(query["replace"])
        draft = Draft([old.title], old.text, old.language)
    elif original:
        others = [one for one in teaching.settings.languages if one != original.language]
        draft = Draft([], "", i18n.negotiate([visit.words.language], others) if others else None)
    return await _form(visit, teaching, draft, answer=None, original=original, asked=asked)


@section.get("/knowledge/{agent}/answers/{id}", EDIT)
async def show(visit: Visit, agent: str, id: str) -> Response:
    teaching = teaching_of(visit, agent)
    answer = await teaching.answer(id)
    draft = Draft(answer.questions, answer.text, answer.language)
    return await _form(visit, teaching, draft, answer=answer, original=None, asked=[])


@section.post("/knowledge/{agent}/new", EDIT)
@section.post("/knowledge/{agent}/answers/{id}", EDIT)
async def save(visit: Visit, agent: str, id: str | None = None) -> Response:
    teaching, form = teaching_of(visit, agent), visit.form
    draft = Draft(form.get("questions", "").splitlines(), form.get("text", ""), form.get("language"))
    try:
        seen = datetime.fromisoformat(form["seen"]) if form.get("seen") else None
    except ValueError:
        raise StaleForm from None
    await teaching.save(draft, form.getlist("settles"), id, seen)
    return _saved(visit, agent)


@section.post("/knowledge/{agent}/answers/{id}/delete", EDIT)
async def delete(visit: Visit, agent: str, id: str) -> Response:
    await visit.store.write(changes.delete, visit.access, agent, id)
    sentence = visit.words.gettext("The answer is deleted.")
    return visit.done(sentence, to=visit.url("/knowledge/answers", agent=agent))


@section.get("/knowledge/{agent}/wordings", EDIT)
async def choose_answer(visit: Visit, agent: str) -> Response:
    teaching = teaching_of(visit, agent)
    if not (asked := await teaching.asked(visit.query.get("about", "").split())):
        return visit.go(visit.url("/knowledge", agent=agent))
    nearest = await teaching.answers(visit.query.get("q") or asked[0].text, Paging(OFFERED))
    return await visit.page("knowledge/wording.html", agent=agent, asked=asked, nearest=nearest.items)


@section.post("/knowledge/{agent}/wordings", EDIT)
async def add_wording(visit: Visit, agent: str) -> Response:
    teaching, form = teaching_of(visit, agent), visit.form
    if not form.get("answer"):
        raise faulty(answer=visit.words.gettext("Choose an answer."))
    await teaching.add_wording(form["answer"], form.get("text", ""), form.getlist("settles"))
    return _saved(visit, agent)


@section.post("/knowledge/{agent}/wordings/{id}/delete", EDIT)
async def remove_wording(visit: Visit, agent: str, id: str) -> Response:
    await visit.store.write(changes.remove_wording, visit.access, agent, id)
    return visit.done(visit.words.gettext("The wording is removed."))


def _saved(visit: Visit, agent: str) -> Response:
    sentence = visit.words.gettext("Saved. The agent uses it from the next message on.")
    path = "/knowledge" if visit.form.get("settles") else "/knowledge/answers"
    return visit.done(sentence, to=visit.url(path, agent=agent))


async def _form(
    visit: Visit,
    teaching: Teaching,
    draft: Draft,
    answer: AnswerView | None,
    original: AnswerView | None,
    asked: list[Asked],
) -> Response:
    names = {
        code: i18n.words(code).locale.get_display_name(visit.words.locale) or code
        for code in checks.languages_of(teaching.settings)
    }
    return await visit.page(
        "knowledge/answer.html",
        agent=teaching.agent,
        draft=draft,
        options={"": visit.words.gettext("Tell it from the text")} | names,
        answer=answer,
        original=original,
        asked=asked,
    )


def _from_reply(tx: Tx, access: Access, agent: str, reference: str) -> Draft:
    """The reply, under what the visitor last asked. Both are masked as for the outside."""
    id, _, seq = reference.rpartition(".")
    conversation = lists.conversation_for(tx, access, id)
    is_ours = conversation.agent == agent and seq.isdecimal() and len(seq) < 10
    messages = log.before(tx, id, int(seq) + 1, 30) if is_ours else []
    if not messages or messages[-1].role is not Role.STAFF:
        raise NotFound("No such reply.")
    mask, reply = Mask.of(tx, None, conversation), messages[-1]
    button = i18n.words(reply.language).gettext("Talk to a person")
    asked = [one.text for one in messages if one.role is Role.VISITOR and one.text != button]
    questions = [" ".join(mask.text(text).split()) for text in asked[-1:]]
    return Draft(questions, mask.text(reply.text), reply.language)
