"""No one address uses up the day's model turns."""

import json

import pytest
from websockets.sync.client import connect

pytestmark = pytest.mark.visto({"limits.model_turns_per_day": 20, "server.trusted_proxies": ["127.0.0.1"]})


def ask_from(visto, address):
    """Whether the model answers a new visitor, who comes through a proxy."""
    url = f"ws{visto.url.removeprefix('http')}/ws/helper"
    with connect(url, additional_headers={"X-Forwarded-For": address}, proxy=None) as socket:
        socket.send(json.dumps({"type": "hello"}))
        socket.send(json.dumps({"type": "message", "id": "m1", "text": "How long does shipping take?"}))
        while (frame := json.loads(socket.recv(15))).get("role") != "agent":
            pass
        return frame["text"] == "OK."


def test_an_office_gets_half_and_the_rest_is_kept_for_others(database, visto, model, maya):
    assert [ask_from(visto, "203.0.113.1") for _ in range(21)] == [True] * 10 + [False] * 11
    assert [ask_from(visto, "203.0.113.2") for _ in range(3)] == [True, True, False]

    for number in range(3):
        maya.post("/intake", {"agent": "helper", "source_id": f"t{number}", "text": "Hi"}).raise_for_status()
    model.wait_for(15)

    visto.clock.advance("1d")
    assert ask_from(visto, "203.0.113.1")
