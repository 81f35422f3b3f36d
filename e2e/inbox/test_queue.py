import pytest
from playwright.sync_api import expect

from tests.cast.queue import file_refunds

PHONE = {"viewport": {"width": 360, "height": 740}, "locale": "de", "has_touch": True, "is_mobile": True}

# Acts in the very moment at which the page has changed, as a finger already on its way would.
AT_THE_NEXT_CHANGE = """([selector, wanted]) => document.addEventListener("inbox:refreshed", () => {
  if (!document.querySelector(wanted) || document.body.dataset.acted) return;
  document.querySelector(selector).click();
  document.body.dataset.acted = document.querySelectorAll("[data-busy], [data-awaited]").length;
})"""


def card(page):
    return page.locator("#opened:not([inert]) article")


@pytest.mark.browser_context_args(**PHONE)
def test_among_500_a_request_is_found_and_decided_on_a_phone_in_three_taps(visto, page, maya, shop, audit):
    filed = file_refunds(visto, 500)
    shop.on("POST /refunds", {"id": "re_1"})
    inbox = visto.inbox(page, maya)
    expect(inbox.pending_count).to_have_text("500")
    expect(card(page)).to_be_hidden()

    page.get_by_test_id("search").tap()
    page.keyboard.type("10377")
    expect(page.locator("[data-row]")).to_have_count(1)
    audit()
    page.locator("[data-row]").tap()
    expect(card(page)).to_contain_text("18,50")
    expect(page.get_by_test_id("approve")).to_be_in_viewport(ratio=1)
    audit()
    page.get_by_test_id("approve").tap()

    assert shop.wait_for("POST /refunds").body == {"order_id": "10377", "amount": 18.5}
    expect(inbox.request(id=filed[377], state="succeeded")).to_be_visible()
    page.go_back()
    expect(page.get_by_test_id("search")).to_be_visible()
    expect(page.get_by_test_id("search")).to_have_value("10377")


def test_keys_work_through_the_queue_and_stray_typing_decides_nothing(visto, page, maya, shop, audit):
    first, second, third = file_refunds(visto, 3)
    shop.on("POST /refunds", {"id": "re_1"})
    inbox, press = visto.inbox(page, maya), page.keyboard.press

    press("j")
    expect(card(page)).to_have_attribute("data-id", second)
    press("r")
    page.keyboard.type("ja, kaputt")
    expect(page.get_by_test_id("reject-submit")).to_be_enabled()
    press("Control+Enter")
    expect(card(page)).to_have_attribute("data-id", third)
    expect(page.get_by_test_id("approve")).to_be_enabled()
    press("a")
    press("Enter")
    expect(card(page)).to_have_attribute("data-id", first)
    expect(page.get_by_test_id("approve")).to_be_enabled()
    page.keyboard.type("anna\n")
    press("?")
    expect(page.get_by_role("dialog")).to_be_visible()
    audit()
    press("Escape")
    press("/")
    page.keyboard.type("2,50")
    expect(card(page)).to_have_attribute("data-id", second)

    maya.wait_for(third, "succeeded")
    assert (maya.approval(first)["state"], maya.approval(second)["reason"]) == ("pending", "ja, kaputt")
    inbox.search("zeppelin")
    expect(page.locator("#queue-rows")).to_contain_text("Nothing was found")


def test_what_a_colleague_decides_stays_open_and_in_its_place(visto, page, maya, omar, shop):
    first, second = file_refunds(visto, 2)
    inbox = visto.inbox(page, maya)
    place = inbox.request(id=second).bounding_box()
    page.keyboard.press("a")

    omar.reject(first, "Too late")

    expect(card(page)).to_have_attribute("data-state", "rejected")
    page.keyboard.press("Enter")
    expect(card(page)).to_contain_text(f"Decided by {omar.email}")
    assert (inbox.request(id=second).bounding_box(), omar.approval(second)["state"]) == (place, "pending")


def test_a_row_that_was_pushed_down_takes_no_tap(visto, page, maya, omar, shop):
    _, second, third = file_refunds(visto, 3)
    visto.inbox(page, maya)
    page.evaluate(AT_THE_NEXT_CHANGE, [f"#row-{second} a", "#attention"])

    omar.approve(third)  # The shop does not know this order.

    expect(page.locator("body")).to_have_attribute("data-acted", "0")


def test_a_refusal_raises_an_alarm_and_is_filed_again(refund, visitor, inbox, page, shop, audit):
    later = visitor.submit("refund", order_id="48214", amount="3").approval
    shop.fail("POST /refunds", 422, {"error": {"message": "Only 10.00 is left."}})
    expect(inbox.request()).to_have_count(2)

    inbox.approve(id=refund["id"])

    expect(card(page)).to_have_attribute("data-id", later["id"])
    expect(inbox.flash).to_contain_text("Only 10.00 is left.")
    page.locator("#attention [data-row]").click()
    expect(page.get_by_test_id("failure")).to_contain_text("Its reason: Only 10.00 is left.")
    page.keyboard.press("Escape")
    audit()
    inbox.file_again({"amount": "10"}, id=refund["id"])
    expect(card(page)).to_contain_text("It replaces a request")
    expect(page.locator("#attention")).to_have_count(0)
    page.get_by_test_id("approve").click()
    expect(card(page)).to_have_attribute("data-id", later["id"])
    expect(inbox.decision(state="succeeded")).to_be_visible()
    assert shop.refunds == [{"order_id": "48213", "amount": 10}]
