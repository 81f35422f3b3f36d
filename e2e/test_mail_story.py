"""From a mail's link to the decision, and from a visitor's wish to the outcome in their mail."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from visto.testing.inbox import Inbox

pytestmark = pytest.mark.visto({"mail": {"url": "smtp://mail.example.invalid", "from": "visto@example.com"}})

PATIENCE = 30_000


def click_in(page, mail, name):
    page.goto("about:blank")
    page.set_content(mail.html)
    page.get_by_role("link", name=name).click()


def findings(page):
    return [violation["id"] for violation in Axe().run(page).response["violations"]]


def test_from_the_mails_link_through_sign_in_to_the_decision(visto, page, new_context, omar, shop):
    chat = visto.widget(new_context().new_page()).say("I want a refund")
    chat.submit(order_id="48213", amount="12.50").wait_for("pending")

    click_in(page, visto.mail.wait_for(omar.email), "Open the request")
    page.get_by_test_id("email").fill(omar.email)
    page.get_by_test_id("password").fill(omar.password)
    page.get_by_test_id("sign-in").click()
    page.wait_for_url(f"{visto.url}/inbox/approvals/{omar.pending()['id']}")
    inbox = Inbox(page, visto.url)
    expect(inbox.request("refund")).to_contain_text("€12.50", timeout=PATIENCE)
    assert shop.refunds == []

    inbox.approve("refund")
    chat.wait_for("succeeded")
    assert shop.refunds == [{"order_id": "48213", "amount": 12.5}]


def test_a_visitor_leaves_an_address_and_gets_the_outcome_there(visto, page, omar, shop):
    chat = visto.widget(page).say("I want a refund")
    chat.submit(order_id="48213", amount="12.50").wait_for("pending")
    page.get_by_test_id("mail-me").click()
    page.get_by_test_id("mail-form").get_by_role("textbox").fill("sam@example.com")
    page.keyboard.press("Enter")
    expect(chat.transcript).to_contain_text("A link is on its way to sam@example.com", timeout=PATIENCE)

    click_in(page, visto.mail.wait_for("sam@example.com"), "Confirm my address")
    page.get_by_test_id("follow").click()
    expect(page.get_by_role("heading")).to_have_text("Address confirmed", timeout=PATIENCE)
    assert findings(page) == []

    omar.wait_for(omar.approve(omar.pending()), "succeeded")
    visto.clock.advance("1m")
    assert re.search("has been carried out: Refund.*€12.50", visto.mail.wait_for("sam@example.com", 2).text)


def test_a_failed_mail_appears_by_itself_and_is_sent_again(visto, page, omar, visitor):
    visto.inbox(page, omar)
    page.get_by_role("link", name="Deliveries").click()
    expect(page.get_by_text("No delivery has failed")).to_be_visible(timeout=PATIENCE)

    visto.mail.down()
    visitor.submit("refund", order_id="48213", amount="12.50")
    delivery = page.get_by_test_id("delivery")
    expect(delivery).to_contain_text(f"Email to {omar.email}", timeout=PATIENCE)
    assert findings(page) == []
    for tries in range(3):  # After these, its own next try is minutes away.
        with page.expect_response(lambda response: response.request.method == "POST"):
            delivery.get_by_test_id("retry").click()
        expect(delivery).to_contain_text(re.compile(f"[{tries + 2}-9] tries"), timeout=PATIENCE)

    expect(delivery).to_contain_text("Next try", timeout=PATIENCE)
    visto.mail.up()
    page.get_by_test_id("retry-all").click()
    visto.mail.wait_for(omar.email)
    expect(delivery).to_have_count(0, timeout=PATIENCE)
