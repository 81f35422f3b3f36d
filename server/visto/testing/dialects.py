"""The wire formats of the providers: Chat Completions, Responses, Anthropic's Messages and Gemini."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from visto.testing.http import HangUp
from visto.testing.script import Prompt, Reply, Said, Tool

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
            yield from (chunk(tool_calls=[{"index": index, **piece}]) for piece in self._call(tool))
        yield chunk(_ending(reply, "stop", "tool_calls", "length"))
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        yield _event({**head, "choices": [], "usage": usage})
        yield b"data: [DONE]\n\n"

    def _call(self, tool: Tool) -> Iterator[Body]:
        function = {"name": tool.name, "arguments": ""}
        yield {"id": f"call_{next(_ids)}", "type": "function", "function": function}
        yield from ({"function": {"arguments": piece}} for piece in _pieces(tool.json))


class Mistral(OpenAI):
    def _call(self, tool: Tool) -> Iterator[Body]:
        """It sends a call whole."""
        yield {"id": f"{next(_ids):09}", "function": {"name": tool.name, "arguments": tool.json}}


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


class Responses:
    def read(self, body: Body) -> Prompt:
        messages = [Said("system", body["instructions"])] if body.get("instructions") else []
        for item in body["input"]:
            if item.get("type") == "function_call":
                before = messages.pop() if messages[-1].role == "assistant" else Said("assistant", "")
                messages.append(Said("assistant", before.text, (*before.asks, item["call_id"])))
            elif item.get("type") == "function_call_output":
                messages.append(Said("tool", _text_of(item["output"]), answers=item["call_id"]))
            elif "role" in item:
                messages.append(Said(item["role"].replace("developer", "system"), _text_of(item["content"])))
        tools = {tool["name"]: tool["parameters"] for tool in body.get("tools", ())}
        return Prompt("responses", messages, tools, body)

    def stream(self, reply: Reply, model: str) -> Iterator[bytes]:
        head = {
            "id": f"resp_{next(_ids)}",
            "object": "response",
            "created_at": 1,
            "model": model,
            "output": [],
        }
        numbers = count()

        def event(kind: str, **fields: Any) -> bytes:
            return _event({"type": f"response.{kind}", "sequence_number": next(numbers), **fields})

        yield event("created", response=head | {"status": "in_progress"})
        if reply.text:
            item: Body = {"id": f"msg_{next(_ids)}", "type": "message", "role": "assistant", "content": []}
            yield event("output_item.added", output_index=0, item=item)
            place = {"item_id": item["id"], "output_index": 0, "content_index": 0}
            yield from (event("output_text.delta", **place, delta=word) for word in _words(reply))
        for index, tool in enumerate(reply.tools, bool(reply.text)):
            item = {"id": f"fc_{next(_ids)}", "type": "function_call", "call_id": f"call_{next(_ids)}"}
            yield event(
                "output_item.added", output_index=index, item=item | {"name": tool.name, "arguments": ""}
            )
            for piece in _pieces(tool.json):
                yield event(
                    "function_call_arguments.delta", item_id=item["id"], output_index=index, delta=piece
                )
        status = _ending(reply, "completed", "completed", "incomplete")
        details = {"reason": "max_output_tokens"} if status == "incomplete" else None
        yield event(status, response=head | {"status": status, "incomplete_details": details})


class Google:
    def read(self, body: Body) -> Prompt:
        messages = [Said("system", _text_of(body.get("systemInstruction", {}).get("parts")))]
        for message in body["contents"]:
            if message["role"] == "model":
                asks = tuple(
                    part["functionCall"]["id"] for part in message["parts"] if "functionCall" in part
                )
                messages.append(Said("assistant", _text_of(message["parts"]), asks))
            else:
                messages += map(self._entry, message["parts"])
        tools = {
            tool["name"]: tool.get("parametersJsonSchema", tool.get("parameters_json_schema"))
            for group in body.get("tools", ())
            for tool in group["functionDeclarations"]
        }
        return Prompt("google", messages, tools, body)

    def _entry(self, part: Body) -> Said:
        if result := part.get("functionResponse"):
            return Said("tool", "\n".join(map(str, result["response"].values())), answers=result["id"])
        return Said("user", part["text"])

    def stream(self, reply: Reply, model: str) -> Iterator[bytes]:
        def chunk(part: Body, **ending: str) -> bytes:
            return _event({"candidates": [{"content": {"role": "model", "parts": [part]}, **ending}]})

        yield from (chunk({"text": word}) for word in _words(reply))
        sent = 0
        with suppress(ValueError):  # Gemini sends a call whole, or not at all.
            for tool in reply.tools:
                call = {"id": f"call_{next(_ids)}", "name": tool.name, "args": json.loads(tool.json)}
                yield chunk({"functionCall": call})
                sent += 1
        done = "STOP" if sent == len(reply.tools) else "MALFORMED_FUNCTION_CALL"
        yield chunk({"text": ""}, finishReason=_ending(reply, done, done, "MAX_TOKENS"))


def dialect_of(path: str) -> OpenAI | Anthropic | Responses | Google:
    if path.startswith("/mistral/"):
        return Mistral()
    if path.endswith("/messages"):
        return Anthropic()
    if path.endswith("/responses"):
        return Responses()
    return Google() if path.lower().endswith("generatecontent") else OpenAI()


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
