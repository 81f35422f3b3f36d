"""MCP tools as actions, against the official server, and against a stand-in that misbehaves."""

import json
from contextlib import ExitStack, closing

import pytest
from starlette.requests import Request
from starlette.responses import JSONResponse

from tests.cast.mcp_shop import McpShop, served
from tests.cast.pages import Pages
from tests.cast.playground import play
from visto.actions import Asker, Scope
from visto.actions.connections import Call, Reply
from visto.actions.connections.calls import Failure
from visto.actions.judging import judge
from visto.config import Action, ConfigError
from visto.config.loading import build
from visto.testing import Api, Response, ToolError, Visto, wait_until

ORDER_ID = {"order_id": {"type": "string"}}
ORDER = {"connection": "desk", "tool": "get_order", "effect": "read", "params": ORDER_ID, "offered": False}
PAY = {
    "connection": "desk",
    "tool": "refunds.create",
    "params": ORDER_ID | {"amount": {"type": "money", "currency": "EUR"}},
}
GUARDED = PAY | {
    "body": {"order_id": "{order_id}", "amount": "{amount}", "note": "{idempotency_key}"},
    "facts": {"action": "get", "pick": "{email: response.email, refunded: response.refunded}"},
    "require": "facts.email == visitor.email",
    "verify": "contains(response.notes, idempotency_key)",
    "failed_when": "is_error && contains(response, 'Too much')",
    "refusal": "response",
}
SECRET = "sk-0123456789abcdef"
DESK = {"mcp": "https://desk.example.invalid/mcp", "headers": {"Authorization": f"Bearer {SECRET}"}}
ACTIONS = {"agents.support.actions": {"get": ORDER, "pay": PAY, "guarded": GUARDED}}
pytestmark = pytest.mark.visto({"connections.desk": DESK}, ACTIONS)


@pytest.fixture
def desk(visto):
    return visto.api("desk")


@pytest.fixture
def visto_with(visto_config):
    """A Visto whose connection reaches this address, with its owner and a verified visitor."""
    with ExitStack() as stack:

        def start(url, **connection):
            settings = {"connections.desk": {"mcp": url, **connection}}
            visto = stack.enter_context(Visto(visto_config, settings, ACTIONS, real=["connections.desk"]))
            identity = visto.identity("lucia", email="lucia@example.com")
            return visto.member(), visto.visitor("support", identity=identity)

        yield start


def pay(visitor, member, amount="12.50", action="pay"):
    return member.approve(visitor.submit(action, order_id="48213", amount=amount).approval)


def without_handshake(app):
    async def refusing(scope, receive, send):
        if scope["type"] == "http" and "mcp-method" not in Request(scope).headers:
            error = {"code": -32022, "message": "Unsupported protocol version"}
            return await JSONResponse({"jsonrpc": "2.0", "id": 1, "error": error}, 400)(scope, receive, send)
        return await app(scope, receive, send)

    return refusing


@pytest.mark.parametrize("kind", ["stateful", "stateful json", "stateless", "stateless json", "2026"])
def test_a_real_server_pays_once_and_its_errors_prove_nothing(visto_with, kind):
    shop = McpShop()
    app = shop.server.streamable_http_app(stateless_http="stateless" in kind, json_response="json" in kind)
    with served(without_handshake(app) if kind == "2026" else app) as url:
        maya, lucia = visto_with(url)

        paid = maya.wait_for(pay(lucia, maya), "succeeded")
        assert paid["result"] == {"id": "re_1"}
        assert (paid["call"]["tool"], paid["call"]["body"]) == (
            "refunds.create",
            {"order_id": "48213", "amount": 12.5},
        )
        assert lucia.submit("guarded", order_id="1", amount="5").error["code"] == "not_allowed"
        refused = maya.wait_for(pay(lucia, maya, "101", "guarded"), "failed")
        assert lucia.outcome(refused)["text"].endswith("Why it failed: Too much.")
        assert refused["refusal"] == "Too much."
        maya.wait_for(pay(lucia, maya, "13", "guarded"), "succeeded")  # The record proves it.
        [attempt] = maya.wait_for(pay(lucia, maya, "13"), "paused")["attempts"]

    assert (attempt["verdict"], attempt["error"]) == ("unknown", "the tool reported an error")
    assert [one["amount"] for one in shop.refunds] == [12.5, 13, 13]
    assert "stateful" not in kind or not shop.server.session_manager._server_instances


