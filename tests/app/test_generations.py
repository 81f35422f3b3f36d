"""A new configuration meets open sockets, waiting requests and work under way."""

import gc
import weakref
from datetime import timedelta

import httpx2
import pytest

from visto.agent import Turns
from visto.notify import Dispatcher
from visto.testing import wait_until

REFUND = "agents.support.actions.refund"


def test_an_open_socket_and_a_waiting_request_get_the_new_credentials(visto, visitor, refund, maya, shop):
    visto.reload({"connections.shop.headers.X-Shop": "second", f"{REFUND}.params.amount.max": "20"})

    assert visitor.submit("refund", order_id="48214", amount="21").error["code"] == "invalid"
    maya.approve(refund)

    assert visitor.outcome(refund)["approval"]["state"] == "succeeded"
    assert [call.headers["x-shop"] for call in shop.calls_to("POST /refunds")] == ["second"]


def test_an_approval_does_not_cover_a_changed_call(visto, refund, maya, shop):
    visto.reload({f"{REFUND}.path": "/payouts"})

    maya.approve(refund)

    wait_until(lambda: maya.approval(refund)["version"] == 2)
    assert maya.approval(refund)["state"] == "pending"
    assert not shop.calls_to("POST /payouts") + shop.calls_to("POST /refunds")


def test_a_call_under_way_ends_once_although_its_action_is_gone(database, visto, visitor, refund, maya, shop):
    paying = shop.stall("POST /refunds")
    maya.approve(refund)
    paying.wait_until_reached()

    visto.reload({REFUND: None})
    visto.reload({"limits.message_chars": 100})
    paying.release()

    assert visitor.outcome(refund)["approval"]["state"] == "succeeded"
    assert len(shop.calls_to("POST /refunds")) == 1


def test_a_shutdown_waits_for_a_call_from_before_a_reload(visto, refund, maya, shop):
    paying = shop.stall("POST /refunds")
    maya.approve(refund)
    paying.wait_until_reached()
    visto.reload({"limits.message_chars": 100})

    paying.release()
    visto.restart()

    assert maya.approval(refund)["state"] == "succeeded"


def test_a_turn_under_way_is_not_cut_short_and_the_next_has_the_new_settings(visto, model, monkeypatch):
    monkeypatch.setattr(Turns, "grace", timedelta())
    visitor, thinking = visto.visitor("helper"), model.stall("We sell pans.")
    visitor.send({"type": "message", "id": "first", "text": "What do you sell?"})
    thinking.wait_until_reached()

    visto.reload({"agents.helper.instructions": "You sell bicycles."})
    assert visto.visitor("support").say("Hello").messages
    thinking.release()
    visitor.wait_for("message", text="We sell pans.")
    visitor.idle()
    model.say("Bicycles.")

    assert visitor.say("And now?").text == "Bicycles."
    assert ["You sell bicycles." in str(prompt) for prompt in model.prompts] == [False, True]


def test_agents_come_and_go(visto, visitor):
    stays = visto.visitor("helper")

    visto.reload({"agents.support": None, "agents.sales.name": "Sam", "agents.helper.model": None})

    assert visitor.closed() == 1012
    assert stays.say("Hello").messages
    assert visto.visitor("sales").say("Hello").messages
    assert httpx2.get(f"{visto.url}/widget/agents/sales").json()["name"] == "Sam"
    assert httpx2.get(f"{visto.url}/widget/agents/support").status_code == 404


@pytest.mark.visto({"agents.support.origins": ["https://old.example.com", "https://example.com"]})
def test_a_site_that_is_taken_off_the_list_loses_its_sockets(visto):
    gone, stays = (visto.visitor(origin=f"https://{host}") for host in ("old.example.com", "example.com"))
    silent = visto.socket(origin="https://old.example.com")

    visto.reload({"agents.support.origins": ["https://example.com"]})
    silent.send({"type": "hello"})

    assert (gone.closed(), silent.closed()) == (1012, 1012)
    assert stays.say("Hello").messages


def test_a_new_identity_secret_ends_the_sockets_of_the_old_one(visto, lucia, visitor):
    visto.reload({"agents.support.name": "Anna"})
    assert lucia.say("Hello").messages

    visto.reload({"agents.support.identity_secret": "another secret, of at least 32 bytes"})

    assert lucia.closed() == 4002
    assert visitor.say("Hello").messages
    assert lucia.reconnect(identity=visto.identity("lucia"))["seq"] == 2


def test_limits_follow_and_open_sockets_still_count(visto, visitor):
    visto.reload({"limits.sockets_per_address": 1, "limits.message_chars": 5})

    assert visitor.say("Good morning").error["code"] == "too_long"
    assert visto.socket().closed() == 1013


@pytest.mark.visto({"roles.clerk.permissions": ["read", "decide"]})
def test_a_role_loses_a_permission(visto, refund):
    clerk = visto.member("clerk@example.com", "clerk")
    assert clerk.approvals()

    visto.reload({"roles.clerk.permissions": ["read"]})

    assert clerk.post(f"/approvals/{refund['id']}/approve", {"version": 1}).status_code == 403


def test_the_way_of_matching_changes_both_ways(visto):
    def understands():
        return any(
            "form" in message for message in visto.visitor().say("Quero o meu dinheiro de volta").messages
        )

    assert understands()
    visto.reload({"server.matching": "spelling"})
    assert not understands()
    visto.reload({"server.matching": "meaning"})
    assert understands()


def test_settings_that_cannot_start_leave_the_old_ones_working(visto, visitor, maya, monkeypatch):
    with monkeypatch.context() as broken, pytest.raises(TypeError):
        broken.setattr(Dispatcher, "running", None)
        visto.reload({REFUND: None})

    refund = visitor.submit("refund", order_id="48213", amount="12.50").approval
    maya.approve(refund)

    assert visitor.outcome(refund)["approval"]["state"] == "succeeded"


def test_an_open_socket_does_not_keep_an_old_index_in_memory(visto):
    visto.reload({"agents.support.name": "Anna"})
    visitor = visto.visitor()
    visitor.say("How long does delivery take?")
    old = weakref.ref(visto._serving._app._generations.current.services.indexes)

    visto.reload({"agents.support.name": "Hanna"})

    wait_until(lambda: (gc.collect(), old() is None)[1])
    assert visitor.say("Hello").messages
