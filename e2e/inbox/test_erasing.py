"""An erasure reaches the pages that colleagues have open."""

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize(
    "path", ["conversations/{chat}", "conversations", "approvals", "approvals/{request}"]
)
def test_a_visitors_data_leaves_a_colleagues_open_page(visto, page, maya, lucia, path):
    refund = lucia.submit("refund", order_id="48213", amount="12.50").approval
    visto.inbox(page, visto.member("omar@example.com", "editor", ["support"]))
    page.goto(f"{visto.url}/inbox/{path.format(chat=lucia.conversation, request=refund['id'])}")
    expect(page.locator("body")).to_have_attribute("data-connected", "true")
    maya.reject(refund)
    expect(page.get_by_test_id("pending-count")).not_to_have_text("1")
    expect(page.locator("main")).to_contain_text("48213")

    assert maya.http.delete("/visitor", params={"agent": "support", "id": "lucia"}).status_code == 204
    expect(page.locator("body")).not_to_contain_text("48213")
    expect(page.locator("body")).not_to_contain_text("Lucía")
