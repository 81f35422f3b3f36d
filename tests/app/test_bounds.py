import json

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from visto.testing import Response

ONE_CHAT = {"limits.conversations_per_hour": 1}


def socket_to(visto, **options):
    return connect(f"ws{visto.url[4:]}/ws/support", **options)


def may_start_a_chat(visto, forwarded_for):
    with socket_to(visto, additional_headers={"X-Forwarded-For": forwarded_for}) as socket:
        socket.send(json.dumps({"type": "hello"}))
        socket.recv()
        socket.send(json.dumps({"type": "message", "id": "1", "text": "hello"}))
        return json.loads(socket.recv())["type"] == "message"


@pytest.mark.parametrize("proxies", [[], ["10.0.0.0/8"]])
def test_an_address_from_an_untrusted_proxy_is_ignored(visto, proxies):
    visto.restart({**ONE_CHAT, "server.trusted_proxies": proxies})

    assert [may_start_a_chat(visto, address) for address in ("192.0.2.1", "192.0.2.2")] == [True, False]


@pytest.mark.visto(ONE_CHAT)
def test_proxies_on_private_networks_are_trusted_and_a_client_cannot_pose_as_one(visto):
    tries = {
        "192.0.2.1, 10.1.2.3": True,
        "192.0.2.2, 172.16.0.9, 192.168.1.1, fd00::1": True,
        "192.0.2.1, 10.3.2.1": False,
        "192.0.2.7, 10.0.0.1, 192.0.2.1": False,  # The client wrote the first two itself.
        "192.0.2.8, 127.0.0.1, 192.0.2.1:4711, 10.1.2.3": False,
    }

    assert {address: may_start_a_chat(visto, address) for address in tries} == tries


@pytest.mark.parametrize("settings", [{}, {"server.trusted_proxies": ["127.0.0.1"]}])
def test_a_trusted_proxy_names_the_address(visto, settings):
    visto.restart(ONE_CHAT | settings)
    tries = {
        "192.0.2.1": True,
        "192.0.2.2": True,
        "192.0.2.3, 192.0.2.2": False,  # The client wrote the first itself.
        "::ffff:192.0.2.1": False,
        "2001:db8::1": True,
        "2001:db8::2": False,
        "2001:db8:0:1::1": True,
    }

    assert {address: may_start_a_chat(visto, address) for address in tries} == tries


def test_a_huge_frame_closes_the_socket(visto):
    with socket_to(visto) as socket, pytest.raises(ConnectionClosed):
        socket.send("x" * 5_000_000)
        socket.recv()


def test_deep_nesting_and_huge_bodies_are_refused(visitor, maya):
    deep = "[" * 50_000 + "]" * 50_000
    headers = {"Content-Type": "application/json"}

    assert visitor.ask(f'{{"type":"submit","payload":{deep}}}').error["code"] == "bad_frame"
    assert maya.http.post("/intake", content=deep, headers=headers).status_code == 422
    assert maya.http.post("/intake", content=" " * 1_000_001, headers=headers).status_code == 413


def test_a_huge_reply_is_not_kept(visitor, refund, maya, shop):
    shop.on("POST /refunds", Response(200, {"log": "x" * 2_000_000}))
    maya.approve(refund)

    [attempt] = maya.wait_for(refund, "succeeded")["attempts"]

    assert "exceeds" in attempt["error"]


def test_a_slow_target_holds_up_no_other(visto, visitor, maya, shop):
    shop.stall("POST /notes", times=40)
    for n in range(40):
        note = {"action": "add_note", "payload": {"order_id": "48213", "text": str(n)}}
        maya.post("/intake", {"agent": "support", "source_id": str(n), **note})
    shop.wait_for("POST /notes", 40)

    maya.approve(refund := visitor.submit("refund", order_id="48213", amount="12.50").approval)

    assert visitor.outcome(refund)["approval"]["state"] == "succeeded"
    assert shop.notes == []


@pytest.mark.visto({"limits.messages_per_minute": 0, "limits.message_chars": 100_000})
def test_a_reader_that_stands_still_holds_up_nobody_and_misses_nothing(visto, visitor):
    with socket_to(visto, max_queue=1, max_size=None) as slow:
        slow.send(json.dumps({"type": "hello", "token": visitor.token}))
        for n in range(40):
            visitor.say(f"{n} " + "<" * 99_000)

        numbers = [json.loads(slow.recv(15)).get("seq") for _ in range(81)]

    assert numbers[1:] == [*range(1, 81)]
