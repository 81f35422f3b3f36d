import re
import threading

import pytest
from playwright.sync_api import expect

from tests.cast.queue import file_refunds
from visto.testing import Response

PHONE = {"viewport": {"width": 360, "height": 740}, "locale": "de", "has_touch": True, "is_mobile": True}

# Acts in the very moment at which the page has changed, as a finger already on its way would.
AT_THE_NEXT_CHANGE = """([selector, wanted]) => document.addEventListener("inbox:refreshed", () => {
  if (!document.querySelector(wanted) || document.body.dataset.acted) return;
  document.querySelector(selector).click();
  document.body.dataset.acted = document.querySelectorAll("[data-busy], [data-awaited]").length;
})"""
CUT_SHORT = "names => names.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.textContent)"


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


def test_a_word_made_of_shortcuts_approves_nothing(refund, inbox, page, omar):
    expect(page.get_by_test_id("approve")).to_be_enabled()

    page.keyboard.type("ja")

    expect(page.get_by_test_id("approve")).not_to_be_focused()
    page.keyboard.press("Enter")
    assert omar.approval(refund["id"])["state"] == "pending"


def test_keys_do_not_approve_a_version_that_came_after_the_first_of_them(refund, inbox, page, omar):
    expect(page.get_by_test_id("approve")).to_be_enabled()
    page.keyboard.press("a")
    omar.edit(refund["id"], amount="50")
    expect(page.get_by_test_id("changed")).to_be_visible()
    expect(page.get_by_test_id("approve")).to_be_enabled()

    page.keyboard.press("Enter")

    expect(inbox.flash).to_contain_text("Nothing was done")
    assert omar.approval(refund["id"])["state"] == "pending"


def test_keys_edit_a_request_until_they_are_switched_off(refund, inbox, page, omar):
    page.keyboard.press("e")
    expect(page.locator("[name='payload.order_id']")).to_be_focused()
    page.locator("[name='payload.amount']").fill("9,90")
    expect(page.get_by_test_id("edit-submit")).to_be_enabled()
    page.keyboard.press("Control+Enter")
    expect(page.get_by_test_id("data")).to_contain_text("€9.90")

    page.locator("#show-keys").click()
    page.get_by_role("dialog").get_by_text("Use these keys").click()
    page.reload()
    page.keyboard.press("r")
    expect(page.get_by_test_id("reject-reason")).to_be_hidden()


def test_filters_and_search_reach_the_whole_history(visto, page, maya, omar, shop, audit):
    hers, his, waiting = file_refunds(visto, 3)
    maya.reject(hers)
    omar.reject(his, "Too late")
    inbox, rows = visto.inbox(page, maya), page.locator("[data-row]")

    page.get_by_test_id("list-history").click()
    expect(rows).to_have_text([re.compile(order) for order in ("10002", "10001", "10000")])
    expect(card(page)).to_have_attribute("data-id", waiting)
    page.get_by_test_id("filters").click()
    page.get_by_test_id("filter-decided_by").select_option(omar.email)
    expect(rows).to_have_text([re.compile("10001.*Too late", re.DOTALL)])
    expect(card(page)).to_have_attribute("data-id", his)
    expect(page.get_by_test_id("filter-decided_by")).to_be_visible()
    page.keyboard.press("Escape")
    audit()
    inbox.search("10000")
    expect(rows).to_have_count(0)
    page.reload()
    page.get_by_test_id("filters").click()
    page.get_by_test_id("filter-decided_by").select_option("")
    expect(card(page)).to_have_attribute("data-id", hers)


@pytest.mark.browser_context_args(**PHONE)
def test_on_a_phone_a_long_card_is_judged_and_rejected_without_scrolling(visto, lucia, page, maya, audit):
    for order in "48213", "48214":
        lucia.submit("refund", order_id=order, amount="3")
    lucia.say("The lid is cracked")
    request = lucia.submit("refund", order_id="48213", amount="12.50").approval["id"]
    visto.inbox(page, maya).open_approvals(request)
    expect(page.get_by_test_id("quote")).to_have_text("The lid is cracked")
    expect(page.get_by_test_id("same-record")).to_contain_text("48213")
    expect(page.get_by_test_id("same-visitor")).to_contain_text("48214")

    expect(page.get_by_test_id("reject")).to_be_in_viewport(ratio=1)
    place = page.get_by_test_id("reject").bounding_box()
    page.touchscreen.tap(place["x"] + 20, place["y"] + 20)

    expect(page.get_by_test_id("reject-submit")).to_be_in_viewport(ratio=1)
    audit()
    page.get_by_test_id("reject-submit").tap()
    maya.wait_for(request, "rejected")


@pytest.mark.browser_context_args(locale="de")
def test_a_refusal_is_marked_as_dealt_with_and_its_count_cuts_no_name_short(visto, page, maya, shop, audit):
    refused, *_ = file_refunds(visto, 101)
    maya.wait_for(maya.approve(refused), "failed")  # The shop does not know this order.
    visto.inbox(page, maya)
    page.get_by_test_id("list-attention").click()
    expect(page.get_by_test_id("failure")).to_contain_text("No such order.")
    page.get_by_test_id("edit").click()
    audit()
    for width in 840, 1280:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator("#navigation a > span:first-of-type").evaluate_all(CUT_SHORT) == []

    page.get_by_test_id("dismiss").click()

    expect(page.locator("#navigation .count.warn")).to_have_count(0)
    assert maya.approval(refused)["needs_attention"] is False


def test_a_refusal_reaches_a_member_who_is_searching_for_the_next_order(refund, inbox, page, shop):
    searched = threading.Event()
    shop.on(
        "POST /refunds", lambda _: searched.wait(60) and Response(422, {"error": "The card has expired."})
    )
    inbox.approve(id=refund["id"])
    expect(page.locator("[data-busy], #opened[inert]")).to_have_count(0)
    inbox.search("77001")
    expect(page.locator("[data-row]")).to_have_count(0)

    searched.set()

    expect(inbox.flash).to_contain_text("The card has expired.")
