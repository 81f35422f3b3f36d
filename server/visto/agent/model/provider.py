"""One streamed request to a model."""

import asyncio
from collections.abc import Callable, Sequence

import httpx2
from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import (
    ModelMessage,
    ModelResponse,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from visto.config import ModelSettings


class ModelDown(Exception):
    """Its message names the cause, and quotes neither the conversation nor a key."""


class Provider:
    def __init__(self, settings: ModelSettings, http: httpx2.AsyncClient) -> None:
        self._settings, self._model = settings, _model(settings, http)

    async def ask(
        self, messages: Sequence[ModelMessage], tools: list[ToolDefinition], show: Callable[[str], None]
    ) -> ModelResponse:
        request = model_request_stream(
            self._model,
            messages,
            model_settings={"max_tokens": self._settings.max_tokens},
            model_request_parameters=ModelRequestParameters(function_tools=tools),
        )
        try:
            async with asyncio.timeout(self._settings.timeout.total_seconds()), request as stream:
                async for event in stream:
                    match event:
                        case (
                            PartStartEvent(part=TextPart(content=text))
                            | PartDeltaEvent(delta=TextPartDelta(content_delta=text))
                        ):
                            show(text)
                return stream.get()
        except Exception as error:  # Three libraries lie under this call, each with errors of its own.
            raise ModelDown(f"{type(error).__name__} {getattr(error, 'status_code', '')}".strip()) from None


def _model(settings: ModelSettings, http: httpx2.AsyncClient) -> Model:
    # Always given, or the libraries would send a key from the environment to whatever `base_url` names.
    key = (settings.api_key and settings.api_key.get_secret_value()) or "none"
    if settings.provider == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        url = settings.base_url and settings.base_url.removesuffix("/v1")
        anthropic = AsyncAnthropic(api_key=key, base_url=url, http_client=http, max_retries=1)
        return AnthropicModel(settings.name, provider=AnthropicProvider(anthropic_client=anthropic))

    from openai import AsyncOpenAI
    from pydantic_ai.providers.openai import OpenAIProvider

    from visto.agent.model.chat_completions import ChatCompletions

    openai = AsyncOpenAI(api_key=key, base_url=settings.base_url, http_client=http, max_retries=1)
    return ChatCompletions(settings.name, provider=OpenAIProvider(openai_client=openai))
