"""The written answers that a model is shown at the start of a turn, and those that it searches for."""

import asyncio
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from visto.agent.model.memory import Memory
from visto.agent.model.passages import Articles, Passage, best_first
from visto.agent.turn import TurnContext
from visto.knowledge.answers import Answer
from visto.knowledge.index import KnowledgeIndex
from visto.knowledge.matching import Certainty
from visto.protocol import Role

MOST = 6
KNOWLEDGE_CHARS = 6000
"""For the start of a turn, and again for each search."""


async def ranked(knowledge: KnowledgeIndex, text: str, language: str, earlier: str = "") -> list[Answer]:
    """The answers that match a text, or the `earlier` one that it may follow up. Best first."""
    rankings = [
        (await knowledge.judge(text, language, MOST)).matches,
        (await asyncio.to_thread(knowledge.spelling.judge, text, language, MOST // 2)).matches,
        (await knowledge.judge(earlier, language)).matches[: MOST // 3] if earlier else [],
    ]
    found = (one.subject for one in chain.from_iterable(zip_longest(*rankings)) if one)
    return [*dict.fromkeys(one for one in found if isinstance(one, Answer))][:MOST]


class Knowledge:
    """That of one turn."""

    def __init__(self, index: KnowledgeIndex, articles: Articles, language: str) -> None:
        self._index, self._articles, self._language = index, articles, language
        self.exists = bool(index.answers)
        # Small knowledge is shown whole, since a model can find an answer that shares no word with a text.
        self.has_more = index.chars > KNOWLEDGE_CHARS / 2
        self.opening: list[str] = []
        self.shown: list[Answer] = []

    async def open(self, context: TurnContext, memory: Memory) -> None:
        seq = context.turn.message.seq
        earlier = [one.text for one in memory.messages if one.role is Role.VISITOR and one.seq < seq]
        asked = "" if context.small_talk else context.text  # By meaning, something is near to any greeting.
        answers = await ranked(self._index, asked, self._language, "".join(earlier[-1:]))
        answers = answers if self.has_more else [*dict.fromkeys([*answers, *self._index.answers])]
        if self.has_more and not answers:
            found = await asyncio.to_thread(self._found, [], context.text, None)
        elif all(len(self._articles.of[answer]) == 1 for answer in answers):
            found = self._in_parts(answers, context.text)
        else:
            found = await asyncio.to_thread(self._in_parts, answers, context.text)
        self.opening = self._show(found)

    async def source_of(self, reply: str) -> dict[str, str] | None:
        """The shown answer that a reply is clearly made from, since a model does not say."""
        if not self.shown:
            return None
        judgement = await self._index.judge(reply, self._language)
        best = judgement.matches[0] if judgement.certainty >= Certainty.LIKELY else None
        if best and isinstance(best.subject, Answer) and best.subject in self.shown:
            return best.subject.source(best.subject.title)
        return None

    async def search(self, query: str, part: int | None) -> str:
        answers = await ranked(self._index, query, self._language)
        found = await asyncio.to_thread(self._found, answers, query, part)
        return "\n\n".join(self._show(found)) or "Nothing was found. Try other words, or leave out `part`."

    def _found(self, answers: list[Answer], query: str, part: int | None) -> list[Passage]:
        title = query.strip().casefold()
        titled = [one for one in self._index.answers if one.questions[0].casefold() == title]
        if part:
            titled.sort(key=lambda one: (one.language != self._language, len(self._articles.of[one]) < part))
            return [
                one for answer in [*titled, *answers][:1] for one in self._articles.of[answer][part - 1 :]
            ]
        # The index knows an answer by its headings and its beginning. Its other words are looked for here.
        by_words = best_first(self._articles.passages, query, self._language)[: MOST // 2]
        by_index = self._in_parts([*dict.fromkeys([*titled, *answers])], query)
        return [*dict.fromkeys(filter(None, chain.from_iterable(zip_longest(by_words, by_index))))]

    def _in_parts(self, answers: Sequence[Answer], text: str) -> list[Passage]:
        """Each article's best part, and then their other parts."""
        by_article: dict[Passage, Answer] = {}
        for answer in answers:
            by_article.setdefault(self._articles.of[answer][0], answer)
        parts = [self._in_order(answer, text) for answer in by_article.values()]
        return [*(each[0] for each in parts), *(one for each in parts for one in each[1:])]

    def _in_order(self, answer: Answer, text: str) -> list[Passage]:
        """The parts of its article. The index may have chosen it by meaning, so it stays near the front."""
        article = self._articles.of[answer]
        if len(article) == 1:
            return article
        by_words = best_first(article, text, self._language)
        chosen = [one for one in article if one.answer == answer]
        return [*dict.fromkeys([*by_words[:1], *chosen[:1], *by_words, *article])]

    def _show(self, passages: Iterable[Passage]) -> list[str]:
        room, texts = KNOWLEDGE_CHARS, []
        for passage in passages:
            if (room := room - len(str(passage))) < 0:
                break
            texts.append(str(passage))
            if passage.answer not in self.shown:
                self.shown.append(passage.answer)
        return texts
