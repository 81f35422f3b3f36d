import json
from contextlib import ExitStack, closing
from urllib.parse import urlencode

import pytest
from starlette.applications import Starlette

from tests.notify.setting import REFUND, ask, fetch
from tests.notify.slack_app.setting import SIGNED, SOCKET, on_both_transports, trail
from visto.app import App
from visto.testing import wait_until
from visto.testing.http import Port
from visto.testing.serving import Serving

signed, over_a_socket = pytest.mark.visto(SIGNED), pytest.mark.visto(SOCKET)


@on_both_transports
def test_approving_pays_once_however_often_it_is_delivered(
    visto, slack, as_maya, maya, visitor, refund, shop
):
    press = as_maya.press(slack.message(refund), "approve")
    slack.deliver(press), slack.deliver(press)

    assert visitor.outcome(refund)["approval"]["state"] == "succeeded"
    done = slack.message(refund, "Carried out: Refund")
    assert "Approved by maya@example.com." in done.text and not done.buttons
    assert [step for step in trail(maya, refund) if step[2]] == [(maya.email, "approved", "slack")]
    visto.stop()
    assert (len(shop.refunds), len(slack.messages), as_maya.told) == (1, 1, [])


@on_both_transports
def test_rejecting_asks_for_a_reason(slack, as_maya, maya, visitor, refund):
    dialog = as_maya.dialog(as_maya.press(slack.message(refund), "reject"))
    assert maya.approval(refund)["state"] == "pending"

    assert as_maya.submit(dialog, "It was <used> & washed.") is None
    assert "washed" in visitor.outcome(refund)["text"]
    assert "The team’s reason: It was <used> & washed." in slack.message(refund, "Rejected by maya").text
    assert (maya.email, "rejected", "slack") in trail(maya, refund)


@on_both_transports
def test_a_dialog_that_is_out_of_date_says_so_and_stays_open(slack, as_maya, maya, refund):
    dialog = as_maya.dialog(as_maya.press(slack.message(refund), "reject"))
    maya.edit(refund, order_id="48213", amount="5")

    assert "has changed since you saw it" in as_maya.submit(dialog, "Too much.")
    assert maya.approval(refund)["state"] == "pending"


@on_both_transports
def test_a_slow_slack_is_acknowledged_and_no_press_is_lost(visto, slack, as_maya, maya, shop, monkeypatch):
    for name in ("BEFORE_DIALOG", "BEFORE_CLOSING"):
        monkeypatch.setattr(f"visto.notify.slack_app.presses.{name}", 0.01)
    yes, no = ask(visto, 1), ask(visto, 2)
    slow = slack.stall("/api/users.info", times=3)

    as_maya.approve(slack.message(yes))
    as_maya.reject(slack.message(no), "No.")
    slack.wait_for("/api/users.info", 3)
    visto.reload({})
    assert [one["state"] for one in maya.approvals()] == ["pending", "pending"]
    slow.release()

    maya.wait_for(yes, "succeeded"), maya.wait_for(no, "rejected")


@signed
def test_only_fresh_requests_with_slacks_signature_count(visto, slack, as_maya, maya, refund):
    message = slack.message(refund)
    press = {"type": "block_actions", "user": {"id": as_maya.id}, "actions": [message.buttons["approve"]]}
    body = urlencode({"payload": json.dumps(press)}).encode()
    headers = slack.signed(body)

    def status(content=body, headers=None):
        return fetch("POST", slack.request_url, content=content, headers=headers).status_code

    assert status() == status(body + b"&", headers) == 401
    for odd in ("soon", "9" * 400, str(int(headers["X-Slack-Request-Timestamp"]) + 1)):
        assert status(headers=headers | {"X-Slack-Request-Timestamp": odd}) == 401
    visto.clock.advance("6m")
    assert status(headers=headers) == 401
    large = body + b"&" + b"x" * 300_000
    assert status(large, slack.signed(large)) == 413
    odd_ones = {b"": 400, b"payload=%7B": 400, b"payload=[1]": 200, b'payload={"type":"block_actions"}': 200}
    assert {odd: status(odd, slack.signed(odd)) for odd in odd_ones} == odd_ones
    assert slack.calls_to("/api/users.info") == []

    assert status(headers=slack.signed(body)) == 200
    maya.wait_for(refund, "succeeded")


@over_a_socket
def test_without_a_signing_secret_there_is_no_route(visto):
    assert fetch("POST", f"{visto.url}/slack/actions").status_code == 404


@signed
def test_it_works_when_mounted_under_a_path(visto, slack, as_maya, refund):
    message = slack.message(refund)
    visto.stop()
    chat = App(visto.config)
    host = Starlette(lifespan=chat.lifespan)
    host.mount("/chat", chat)
    with ExitStack() as opened:
        port = opened.enter_context(closing(Port()))
        opened.callback(Serving(host, port.number).stop)
        slack.request_url = f"{port.url}/chat/slack/actions"

        as_maya.approve(message)
        assert slack.message(refund, "Carried out")


@over_a_socket
def test_the_socket_is_opened_again(visto, slack, as_maya, maya, shop, monkeypatch):
    monkeypatch.setattr("visto.notify.slack_app.socket_mode.FIRST_PAUSE", 0.01)
    wait_until(lambda: slack.sockets.open)
    slack.sockets.warn()
    wait_until(lambda: len(slack.sockets.open) == 2, "the next connection, beside the old one")

    slack.fail("/api/apps.connections.open", 503, times=2)
    slack.sockets.drop()
    as_maya.approve(slack.message(refund := ask(visto)))

    maya.wait_for(refund, "succeeded")
    assert slack.sockets.opened == 3


@over_a_socket
def test_the_socket_follows_a_reload(visto, slack, as_omar, maya, refund):
    wait_until(lambda: slack.sockets.open)
    visto.reload({f"{REFUND}.approvers": ["owner"]})
    wait_until(lambda: (slack.sockets.opened, len(slack.sockets.open)) == (2, 1))
    as_omar.approve(slack.message(refund))
    assert "Your role" in as_omar.wait_until_told()

    visto.reload({"slack.app_token": None, "slack.signing_secret": "now"})
    wait_until(lambda: not slack.sockets.open, "the socket to close")
    slack.user(maya.email).approve(slack.message(refund))
    maya.wait_for(refund, "succeeded")
