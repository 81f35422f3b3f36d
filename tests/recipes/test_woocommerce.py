"""The recipe of docs/woocommerce.md."""

import pytest

from tests.approvals.execution.cast import refusal, until, verdicts
from tests.notify.setting import rows
from tests.recipes.pages import ANN, JOANN, offered, serve, settled, signed_in
from tests.recipes.woocommerce import MUG, SHIPPING, WooCommerce, error
from visto.db.tables import Version

REFUNDS = "POST /orders/{id}/refunds"


@pytest.fixture
def visto(tmp_path):
    with serve("woocommerce", tmp_path) as visto:
        yield visto


@pytest.fixture(autouse=True)
def shop(visto):
    return WooCommerce(visto.api(), {71: ANN, 72: JOANN})


@pytest.fixture
def ann(visto):
    return signed_in(visto)


def ask(visitor, order=71, quantity=2):
    return visitor.submit("refund", order=order, items=[{"line_item_id": MUG, "quantity": quantity}])


def test_a_guest_picks_an_item_and_gets_its_price_back(visto, shop, maya):
    guest = visto.visitor()
    guest.say("I want my money back")
    assert guest.prove(ANN, visto.mail).form["action"] == "refund"
    assert offered(guest, "refund", "order") == {"71": "#71 · 2026-12-01 · 44.70 EUR"}
    items = offered(guest, "refund", "items.line_item_id", order="71")
    assert items == {str(MUG): "Mug", str(SHIPPING): "Flat rate"}

    done = settled(maya, ask(guest, quantity=1).approval)

    assert (done["state"], shop.paid(71)) == ("succeeded", ["19.90"])
    assert "more than is left" in ask(guest).error["message"]


def test_a_strangers_order_is_like_a_missing_one(visto, ann):
    assert offered(ann, "refund", "items.line_item_id", order=72) == {}
    for quantity in (1, 5):
        assert ask(ann, 72, quantity).error["fields"] == ask(ann, 99, quantity).error["fields"]
    assert ann.submit("cancel", order=72).error["fields"].keys() == {"order"}
    assert not ask(visto.visitor()).approvals
    assert visto.api().calls_to("POST") == []


def test_a_member_cannot_move_a_refund_to_a_strangers_order(ann, maya):
    assert refusal(maya.edit, ask(ann).approval, order=72) == (422, "invalid")


def test_an_older_store_gets_no_refund_of_nothing(visto, ann):
    visto.api().on("POST /orders/{id}/refunds/preview", error(404, "rest_no_route"))

    assert ask(ann).error["code"] == "not_allowed"


def test_a_lost_reply_is_reconciled(visto, ann, shop, maya):
    visto.api().hang_up(REFUNDS)

    done = settled(maya, ask(ann).approval)

    assert (done["state"], verdicts(done), shop.paid(71)) == ("succeeded", ["unknown"], ["39.80"])


def test_a_throttled_refund_is_sent_again(visto, ann, shop, maya):
    visto.api().fail(REFUNDS, 429)

    assert (verdicts(settled(maya, ask(ann).approval)), shop.paid(71)) == (["unsent", "succeeded"], ["39.80"])


def test_a_gateways_error_pauses_and_another_refund_is_no_proof(ann, shop, maya):
    shop.is_gateway_up = False
    shop.refunds[71].append({"id": 1, "amount": "39.80", "reason": "", "refunded_payment": True})

    paused = settled(maya, ask(ann).approval)

    assert (paused["state"], verdicts(paused)) == ("paused", ["unknown"])


def test_a_refund_that_waits_for_the_gateway_is_not_sent_again(visto, ann, shop, maya):
    request = ask(ann).approval
    shop.refunds[71].append(refund := {"id": 1, "reason": request["id"], "refunded_payment": False})
    visto.api().fail(REFUNDS, 504)

    assert refusal(maya.resolve, settled(maya, request), "retry") == (409, "still_pending")
    refund["refunded_payment"] = True
    visto.clock.advance("1h")
    assert verdicts(maya.wait_for(request, "succeeded")) == ["unknown"]


def test_an_item_that_the_shop_has_refunded_meanwhile_is_not_paid_again(ann, shop, maya):
    request = ask(ann, quantity=1).approval
    shop.left[71][MUG] = 1

    until(maya, maya.approve(request), state="pending", why="facts_changed")

    assert shop.paid(71) == []


def test_refunds_of_different_items_of_one_order_take_turns(visto, ann, shop, maya):
    first, second = ask(ann, quantity=2).approval, ask(signed_in(visto), quantity=1).approval
    slow = visto.api().stall(REFUNDS)
    maya.approve(first)
    visto.api().wait_for(REFUNDS)

    maya.approve(second)
    slow.release()

    until(maya, second, state="failed", why="not_permitted")
    assert shop.paid(71) == ["39.80"]
    assert len({version.facts_key for version in rows(visto, Version)}) == 1


def test_only_an_unpaid_order_is_cancelled(visto, ann, shop, maya):
    assert "has been paid" in ann.submit("cancel", order=71).error["message"]
    shop.orders[71] |= {"status": "on-hold", "date_paid": None}
    visto.api().hang_up("PUT")

    done = settled(maya, ann.submit("cancel", order=71).approval)

    assert (done["state"], shop.orders[71]["status"]) == ("succeeded", "cancelled")
