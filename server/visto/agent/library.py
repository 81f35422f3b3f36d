"""One index of an agent's written answers and its actions, which both kinds of agent search."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from visto.actions import NamedAction
from visto.agent.knowledge import Answer, read_knowledge
from visto.agent.matching import Index, Topic
from visto.agent.situation import Situation
from visto.config import Config, Procedure
from visto.i18n import Words, words
from visto.i18n.spelling import as_label

Subject = Answer | str
"""A written answer, or the name of an action or a procedure."""


def label_of(subject: Subject, on_offer: Mapping[str, NamedAction | Procedure], words: Words) -> str:
    """The text of its button."""
    if isinstance(subject, Answer):
        return subject.questions[0]
    return words.pick(on_offer[subject].title or as_label(subject))


@dataclass(frozen=True)
class Shelf:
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


class Library:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._answers = {
            name: read_knowledge(config.folder, agent.knowledge) for name, agent in config.agents.items()
        }
        self._shelves: dict[str, Shelf] = {}
        self._building = asyncio.Lock()

    async def shelf(self, situation: Situation) -> Shelf:
        """Built on first use, and again whenever the agent's actions have changed."""
        agent = situation.turn.conversation.agent
        if not self.ready(situation):
            async with self._building:
                if not self.ready(situation):
                    self._shelves[agent] = await asyncio.to_thread(self._build, agent, situation)
        return self._shelves[agent]

    def ready(self, situation: Situation) -> Shelf | None:
        shelf = self._shelves.get(situation.turn.conversation.agent)
        return shelf if shelf and shelf.actions is situation.actions else None

    def _build(self, agent: str, situation: Situation) -> Shelf:
        topics: list[Topic[Subject]] = [
            Topic(answer, answer.questions, answer.language) for answer in self._answers[agent]
        ]
        topics += _topics_of_actions(situation)
        on_offer = situation.on_offer
        buttons: dict[tuple[str | None, str], Subject] = {}
        for topic in topics:
            label = label_of(topic.subject, on_offer, words(topic.language or "en"))
            buttons[topic.language, label] = buttons[None, label] = topic.subject
        answers = self._answers[agent]
        texts = [
            Topic[Subject](one, [one.text[:400]], one.language) for one in answers if situation.agent.model
        ]
        chars = sum(len(one.questions[0]) + len(one.text) for one in answers)
        return Shelf(situation.actions, Index(topics), buttons, answers, chars, Index(texts))


def _topics_of_actions(situation: Situation) -> Iterator[Topic[Subject]]:
    for name, action in situation.on_offer.items():
        for language in {*situation.agent.languages, *action.examples}:
            title = label_of(name, {name: action}, words(language))
            yield Topic(name, [title, *action.examples.get(language, ())], language)
