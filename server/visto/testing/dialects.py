"""The wire formats of OpenAI's Chat Completions and Anthropic's Messages."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from visto.testing.http import HangUp
from visto.testing.script import Prompt, Reply, Said

Body = dict[str, Any]

_ids = count(1)


class OpenAI:
    def read(self, body: Body) -> Prompt:
        messages = [
            Said(
                message["role"].replace("developer", "system"),
                _text_of(message.get("content")),
                tuple(call["id"] for call in message.get("tool_calls") or ()),
                message.get("tool_call_id"),
            )
            for message in body["messages"]
        ]
        tools = {tool["function"]["name"]: tool["function"]["parameters"] for tool in body.get("tools", ())}
        return Prompt("openai", messages, tools, body)

    def stream(self, reply: Reply, model: str) -> Iterator[bytes]:
        head = {
            "id": f"chatcmpl-{next(_ids)}",
            "object": "chat.completion.chunk",
            "created": 1,
            "model": model,
        }

        def chunk(finish: str | None = None, **delta: Any) -> bytes:
            return _event({**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

        yield chunk(role="assistant")
        yield from (chunk(content=word) for word in _words(reply))
        for index, tool in enumerate(reply.tools):
            start = {"id": f"call_{next(_ids)}", "type": "function"}
            yield chunk(
                tool_calls=[{"index": index, **start, "function": {"name": tool.name, "arguments": ""}}]
            )
            for piece in _pieces(tool.json):
                yield chunk(tool_calls=[{"index": index, "function": {"arguments": piece}}])
        yield chunk(_ending(reply, "stop", "tool_calls", "length"))
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        yield _event({**head, "choices": [], "usage": usage})
        yield b"data: [DONE]\n\n"


class Anthropic:
    def read(self, body: Body) -> Prompt:
        messages = [Said("system", _text_of(body.get("system")))]
        for message in body["messages"]:
            messages += self._entries(message["role"], message["content"])
        tools = {tool["name"]: tool["input_schema"] for tool in body.get("tools", ())}
        return Prompt("anthropic", messages, tools, body)

    def _entries(self, role: str, content: str | list[Body]) -> list[Said]:
        if isinstance(content, str):
            return [Said(role, content)]
        if role == "assistant":
            asks = tuple(block["id"] for block in content if block["type"] == "tool_use")
            return [Said(role, _text_of(content), asks)]
        return [
            Said("tool", _text_of(block.get("content")), answers=block["tool_use_id"])
            if block["type"] == "tool_result"
            else Said(role, _text_of([block]))
            for block in content
        ]

    def stream(self, reply: Reply, model: str) -> Iterator[bytes]:
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{next(_ids)}", "type": "message", "role": "assistant", "model": model}
        yield _event({"type": "message_start", "message": {**message, "content": [], "usage": usage}})
        for index, (block, deltas) in enumerate(self._blocks(reply)):
            yield _event({"type": "content_block_start", "index": index, "content_block": block})
            for delta in deltas:
                yield _event({"type": "content_block_delta", "index": index, "delta": delta})
            yield _event({"type": "content_block_stop", "index": index})
        ending = {"stop_reason": _ending(reply, "end_turn", "tool_use", "max_tokens"), "stop_sequence": None}
        yield _event({"type": "message_delta", "delta": ending, "usage": usage})
        yield _event({"type": "message_stop"})

    def _blocks(self, reply: Reply) -> Iterator[tuple[Body, Iterator[Body]]]:
        if reply.text:
            yield {"type": "text", "text": ""}, ({"type": "text_delta", "text": w} for w in _words(reply))
        for tool in reply.tools:
            block = {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": tool.name, "input": {}}
            yield block, ({"type": "input_json_delta", "partial_json": p} for p in _pieces(tool.json))


def _text_of(content: str | list[Body] | None) -> str:
    return content if isinstance(content, str) else "\n".join(b["text"] for b in content or () if "text" in b)


def _words(reply: Reply) -> Iterator[str]:
    yield from re.findall(r"\s*\S+|\s+", reply.text)
    if reply.stall and reply.text:
        reply.stall.hold()


def _pieces(text: str) -> list[str]:
    return [text[start : start + 16] for start in range(0, len(text), 16)]


def _ending(reply: Reply, done: str, tools: str, length: str) -> str:
    if reply.end == "hang_up":
        raise HangUp
    return length if reply.end == "length" else tools if reply.tools else done


def _event(data: Body) -> bytes:
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n".encode()