@pytest.mark.visto({"agents.support.actions.pay": {"failed_when": "is_error", "refusal": "response"}})
def test_a_tools_crash_is_worded_in_the_members_language(visto, visitor, maya, desk):
    desk.on("refunds.create", ToolError("Error executing tool refunds.create"))

    failed = maya.wait_for(pay(visitor, maya), "failed")

    page = Pages(visto.url, **{"Accept-Language": "de"}).sign_in(maya).get(f"/approvals/{failed['id']}").text
    assert "Das Werkzeug hat einen Fehler gemeldet." in page
    assert "Error executing" not in page + visitor.outcome(failed)["text"]


@pytest.mark.visto(
    {"agents.support.actions.get": {"offered": True, "public": True, "result": "response"}},
    {"agents.support.actions.get.failed_when": "is_error"},
)
def test_an_outside_agent_learns_why_a_read_failed_only_by_its_refusal(visto, desk):
    desk.on("get_order", ToolError("Error executing tool get_order: No such order."))
    neutral = "That is not possible with these details. Please check them and try again."

    def answer():
        return visto.mcp("support").result("get", order_id="1").content[0].text

    assert answer() == f"{neutral} This call did nothing."
    visto.reload({"agents.support.actions.get.refusal": "response"})
    assert answer() == f"{neutral}\nReason: No such order. This call did nothing."


def test_a_server_that_is_down_is_tried_again(visitor, maya, desk):
    desk.on("refunds.create", {"id": "re_1"})
    desk.down()
    request = pay(visitor, maya)
    wait_until(lambda: [one for one in maya.approval(request)["attempts"] if one["verdict"] == "unsent"])
    desk.up()

    maya.wait_for(request, "succeeded")
    [call] = desk.calls_to("refunds.create")
    assert call.body == {"order_id": "48213", "amount": 12.5}
    assert (call.headers["Idempotency-Key"], call.headers["Authorization"]) == (
        request["id"],
        f"Bearer {SECRET}",
    )


def result(**fields):
    return {"jsonrpc": "2.0", "id": 2, "result": fields}


def events(*messages):
    lines = (one if isinstance(one, str) else f"data: {json.dumps(one)}" for one in messages)
    return Response(
        200, iter(f"{line}\n\n".encode() for line in lines), {"Content-Type": "text/event-stream"}
    )


def text(*texts):
    return result(content=[{"type": "text", "text": one} for one in texts])


@pytest.fixture
def wire():
    """A stateful server of 2024, with OAuth2, whose answers are written out. `sent` names what it got."""
    with closing(Api()) as api:
        api.sent, api.answers = [], {"notifications/initialized": Response(202), None: Response(202)}
        hello = {"jsonrpc": "2.0", "id": 1, "result": {"protocolVersion": "2024-11-05"}}
        api.answers["initialize"] = Response(200, hello, {"Mcp-Session-Id": "s1"})

        def answer(call):
            api.sent.append(call.body.get("method"))
            return api.answers[api.sent[-1]]

        api.on("POST", answer)
        api.on("POST /token", {"access_token": SECRET})
        api.auth = {"type": "oauth2", "token_url": f"{api.url}/token", "client_id": "a", "client_secret": "b"}
        yield api


def test_no_answer_makes_it_send_a_call_again(visto_with, wire):
    maya, lucia = visto_with(f"{wire.url}/mcp", auth=wire.auth)
    invalid = {"jsonrpc": "2.0", "id": 2, "error": {"code": -32602, "message": "Invalid"}}
    answers = [
        ("paused", Response(307, None, {"Location": "/mcp/"})),
        ("paused", Response(404, "Session not found")),
        ("paused", Response(400, invalid)),
        ("paused", invalid),
        ("paused", Response(202)),
        ("paused", {"id": "re_1"}),
        ("paused", text("{}") | {"id": 7}),
        ("paused", result(resultType="input_required", requestState="again", content=[])),
        ("paused", result(task={"taskId": "1", "status": "working"})),
        ("paused", text("x" * 1_000_000)),
        ("paused", events(text("x" * 1_000_000))),
        ("paused", events({"jsonrpc": "2.0", "method": "notifications/progress"})),
        ("paused", text("Error: the card was declined")),
        ("paused", text("Error: the card was declined", '{"order": "48213"}')),
        ("paused", text("Refunding order 48213", "Error: the card was declined")),
        (
            "paused",
            result(content=[{"type": "resource", "resource": {"uri": "a:b", "text": '{"ok": false}'}}]),
        ),
        ("failed", Response(401)),
        ("succeeded", [text("Refunded")]),
    ]
    for number, (state, answer) in enumerate(answers, 1):
        wire.answers["tools/call"] = answer
        request = maya.wait_for(pay(lucia, maya, str(number)), "paused", "failed", "succeeded")
        assert (number, request["state"], wire.sent.count("tools/call")) == (number, state, number)


