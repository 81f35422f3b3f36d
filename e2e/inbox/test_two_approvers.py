import pytest
from playwright.sync_api import expect

REFUND = "agents.support.actions.refund"
FACTS = {"action": "order_status", "pick": "{refunded: response.refunded}"}
ADDED = "response.refunded == sum([facts.refunded, params.amount])"

pytestmark = pytest.mark.visto({REFUND: {"second_approval": True, "facts": FACTS, "verify": ADDED}})


def test_a_card_shows_who_has_approved_and_who_is_awaited(
    visto, inbox, page, audit, refund, maya, omar, shop
):
    card = inbox.request()
    expect(card.get_by_test_id("awaited")).to_have_text(f"Can approve: {maya.email} and {omar.email}.")

    card.get_by_test_id("approve").click()

    expect(card.get_by_test_id("approved-by")).to_have_text(f"Approved by {maya.email}.")
    expect(card.get_by_test_id("awaited")).to_have_text(f"Can approve: {omar.email}.")
    expect(card.get_by_test_id("approve")).to_have_count(0)
    audit()
    page.goto(f"{visto.url}/inbox/insights")
    expect(page.get_by_test_id("half-approved")).to_contain_text(f"Can approve: {omar.email}.")
    audit()
    assert shop.refunds == []

    page.goto(f"{visto.url}/inbox/approvals")
    omar.approve(refund)
    expect(inbox.decision(state="succeeded")).to_contain_text(f"Decided by {maya.email} and {omar.email}")


def test_a_pause_for_the_record_is_no_late_confirmation(visto, inbox, page, refund, maya, omar, shop):
    shop.on("POST /refunds", {"id": "re_1"})
    maya.approve(refund)
    maya.wait_for(omar.approve(refund), "uncertain")
    visto.clock.advance("11s")
    paused = maya.wait_for(refund, "paused")
    maya.resolve(paused, "retry")

    page.goto(f"{visto.url}/inbox/approvals/{refund['id']}")

    expect(page.get_by_test_id("warning")).to_have_count(1)
    expect(page.get_by_test_id("warning")).to_contain_text("the record has not shown it yet")
    expect(page.get_by_test_id("signatures")).to_contain_text("Two members must agree to send it again.")
    expect(page.get_by_test_id("resolve-retry")).to_have_count(0)
