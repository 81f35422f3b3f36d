"""A paused request goes on asking the target, and no resolution ignores the answer."""

import pytest

from tests.approvals.execution.cast import FACTS, REFUND, refund_with, refusal, told, until
from visto.testing import wait_until

SEARCH = {"path": "/refunds?key={idempotency_key}", "find": "response.items[0]"}


@pytest.fixture
def lost(refund, maya, shop):
    """Paused, with nothing to find yet."""
    shop.on("GET /refunds", lambda _: {"items": shop.refunds})
    shop.fail("POST /refunds", 504)
    maya.approve(refund)
    return maya.wait_for(refund, "paused")


def pay_late(shop):
    shop.refunds.append({"id": "re_1"})
    shop.orders["48213"]["refunded"] = 12.5


@refund_with(reconcile=SEARCH)
def test_a_late_payment_is_found_without_a_member(database, visto, visitor, lost, maya, shop):
    visto.clock.advance("1m")
    first = wait_until(lambda: maya.approval(lost)["checked_at"], "a check")
    pay_late(shop)

    visto.clock.advance("1h")

    assert maya.wait_for(lost, "succeeded")["checked_at"] == first
    assert told(visitor) == ["receipt", "notice", "outcome"]
    assert len(shop.calls_to("POST")) == 1


@refund_with(facts=FACTS)
def test_the_card_follows_the_record(visto, lost, maya, shop):
    pay_late(shop)

    visto.clock.advance("1m")

    now = until(maya, lost, version=lost["version"] + 1)
    assert (now["state"], now["previous_facts"]["refunded"], now["facts"]["refunded"]) == ("paused", 0, 12.5)
    assert now["checked_at"] > lost["checked_at"]


@refund_with(reconcile=SEARCH)
def test_a_paid_visitor_is_not_told_that_it_failed(visitor, lost, maya, shop):
    pay_late(shop)

    assert refusal(maya.resolve, lost, "failed") == (409, "carried_out")
    assert visitor.outcome()["approval"]["state"] == "succeeded"


@refund_with(facts=FACTS, idempotent=False)
@pytest.mark.parametrize("resolution", ["failed", "retry"])
def test_a_record_that_has_just_changed_must_be_looked_at_first(resolution, lost, maya, shop):
    pay_late(shop)

    assert refusal(maya.resolve, lost, resolution) == (409, "stale_version")
    assert (maya.approval(lost)["facts"]["refunded"], len(shop.calls_to("POST"))) == (12.5, 1)


@refund_with(facts=FACTS)
def test_a_changed_record_does_not_hold_up_saying_that_it_happened(lost, maya, shop):
    pay_late(shop)

    assert maya.resolve(lost, "succeeded")["state"] == "succeeded"


@refund_with(reconcile=SEARCH, facts=FACTS)
def test_a_member_decides_when_the_target_is_down(lost, maya, shop):
    shop.down()

    assert maya.resolve(lost, "failed")["state"] == "failed"


@refund_with(approvers=["owner"])
def test_a_removed_action_keeps_its_approvers(visto, paused, maya, omar):
    visto.restart({REFUND: None})
    its_like = {"connection": "shop", "method": "POST", "path": "/refunds"}

    assert refusal(omar.resolve, paused, "failed") == (403, "forbidden")
    made = omar.post("/agents/support/actions", {"name": "refund", "definition": its_like})
    assert (made.status_code, made.json()["code"]) == (403, "not_an_approver")
    assert maya.resolve(paused, "succeeded")["state"] == "succeeded"


def test_a_removed_action_that_anyone_decided_stays_so(visto, paused, omar):
    visto.restart({REFUND: None})

    assert omar.resolve(paused, "succeeded")["state"] == "succeeded"
