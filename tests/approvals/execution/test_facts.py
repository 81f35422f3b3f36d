"""The record that the approver sees, and what `require` asks of it."""

import pytest

from tests.approvals.execution.cast import FACTS, REFUND, ask, refund_with, refusal, told, until
from visto.testing import Response

pytestmark = refund_with(facts=FACTS)
THEIRS = "facts.email == visitor.email && sum([params.amount, facts.refunded]) <= facts.total"


def test_the_approver_sees_the_record_and_the_visitor_does_not(visitor, refund, maya, shop):
    assert maya.approval(refund)["facts"] == {"total": 59.9, "refunded": 0, "email": "lucia@example.com"}
    shop.orders["48213"]["status"] = "returned"  # Not among the facts.

    maya.approve(refund)

    assert visitor.outcome()["approval"]["state"] == "succeeded"
    assert [call.method for call in shop.calls] == ["GET", "GET", "POST"]
    assert "lucia@example.com" not in str(visitor.frames)


def test_a_changed_record_returns_the_request_with_the_difference(database, visitor, refund, maya, shop):
    old_page = maya.approval(refund)
    shop.orders["48213"]["refunded"] = 40

    maya.approve(old_page)

    returned = until(maya, refund, state="pending", why="facts_changed")
    assert (returned["previous_facts"]["refunded"], returned["facts"]["refunded"]) == (0, 40)
    assert refusal(maya.approve, old_page) == (409, "stale_version")
    assert shop.refunds == []
    maya.approve(returned)
    maya.wait_for(refund, "succeeded")
    assert told(visitor) == ["receipt", "outcome"]


def test_nothing_is_sent_while_the_record_cannot_be_read(visto, refund, maya, shop):
    shop.fail("GET", 503, times=99)
    maya.approve(refund)
    until(maya, refund, state="approved", why="facts_unreadable")

    visto.clock.advance("16m")

    until(maya, refund, state="pending", why="facts_unreadable")
    assert shop.calls_to("POST") == []


def test_a_read_that_fails_once_only_delays_it(refund, maya, shop):
    shop.hang_up("GET")

    maya.approve(refund)

    maya.wait_for(refund, "succeeded")
    assert [call.method for call in shop.calls] == ["GET", "GET", "GET", "POST"]


def test_a_record_that_is_gone_fails_it(refund, maya, shop):
    del shop.orders["48213"]

    maya.approve(refund)

    assert maya.wait_for(refund, "failed")["why"] == "not_permitted"
    assert shop.calls_to("POST") == []


def test_nothing_is_filed_without_facts(visitor, maya, shop):
    for answer in (Response(500), Response(401), {"renamed": 1}, Response(200, b"<html>")):
        shop.on("GET /orders/{id}", answer)
        assert ask(visitor).error["code"] == "unavailable"
    assert maya.approvals() == []


def test_two_refunds_of_one_order_do_not_both_see_nothing_refunded(database, visto, maya, shop):
    first, second = (ask(visto.visitor("support"), "50").approval for _ in range(2))
    elsewhere = ask(visto.visitor("support"), "5", "48214").approval
    stall = shop.stall("POST /refunds")
    maya.approve(first)
    stall.wait_until_reached()

    maya.approve(second)
    until(maya, second, why="record_busy")
    maya.wait_for(maya.approve(elsewhere), "succeeded")
    stall.release()

    assert until(maya, second, state="pending")["facts"]["refunded"] == 50
    assert shop.orders["48213"]["refunded"] == 50


def test_a_paused_request_holds_its_record_until_it_is_resolved(visto, refund, maya, shop):
    shop.fail("POST /refunds", 504)
    maya.wait_for(maya.approve(refund), "paused")
    second = maya.approve(ask(visto.visitor("support"), "5").approval)
    until(maya, second, why="record_busy")

    maya.resolve(refund, "failed")

    maya.wait_for(second, "succeeded")
    assert [refund["amount"] for refund in shop.refunds] == [5]


@refund_with(require=THEIRS)
def test_nobody_refunds_a_strangers_order_or_more_than_is_left(visitor, lucia, maya, shop):
    shop.orders["48213"] |= {"total": 0.3, "refunded": 0.1}

    refused = [ask(visitor, "0.20"), ask(lucia, "0.20", "77001"), ask(lucia, "0.21")]

    assert [turn.error["code"] for turn in refused] == ["not_allowed"] * 3
    assert maya.approvals() == []
    assert ask(lucia, "0.20").approval["state"] == "pending"


@refund_with(require=THEIRS)
def test_require_is_checked_again_before_sending(lucia, maya, shop):
    refund = ask(lucia, "50").approval
    shop.orders["48213"]["refunded"] = 40
    maya.approve(refund)

    maya.approve(until(maya, refund, state="pending", why="facts_changed"))

    assert maya.wait_for(refund, "failed")["why"] == "not_permitted"
    assert shop.refunds == []


def test_a_requirement_added_since_the_filing_applies(visto, refund, maya, shop):
    visto.restart({f"{REFUND}.require": "params.amount < `10`"})

    maya.approve(refund)

    assert maya.wait_for(refund, "failed")["why"] == "not_permitted"


@refund_with(require=THEIRS)
def test_an_edit_reads_the_facts_anew_and_cannot_get_past_require(lucia, maya):
    refund = ask(lucia).approval

    assert refusal(maya.edit, refund, amount="60") == (422, "not_allowed")
    assert refusal(maya.edit, refund, order_id="77001") == (422, "not_allowed")
    edited = maya.edit(refund, order_id="48214")
    assert (edited["version"], edited["facts"]["total"], edited["previous_facts"]) == (2, 24, None)


@pytest.mark.visto(
    {
        f"{REFUND}.facts": None,
        "agents.support.actions.order_status": {
            "approval": True,
            "require": "response.email == visitor.email",
        },
    }
)
def test_an_approved_read_still_shows_no_strangers_record(lucia, maya):
    own, other = (lucia.submit("order_status", order_id=id).approval for id in ("48214", "77001"))

    maya.approve(own), maya.approve(other)

    assert lucia.outcome(own)["text"].endswith("Order 48214 is shipped.")
    assert lucia.outcome(other)["approval"]["state"] == "failed"
    assert maya.approval(other)["result"] is None
