import pytest
from playwright.sync_api import expect

from tests.notify.setting import WEBHOOK, ask


@pytest.mark.visto(WEBHOOK)
def test_a_member_turns_a_disabled_webhook_on(visto, shop, inbox, page, audit):
    page.get_by_role("link", name="Deliveries").click()
    visto.webhooks.fail(status=410)
    ask(visto, 1), ask(visto, 2)
    expect(page.get_by_test_id("disabled-webhook")).to_contain_text("answered 410")
    expect(page.get_by_test_id("delivery")).to_have_count(2)
    audit()

    page.get_by_test_id("enable-webhook").click()
    expect(page.get_by_text("No delivery has failed")).to_be_visible()
    assert len(visto.webhooks.calls) == 3
