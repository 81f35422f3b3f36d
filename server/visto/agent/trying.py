"""Shows what the guided agent would say to a new visitor's first message. Nothing is stored or sent."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from visto.actions import Asker, Catalog, Labels, NamedAction, Reader, Refusal
from visto.agent.gate import Gate
from visto.agent.guided import GuidedAgent
from visto.agent.procedures import Opening
from visto.agent.runner import is_a_heading
from visto.agent.turn import AgentReply, TurnContext
from visto.chat import markup
from visto.chat.turns import Turn
from visto.db import Store, Tx, new_id, rows
from visto.db.tables import Conversation, Message
from visto.errors import Problem
from visto.i18n import N_, Words, detection
from visto.knowledge.indexes import KnowledgeIndexes
from visto.protocol import Channel, Json, Kind, Payload, Role, Status, storable


class TriedReply(BaseModel):
    text: str
    html: str
    language: str
    source: dict[str, str] | None = Field(description="For a written answer, as on the socket.")
    choices: list[str]
    form: str | None = Field(description="The title of the form that would open.")
    is_unanswered: bool


class _Held(Refusal):
    """Stands in for a step that would leave the server."""

    sentence = N_("Here the agent would start “{title}”.")

    def __init__(self, title: str) -> None:
        self._title = title
        super().__init__()

    def say(self, words: Words) -> str:
        return words.gettext(self.sentence, title=self._title)


class _ClosedGate(Gate):
    """A first message reaches only these of its methods. The others need a stored conversation."""

    def __init__(self, store: Store, catalog: Catalog, reader: Reader) -> None:
        super().__init__(store, catalog, reader)
        self.replies: list[AgentReply] = []

    async def hide_credentials(self, context: TurnContext, data: Json) -> None:
        pass

    async def read(self, context: TurnContext, action: NamedAction, payload: Payload) -> Json:
        raise _Held(context.words.pick(Labels.of(action).title))

    async def run_in_page(
        self, context: TurnContext, action: NamedAction, payload: Payload, nth: int = 0
    ) -> Json:
        raise _Held(context.words.pick(Labels.of(action).title))

    async def link(self, context: TurnContext, action: NamedAction, payload: Payload) -> AgentReply:
        raise _Held(context.words.pick(Labels.of(action).title))

    async def open_procedure(self, context: TurnContext, opening: Opening) -> str:
        raise _Held(context.words.pick(context.procedures[opening.name].title_or(opening.name)))

    async def post(self, context: TurnContext, replies: Sequence[AgentReply]) -> None:
        self.replies += replies

    async def cancel(self, context: TurnContext) -> bool:
        return False

    async def call_team(self, context: TurnContext) -> None:
        self.replies.append(AgentReply(context.words.gettext("Here the agent would call the team.")))


async def try_question(
    store: Store,
    catalog: Catalog,
    reader: Reader,
    indexes: KnowledgeIndexes,
    agent: str,
    text: str,
    usual: str,
) -> list[TriedReply]:
    """`usual` is the language for a text that does not show its own."""
    settings, limit = catalog.config.agents[agent], catalog.config.limits.message_chars
    if not text.strip() or len(text) > limit:
        raise Problem(f"text: use between 1 and {limit} characters.")
    language = await detection.detect_soon(text, settings.languages) or usual
    context = await store.read(_context, catalog, agent, storable(text), language)
    gate = _ClosedGate(store, catalog, reader)
    if context.asks_for_person and not await is_a_heading(indexes, context):
        await gate.call_team(context)
    last = await GuidedAgent(store, gate, indexes).answer(context)
    return [_view(reply, language) for reply in (*gate.replies, *last)]


def _context(tx: Tx, catalog: Catalog, agent: str, text: str, language: str) -> TurnContext:
    id, shared = new_id(), {"language": language, "seq": 1}
    begun = {"id": id, "agent": agent, "channel": Channel.CHAT, "status": Status.AGENT}
    said = {"conversation_id": id, "role": Role.VISITOR, "kind": Kind.TEXT, "text": text, "at": tx.now}
    turn = Turn(
        rows.make(Conversation, rows.defaults_of(Conversation) | shared | begun),
        rows.make(Message, rows.defaults_of(Message) | shared | said),
    )
    return TurnContext(turn, catalog.config.agents[agent], catalog.actions(tx, agent), Asker(id, None, {}))


def _view(reply: AgentReply, language: str) -> TriedReply:
    return TriedReply(
        text=reply.text,
        html=markup.from_template(reply.markdown) if reply.markdown else markup.from_markdown(reply.text),
        language=language,
        source=reply.source,
        choices=[*reply.choices],
        form=reply.form["title"] if reply.form else None,
        is_unanswered=reply.is_unanswered,
    )
