"""Answers, sources and missed questions as the team reads them."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from visto.chat import markup
from visto.clock import Moment
from visto.db.tables import Wording
from visto.knowledge.answers import Answer
from visto.knowledge.teaching.merging import Taught
from visto.knowledge.teaching.missed import Asked


class WordingView(BaseModel):
    id: str
    text: str
    answer: str = Field(description="The id of the answer that it was added to.")


class AnswerView(BaseModel):
    id: str
    title: str
    questions: list[str] = Field(description="As written, without the added `wordings`.")
    wordings: list[WordingView]
    text: str = Field(description="Markdown.")
    html: str
    language: str | None
    source: Literal["inbox", "file", "site"]
    file: str | None
    url: str | None
    author: str | None = Field(description="The email of the member who saved it last.")
    saved_at: Moment | None


class SourceView(BaseModel):
    name: str
    kind: Literal["file", "site"]
    answers: int
    pages: int | None = None
    read_at: Moment | None
    is_reading: bool = False
    faults: list[str]


class GroupView(BaseModel):
    times: int
    unhelpful: int
    wordings: list[Asked] = Field(description="Most asked first.")


def group_view(wordings: list[Asked]) -> GroupView:
    return GroupView(
        times=sum(one.times for one in wordings),
        unhelpful=sum(one.unhelpful for one in wordings),
        wordings=wordings,
    )


def wording_view(row: Wording) -> WordingView:
    return WordingView(id=row.id, text=row.text, answer=row.answer_id)


def answer_views(answers: Sequence[Answer], own: Taught) -> list[AnswerView]:
    rows = {row.id: row for row in own.answers}

    def view(answer: Answer) -> AnswerView:
        row, wordings = rows.get(answer.id), [one for one in own.wordings if one.answer_id == answer.id]
        added = {one.text for one in wordings}
        return AnswerView(
            id=answer.id,
            title=answer.title,
            questions=row.questions if row else [one for one in answer.questions if one not in added],
            wordings=[*map(wording_view, wordings)],
            text=answer.text,
            html=markup.from_markdown(answer.text),
            language=answer.language,
            source="inbox" if answer.is_saved else "site" if answer.url else "file",
            file=answer.file,
            url=answer.url,
            author=row.author if row else None,
            saved_at=row.at if row else None,
        )

    return [*map(view, answers)]
