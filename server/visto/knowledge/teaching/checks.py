"""Who may teach an agent, and what an answer must look like."""

from collections.abc import Sequence
from dataclasses import dataclass

from visto.actions import Invalid
from visto.config import Agent
from visto.errors import NotFound
from visto.i18n import N_, languages
from visto.knowledge.spelling import word_for_word
from visto.protocol import storable
from visto.team import Access, Permission

MAX_QUESTIONS, MAX_QUESTION_CHARS, MAX_TEXT_CHARS = 20, 200, 8000


@dataclass(frozen=True)
class Draft:
    questions: Sequence[str]
    text: str
    language: str | None


def agent_for(access: Access, agent: str) -> Agent:
    access.require(Permission.EDIT_KNOWLEDGE)
    if agent not in access.agents:
        raise NotFound("No such agent.")
    return access.config.agents[agent]


def fault(field: str, sentence: str, **values: object) -> Invalid:
    return Invalid({field: lambda words: words.gettext(sentence, **values)})


def languages_of(agent: Agent) -> list[str]:
    return [*dict.fromkeys([*agent.languages, *sorted(languages())])]


def checked(draft: Draft, agent: Agent) -> Draft:
    """As it is stored."""
    given = [one for one in draft.questions if one.strip()]
    if len(given) > MAX_QUESTIONS:
        raise fault("questions", N_("Give at most {limit} questions."), limit=MAX_QUESTIONS)
    questions: dict[str, str] = {}
    for one in (question("questions", one) for one in given or [""]):
        questions.setdefault(word_for_word(one), one)
    if not (text := storable(draft.text).replace("\r\n", "\n").strip()):
        raise fault("text", N_("Write the answer."))
    if len(text) > MAX_TEXT_CHARS:
        raise fault("text", N_("Use at most {limit} characters."), limit=MAX_TEXT_CHARS)
    return Draft([*questions.values()], text, _language(draft.language, agent))


def question(field: str, text: str) -> str:
    text = " ".join(storable(text).split())
    if len(text) > MAX_QUESTION_CHARS:
        raise fault(field, N_("Shorten each question to {limit} characters."), limit=MAX_QUESTION_CHARS)
    if not any(map(str.isalnum, text)):
        raise fault(field, N_("Write a question."))
    return text


def _language(given: str | None, agent: Agent) -> str | None:
    if not (tag := (given or "").strip().lower().replace("_", "-")):
        return None
    known = {one.lower(): one for one in languages_of(agent)}
    if not (language := known.get(tag) or known.get(tag.partition("-")[0])):
        raise fault("language", N_("Choose one of these languages: {codes}."), codes=", ".join(known))
    return language
