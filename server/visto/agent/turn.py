"""What an agent knows as it starts a turn, and what it may say at the end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from visto.actions import Asker, Catalog, NamedAction
from visto.actions.catalog import on_offer, procedures_on_offer
from visto.agent.attachments import with_recent_files
from visto.agent.small_talk import SmallTalk, asks_about_people, small_talk
from visto.approvals import filing
from visto.chat import hand_over, log, token_use, trace, turns
from visto.chat.guests import addresses
from visto.chat.trace import Move
from visto.chat.turns import Turn
from visto.config import Agent, Procedure
from visto.config.schedule import Schedule
from visto.db import Tx
from visto.db.tables import Unanswered
from visto.i18n import Words, words
from visto.protocol import Channel, Json, Role


@dataclass(frozen=True)
class TurnContext:
    turn: Turn
    agent: Agent
    actions: Mapping[str, NamedAction]
    """All of the agent's, as the catalog gave them."""
    asker: Asker
    schedule: Schedule = field(default_factory=Schedule)
    tokens: token_use.Tokens = field(default_factory=token_use.Tokens)
    """What the model has used in this turn so far."""

    @property
    def text(self) -> str:
        return self.turn.message.text

    @cached_property
    def small_talk(self) -> SmallTalk | None:
        return small_talk(self.text, self.agent.languages, self.own_name)

    @property
    def own_name(self) -> str:
        return self.words.pick(self.agent.name)

    @cached_property
    def asks_for_person(self) -> bool:
        """Unlike "when can I reach the team?", which only asks about them."""
        return self.small_talk is SmallTalk.PERSON and not asks_about_people(self.text, self.words.language)

    @property
    def waits_for_person(self) -> bool:
        return self.turn.conversation.needs_person_since is not None

    @property
    def still_waiting(self) -> str:
        return hand_over.still_waiting(self.words, self.schedule, self.turn.message.at)

    @property
    def may_prove(self) -> bool:
        return addresses.may_prove(self.agent, self.turn.conversation)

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
        return procedures_on_offer(self.agent, self.actions)

    @property
    def on_offer(self) -> dict[str, NamedAction | Procedure]:
        return on_offer(self.agent, self.actions)


@dataclass(frozen=True)
class AgentReply:
    text: str
    markdown: str | None = None
    """The source of its HTML, where `text` holds values that must not be read as Markdown."""
    choices: Sequence[str] = ()
    form: dict[str, Json] | None = None
    is_unanswered: bool = False
    links: Sequence[dict[str, str]] = ()
    html: str | None = None
    """Given where it is made by other rules than a written answer's."""
    source: dict[str, str] | None = None
    """For a written answer: the question that it answers, as its `title`."""
    closes_form: bool = False
    is_rateable: bool = False
    """For a model's own words. An answer with a `source` can be rated anyway."""
    read: dict[str, Json] | None = None
    """For a read's answer: its action and payload, which a follow-up may change."""
    outside_id: str | None = None


def claim(tx: Tx, catalog: Catalog, conversation_id: str) -> Turn | None:
    turn = turns.claim(tx, conversation_id)
    if turn and turn.conversation.agent not in catalog.config.agents:
        turns.silence(tx, turn.conversation)
        return None
    return turn


def context_of(tx: Tx, catalog: Catalog, turn: Turn) -> TurnContext:
    name = turn.conversation.agent
    agent, schedule = catalog.config.agents[name], Schedule.of(catalog.config, name)
    asker = Asker.of(tx, turn.conversation, agent)
    return TurnContext(turn, agent, catalog.actions(tx, name), asker, schedule)


def post(tx: Tx, conversation_id: str, reply: AgentReply, language: str) -> None:
    extras = {
        "choices": [*reply.choices],
        "form": reply.form and with_recent_files(tx, conversation_id, reply.form),
        "links": [*reply.links],
        "source": reply.source,
        "rateable": reply.is_rateable,
        "closes_form": reply.closes_form,
    }
    extras = {name: value for name, value in extras.items() if value}
    log.post(
        tx,
        conversation_id,
        Role.AGENT,
        reply.text,
        markdown=reply.markdown,
        html=reply.html,
        extras=extras,
        language=language,
        submission=reply.read,
        outside_id=reply.outside_id,
    )


def end(tx: Tx, context: TurnContext, replies: Sequence[AgentReply]) -> None:
    """Commit the answer together with the turn's end, so that a crash cannot make the agent answer twice."""
    turn = context.turn
    conversation = turns.lock(tx, turn)
    for reply in replies:
        post(tx, conversation.id, reply, turn.message.language)
    if any(one.is_unanswered for one in replies) and context.channel is Channel.CHAT and not turn.is_resumed:
        tx.insert(
            Unanswered,
            conversation_id=conversation.id,
            seq=turn.message.seq,
            agent=conversation.agent,
            at=tx.now,
        )
    if context.channel is Channel.INTAKE:  # An intake has no visitor, so open questions go to the team.
        has_filed = filing.unfinished(tx, conversation.id)
        (log.open_for_team if has_filed else hand_over.call_team)(tx, conversation.id)
    turns.finish(tx, turn)
    token_use.record(tx, conversation.agent, context.tokens)


def note_replies(replies: Sequence[AgentReply]) -> None:
    for reply in replies if trace.current() else ():
        if form := reply.form:
            filled = {field["name"]: field["value"] for field in form["fields"] if field["value"] is not None}
            trace.note(Move.FORM, form["action"], filled)
        elif reply.is_unanswered:
            trace.note(Move.UNSURE, result=[*reply.choices])