@pytest.mark.parametrize("answer", [Response(500), Response(307), Response(401), b"<html>"])
def test_a_handshake_that_fails_has_sent_nothing(visto_with, wire, answer):
    maya, lucia = visto_with(f"{wire.url}/mcp", auth=wire.auth)
    wire.answers["initialize"] = answer
    request = pay(lucia, maya)

    ended = wait_until(lambda: [one for one in maya.approval(request)["attempts"] if one["verdict"]])
    assert (ended[0]["verdict"], set(wire.sent)) == ("unsent", {"initialize"})


def test_a_stream_is_answered_and_resumed_without_a_second_call(visto_with, wire):
    maya, lucia = visto_with(f"{wire.url}/mcp")
    question = {"jsonrpc": "2.0", "id": 2, "method": "elicitation/create"}
    wire.answers["tools/call"] = events(question, "id: e1\nretry: 10\ndata:")
    wire.on("GET", events(text('{"id": 1}', '{"id": 2}')))

    assert maya.wait_for(pay(lucia, maya), "succeeded")["result"] == [{"id": 1}, {"id": 2}]
    assert wire.sent == ["initialize", "notifications/initialized", "tools/call", None]
    assert wire.calls_to("POST")[-1].body["error"]["code"] == -32601
    [resumed] = wire.calls_to("GET")
    assert (resumed.headers["Last-Event-ID"], resumed.headers["Mcp-Session-Id"]) == ("e1", "s1")


def test_a_server_that_dies_in_its_stream_may_have_paid(visto_with, wire):
    def dying():
        wire.down()
        yield b"id: e1\nretry: 10\ndata:\n\n"

    maya, lucia = visto_with(f"{wire.url}/mcp")
    wire.answers["tools/call"] = Response(200, dying(), {"Content-Type": "text/event-stream"})

    assert [one["verdict"] for one in maya.wait_for(pay(lucia, maya), "paused")["attempts"]] == ["unknown"]


@pytest.mark.visto(
    {
        "agents.support.actions.pay.reconcile": {"action": "get", "find": "response.refund"},
        "agents.support.actions.pay.params.order_id.choices_from": {
            "action": "mine",
            "pick": "response.ids[].{value: @, label: @}",
        },
        "agents.support.actions.mine": {
            "connection": "desk",
            "tool": "list",
            "effect": "read",
            "offered": False,
        },
    }
)
def test_choices_and_reconciling_use_other_tools(visitor, maya, desk):
    desk.on("list", {"ids": ["48213"]})
    desk.on("get_order", {"refund": {"id": "re_1"}})
    desk.hang_up("refunds.create")

    assert visitor.submit("pay", order_id="1", amount="5").error["code"] == "invalid"
    assert maya.wait_for(pay(visitor, maya), "succeeded")["result"] == {"id": "re_1"}
    assert (len(desk.calls_to("refunds.create")), desk.calls_to("list")[0].body) == (1, {})


def test_a_paused_call_hides_the_credential_and_is_repeated_only_by_order(visitor, maya, desk):
    desk.on("refunds.create", ToolError(f"Bad key {SECRET}"))
    paused = maya.wait_for(pay(visitor, maya), "paused")
    assert paused["attempts"][0]["response"] == "Bad key Hidden"

    desk.on("refunds.create", "Refunded")
    maya.wait_for(maya.resolve(paused, "retry"), "succeeded")
    assert len(desk.calls) == 2


