"""A turn: ask the model, answer its calls, and ask again, a bounded number of times."""

import asyncio
import logging
from dataclasses import replace

import httpx2
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, ToolCallPart, ToolReturnPart

from visto import metrics
from visto.agent.gate import Gate
from visto.agent.guided import person_button
from visto.agent.library import Library
from visto.agent.model import prompt
from visto.agent.model.joining import Joiner
from visto.agent.model.provider import ModelDown, Provider
from visto.agent.model.relevance import relevant
from visto.agent.model.schemas import tools_for
from visto.agent.model.speakers import OwnPieces, own_words
from visto.agent.model.tools import Tools, arguments_of
from visto.agent.previews import Previews
from visto.agent.situation import Saying, Situation
from visto.config import Config
from visto.config.connections import WITHOUT_PROXY
from visto.protocol import storable
from visto.store import Store

MAX_STEPS = 6
MAX_CALLS_PER_STEP = 8
MAX_REPLIES_AT_ONCE = 50
MAX_REPLY_CHARS = 20_000

log = logging.getLogger("visto")


class ModelAgent:
    def __init__(
        self, config: Config, store: Store, gate: Gate, library: Library, previews: Previews
    ) -> None:
        self._store, self._gate, self._library, self._previews = store, gate, library, previews
        self._http = httpx2.AsyncClient(
            timeout=None, mounts=WITHOUT_PROXY, event_hooks={"response": [Joiner()]}
        )
        self._providers = {
            name: Provider(one.model, self._http) for name, one in config.agents.items() if one.model
        }
        self._room = asyncio.Semaphore(MAX_REPLIES_AT_ONCE)

    async def close(self) -> None:
        await self._http.aclose()

    async def answer(self, situation: Situation) -> list[Saying] | None:
        """None if the model failed and the visitor has been told nothing."""
        async with self._room:
            memory = await self._store.read(prompt.recall, situation)
            messages = prompt.opening(
                situation, memory, relevant(await self._library.shelf(situation), situation, memory)
            )
            tools = Tools(self._store, self._gate, situation, memory)
            try:
                text = await self._converse(situation, messages, tools)
            except ModelDown as cause:
                log.warning("The model of %s did not answer: %s", situation.turn.conversation.agent, cause)
                metrics.MODEL_FAILURES.labels(situation.turn.conversation.agent).inc()
                text = ""
        if tools.links:
            links = [link for offer in tools.links for link in offer.links]
            choices = person_button(situation) if tools.offers_person else []
            return [Saying(text, choices=choices, links=links)] if text else tools.links
        if tools.offers_person and (text or not tools.has_told_visitor):
            text = text or situation.words.gettext("Sorry, I do not have an answer to that.")
            return [Saying(text, choices=person_button(situation), is_unanswered=True)]
        return [Saying(text)] if text else [] if tools.has_told_visitor else None

    async def _converse(self, situation: Situation, messages: list[ModelMessage], tools: Tools) -> str:
        conversation, said = situation.turn.conversation, list[str]()
        provider = self._providers[conversation.agent]

        def show(piece: str) -> None:
            self._previews.show(conversation.id, situation.turn.message.seq, storable(piece))

        for _ in range(MAX_STEPS):
            response = await provider.ask(messages, tools_for(situation), OwnPieces(show))
            if text := own_words(response.text or ""):
                said.append(text)
            if not response.tool_calls:
                break
            messages += [_repeatable(response), await _answers(response, tools)]
            if text:
                show("\n\n")
        return "\n\n".join(dict.fromkeys(said))[:MAX_REPLY_CHARS]


async def _answers(response: ModelResponse, tools: Tools) -> ModelRequest:
    """Every call gets its answer, or providers refuse the history."""
    returns = []
    for number, call in enumerate(response.tool_calls):
        if number >= MAX_CALLS_PER_STEP:
            answer = "Refused: too many calls at once. Nothing was done."
        elif response.finish_reason not in ("stop", "tool_call"):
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
