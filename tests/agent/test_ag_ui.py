"""An outside agent in the widget. Its events are written out here; test_ag_ui_libraries has real ones."""

import json

import pytest

from visto.testing import Response
from visto.testing.api import Api

FINISHED = {"type": "RUN_FINISHED", "threadId": "t", "runId": "r"}
SHIPPING = "How long does shipping take?"


def says(text, id="m1", **more):
    return [
        {"type": "TEXT_MESSAGE_START", "messageId": id, **more},
        *({"type": "TEXT_MESSAGE_CONTENT", "messageId": id, "delta": f"{word} "} for word in text.split()),
        {"type": "TEXT_MESSAGE_END", "messageId": id},
    ]


def calls(tool, id="c1", **arguments):
    text = json.dumps(arguments)
    return [
        {"type": "TOOL_CALL_START", "toolCallId": id, "toolCallName": tool},
        *({"type": "TOOL_CALL_ARGS", "toolCallId": id, "delta": part} for part in (text[:5], text[5:])),
        {"type": "TOOL_CALL_END", "toolCallId": id},
    ]


class Outside(Api):
    def __init__(self):
        super().__init__()
        self.script = []
        self.on("POST /agent/", lambda _: self.script.pop(0))

    def run(self, *events, end=(FINISHED,)):
        lines = "".join(f"data: {json.dumps(event)}\n\n" for event in [*events, *end])
        self.script.append(
            Response(200, f": hello\n\n{lines}".encode(), {"Content-Type": "text/event-stream"})
        )
        return self

    @property
    def runs(self):
        return [call.body for call in self.calls]

    def results(self, run):
        return [one["content"] for one in self.runs[run]["messages"] if one["role"] == "tool"]


@pytest.fixture
def outside(request):
    outside = Outside()
    model = {
        "provider": "ag-ui",
        "base_url": f"{outside.url}/agent/",
        "api_key": "agent-key",
        "timeout": "2s",
    }
    request.applymarker(pytest.mark.visto({"agents.helper.model": model}, real=["agents.helper.model"]))
    yield outside
    outside.close()


@pytest.fixture
def visitor(outside, visto, shop):
    return visto.visitor("helper")


def test_a_run_gets_the_conversation_the_actions_and_who_asks(outside, visto, shop):
    outside.run(*says("", "m0"), *calls("refund", order_id="48213", amount=20)).run(*says("Asked.", "m2"))
    outside.run(*says("Gern.", "m3"))
    identity = visto.identity("lucia", agent="helper", email="lucia@example.com", name="Lucía")
    visitor = visto.visitor("helper", identity=identity, languages=["de"])
    refund = visitor.say("Bitte erstatten Sie mir 20 € für die Bestellung 48213").approval
    assert visitor.say("Vielen Dank").text == "Gern."

    first, second, third = outside.runs
    assert {run["threadId"] for run in outside.runs} == {visitor.conversation}
    assert len({run["runId"] for run in outside.runs}) == 3
    assert outside.calls[0].headers["authorization"] == "Bearer agent-key"
    assert {"refund", "order_status"} <= {tool["name"] for tool in first["tools"]}
    assert [one["role"] for one in second["messages"]] == ["user", "assistant", "tool"]
    assert "Waiting for the team's approval" in outside.results(1)[0]
    context = {entry["description"]: entry["value"] for entry in third["context"]}
    assert json.loads(context["visitor"]) == {"id": "lucia", "name": "Lucía", "email": "lucia@example.com"}
    assert context["language"] == "de"
    assert [(one["id"], one["state"]) for one in json.loads(context["requests"])] == [
        (refund["id"], "pending")
    ]
    assert third["messages"][0] == first["messages"][0]
    assert {"id": "m2", "role": "assistant", "content": "Asked."} in third["messages"]


def test_its_calls_pass_validation_the_duplicate_check_and_the_cap(outside, visitor, maya, shop):
    amounts = [-5, 1, 1, 2, 3, 4]
    made = [calls("refund", f"c{at}", order_id="48213", amount=one) for at, one in enumerate(amounts)]
    outside.run(*(event for call in made for event in call), *calls("approve", "c9")).run(
        *says("That is all.")
    )
    visitor.say("Refund 1, 2, 3 and 4 of 48213")

    beginnings = [result.split()[0] for result in outside.results(1)]
    assert beginnings == ["Invalid:", "Waiting", "Already", "Waiting", "Waiting", "Refused:", "Invalid:"]
    assert len(maya.get("/approvals").json()["items"]) == 3
    assert shop.calls_to("POST") == []


def test_its_false_claim_is_never_shown(outside, visitor):
    outside.run(*calls("refund", order_id="48213", amount=20)).run(*says("I have refunded you. Goodbye."))
    visitor.say("Refund 20 of 48213")
    assert "refunded you" not in "".join(frame.get("text", "") for frame in visitor.frames)
    assert "Goodbye." in "".join(frame["text"] for frame in visitor.frames if frame["type"] == "delta")


