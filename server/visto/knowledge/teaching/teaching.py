"""All that a member can do with one agent's knowledge. The inbox and the API both call this."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from visto.db import Page, Paging, Store, Tx
from visto.errors import NotFound, Problem
from visto.i18n import detection
from visto.knowledge.answers import Answer
from visto.knowledge.index import KnowledgeIndex
from visto.knowledge.indexes import KnowledgeIndexes
from visto.knowledge.site import stored
from visto.knowledge.teaching import changes, checks, grouping, missed, views
from visto.knowledge.teaching.checks import Draft
from visto.knowledge.teaching.merging import share_language, taught
from visto.knowledge.teaching.views import AnswerView, GroupView, SourceView, WordingView
from visto.team import Access

SHOWN_GROUPS = 50
MAX_QUERY_CHARS = 200


class Teaching:
    def __init__(self, store: Store, indexes: KnowledgeIndexes, access: Access, agent: str) -> None:
        self.settings = checks.agent_for(access, agent)
        self._store, self._indexes, self._access, self.agent = store, indexes, access, agent

    async def sources(self) -> list[SourceView]:
        at = self._indexes.files_read_at
        files = [
            SourceView(name=one.name, kind="file", answers=len(one.answers), read_at=at, faults=[*one.faults])
            for one in self._indexes.files[self.agent]
        ]
        sites = await self._store.read(stored.sources, self.settings)
        return [*(SourceView(kind="site", **vars(one)) for one in sites), *files]

    async def answers(self, q: str, paging: Paging) -> Page[AnswerView]:
        """Without a query, those from the inbox come first."""
        cursor, index = paging.cursor or "0", await self._index()
        if not (cursor.isdecimal() and len(cursor) < 10):
            raise Problem("cursor: pass the `next` of an earlier page of this list, unchanged.")
        found = await self._search(index, q[:MAX_QUERY_CHARS]) if q.strip() else index.answers
        end = int(cursor) + paging.limit
        return Page(await self._views(found[int(cursor) : end]), str(end) if end < len(found) else None)

    async def answer(self, id: str) -> AnswerView:
        return (await self._views([_among(await self._index(), id)]))[0]

    async def lost_wordings(self) -> list[WordingView]:
        """Their answer has left its file or site, or has another heading now."""
        known = {one.id for one in (await self._index()).answers}
        wordings = (await self._store.read(taught, self.agent)).wordings
        return [views.wording_view(one) for one in wordings if one.answer_id not in known]

    async def groups(self) -> list[GroupView]:
        asked = await self._store.read(missed.most_asked, self._access, self.agent)
        encoder = await self._indexes.encoder(self.agent) if asked else None
        groups = await asyncio.to_thread(grouping.grouped, asked, encoder)
        return [*map(views.group_view, groups[:SHOWN_GROUPS])]

    async def asked(self, ids: Sequence[str]) -> list[missed.Asked]:
        return await self._store.read(missed.most_asked, self._access, self.agent, ids) if ids else []

    async def save(
        self, draft: Draft, settles: Sequence[str] = (), id: str | None = None, seen: datetime | None = None
    ) -> AnswerView:
        draft = checks.checked(draft, self.settings)
        settled = await self._settled_by(settles, draft.questions)

        def save(tx: Tx) -> str:
            row = changes.save(tx, self._access, self.agent, draft, id, seen)
            missed.clear(tx, self.agent, settled)
            return row.id

        return await self.answer(await self._store.write(save))

    async def add_wording(self, id: str, text: str, settles: Sequence[str] = ()) -> AnswerView:
        index = await self._index()
        answer, text = _among(index, id), checks.question("text", text)
        same = index.spelling.verbatim(text, answer.language or "")
        holders = [one.subject for one in same.matches if isinstance(one.subject, Answer)] if same else []
        for other in holders:
            if other != answer and share_language(other.language, answer.language):
                raise checks.fault("text", changes.TAKEN, title=other.title, question=text)
        settled = await self._settled_by(settles, [text])

        def add(tx: Tx) -> None:
            checks.agent_for(self._access.fresh(tx), self.agent)
            if answer not in holders:
                changes.add_wording(tx, self._access, self.agent, id, text)
            missed.clear(tx, self.agent, settled)

        await self._store.write(add)
        return await self.answer(id)

    async def dismiss(self, ids: Sequence[str]) -> None:
        await self._store.write(missed.dismiss, self._access, self.agent, await self._settled_by(ids, ()))

    async def _settled_by(self, ids: Sequence[str], questions: Sequence[str]) -> list[missed.Key]:
        return await self._store.read(missed.settled_by, self.agent, ids, questions)

    async def _search(self, index: KnowledgeIndex, q: str) -> list[Answer]:
        """What the agent would match, and then whatever has all the words."""
        language = await detection.detect_soon(q, self.settings.languages) or self.settings.languages[0]
        matched = [one.subject for one in (await index.judge(q, language)).matches]
        with_words = await asyncio.to_thread(index.with_words, q)
        return [
            one for one in dict.fromkeys([*matched[:3], *with_words, *matched]) if isinstance(one, Answer)
        ]

    async def _index(self) -> KnowledgeIndex:
        return await self._indexes.current(self.agent)

    async def _views(self, answers: Sequence[Answer]) -> list[AnswerView]:
        return await self._store.read(lambda tx: views.answer_views(answers, taught(tx, self.agent)))


def _among(index: KnowledgeIndex, id: str) -> Answer:
    if not (answer := next((one for one in index.answers if one.id == id), None)):
        raise NotFound("No such answer.")
    return answer
