"""One streamed request to a model."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import httpx2
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import (
    InstructionPart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings as RequestSettings
from pydantic_ai.tools import ToolDefinition

from visto.agent.model.clients import marks_its_cache, model_for
from visto.agent.model.reasons import reason_for
from visto.config import ModelSettings
from visto.config.connections import WITHOUT_PROXY, trusted_certificates
from visto.config.values import write_duration

RETRY_AFTER = 0.5
OUTSIDE_ID = "outside_id"
"""The key in a response's `metadata` for an AG-UI agent's id of its text."""

_PASSING = (exceptions.ModelRateLimitError, exceptions.ModelUnavailableError, exceptions.ModelServerError)
_WHOLE = ("eos", "eos_token", "end_turn", "stop_sequence")
"""Other servers' words for "stop"."""

_TOOL = ToolDefinition(
    name="order_status",
    description="Look up an order.",
    parameters_json_schema={
        "type": "object",
        "properties": {"order_id": {"type": "string"}},
        "required": ["order_id"],
    },
    strict=False,
)
_RULE = InstructionPart("You answer a shop's customers. Call a tool for anything that you do not know.")
_QUESTION = ModelRequest([UserPromptPart("Please look up the status of my order 48213.")])


class ModelDown(Exception):
    """Its message names the cause, and quotes neither the conversation nor a key."""


@dataclass(frozen=True)
class _Request:
    messages: Sequence[ModelMessage]
    parameters: ModelRequestParameters
    settings: RequestSettings | None


@dataclass
class _Progress:
    is_connected: bool = False
    has_shown: bool = False


class Writer(Protocol):
    """A model, or an agent in its place."""

    async def ask(
        self,
        messages: Sequence[ModelMessage],
        tools: list[ToolDefinition],
        show: Callable[[str], None],
        instructions: Sequence[InstructionPart] = (),
        *,
        may_call: bool = True,
    ) -> ModelResponse: ...


class Provider:
    def __init__(self, settings: ModelSettings, http: httpx2.AsyncClient) -> None:
        self._settings, self._model = settings, model_for(settings, http)

    async def ask(
        self,
        messages: Sequence[ModelMessage],
        tools: list[ToolDefinition],
        show: Callable[[str], None],
        instructions: Sequence[InstructionPart] = (),
        *,
        may_call: bool = True,
    ) -> ModelResponse:
        """Tools are described even if none may be called, since Anthropic wants them for earlier calls."""
        if instructions and not marks_its_cache(self._settings):  # Many take one system message only.
            instructions = [InstructionPart("\n\n".join(part.content for part in instructions))]
        parameters = ModelRequestParameters(function_tools=tools, instruction_parts=[*instructions] or None)
        settings = None if may_call else RequestSettings(tool_choice="none")
        try:
            async with asyncio.timeout(self._settings.timeout.total_seconds()):
                return await self._twice(_Request(messages, parameters, settings), show)
        except TimeoutError:
            raise ModelDown(f"no whole reply within {write_duration(self._settings.timeout)}") from None
        except Exception as error:  # httpx, the SDK and pydantic-ai each raise their own exception types.
            raise ModelDown(reason_for(error, self._settings, messages, instructions)) from None

    async def _twice(
        self,
        request: _Request,
        show: Callable[[str], None],
    ) -> ModelResponse:
        """Try the request twice. The SDKs' own retries are off, since they miss an error inside a stream."""
        first = _Progress()
        try:
            return await self._stream(request, show, first)
        except exceptions.ModelAPIError as error:
            pause = error.retry_after or RETRY_AFTER
            if not _may_pass(error, first) or pause >= self._settings.timeout.total_seconds() / 2:
                raise
        await asyncio.sleep(pause)
        # A preview cannot be taken back, so a retry's text would be appended to it.
        return await self._stream(request, (lambda _: None) if first.has_shown else show, first)

    async def _stream(
        self,
        request: _Request,
        show: Callable[[str], None],
        progress: _Progress,
    ) -> ModelResponse:
        async with model_request_stream(
            self._model,
            request.messages,
            model_settings=request.settings,
            model_request_parameters=request.parameters,
        ) as stream:
            progress.is_connected = True
            async for event in stream:
                match event:
                    case (
                        PartStartEvent(part=TextPart(content=text))
                        | PartDeltaEvent(delta=TextPartDelta(content_delta=text))
                    ) if text:
                        progress.has_shown = True
                        show(text)
            return stream.get()


def cut_short(response: ModelResponse) -> str | None:
    """Why the reply is not whole. The library says "stop" also for a stream that merely ended."""
    given = (response.provider_details or {}).get("finish_reason")
    if given and (response.finish_reason in ("stop", "tool_call") or given in _WHOLE):
        return None
    if response.finish_reason == "length":
        return "the reply was cut off at max_tokens, which thinking counts against too. Raise max_tokens"
    if reason := given or (response.finish_reason != "stop" and response.finish_reason):
        return f"the reply ended with the finish reason {str(reason)[:40]!r}"
    return "the reply ended without a finish reason, so it may be cut off"


def _may_pass(error: exceptions.ModelAPIError, progress: _Progress) -> bool:
    if isinstance(error, exceptions.ModelHTTPError) and error.provider_retry_hint is not None:
        return error.provider_retry_hint
    if isinstance(error, exceptions.ModelConnectionError):
        return not progress.is_connected
    return isinstance(error, _PASSING) or getattr(error, "status_code", None) in (408, 409)


async def model_fault(settings: ModelSettings) -> str | None:
    async with httpx2.AsyncClient(timeout=None, mounts=WITHOUT_PROXY, verify=trusted_certificates()) as http:
        if settings.provider == "ag-ui":
            from visto.agent.model.ag_ui.opening import agent_fault  # It imports this module.

            return await agent_fault(settings, http)
        try:
            response = await Provider(settings, http).ask([_QUESTION], [_TOOL], lambda _: None, [_RULE])
        except ModelDown as cause:
            return str(cause)
    if cut := cut_short(response):
        return cut
    return (
        None if response.tool_calls else "it answered, but made no tool call. Name a model that supports them"
    )
