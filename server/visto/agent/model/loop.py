"""A model's turn, from what it is shown to the replies that are stored."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import httpx2

from visto import metrics
from visto.agent.gate import Gate
from visto.agent.guided import person_button
from visto.agent.model import prompt
from visto.agent.model.joining import Joiner
from visto.agent.model.knowledge import Knowledge
from visto.agent.model.memory import Memory, recall
from visto.agent.model.own_tools import OwnTools
from visto.agent.model.passages import Articles
from visto.agent.model.provider import ModelDown, Provider, Writer
from visto.agent.model.schemas import tools_for
from visto.agent.model.sources import Sources
from visto.agent.model.steps import Steps, Written
from visto.agent.model.tools import Tools
from visto.agent.model.truth import Truth
from visto.agent.previews import Previews
from visto.agent.turn import AgentReply, TurnContext
from visto.chat import markup, model_failures, trace
from visto.chat.trace import Move
from visto.config import Config, ModelSettings
from visto.config.connections import WITHOUT_PROXY, trusted_certificates
from visto.db import Store
from visto.i18n import N_
from visto.knowledge.indexes import KnowledgeIndexes
from visto.protocol import storable

MAX_REPLIES_AT_ONCE = 50

_UNFINISHED = N_(
    "I could not finish this in one go. Please ask for one thing at a time, or talk to a person."
)

log = logging.getLogger("visto")


class ModelAgent:
    def __init__(
        self, config: Config, store: Store, gate: Gate, indexes: KnowledgeIndexes, previews: Previews
    ) -> None:
        self._store, self._gate, self._indexes, self._previews = store, gate, indexes, previews
        self._http = httpx2.AsyncClient(
            verify=trusted_certificates(),
            timeout=None,
            mounts=WITHOUT_PROXY,
            event_hooks={"response": [Joiner()]},
        )
        self._writers = {
            name: self._writers_for(one.model) for name, one in config.agents.items() if one.model
        }
        self._articles: dict[str, Articles] = {}
        self._dividing = asyncio.Lock()
        self._room = asyncio.Semaphore(MAX_REPLIES_AT_ONCE)

    def _writers_for(self, settings: ModelSettings) -> Callable[[TurnContext, Memory], Writer]:
        """One provider serves all turns. An AG-UI agent gets a thread for each."""
        if settings.provider == "ag-ui":
            from visto.agent.model.ag_ui.opening import thread_of  # Its library is slow to import.

            return partial(thread_of, http=self._http)
        provider = Provider(settings, self._http)
        return lambda context, memory: provider

    async def close(self) -> None:
        await self._http.aclose()

    async def answer(self, context: TurnContext) -> list[AgentReply] | None:
        """None if the model failed and the visitor has been told nothing."""
        async with self._room:
            memory = await self._store.read(recall, context)
            knowledge = await self._knowledge(context)
            await knowledge.open(context, memory)
            if trace.current() and knowledge.shown:
                trace.note(Move.KNOWLEDGE, result=[answer.title for answer in knowledge.shown])
            own = OwnTools(self._store, self._gate, context, memory, knowledge)
            tools = Tools(self._store, self._gate, context, memory, own)
            truth = Truth(self._store, self._gate, context, memory, tools)
            written = await self._write(context, memory, knowledge, tools, truth)
        text = await truth.checked(written.text)
        has_told_visitor = tools.has_told_visitor or truth.has_told_visitor
        if written.is_unfinished and not (has_told_visitor or tools.links):
            text, own.offers_person = f"{text}\n\n{context.words.gettext(_UNFINISHED)}".strip(), True
        sources = Sources(context, memory, knowledge.shown, tools.look_ups)
        html = await asyncio.to_thread(markup.from_model, text, sources.vouch_for)
        reply = AgentReply(text, html=html, outside_id=written.id)
        if tools.links:
            links = [link for offer in tools.links for link in offer.links]
            choices = person_button(context) if own.offers_person else []
            return [replace(reply, choices=choices, links=links)] if text else tools.links
        if own.offers_person and (text or not tools.has_told_visitor):
            text = text or context.words.gettext("Sorry, I do not have an answer to that.")
            return [replace(reply, text=text, choices=person_button(context), is_unanswered=True)]
        if not text:
            return [] if has_told_visitor else None
        source = None if has_told_visitor else await knowledge.source_of(text)
        return [replace(reply, source=source, is_rateable=not has_told_visitor)]

    async def _knowledge(self, context: TurnContext) -> Knowledge:
        agent = context.turn.conversation.agent
        index = await self._indexes.of(agent, context.actions)
        async with self._dividing:
            if agent not in self._articles or self._articles[agent].answers is not index.answers:
                self._articles[agent] = await asyncio.to_thread(Articles, index.answers)
            return Knowledge(index, self._articles[agent], context.words.language)

    async def _write(
        self, context: TurnContext, memory: Memory, knowledge: Knowledge, tools: Tools, truth: Truth
    ) -> Written:
        """Empty if the model failed, whose reason is then kept for the team."""
        conversation, agent = context.turn.conversation, context.turn.conversation.agent
        assert context.agent.model

        def show(piece: str) -> None:
            self._previews.show(conversation.id, context.turn.message.seq, storable(piece))

        instructions = prompt.instructions(context, memory, knowledge)
        offered = tools_for(context, tools.own.offered.values())
        writer = self._writers[agent](context, memory)
        steps = Steps(writer, instructions, offered, tools, show, truth.evidence, context.tokens)
        try:
            written = await steps.take(prompt.messages(context, memory), context.agent.model.max_steps)
            has_answered = tools.has_told_visitor or tools.links or tools.own.offers_person
            if not (written.text or written.is_unfinished or has_answered):
                raise ModelDown("the reply had no words")
        except ModelDown as cause:
            log.warning("The model of %s did not answer: %s", agent, cause)
            metrics.MODEL_FAILURES.labels(agent).inc()
            await self._store.write(model_failures.record, agent, str(cause))
            return Written()
        if await self._store.read(model_failures.of, agent):
            await self._store.write(model_failures.clear, agent)
        return written
