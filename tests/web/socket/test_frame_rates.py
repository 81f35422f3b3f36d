"""Every frame counts, whatever it holds."""

from contextlib import suppress

import pytest
from websockets import ConnectionClosed

WRONG_FORM = {"type": "submit", "id": "a", "action": "refund", "payload": {"amount": "none"}}


def flood(visitor, frame, times):
    with suppress(ConnectionClosed):
        for _ in range(times):
            visitor.send(frame)


@pytest.mark.visto({"limits.messages_per_minute": 3})
@pytest.mark.parametrize(
    "frame",
    [
        "not json",
        WRONG_FORM,
        {"type": "message", "id": "a", "text": " "},
        {"type": "message", "id": "a", "text": "x" * 5000},
        {"type": "withdraw", "approval": "nothing"},
    ],
    ids=["no JSON", "wrong form", "empty", "too long", "no such request"],
)
def test_refused_frames_are_limited_like_messages(visto, visitor, frame):
    codes = [visitor.ask(frame).error["code"] for _ in range(5)]

    assert [code == "rate_limited" for code in codes] == [False] * 3 + [True] * 2
    visto.clock.advance("61s")
    assert visitor.say("Hello").messages


@pytest.mark.visto({"limits.messages_per_minute": 3})
def test_refused_hellos_count_too(visto):
    socket = visto.socket()

    codes = [socket.ask({"type": "hello", "identity": "a.b.c"}).error["code"] for _ in range(4)]

    assert codes == ["bad_identity"] * 3 + ["rate_limited"]


@pytest.mark.parametrize(
    "frame",
    [{"type": "ping"}, {"type": "ack", "seq": 1}, {"type": "history", "before": 9}, b"\x00"],
    ids=["ping", "ack", "history", "binary"],
)
def test_a_flood_of_any_frame_closes_its_socket_and_no_other(visto, visitor, frame):
    flooding = visto.visitor()

    flood(flooding, frame, 300)

    assert flooding.closed() == 1013
    assert flooding.frames[-1]["code"] == "rate_limited"
    assert visitor.say("Hello").messages


def test_long_frames_count_for_more_and_a_new_socket_does_not_start_afresh(visto):
    for _ in range(6):
        assert visto.socket().ask("x" * 990_000).error["code"] == "bad_frame"

    flood(last := visto.socket(), "x" * 990_000, 1)

    assert last.closed() == 1013
    visto.clock.advance("61s")
    assert visto.visitor().say("Hello").messages


@pytest.mark.parametrize(
    "frame",
    [
        {"type": "hello", "token": "x" * 2000},
        {"type": "hello", "languages": ["x" * 2000]},
        {"type": "hello", "playground": "x" * 2000},
        {"type": "mail_me", "email": "x" * 2000},
        {**WRONG_FORM, "payload": {"x" * 2000: 1}},
        {**WRONG_FORM, "payload": dict.fromkeys(map(str, range(2000)))},
    ],
    ids=["token", "language", "ticket", "email", "a field's name", "fields"],
)
def test_each_part_of_a_frame_has_a_length(visto, frame):
    socket = visto.socket() if frame["type"] == "hello" else visto.visitor()

    assert socket.ask(frame).error["code"] == "bad_frame"
