"""Pieces of text are joined while several replies stream. Nothing else about a stream may change."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from visto.agent.model.joining import Joiner


def chat(finish=None, **delta):
    return f"data: {json.dumps({'choices': [{'delta': delta, 'finish_reason': finish}]})}\n\n".encode()


def block(text, index=0):
    event = {"type": "content_block_delta", "index": index, "delta": {"type": "text_delta", "text": text}}
    return f"event: content_block_delta\ndata: {json.dumps(event)}\n\n".encode()


def events(chunks):
    parts = (event.partition(b"data: ") for event in b"".join(chunks).split(b"\n\n")[:-1])
    return [(head, json.loads(data)) for head, _, data in parts]


@pytest.fixture
def passed_on(monkeypatch):
    """What the library gets of these chunks, if they all come in the same instant."""

    async def read(chunks, others):
        async def stream():
            for chunk in chunks:
                yield chunk

        joiner, responses = Joiner(), [httpx2.Response(200, content=stream()) for _ in range(others + 1)]
        for response in responses:
            await joiner(response)
        return [chunk async for chunk in responses[0].aiter_bytes()]

    monkeypatch.setattr("visto.agent.model.joining.monotonic", lambda: 1)
    with ThreadPoolExecutor(1) as pool:  # Playwright may hold this thread's loop.
        yield lambda chunks, others=1: pool.submit(asyncio.run, read(chunks, others)).result()


def test_text_is_joined_up_to_the_next_event_of_another_kind(passed_on):
    call, end = chat(content="!", tool_calls=[{"index": 0}]), chat("length", content=".")
    sent = [chat(content="a"), chat(content='"ñ\n'), chat(content="😀"), call, chat(content="d"), end]
    assert events(passed_on(sent)) == events([sent[0], chat(content='"ñ\n😀'), *sent[3:]])


def test_text_is_joined_within_its_block_and_the_last_is_not_lost(passed_on):
    sent = [block("a"), block("b"), block("c"), block("d", 1), block("e", 1)]
    assert events(passed_on(sent)) == events([block("a"), block("bc"), block("de", 1)])


def test_the_responses_apis_text_is_joined_within_its_item(passed_on):
    def piece(text, index=0):
        event = {"type": "response.output_text.delta", "output_index": index, "delta": text}
        return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()

    sent = [piece("a"), piece("b"), piece("c"), piece("d", 1)]
    assert events(passed_on(sent)) == events([piece("a"), piece("bc"), piece("d", 1)])


def test_a_stream_that_is_alone_is_left_alone(passed_on):
    sent = [chat(content=text) for text in "abc"]
    assert passed_on(sent, others=0) == sent


@pytest.mark.parametrize(
    "sent",
    [
        [chat(content="a")[:9], chat(content="a")[9:]],
        [chat(content="a") + chat(content="b")],
        [b"data: 1\n", chat(content="a")],
        [chat(content="a").replace(b"\n", b"\r\n")],
        [b"data: {broken}\n\n", b": a comment\n\n", b"data: [DONE]\n\n"],
        [chat(content="\ud83d"), chat(content="\ude00")],
        [chat(content=None), chat(content="", reasoning="Hm.")],
    ],
)
def test_what_is_not_plainly_one_piece_of_text_passes_as_it_is(passed_on, sent):
    assert passed_on(sent * 2) == sent * 2
