"""One index of an agent's written answers and its actions, which both kinds of agent search."""

import asyncio
import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from visto.actions import NamedAction
from visto.actions.catalog import on_offer
from visto.config import Agent, Procedure
from visto.i18n import Words, words
from visto.i18n.spelling import as_label, fold, folded_words
from visto.knowledge.answers import Answer
from visto.knowledge.matching import Judgement, Topic
from visto.knowledge.meaning.index import MeaningIndex
from visto.knowledge.spelling import SpellingIndex

MAIN_TOPICS = 5
FIRST_WAIT_SECONDS, LATER_WAIT_SECONDS = 10, 3
"""How long messages wait for new vectors: after a start, and after a change, when the old ones can serve."""

Subject = Answer | str
"""A written answer, or the name of an action or a procedure."""

# Its own threads, so that a crowd of visitors cannot hold up sign-ins and name look-ups.
_matching = ThreadPoolExecutor(2, "visto-matching")


def label_of(subject: Subject, offered: Mapping[str, NamedAction | Procedure], words: Words) -> str:
    """The text of its button."""
    if isinstance(subject, Answer):
        return subject.title
    return words.pick(offered[subject].title or as_label(subject))


def main_topics(
    offered: Mapping[str, NamedAction | Procedure], answers: Sequence[Answer], words: Words
) -> list[str]:
    """Buttons for a visitor who has not asked yet: the first actions, and then the first answers."""
    readable = [one for one in answers if one.language in (words.language, None) and not one.is_passage]
    readable.sort(key=lambda one: one.is_saved)  # The inbox mostly fills gaps, which are no main topics.
    subjects: list[Subject] = [*[*offered][: MAIN_TOPICS - len(readable[:2])], *readable[:MAIN_TOPICS]]
    return [*dict.fromkeys(label_of(one, offered, words) for one in subjects)][:MAIN_TOPICS]


class KnowledgeIndex:
    """It matches by spelling at once, and by meaning as soon as it has been given the vectors."""

    def __init__(self, agent: Agent, actions: Mapping[str, NamedAction], answers: list[Answer]) -> None:
        self.actions, self.answers = actions, answers
        self.chars = sum(len(one.questions[0]) + len(one.text) for one in answers)
        offered = on_offer(agent, actions)
        topics = [*map(_topic_of, answers), *_topics_of_actions(agent, offered)]
        self._buttons: dict[tuple[str | None, str], Subject] = {}
        for topic in reversed(topics):  # Of several with one label, the first has the button.
            label = label_of(topic.subject, offered, words(topic.language or "en"))
            self._buttons[topic.language, label] = self._buttons[None, label] = topic.subject
        self._subjects = {topic.subject for topic in topics}
        self.spelling = SpellingIndex(topics)
        self.meaning: MeaningIndex[Subject] | None = None
        self._coming: asyncio.Task[None] | None = None
        self._loading: asyncio.Task[None] | None = None
        self._wait_until = math.inf

    def expect(self, encoder: asyncio.Task[None], vectors: asyncio.Task[None]) -> None:
        """The second task will set `meaning`. Until then it is None, or that of the index before this one."""
        patience, now = (
            LATER_WAIT_SECONDS if self.meaning else FIRST_WAIT_SECONDS,
            asyncio.get_running_loop().time,
        )

        def start_waiting(_: object) -> None:
            self._wait_until = now() + patience

        self._loading, self._coming = encoder, vectors
        encoder.add_done_callback(start_waiting)

    def chosen(self, text: str, language: str) -> Subject | None:
        """The subject whose button says exactly this."""
        text = text.strip()
        return self._buttons.get((language, text)) or self._buttons.get((None, text))

    def with_words(self, text: str) -> list[Answer]:
        """Those that hold all its words. Call it from a thread."""
        wanted = folded_words(text)
        return [one for one, whole in self._folded if wanted and all(word in whole for word in wanted)]

    @cached_property
    def _folded(self) -> list[tuple[Answer, str]]:
        return [(one, fold(" ".join([one.title, *one.questions[1:], one.text]))) for one in self.answers]

    async def wait_for_vectors(self) -> None:
        if self._loading and self._wait_until == math.inf:
            await asyncio.wait([self._loading])
        now = asyncio.get_running_loop().time()
        if self._coming and not self._coming.done() and now < self._wait_until:
            await asyncio.wait([self._coming], timeout=self._wait_until - now)

    async def judge(self, text: str, language: str, limit: int = 8) -> Judgement[Subject]:
        loop = asyncio.get_running_loop()
        await self.wait_for_vectors()
        if self.meaning and not self._is_about_news(self.meaning, text, language):
            judgement = await loop.run_in_executor(_matching, self.meaning.judge, text, language, limit)
        else:
            judgement = self.spelling.judge(text, language, limit)
        # The passages under one heading are no rivals of each other.
        best = {
            _article(one.subject): one for one in judgement.matches[::-1] if one.subject in self._subjects
        }
        return judgement.among(lambda one: best.get(_article(one.subject)) is one)

    def _is_about_news(self, meaning: MeaningIndex[Subject], text: str, language: str) -> bool:
        """Whether it is spelt like something that was saved after these vectors were made."""
        if not self._coming or self._coming.done():
            return False
        return any(one not in meaning.subjects for one in self.spelling.judge(text, language).nearest[:1])


def _article(subject: Subject) -> Hashable:
    if isinstance(subject, Answer) and subject.is_passage:
        return subject.title, subject.url, subject.file
    return subject


def _topic_of(answer: Answer) -> Topic[Subject]:
    examples = [answer.title, *answer.questions[1:]]
    return Topic(answer, examples, answer.language, answer.text, answer.is_passage)


def _topics_of_actions(
    agent: Agent, offered: Mapping[str, NamedAction | Procedure]
) -> Iterator[Topic[Subject]]:
    for name, action in offered.items():
        for language in dict.fromkeys([*action.examples, *agent.languages]):
            title = label_of(name, {name: action}, words(language))
            yield Topic(name, [title, *action.examples.get(language, ())], language)
