"""What an agent knows as it starts a turn, and what it may say at the end of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from visto.actions import Asker, Catalog, NamedAction
from visto.agent.small_talk import SmallTalk, small_talk
from visto.config import Agent, Procedure
from visto.conversations import log, turns
from visto.conversations.turns import Turn
from visto.i18n import Words, words
from visto.protocol import Channel, Json, Role
from visto.store import Tx
from visto.store.tables import Unanswered


@dataclass(frozen=True)
class Situation:
    turn: Turn
    agent: Agent
    actions: Mapping[str, NamedAction]
    """All of the agent's, as the catalog gave them."""
    asker: Asker

    @property
    def text(self) -> str:
        return self.turn.message.text

    @cached_property
    def small_talk(self) -> SmallTalk | None:
        return small_talk(self.text, self.agent.languages)

    @property
    def words(self) -> Words:
        return words(self.turn.message.language)

    @property
    def channel(self) -> Channel:
        return self.turn.conversation.channel

    @property
    def offered(self) -> dict[str, NamedAction]:
        return {name: action for name, action in self.actions.items() if action.is_offered}

    @property
    def procedures(self) -> dict[str, Procedure]:
        """Those on offer: none that has lost the action of a step which is always taken."""
        enabled = {name for name, action in self.actions.items() if action.enabled}
        return {
            name: procedure
            for name, procedure in self.agent.procedures.items()
            if name not in self.actions
            and all(step.action in enabled for step in procedure.steps if step.action and not step.when)
        }

    @property
    def on_offer(self) -> dict[str, NamedAction | Procedure]:
        return {**self.procedures, **self.offered}


@dataclass(frozen=True)
class Saying:
    text: str
    markdown: str | None = None
    """The source of its HTML, where `text` holds values that must not be read as Markdown."""
    choices: Sequence[str] = ()
    form: dict[str, Json] | None = None
    is_unanswered: bool = False
    links: Sequence[dict[str, str]] = ()
    html: str | None = None
    """Given where it is made by other rules than a written answer's."""


def claim(tx: Tx, catalog: Catalog, conversation_id: str) -> Turn | None:
    turn = turns.claim(tx, conversation_id)
    if turn and turn.conversation.agent not in catalog.config.agents:
        turns.silence(tx, turn.conversation)
        return None
    return turn


def situation_of(tx: Tx, catalog: Catalog, turn: Turn) -> Situation:
    name = turn.conversation.agent
    return Situation(
        turn, catalog.config.agents[name], catalog.actions(tx, name), Asker.of(tx, turn.conversation)
    )


def post(tx: Tx, conversation_id: str, saying: Saying, language: str) -> None:
    extras = {"choices": [*saying.choices], "form": saying.form, "links": [*saying.links]}
    extras = {name: value for name, value in extras.items() if value}
    log.post(
        tx,
        conversation_id,
        Role.AGENT,
        saying.text,
        markdown=saying.markdown,
        html=saying.html,
        extras=extras,
        language=language,
    )


def end(tx: Tx, situation: Situation, sayings: Sequence[Saying]) -> None:
    """The answer and the turn's end commit together, so that no crash can make it be said twice."""
    turn = situation.turn
    conversation = turns.hold(tx, turn)
    for saying in sayings:
        post(tx, conversation.id, saying, turn.message.language)
    if any(saying.is_unanswered for saying in sayings) and situation.channel is Channel.CHAT:
        tx.insert(
            Unanswered,
            conversation_id=conversation.id,
            seq=turn.message.seq,
            agent=conversation.agent,
            at=tx.now,
        )
    if situation.channel is Channel.INTAKE:  # Nobody is there to answer an open question but the team.
        log.open_for_team(tx, conversation.id)
    turns.finish(tx, turn)