def test_a_changed_tool_or_address_returns_to_the_team(visto_config):
    with (
        closing(Api()) as new,
        Visto(
            visto_config, {"connections.desk": DESK | {"mcp": new.url}}, ACTIONS, real=["connections.desk"]
        ) as visto,
    ):
        maya, visitor = visto.member(), visto.visitor("support")
        for amount, change, why in (
            ("1", {"agents.support.actions.pay.tool": "refunds.make"}, "call_changed"),
            ("2", {"connections.desk.mcp": f"{new.url}/?shop=2"}, "address_changed"),
        ):
            request = visitor.submit("pay", order_id="48213", amount=amount).approval
            visto.reload(change)
            maya.post(f"/approvals/{request['id']}/approve", {"version": 1})
            wait_until(lambda: maya.approval(request)["why"] == why)  # noqa: B023
            assert maya.approval(request)["state"] == "pending"
        assert new.calls == []


def test_the_playground_rehearses_and_the_inbox_makes_no_tool(visto, shop, maya, desk):
    me = play(visto, maya)
    maya.wait_for(pay(me, maya), "rehearsed")

    assert desk.calls == []
    assert maya.get("/agents").json()["items"][0]["connections"] == ["shop"]


@pytest.mark.parametrize(
    ("keys", "reply", "verdict"),
    [
        ({}, Reply(200, {"result": "Refund failed: no funds"}), "unknown"),
        ({}, Reply(200, {"result": '{"ok": false}'}), "unknown"),
        ({}, Reply(200, {"result": False}), "unknown"),
        ({}, Reply(200, "No errors. Refunded."), "succeeded"),
        ({}, Reply(429, failure=Failure.NO_RESULT), "unsent"),
        ({"succeeded_when": "status == `200`"}, Reply(200, "No", failure=Failure.OF_TOOL), "unknown"),
        ({"failed_when": "response.state != 'paid'"}, Reply(200, "No", failure=Failure.OF_TOOL), "unknown"),
        ({"failed_when": "is_error"}, Reply(200, "No", failure=Failure.OF_TOOL), "refused"),
        ({"failed_when": "is_error"}, Reply(200, {"error": {}}, failure=Failure.NO_RESULT), "unknown"),
    ],
)
def test_what_an_answer_proves(keys, reply, verdict):
    assert judge(Action(tool="pay", **keys), Scope({}, {}, Asker("c")), reply) == verdict


def test_other_calls_are_stored_as_before():
    assert "tool" not in Call(method="GET").model_dump()


@pytest.mark.parametrize(
    ("connection", "action", "key", "fault"),
    [
        (DESK | {"url": "https://a.invalid"}, PAY, "mcp", "not both"),
        ({}, PAY, "desk", "the address is missing"),
        ({"mcp": "${UNSET}"}, PAY, "mcp", "is not set"),
        ({"mcp": "https://a.invalid/mcp?api_key=1"}, PAY, "mcp", "Put its credential in headers"),
        ({"url": "https://a.invalid"}, PAY, "tool", "is no MCP server"),
        (DESK, {"connection": "desk", "method": "POST", "path": "/a"}, "tool", "is an MCP server"),
        (DESK, PAY | {"method": "GET"}, "method", "a tool has no method"),
        (DESK, PAY | {"path": "/a"}, "path", "a tool has no path"),
        (DESK, PAY | {"graphql": "{ a }"}, "graphql", "not both"),
        (DESK, PAY | {"tool": "{order_id}"}, "tool", "no placeholders"),
        (DESK, PAY | {"tool": ""}, "tool", "as the server lists it"),
        (DESK, PAY | {"headers": {"Mcp-Name": "a"}}, "Mcp-Name", "sets this header itself"),
        (DESK, PAY | {"reconcile": {"path": "/a", "find": "response"}}, "path", "has no paths"),
        (DESK, {"manual": True, "tool": "pay"}, "tool", "Remove this key"),
    ],
)
def test_mixed_keys_are_refused(tmp_path, connection, action, key, fault):
    with pytest.raises(ConfigError) as refusal:
        build(
            {"connections": {"desk": connection}, "agents": {"a": {"actions": {"pay": action}}}}, tmp_path, {}
        )

    [found] = refusal.value.faults
    assert found.key.endswith(f".{key}") and fault in found.message
