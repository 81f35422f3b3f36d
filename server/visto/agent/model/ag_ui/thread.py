"""The runs of one turn. Each run after the first brings the results of the calls that Visto has answered."""

import asyncio
from collections.abc import Callable, Sequence
from typing import cast

import httpx2
from ag_ui import core
from pydantic_ai.messages import (
    InstructionPart,
    ModelMessage,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
)
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.usage import RequestUsage

from visto.agent.model.ag_ui.run import Run, RunFailed
from visto.agent.model.provider import OUTSIDE_ID, ModelDown
from visto.agent.model.reasons import reason_for
from visto.agent.model.tools import arguments_of
from visto.config import ModelSettings
from visto.config.values import write_duration
from visto.db import new_id

MAX_EVENT_BYTES = 16 * 1024 * 1024
"""A snapshot of a long thread is one event."""
MAX_ERROR_BYTES = 8192
MAX_ID_CHARS = 200


class Thread:
    def __init__(
        self,
        settings: ModelSettings,
        http: httpx2.AsyncClient,
        id: str,
        messages: Sequence[core.Message],
        context: Sequence[core.Context],
    ) -> None:
        self._settings, self._http, self._id = settings, http, id
        self._messages, self._context = [*messages], context

    async def ask(
        self,
        messages: Sequence[ModelMessage],
        tools: list[ToolDefinition],
        show: Callable[[str], None],
        instructions: Sequence[InstructionPart] = (),
        *,
        may_call: bool = True,
    ) -> ModelResponse:
        """A run that fails is not tried again, since the agent may have tools of its own."""
        self._messages += [
            core.ToolMessage(id=new_id(), tool_call_id=part.tool_call_id, content=str(part.content))
            for part in messages[-1].parts
            if isinstance(part, ToolReturnPart)
        ]
        run = Run(self._messages, show)
        try:
            async with asyncio.timeout(self._settings.timeout.total_seconds()):
                await self._stream(self._input(tools if may_call else [], instructions), run)
        except TimeoutError:
            raise ModelDown(f"no whole reply within {write_duration(self._settings.timeout)}") from None
        except (RunFailed, httpx2.HTTPError) as error:
            raise ModelDown(reason_for(error, self._settings, messages, instructions)) from None
        response = _response_of(run)
        for call, part in zip(run.open_calls, response.tool_calls, strict=True):
            if not arguments_of(part):  # Frameworks parse them when they come back, and fail on broken ones.
                call.function.arguments = "{}"
        self._messages += run.messages
        if run.replies and len(id := run.replies[-1].id) <= MAX_ID_CHARS and id.isprintable():
            response.metadata = {OUTSIDE_ID: id}
        return response

    def _input(
        self, tools: list[ToolDefinition], instructions: Sequence[InstructionPart]
    ) -> core.RunAgentInput:
        told = "\n\n".join(part.content for part in instructions)
        return core.RunAgentInput(
            thread_id=self._id,
            run_id=new_id(),
            state={},
            messages=self._messages,
            tools=[
                core.Tool(
                    name=one.name, description=one.description or "", parameters=one.parameters_json_schema
                )
                for one in tools
            ],
            context=[*self._context, core.Context(description="instructions", value=told)],
            forwarded_props=self._settings.settings.get("forwarded_props", {}),
        )

    async def _stream(self, given: core.RunAgentInput, run: Run) -> None:
        settings = self._settings
        headers = httpx2.Headers({"Accept": "text/event-stream", "Content-Type": "application/json"})
        if settings.api_key:
            headers["Authorization"] = f"Bearer {settings.api_key.get_secret_value()}"
        headers.update(cast(dict[str, str], settings.settings.get("extra_headers", {})))
        content = given.model_dump_json(by_alias=True, exclude_none=True)
        async with self._http.stream(
            "POST", settings.base_url or "", content=content, headers=headers
        ) as answer:
            if answer.is_redirect:
                raise RunFailed(
                    "it redirects. Write its exact address, also any / at the end", answer.status_code
                )
            if not answer.is_success:
                start = await anext(answer.aiter_bytes(MAX_ERROR_BYTES), b"")
                raise RunFailed(start.decode(errors="replace") or answer.reason_phrase, answer.status_code)
            async for event in httpx2.EventSource(answer, MAX_EVENT_BYTES):
                if event.data:
                    run.read(event.data)
                if run.finished:
                    return


def _response_of(run: Run) -> ModelResponse:
    if not run.finished:
        raise ModelDown("the stream ended without RUN_FINISHED, so the reply may be cut off")
    if (outcome := run.finished.outcome) and outcome.type != "success":
        raise ModelDown(
            f'the run ended as "{outcome.type}". Visto does not resume a run; it answers tool calls'
        )
    text = "\n\n".join(reply.content or "" for reply in run.replies)
    calls = [ToolCallPart(call.function.name, call.function.arguments, call.id) for call in run.open_calls]
    used = run.finished.usage or ()
    usage = RequestUsage(
        input_tokens=sum(one.input_tokens or 0 for one in used),
        output_tokens=sum(one.output_tokens or 0 for one in used),
    )
    details = {"finish_reason": "stop"}
    return ModelResponse(
        [TextPart(text), *calls], usage=usage, finish_reason="stop", provider_details=details
    )
