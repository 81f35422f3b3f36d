"""The demo's refund, tried in the playground."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.cast.demo import ENVIRONMENT, sample_shop
from tests.cast.playground import writes
from visto.demo import CONFIG
from visto.testing import Widget
from visto.testing.forms import fill
from visto.testing.locating import find


@pytest.fixture
def visto_config():
    return CONFIG


@pytest.fixture
def visto_options():
    return {"environment": ENVIRONMENT}


@pytest.fixture
def shop(visto):
    with sample_shop(visto):
        yield visto.api("shop")


def test_an_owner_rehearses_a_customers_refund_and_then_sends_one(visto, page, maya, shop):
    def refund():
        expect((chat := Widget(page)).composer).to_be_visible()
        chat.say("I want a refund for order 48213")
        chat.submit(amount="12.50")
        maya.approve(maya.pending())
        return chat

    visto.inbox(page, maya)
    page.goto(f"{visto.url}/inbox/playground")
    find(page, "new-chat").click()
    fill(form := page.locator("#new-chat"), {"email": "lucia@example.com"})
    find(page, "start-rehearsal").click()
    expect(form.locator("[data-fault]")).to_contain_text("needs the ID")
    fill(form, {"id": "lucia"})
    find(page, "start-rehearsal").click()
    expect(find(page, "playing")).to_contain_text("lucia@example.com")

    refund().wait_for("rehearsed")
    expect(find(find(page, "filed", state="rehearsed"), "call")).to_contain_text("POST /refunds")
    expect(find(page, "move", kind="look_up").first).to_contain_text("Status 200")
    assert writes(shop) == []
    found = Axe().run(page)
    assert found.violations_count == 0, found.generate_report()

    find(page, "new-chat").click()
    page.once("dialog", lambda dialog: dialog.accept())
    find(page, "start-real").click()
    expect(find(page, "mode", mode="real")).to_be_visible()
    refund().wait_for("succeeded")
    assert len(writes(shop)) == 1

    find(page, "start-over").click()
    expect(find(page, "mode", mode="rehearsal")).to_be_visible()
    expect(find(page, "playing")).to_contain_text("lucia@example.com")
    expect(find(page, "turn")).to_have_count(0)


def test_approving_a_rehearsal_opens_no_real_request(visto, page, new_context, maya, shop):
    lucia = visto.visitor(identity=visto.identity("lucia", email="lucia@example.com"))
    real = lucia.submit("refund", order_id="48213", amount="5").approval
    visto.inbox(page, maya)
    page.goto(f"{visto.url}/inbox/playground")
    find(page, "new-chat").click()
    fill(page.locator("#new-chat"), {"id": "lucia", "email": "lucia@example.com"})
    find(page, "start-rehearsal").click()
    expect(find(page, "playing")).to_contain_text("lucia@example.com")
    expect((chat := Widget(page)).composer).to_be_visible()
    chat.say("I want a refund for order 48213").submit(amount="12.50").wait_for("pending")
    [rehearsal] = [one for one in maya.approvals(state="pending") if one["id"] != real["id"]]

    inbox = visto.inbox(new_context().new_page(), maya).approve(id=rehearsal["id"])

    expect(inbox.page.locator("#opened article")).to_have_attribute("data-state", "rehearsed")
    expect(find(inbox.page, "warning", kind="playground")).to_contain_text("Nothing is sent.")
