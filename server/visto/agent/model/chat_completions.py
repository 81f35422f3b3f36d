"""OpenAI's protocol as other servers speak it: Ollama gives every tool call of a reply the index 0."""

from collections import defaultdict
from collections.abc import AsyncIterator
from itertools import count

from openai.types.chat import ChatCompletionChunk
from pydantic_ai.models.ollama import OllamaModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse


class ChatCompletions(OpenAIChatModel):
    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _Renumbered


class Ollama(ChatCompletions, OllamaModel):
    pass


class _Renumbered(OpenAIStreamedResponse):
    """A piece that brings a name and a new id starts a new call."""

    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        ids: dict[int, str] = {}
        numbers: dict[int, int] = defaultdict(count().__next__)
        async for chunk in super().validate_chunks():
            delta = chunk.choices[0].delta if chunk.choices else None
            for piece in (delta and delta.tool_calls) or ():
                if piece.index is None:  # Then the library tells calls apart by itself.
                    continue
                if piece.id and piece.function and piece.function.name:
                    if ids.get(piece.index, piece.id) != piece.id:
                        del numbers[piece.index]
                    ids[piece.index] = piece.id
                piece.index = numbers[piece.index]
            yield chunk
