"""A turn: ask the model, answer its calls, and ask again, a bounded number of times."""

import asyncio
import logging
from dataclasses import replace

import httpx2
from pydantic_ai.messages import InstructionPart, ModelRequest, ModelResponse, ToolCallPart, ToolReturnPart

from visto import metrics
from visto.agent.gate import Gate
from visto.agent.guided import person_button
from visto.agent.model import prompt
from visto.agent.model.joining import Joiner
from visto.agent.model.prompt import Memory, OwnPieces, own_words, relevant
from visto.agent.model.provider import ModelDown, Provider, cut_short
from visto.agent.model.sources import Sources
from visto.agent.model.tools import Tools, arguments_of, tools_for
from visto.agent.previews import Previews
from visto.agent.turn import AgentReply, TurnContext
from visto.chat import markup, model_failures
from visto.config import Config
from visto.config.connections import WITHOUT_PROXY, trusted_certificates
from visto.db import Store
from visto.knowledge.index import KnowledgeIndexes
from visto.protocol import storable

MAX_STEPS = 6
MAX_CALLS_PER_STEP = 8
MAX_REPLIES_AT_ONCE = 50
MAX_REPLY_CHARS = 20_000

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
        self._providers = {
            name: Provider(one.model, self._http) for name, one in config.agents.items() if one.model
        }
        self._room = asyncio.Semaphore(MAX_REPLIES_AT_ONCE)

    async def close(self) -> None:
        await self._http.aclose()

    async def answer(self, context: TurnContext) -> list[AgentReply] | None:
        """None if the model failed and the visitor has been told nothing."""
        async with self._room:
            memory = await self._store.read(prompt.recall, context)
            knowledge = relevant(
                await self._indexes.of(context.turn.conversation.agent, context.actions), context, memory
            )
            tools = Tools(self._store, self._gate, context, memory)
            text = await self._reply(context, memory, prompt.instructions(context, memory, knowledge), tools)
        sources = Sources(context, memory, knowledge, tools.look_ups)
        html = await asyncio.to_thread(markup.from_model, text, sources.vouch_for)
        if tools.links:
            links = [link for offer in tools.links for link in offer.links]
            choices = person_button(context) if tools.offers_person else []
            return [AgentReply(text, html=html, choices=choices, links=links)] if text else tools.links
        if tools.offers_person and (text or not tools.has_told_visitor):
            text = text or context.words.gettext("Sorry, I do not have an answer to that.")
            return [AgentReply(text, html=html, choices=person_button(context), is_unanswered=True)]
        return [AgentReply(text, html=html)] if text else [] if tools.has_told_visitor else None

    async def _reply(
        self, context: TurnContext, memory: Memory, instructions: list[InstructionPart], tools: Tools
    ) -> str:
        """Empty if the model failed, whose reason is then kept for the team."""
        agent = context.turn.conversation.agent
        try:
            text = await self._converse(context, memory, instructions, tools)
            if not (text or tools.has_told_visitor or tools.links or tools.offers_person):
                raise ModelDown("the reply had no words")
        except ModelDown as cause:
            log.warning("The model of %s did not answer: %s", agent, cause)
            metrics.MODEL_FAILURES.labels(agent).inc()
            await self._store.write(model_failures.record, agent, str(cause))
            return ""
        if await self._store.read(model_failures.of, agent):
            await self._store.write(model_failures.clear, agent)
        return text

    async def _converse(
        self, context: TurnContext, memory: Memory, instructions: list[InstructionPart], tools: Tools
    ) -> str:
        conversation, said = context.turn.conversation, list[str]()
        provider, messages = self._providers[conversation.agent], prompt.messages(context, memory)

        def show(piece: str) -> None:
            self._previews.show(conversation.id, context.turn.message.seq, storable(piece))

        for _ in range(MAX_STEPS):
            response = await provider.ask(messages, tools_for(context), OwnPieces(show), instructions)
            if (cut := cut_short(response)) and not response.tool_calls:
                raise ModelDown(cut)
            if text := "" if cut else own_words(response.text or ""):
                said.append(text)
            if not response.tool_calls:
                break
            messages += [_repeatable(response), await _answers(response, tools)]
            if text:
                show("\n\n")
        if len(text := "\n\n".join(dict.fromkeys(said))) > MAX_REPLY_CHARS:
            raise ModelDown(f"the reply had more than {MAX_REPLY_CHARS} characters")
        return text


async def _answers(response: ModelResponse, tools: Tools) -> ModelRequest:
    """Answer every tool call, since providers refuse a history with an unanswered one."""
    returns = []
    for number, call in enumerate(response.tool_calls):
        if number >= MAX_CALLS_PER_STEP:
            answer = "Refused: too many calls at once. Nothing was done."
        elif cut_short(response):
            answer = await tools.record(call, "Invalid: your reply was cut off. Nothing was done.")
        else:
            answer = await tools.call(call)
        returns.append(ToolReturnPart(call.tool_name, answer, call.tool_call_id))
    return ModelRequest(returns)


def _repeatable(response: ModelResponse) -> ModelResponse:
    """The response without broken arguments, which providers refuse to be shown again."""
    parts = [
        replace(part, args="{}") if isinstance(part, ToolCallPart) and arguments_of(part) is None else part
        for part in response.parts
    ]
    return replace(response, parts=parts)
