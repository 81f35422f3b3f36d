"""One index of an agent's written answers and its actions, which both kinds of agent search."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from visto.actions import NamedAction
from visto.actions.catalog import on_offer
from visto.config import Agent, Config, Procedure
from visto.i18n import Words, words
from visto.i18n.spelling import as_label
from visto.knowledge.files import Answer, read_knowledge
from visto.knowledge.matching import Index, Topic

MAIN_TOPICS = 5

Subject = Answer | str
"""A written answer, or the name of an action or a procedure."""


def label_of(subject: Subject, offered: Mapping[str, NamedAction | Procedure], words: Words) -> str:
    """The text of its button."""
    if isinstance(subject, Answer):
        return subject.questions[0]
    return words.pick(offered[subject].title or as_label(subject))


@dataclass(frozen=True)
class KnowledgeIndex:
    actions: Mapping[str, NamedAction]
    index: Index[Subject]
    buttons: dict[tuple[str | None, str], Subject]
    answers: list[Answer]
    chars: int
    by_text: Index[Subject]
    """Answers by their opening words, for a model. Empty for the guided agent, which must be sure."""

    def chosen(self, text: str, language: str) -> Subject | None:
        """The subject whose button says exactly this."""
        text = text.strip()
        return self.buttons.get((language, text)) or self.buttons.get((None, text))


class KnowledgeIndexes:
    """Each agent's index. It is built on first use, and again whenever the agent's actions have changed."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._answers = {
            name: read_knowledge(config.folder, agent.knowledge) for name, agent in config.agents.items()
        }
        self._built: dict[str, KnowledgeIndex] = {}
        self._building = asyncio.Lock()

    def main_topics(self, agent: str, actions: Mapping[str, NamedAction], words: Words) -> list[str]:
        """Buttons for a visitor who has not asked yet: the first actions, and then the first answers."""
        offered = on_offer(self._config.agents[agent], actions)
        readable = (one for one in self._answers[agent] if one.language in (words.language, None))
        answers = [*islice(readable, MAIN_TOPICS)]
        names = [*offered][: MAIN_TOPICS - min(len(answers), 2)]
        subjects: list[Subject] = [*names, *answers]
        return [*dict.fromkeys(label_of(one, offered, words) for one in subjects)][:MAIN_TOPICS]

    async def of(self, agent: str, actions: Mapping[str, NamedAction]) -> KnowledgeIndex:
        if not self._is_current(agent, actions):
            async with self._building:
                if not self._is_current(agent, actions):
                    self._built[agent] = await asyncio.to_thread(self._build, agent, actions)
        return self._built[agent]

    def _is_current(self, agent: str, actions: Mapping[str, NamedAction]) -> bool:
        return agent in self._built and self._built[agent].actions is actions

    def _build(self, name: str, actions: Mapping[str, NamedAction]) -> KnowledgeIndex:
        agent, answers = self._config.agents[name], self._answers[name]
        offered = on_offer(agent, actions)
        topics: list[Topic[Subject]] = [Topic(one, one.questions, one.language) for one in answers]
        topics += _topics_of_actions(agent, offered)
        buttons: dict[tuple[str | None, str], Subject] = {}
        for topic in topics:
            label = label_of(topic.subject, offered, words(topic.language or "en"))
            buttons[topic.language, label] = buttons[None, label] = topic.subject
        texts = [Topic[Subject](one, [one.text[:400]], one.language) for one in answers if agent.model]
        chars = sum(len(one.questions[0]) + len(one.text) for one in answers)
        return KnowledgeIndex(actions, Index(topics), buttons, answers, chars, Index(texts))


def _topics_of_actions(
    agent: Agent, offered: Mapping[str, NamedAction | Procedure]
) -> Iterator[Topic[Subject]]:
    for name, action in offered.items():
        for language in {*agent.languages, *action.examples}:
            title = label_of(name, {name: action}, words(language))
            yield Topic(name, [title, *action.examples.get(language, ())], language)