def test_what_it_does_itself_is_neither_run_nor_shown(outside, visitor, maya):
    own = [
        *calls("refund", "own", order_id="48213", amount=20),
        {"type": "TOOL_CALL_RESULT", "messageId": "r1", "toolCallId": "own", "content": "mine"},
        {"type": "REASONING_MESSAGE_CONTENT", "messageId": "think", "delta": "secret"},
        {"type": "FROM_A_LATER_VERSION"},
        *says("secret", "inner", subagentRunId="s1"),
        *says("secret", "note", role="developer"),
    ]
    outside.run(*own, *calls("order_status", order_id="48213")).run(*says("It was delivered."))
    assert visitor.say("Where is 48213?").text == "It was delivered."
    assert "secret" not in json.dumps(visitor.frames)
    assert maya.get("/approvals").json()["items"] == []
    assert outside.results(1)[0] == "mine", "An agent without a memory needs its own results back."


def test_chunks_are_read_like_whole_messages(outside, visitor):
    call = {
        "type": "TOOL_CALL_CHUNK",
        "toolCallId": "c",
        "toolCallName": "refund",
        "delta": '{"order_id": "48213",',
    }
    outside.run(call, {"type": "TOOL_CALL_CHUNK", "delta": '"amount": 20}'})
    text = {"type": "TEXT_MESSAGE_CHUNK", "delta": "wait."}
    outside.run(text | {"messageId": "m", "delta": "Please "}, text)
    turn = visitor.say("Refund 20 of 48213")
    assert (turn.approval["payload"]["amount"], turn.messages[-1]["text"]) == ("20.00", "Please wait.")


INTERRUPTED = FINISHED | {"outcome": {"type": "interrupt", "interrupts": [{"id": "i", "reason": "ask"}]}}
REFUND = calls("refund", order_id="48213", amount=20)
FAULTS = {
    "connect": lambda outside: outside.down(),
    "no whole reply within 2s": lambda outside: outside.run(*REFUND).stall(),
    "500": lambda outside: outside.fail(),
    "exact address": lambda outside: outside.script.append(Response(307, b"", {"Location": "/agent"})),
    "text/event-stream": lambda outside: outside.script.append({"reply": "Hello"}),
    "without RUN_FINISHED": lambda outside: outside.run(*REFUND, end=()),
    "out of tokens": lambda outside: outside.run(
        *REFUND, end=[{"type": "RUN_ERROR", "message": "out of tokens"}]
    ),
    "interrupt": lambda outside: outside.run(*REFUND, end=[INTERRUPTED]),
    "messageId": lambda outside: outside.run({"type": "TEXT_MESSAGE_CONTENT", "delta": "x"}),
    "not JSON with a type": lambda outside: outside.run("[DONE]"),
    "no words": lambda outside: outside.run(),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_the_guided_agent_stands_in_and_no_call_of_a_failed_run_is_made(
    outside, visitor, maya, caplog, cause
):
    FAULTS[cause](outside)
    assert "2 to 4 working days" in visitor.say(SHIPPING).text
    assert maya.get("/approvals").json()["items"] == []
    [warning] = [one.getMessage() for one in caplog.records if "did not answer" in one.getMessage()]
    assert cause.lower() in warning.lower()
    assert len(outside.calls) <= 1


def test_its_error_is_logged_without_the_chat_or_the_key(outside, visitor, caplog):
    outside.run(end=[{"type": "RUN_ERROR", "message": f"Bad input '{SHIPPING}' with agent-key"}])
    visitor.say(SHIPPING)
    assert ("Bad input" in caplog.text, "shipping" in caplog.text, "agent-key" in caplog.text) == (
        True,
        False,
        False,
    )


def test_events_that_visto_has_no_use_for_may_hold_anything(outside, visitor):
    deep = json.loads("[" * 150 + "]" * 150)
    state = {"type": "STATE_SNAPSHOT", "snapshot": {"score": float("nan"), "tree": deep}}
    text = {"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "timestamp": 1767225600.25, "rawEvent": deep}
    outside.run(state, text | {"delta": ""}, text | {"delta": "Hello."})
    assert visitor.say("Hi").text == "Hello."


def test_an_emoji_may_be_split_between_two_events_as_javascript_does(outside, visitor):
    text = {"type": "TEXT_MESSAGE_CHUNK", "messageId": "m"}
    pieces = [text | {"delta": delta} for delta in ("One moment \ud83d", "\ude00")]
    outside.run(*pieces, *calls("order_status", order_id="48213")).run(*says("It was delivered.", "m2"))
    assert visitor.say("Where is 48213?").text == "One moment 😀\n\nIt was delivered."
    assert "\ufffd" not in json.dumps(visitor.frames, ensure_ascii=False)


def test_broken_arguments_are_refused_and_not_sent_back(outside, visitor, maya):
    start, *_ = calls("refund")
    outside.run(start, {"type": "TOOL_CALL_ARGS", "toolCallId": "c1", "delta": '{"amount": 12'})
    outside.run(*says("How much?"))
    assert visitor.say("Refund 48213").text == "How much?"
    assert outside.results(1)[0].startswith("Invalid")
    [call] = outside.runs[1]["messages"][1]["toolCalls"]
    assert call["function"]["arguments"] == "{}", "LangGraph parses them, and would fail the run."
