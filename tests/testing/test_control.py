"""`visto test-server` and its control API."""

import json
import re
import socket
from contextlib import closing
from pathlib import Path

import httpx2
import pytest

from tests.cast.commands import refusal_of, running
from visto.testing import Member, Visitor, wait_until
from visto.testing.control import ROUTES

TESTS = Path(__file__).parents[1]
CAST = TESTS / "cast" / "visto.toml"


@pytest.fixture(scope="module")
def addresses():
    with running("test-server", "-c", CAST, "--port", 0, "--control-port", 0) as process:
        yield json.loads(process.stdout.readline())


@pytest.fixture
def control(addresses):
    with httpx2.Client(base_url=addresses["control"], trust_env=False, verify=False, timeout=60) as client:
        client.do = lambda path, /, **fields: client.post(path, json=fields).raise_for_status().json()
        assert client.do("/reset")["url"] == addresses["url"]
        yield client


def visitor_of(addresses, agent="support", **hello):
    (visitor := Visitor(f"ws{addresses['url'][4:]}/ws/{agent}")).hello(**hello)
    return closing(visitor)


def member_of(addresses, control):
    added = control.do("/members")
    return closing(Member(addresses["url"], added["email"], added["token"]))


def test_a_suite_scripts_the_model_moves_the_clock_and_reads_what_was_sent(addresses, control):
    mail = {"url": "${SMTP}", "from": "${SENDER}"}
    control.do("/reset", settings={"mail": mail, "agents.helper.notify.slack": "${SLACK}"})
    control.do("/model", tools=[{"name": "refund", "arguments": {"order_id": "48213", "amount": 5}}])
    control.do("/model", text="I have asked.")
    identity = control.do("/identities", sub="lucia", agent="helper", name="Lucía")["identity"]
    with (
        member_of(addresses, control) as owner,
        visitor_of(addresses, "helper", identity=identity) as visitor,
    ):
        assert "I have asked." in visitor.say("Refund 5 € of 48213").text
        assert wait_until(lambda: control.get("/mail").json())[0]["to"] == [owner.email]
        assert wait_until(lambda: control.get("/apis/@slack/calls").json())[0]["path"] == "/helper"
        control.do("/clock", advance="24h")
        assert visitor.outcome()["approval"]["state"] == "expired"
    assert "Refund 5 €" in control.get("/model/prompts").json()[0]["text"]

    control.do("/reset")

    with member_of(addresses, control) as owner:
        assert owner.approvals() == control.get("/mail").json() == control.get("/model/prompts").json() == []


def test_a_suite_makes_the_api_misbehave(addresses, control):
    control.do("/apis/shop/on", route="GET /orders/{id}", body={"status": "packed"})
    with visitor_of(addresses) as visitor:
        for fault in ("fail", "hang_up", "down"):
            control.do(f"/apis/shop/{fault}")
            assert "could not look that up" in visitor.say("Where is my order 48213?").text
        control.do("/apis/shop/up")
        control.do("/apis/shop/stall")
        visitor.send({"type": "message", "id": "held", "text": "Where is my order 48214?"})
        (call,) = wait_until(lambda: control.get("/apis/shop/calls?route=/orders/48214").json())
        control.do("/apis/shop/release")
        visitor.wait_for("message", text="Order 48214 is packed.")
    assert call["headers"]["authorization"] == "Bearer shop-token-for-tests"


def test_a_suite_answers_for_a_handler(addresses, control):
    action = {"handler": "stock:count", "effect": "read", "answer": "There are {result.left}."}
    control.do("/reset", settings={"agents.support.actions.stock": action})
    control.do("/handlers/stock:count/returns", value={"left": 7})
    with visitor_of(addresses) as visitor:
        assert visitor.submit("stock").text == "There are 7."
    assert control.get("/handlers/stock:count/calls").json() == [{}]


def test_mistakes_are_named_and_the_server_stays_up(addresses, control):
    for path, body, status, cause in [
        ("/clock", '{"advance": "soon"}', 422, "write a duration"),
        ("/clock", '{"by": "1h"}', 422, "advance"),
        ("/clock", "[1", 422, "JSON object"),
        ("/apis/shpo/on", "", 404, 'Did you mean "shop"'),
        ("/apis/shop/on", '{"route": "refunds"}', 422, "Write a route"),
        ("/members", '{"role": "boss"}', 422, 'No role "boss"'),
        ("/reset", '{"settings": {"agents.support.nmae": 1}}', 422, "unknown key"),
        ("/reset", '{"settings": {"agents": 1}}', 422, "write a table"),
        ("/nothing", "", 404, "POST /reset"),
    ]:
        answer = control.post(path, content=body)
        assert (answer.status_code, cause in answer.json()["error"]) == (status, True), answer.text
    assert control.get(f"{addresses['url']}/healthz").status_code == 200


def test_no_web_page_reaches_it(addresses, control):
    assert control.post("/members", headers={"Origin": "https://example.com"}).status_code == 403
    assert control.get("/mail", headers={"Host": "example.com"}).status_code == 403
    assert control.post(f"{addresses['url']}/clock", json={"advance": "1h"}).status_code == 404


def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} " in refusal_of("test-server", "-c", CAST, "--port", 0, "--control-port", port)


def test_the_manual_lists_every_route():
    manual = (
        (TESTS.parent / "docs" / "testing-typescript.md")
        .read_text(encoding="utf-8")
        .partition("| Route |")[2]
    )
    routes = {re.sub(r"\{(\w+)\}", lambda name: name[1].upper(), route) for route in ROUTES}
    assert set(re.findall(r"`((?:GET|POST) /[^`]*)`", manual)) == routes
