"""Bad frames, limits and origins."""

import gc

import pytest
from websockets import InvalidStatus

from visto.errors import Problem

BAD_FRAMES = [
    "not json",
    "[]",
    "null",
    b"\x00binary",
    '{"type":"nonsense"}',
    '{"type":"hello"}',
    '{"type":"message","text":"no id"}',
    '{"type":"message","id":"","text":"x"}',
    '{"type":"message","id":"a","text":5}',
    '{"type":"submit","id":"a","action":"refund","payload":{"amount":NaN}}',
    '{"type":"submit","id":"a","action":"refund","payload":[]}',
    '{"type":"history","before":1e999999999999999999999}',
    '{"type":"submit","id":"a","action":"refund","payload":{"a":' + "[" * 50 + "]" * 50 + "}}",
    "[" * 100_000,
]


def test_a_bad_frame_gets_an_error_and_the_socket_stays_open(visitor):
    for frame in BAD_FRAMES:
        assert visitor.ask(frame).error["code"] == "bad_frame", frame[:80]

    assert "Hello" in visitor.say("Hello").text


def test_hello_comes_first(visto):
    socket = visto.socket()

    assert socket.say("Hello").error["code"] == "bad_frame"
    assert socket.hello()["seq"] == 0


def test_a_message_may_be_as_long_as_the_limit_and_no_longer(visitor):
    assert visitor.say("é" * 4000).frames[0]["seq"] == 1

    error = visitor.say("é" * 4001, id="long").error

    assert (error["code"], error["id"]) == ("too_long", "long")
    assert visitor.ask("x" * 2_000_000).error["code"] == "too_long"
    assert visitor.say(" \n ").error["code"] == "invalid"
    assert visitor.reconnect()["seq"] == 2


@pytest.mark.visto({"limits.messages_per_minute": 2})
def test_a_conversations_rate_holds_across_sockets_and_forms(database, visto, visitor):
    visitor.say("Hello", id="m1")
    visitor.submit("refund", order_id="48213", amount="1")
    visitor.reconnect()

    assert visitor.say("Hello").error["code"] == "rate_limited"
    assert visitor.submit("refund", order_id="48213", amount="2").error["code"] == "rate_limited"
    assert visitor.say("Hello", id="m1").frames[0]["seq"] == 1
    visto.clock.advance("61s")
    assert visitor.say("Hello").messages


@pytest.mark.visto({"limits.conversations_per_hour": 2})
def test_an_address_starts_only_so_many_conversations(database, visto):
    first, second, third = (visto.visitor() for _ in range(3))
    first.say("Hello")
    second.say("Hello")

    assert third.say("Hello").error["code"] == "rate_limited"
    assert first.say("Thanks").messages
    visto.clock.advance("1h")
    assert third.say("Hello").messages


@pytest.mark.visto({"limits.sockets_per_address": 2})
def test_an_address_holds_only_so_many_sockets(visto):
    visto.visitor(), visto.visitor()

    third = visto.socket()

    assert third.wait_for("error")["code"] == "rate_limited"
    assert third.closed() == 1013


@pytest.mark.visto({"agents.support.origins": ["https://Example.com:443/"]})
def test_only_listed_pages_and_vistos_own_may_connect(visto):
    for origin in ("https://example.com", visto.url, None):
        assert visto.visitor(origin=origin).welcome
    for origin in (
        "https://example.com.evil.invalid",
        "http://example.com",
        "https://example.com:444",
        "null",
    ):
        with pytest.raises(InvalidStatus, match="403"):
            visto.socket(origin=origin)


@pytest.mark.visto({"agents.support.chat": False})
@pytest.mark.parametrize("agent", ["support", "nobody"])
def test_an_agent_without_a_chat_has_no_socket(visto, agent):
    with pytest.raises(InvalidStatus, match="403"):
        visto.socket(agent)


def test_an_invalid_form_names_each_field_and_stores_nothing(visto, shop):
    visitor = visto.visitor(languages=["es"])

    error = visitor.submit("refund", order_id="abc", amount="1.234", colour="red").error

    assert error["code"] == "invalid"
    assert error["fields"].keys() == {"order_id", "amount", "colour"}
    assert error["fields"]["amount"].startswith("Se puede leer de dos formas")
    assert visitor.reconnect()["seq"] == 0


@pytest.mark.visto(
    {"agents.support.actions.refund.enabled": False, "agents.support.actions.order_status.offered": False}
)
@pytest.mark.parametrize("action", ["refund", "order_status", "wire_money"])
def test_only_offered_actions_can_be_submitted(visitor, shop, action):
    assert visitor.submit(action, order_id="48213").error["code"] == "not_found"
    assert shop.calls == []


def test_refused_frames_are_freed_without_the_cycle_collector(visitor):
    def faults():
        return sum(type(one) is Problem for one in gc.get_objects())

    gc.disable()
    try:
        before = faults()
        for _ in range(20):
            visitor.ask("not JSON")
        assert faults() - before <= 1
    finally:
        gc.enable()
