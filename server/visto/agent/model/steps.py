"""Asks the model, answers its calls, and asks again, a bounded number of times."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from pydantic_ai.messages import (
    InstructionPart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    ToolCallPart,
    ToolReturnPart,
)
from pydantic_ai.tools import ToolDefinition

from visto.agent.claims import CheckedPieces, Evidence
from visto.agent.model.prompt import LAST_STEP
from visto.agent.model.provider import OUTSIDE_ID, ModelDown, Writer, cut_short
from visto.agent.model.speakers import OwnPieces, own_words
from visto.agent.model.tools import Tools, arguments_of
from visto.chat.token_use import Tokens

MAX_CALLS_PER_STEP = 8
MAX_REPLY_CHARS = 20_000


@dataclass(frozen=True)
class Written:
    text: str = ""
    is_unfinished: bool = False
    """The steps ran out before the model had answered."""
    id: str | None = None
    """An AG-UI agent's own id for the last part of the text."""


@dataclass(frozen=True)
class Steps:
    provider: Writer
    instructions: list[InstructionPart]
    offered: list[ToolDefinition]
    tools: Tools
    show: Callable[[str], None]
    evidence: Callable[[], Awaitable[Evidence]]
    tokens: Tokens

    async def take(self, messages: list[ModelMessage], most: int) -> Written:
        said: list[str] = []
        id = None
        for step in range(1, most + 1):
            response = await self._ask(messages, is_last=step == most)
            if (cut := cut_short(response)) and not response.tool_calls:
                raise ModelDown(cut)
            if text := "" if cut else own_words(response.text or ""):
                said.append(text)
                id = (response.metadata or {}).get(OUTSIDE_ID)
            if not response.tool_calls or step == most:
                break
            messages = [*messages, _repeatable(response), await _answers(response, self.tools)]
            if text:
                self.show("\n\n")
        if len(whole := "\n\n".join(dict.fromkeys(said))) > MAX_REPLY_CHARS:
            raise ModelDown(f"the reply had more than {MAX_REPLY_CHARS} characters")
        return Written(whole, is_unfinished=step == most and bool(response.tool_calls or not text), id=id)

    async def _ask(self, messages: list[ModelMessage], *, is_last: bool) -> ModelResponse:
        instructions = [*self.instructions, LAST_STEP] if is_last else self.instructions
        pieces, is_whole = CheckedPieces(self.show, await self.evidence()), False
        try:
            response = await self.provider.ask(
                messages, self.offered, OwnPieces(pieces), instructions, may_call=not is_last
            )
            self.tokens.input += response.usage.input_tokens
            self.tokens.output += response.usage.output_tokens
            is_whole = not cut_short(response)
            return response
        finally:
            pieces.close(is_whole=is_whole)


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
