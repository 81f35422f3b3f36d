"""One streamed request to a model, and the provider's reason when it fails."""

import asyncio
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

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
from pydantic_ai.tools import ToolDefinition

from visto.agent.model.clients import marks_its_cache, model_for
from visto.config import ModelSettings
from visto.config.connections import WITHOUT_PROXY, trusted_certificates
from visto.config.values import write_duration
from visto.masking import mask_text
from visto.protocol import read_json

MAX_CHARS = 400
QUOTED_WORDS = 3
"""So many words in a row are a quotation."""

_WORD = re.compile(r"\w(?:[\w@.+*-]*\w)?")

RETRY_AFTER = 0.5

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


def reason_for(
    error: Exception,
    settings: ModelSettings,
    messages: Sequence[ModelMessage],
    instructions: Sequence[InstructionPart],
) -> str:
    said = "; ".join(dict.fromkeys(_sentences(getattr(error, "body", None)))) or _causes(error)
    for secret in _secrets(settings):
        said = said.replace(secret, "…")
    private = [
        str(getattr(part, "content", None) or getattr(part, "args", ""))
        for part in [*instructions, *(part for message in messages for part in message.parts)]
    ]
    said = " ".join(said[: MAX_CHARS * 10].replace("\\n", " ").split())
    said = "".join(filter(str.isprintable, mask_text(_without_quotations(said, private))))
    head = [getattr(error, name, None) for name in ("status_code", "provider_error_code")]
    return ": ".join(filter(None, [" ".join(dict.fromkeys(map(str, filter(None, head)))), said]))[:MAX_CHARS]


def _sentences(body: object) -> Iterator[str]:
    """The fields of an error that explain it. Others, such as `input`, repeat the request."""
    match body:
        case str() if body.startswith(("{", "[")):
            try:
                yield from _sentences(read_json(body))
            except ValueError:
                return
        case str():
            yield body
        case list():
            yield from (sentence for item in body for sentence in _sentences(item))
        case {"loc": list(place), "msg": str(message)}:
            yield f"{'.'.join(map(str, place))}: {message}"
        case dict():
            yield from _sentences([body.get(key) for key in ("error", "message", "detail")])


def _causes(error: BaseException) -> str:
    """The chain of causes. An SDK says only "Connection error", and its cause has the details."""
    if getattr(error, "body", None):
        return type(error).__name__
    deepest = error
    while deepest.__cause__:
        deepest = deepest.__cause__
    return " ".join(
        dict.fromkeys(str(one).partition("\n")[0] or type(one).__name__ for one in (error, deepest))
    )


def _secrets(settings: ModelSettings) -> list[str]:
    headers = settings.settings.get("extra_headers")
    given = [*map(str, headers.values())] if isinstance(headers, dict) else []
    given += [settings.api_key.get_secret_value()] if settings.api_key else []
    return [word for value in given for word in value.split() if len(word) > 3]


def _without_quotations(text: str, private: Sequence[str]) -> str:
    runs: set[tuple[str, ...]] = set()
    for one in private:
        theirs = [word.casefold() for word in _WORD.findall(one)]
        runs |= {
            tuple(theirs[at : at + QUOTED_WORDS]) for at in range(max(1, len(theirs) - QUOTED_WORDS + 1))
        }
        runs |= {(word,) for word in theirs if re.search(r"\d{3}|@", word)}
    words = [*_WORD.finditer(text)]
    folded = [word[0].casefold() for word in words]
    hidden = {word.start() for word in words if "**" in word[0]}  # What is left of a masked key.
    for size in range(1, QUOTED_WORDS + 1):
        for at in range(len(words) - size + 1):
            if tuple(folded[at : at + size]) in runs:
                hidden |= {word.start() for word in words[at : at + size]}
    return re.sub(r"…(\W*…)+", "…", _WORD.sub(lambda word: "…" if word.start() in hidden else word[0], text))


class ModelDown(Exception):
    """Its message names the cause, and quotes neither the conversation nor a key."""


@dataclass
class _Progress:
    is_connected: bool = False
    has_shown: bool = False


class Provider:
    def __init__(self, settings: ModelSettings, http: httpx2.AsyncClient) -> None:
        self._settings, self._model = settings, model_for(settings, http)

    async def ask(
        self,
        messages: Sequence[ModelMessage],
        tools: list[ToolDefinition],
        show: Callable[[str], None],
        instructions: Sequence[InstructionPart] = (),
    ) -> ModelResponse:
        if instructions and not marks_its_cache(self._settings):  # Many take one system message only.
            instructions = [InstructionPart("\n\n".join(part.content for part in instructions))]
        parameters = ModelRequestParameters(function_tools=tools, instruction_parts=[*instructions] or None)
        try:
            async with asyncio.timeout(self._settings.timeout.total_seconds()):
                return await self._twice(messages, parameters, show)
        except TimeoutError:
            raise ModelDown(f"no whole reply within {write_duration(self._settings.timeout)}") from None
        except Exception as error:  # httpx, the SDK and pydantic-ai each raise their own exception types.
            raise ModelDown(reason_for(error, self._settings, messages, instructions)) from None

    async def _twice(
        self,
        messages: Sequence[ModelMessage],
        parameters: ModelRequestParameters,
        show: Callable[[str], None],
    ) -> ModelResponse:
        """Try the request twice. The SDKs' own retries are off, since they miss an error inside a stream."""
        first = _Progress()
        try:
            return await self._stream(messages, parameters, show, first)
        except exceptions.ModelAPIError as error:
            pause = error.retry_after or RETRY_AFTER
            if not _may_pass(error, first) or pause >= self._settings.timeout.total_seconds() / 2:
                raise
        await asyncio.sleep(pause)
        # A preview cannot be taken back, so a retry's text would be appended to it.
        return await self._stream(messages, parameters, (lambda _: None) if first.has_shown else show, first)

    async def _stream(
        self,
        messages: Sequence[ModelMessage],
        parameters: ModelRequestParameters,
        show: Callable[[str], None],
        progress: _Progress,
    ) -> ModelResponse:
        async with model_request_stream(self._model, messages, model_request_parameters=parameters) as stream:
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
        try:
            response = await Provider(settings, http).ask([_QUESTION], [_TOOL], lambda _: None, [_RULE])
        except ModelDown as cause:
            return str(cause)
    if cut := cut_short(response):
        return cut
    return (
        None if response.tool_calls else "it answered, but made no tool call. Name a model that supports them"
    )
