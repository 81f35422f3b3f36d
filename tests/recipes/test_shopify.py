"""The recipe of docs/shopify.md."""

from decimal import Decimal

import pytest

from tests.approvals.execution.cast import refusal, until, verdicts
from tests.recipes.pages import ANN, JOANN, offered, serve, settled, signed_in
from tests.recipes.shopify import MUG, TEA, THROTTLED, Order, Shopify
from visto.testing import Response

BROKE = {"data": None, "errors": [{"message": "Error", "extensions": {"code": "INTERNAL_SERVER_ERROR"}}]}


@pytest.fixture
def visto(tmp_path):
    with serve("shopify", tmp_path) as visto:
        yield visto


@pytest.fixture
def order():
    return Order(1001, "Ann@example.com")


@pytest.fixture(autouse=True)
def shop(visto, order):
    visto.api().on("POST /graphql.json", shop := Shopify(order, Order(1002, JOANN)))
    return shop


@pytest.fixture
def ann(visto):
    return signed_in(visto)


def ask(visitor, order_id, quantity=1):
    return visitor.submit("refund", order=order_id, items=[{"lineItemId": MUG, "quantity": quantity}])


def test_a_guest_picks_an_item_and_each_payment_gets_its_share(visto, order, maya):
    guest = visto.visitor()
    guest.say("I want my money back")
    assert guest.prove(ANN, visto.mail).form["action"] == "refund"
    assert offered(guest, "refund", "order") == {order.id: "#1001 · 2026-12-01"}
    assert offered(guest, "refund", "items.lineItemId", order=order.id) == {MUG: "Mug", TEA: "Tea"}

    done = settled(maya, ask(guest, order.id).approval)

    assert (done["state"], done["facts"]["amount"], done["facts"]["currency"]) == ("succeeded", 19.9, "CHF")
    assert [(one["to"], one["amount"]) for one in order.paid_back] == [("gift", "10"), ("card", "9.90")]
    assert "more than is left" in ask(guest, order.id, 2).error["message"]


def test_a_strangers_order_is_like_a_missing_one(visto, ann, order):
    theirs, missing = "gid://shopify/Order/1002", "gid://shopify/Order/9"

    assert offered(ann, "refund", "items.lineItemId", order=theirs) == {}
    for quantity in (1, 5):
        assert ask(ann, theirs, quantity).error["fields"] == ask(ann, missing, quantity).error["fields"]
    assert ann.submit("cancel", order=theirs).error["fields"].keys() == {"order"}
    assert not ask(visto.visitor(), order.id).approvals


@pytest.mark.parametrize(
    ("when", "reply", "attempts"),
    [
        ("in_place_of_mutation", THROTTLED, ["unsent", "succeeded"]),
        ("in_place_of_mutation", Response(502), ["unknown", "succeeded"]),
        ("after_mutation", Response(502), ["unknown"]),
        ("after_mutation", BROKE, ["unknown"]),
    ],
)
def test_trouble_on_the_way_pays_once(ann, order, shop, maya, when, reply, attempts):
    getattr(shop, when).append(reply)

    done = settled(maya, ask(ann, order.id, 2).approval)

    assert (done["state"], verdicts(done), order.refunded) == ("succeeded", attempts, Decimal("39.80"))


def test_the_same_item_asked_for_in_two_chats_is_paid_once(visto, order, maya):
    first, second = (ask(signed_in(visto), order.id, 2).approval, ask(signed_in(visto), order.id).approval)
    settled(maya, first)

    until(maya, maya.approve(second), state="failed", why="not_permitted")

    assert order.refunded == Decimal("39.80")


def test_what_shopify_refuses_fails(ann, order, shop, maya):
    shop.refusal = "The order is locked"

    for turn in (ask(ann, order.id), ann.submit("cancel", order=order.id)):
        assert settled(maya, turn.approval)["state"] == "failed"


def test_a_pending_payment_is_awaited(visto, ann, order, shop, maya):
    shop.card_status = "PENDING"

    paused = settled(maya, ask(ann, order.id, 2).approval)

    assert paused["why"] == "still_pending"
    assert refusal(maya.resolve, paused, "retry")[0] == 409
    order.paid_back[-1]["status"] = "SUCCESS"
    visto.clock.advance("1h")
    assert verdicts(maya.wait_for(paused, "succeeded")) == ["unknown"]


def test_a_failed_payment_is_not_called_done(ann, order, shop, maya):
    shop.card_status = "FAILURE"

    assert (settled(maya, ask(ann, order.id).approval)["state"], len(order.refunds)) == ("paused", 1)


def test_what_was_paid_by_bank_transfer_is_left_to_the_team(ann, order):
    order.transactions[1]["manualPaymentGateway"] = True

    for turn in (ask(ann, order.id), ann.submit("cancel", order=order.id)):
        assert "the way you paid" in turn.error["message"]


@pytest.mark.parametrize(("card_status", "state"), [("SUCCESS", "succeeded"), ("FAILURE", "paused")])
def test_a_cancellation_is_done_once_its_job_has_paid(visto, ann, order, shop, maya, card_status, state):
    shop.card_status = card_status
    request = maya.approve(ann.submit("cancel", order=order.id).approval)
    until(maya, request, state="uncertain", why="not_in_record")

    shop.run_job()
    visto.clock.advance("11s")

    maya.wait_for(request, state)
    assert "already been cancelled" in signed_in(visto).submit("cancel", order=order.id).error["message"]


def test_a_shipped_order_is_not_cancelled(ann, order):
    order.displayFulfillmentStatus = "PARTIALLY_FULFILLED"

    assert "too late" in ann.submit("cancel", order=order.id).error["message"]
