"""Servers that speak Chat Completions, each in its own way."""

import json

import pytest

from visto.testing import Reply, Tool
from visto.testing.dialects import OpenAI

DATA = [{"order_id": "48213", "amount": 12.5}, {"order_id": "48214", "amount": 3}]
SIGNED = {"google": {"thought_signature": "c2lnbmVk"}}


def whole(data, **fields):
    return {"type": "function", "function": {"name": "refund", "arguments": json.dumps(data)}, **fields}


def in_pieces(data, id, **fields):
    text = json.dumps(data)
    start = {"id": id, "type": "function", "function": {"name": "refund", "arguments": text[:9]}}
    return [[start | fields], [{"function": {"arguments": text[9:]}} | fields]]


CHUNKS = {
    "no index": [[whole(DATA[0], id="a")], [whole(DATA[1], id="b")]],
    "no index, one chunk": [[whole(DATA[0], id="a"), whole(DATA[1], id="b")]],
    "no index, in pieces": [*in_pieces(DATA[0], "a"), *in_pieces(DATA[1], "b")],
    "no index, empty ids": [[whole(data, id="")] for data in DATA],
    "empty ids": [[whole(data, id="", index=n)] for n, data in enumerate(DATA)],
    "always index 0": [[whole(DATA[0], id="a", index=0)], [whole(DATA[1], id="b", index=0)]],
    "always index 0, one chunk": [[whole(DATA[0], id="a", index=0), whole(DATA[1], id="b", index=0)]],
    "always index 0, in pieces": [*in_pieces(DATA[0], "a", index=0), *in_pieces(DATA[1], "b", index=0)],
    "another id in every piece": [
        [{"id": f"{id}2"} | piece] for n, id in enumerate("ab") for [piece] in in_pieces(DATA[n], id, index=n)
    ],
    "the name last": [
        [{"index": n, "id": f"c{n}", "type": "function", "function": function}]
        for n, data in enumerate(DATA)
        for function in ({"arguments": json.dumps(data)}, {"name": "refund"})
    ],
    "interleaved": [
        chunk
        for pair in zip(in_pieces(DATA[0], "a", index=0), in_pieces(DATA[1], "b", index=1), strict=True)
        for chunk in pair
    ],
    "the id in every piece": [
        [piece | {"id": id}] for n, id in enumerate("ab") for [piece] in in_pieces(DATA[n], id, index=n)
    ],
    "arguments as an object": [
        [{"index": n, "id": f"c{n}", "type": "function", "function": {"name": "refund", "arguments": data}}]
        for n, data in enumerate(DATA)
    ],
}


@pytest.fixture
def streams(model, monkeypatch):
    """Makes the model's next reply out of these `tool_calls`, a list for each chunk."""

    def script(chunks, finish="tool_calls"):
        usual, odd = OpenAI.stream, Reply(tools=[Tool("refund")])

        def events():
            deltas = [*(({"tool_calls": calls}, None) for calls in chunks), ({}, finish)]
            for delta, end in deltas:
                head = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
                choice = {"index": 0, "delta": delta, "finish_reason": end}
                yield f"data: {json.dumps(head | {'choices': [choice]})}\n\n".encode()
            yield b"data: [DONE]\n\n"

        monkeypatch.setattr(
            OpenAI, "stream", lambda self, reply, name: events() if reply is odd else usual(self, reply, name)
        )
        model.then(odd).say("Asked.")

    return script


def test_two_calls_stay_two_however_they_are_streamed(visto, shop, model, streams):
    filed = {}
    for quirk, chunks in CHUNKS.items():
        streams(chunks, finish="stop")
        turn = visto.visitor("helper").say("Refund 12.50 of 48213 and 3 of 48214")
        filed[quirk] = [approval["payload"]["amount"] for approval in turn.approvals], turn.text[-6:]
    assert filed == dict.fromkeys(CHUNKS, (["12.50", "3.00"], "Asked."))
    assert model.refused == []


def test_two_calls_streamed_as_one_file_nothing(visto, shop, model, streams):
    streams([*in_pieces(DATA[0], "a", index=0), *in_pieces(DATA[1], "a", index=0)])
    assert visto.visitor("helper").say("Refund 12.50 of 48213 and 3 of 48214").approvals == []
    assert model.prompts[1].body["messages"][-1]["content"].startswith("Invalid")


def test_a_calls_signature_is_returned_with_it(visto, shop, model, streams):
    streams([[whole(DATA[0], id="a", index=0, extra_content=SIGNED)]])
    visto.visitor("helper").say("Refund 12.50 of 48213")
    [call] = model.prompts[1].body["messages"][-2]["tool_calls"]
    assert call.get("extra_content") == SIGNED
