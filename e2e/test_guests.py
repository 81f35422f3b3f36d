"""A guest on a phone, from the question to the team's card."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.cast.guests import GUESTS, LUCIA, other_than
from visto.testing.locating import find

pytestmark = pytest.mark.visto(GUESTS)


@pytest.fixture(autouse=True)
def on_a_phone(page, shop):
    expect.set_options(timeout=30_000)
    page.set_viewport_size({"width": 375, "height": 667})


def test_a_guest_corrects_the_address_asks_again_and_pastes_the_code(visto, page):
    chat = visto.widget(page, language="de").say("Bestellstatus 48213").send_code("lucia@")
    fault, code = find(chat.root, "prove-fault"), find(chat.root, "prove-code")
    expect(fault).to_contain_text("name@")
    chat.send_code("lucia@example.org")
    expect(code).to_be_focused()
    expect(code).to_have_attribute("autocomplete", "one-time-code")

    find(chat.root, "prove-another").first.click()
    chat.send_code(LUCIA)
    expect(chat.messages("system").last).to_contain_text(LUCIA)
    visto.mail.code(LUCIA)
    find(chat.root, "prove-resend").click()
    latest = visto.mail.code(LUCIA, 2)
    page.reload()  # A phone may drop the page while its owner reads the mail.
    chat.open().enter_code(other_than(latest))
    expect(fault).to_contain_text("nicht der Code")
    assert [
        violation["id"] for violation in Axe().run(page).response["violations"] if "visto" in str(violation)
    ] == []

    chat.enter_code(f"{latest[:3]} {latest[3:]}")
    expect(chat.messages("agent").last).to_contain_text("delivered")
    expect(code).to_be_hidden()


def test_a_wrong_code_in_the_message_box_is_not_stored_and_goes_with_the_next(visto, page):
    chat = visto.widget(page).say("Order status 48213").send_code(LUCIA)
    code = visto.mail.code(LUCIA)
    wrong, box = other_than(code), find(chat.root, "composer")
    failed = chat.root.locator("[data-status=failed]")

    for typed in (wrong, f"My code is {wrong}"):
        box.fill(typed)
        box.press("Enter")
        expect(failed).to_have_text([typed])
        assert wrong not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")

    box.fill(code)
    box.press("Enter")
    expect(chat.messages("agent").last).to_contain_text("delivered")
    expect(failed).to_have_count(0)
    assert code not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_the_team_sees_and_erases_a_guest(visto, page, new_context, maya):
    chat = visto.widget(page).say("I want a refund of 12.50 € for order 48213").prove(LUCIA, visto.mail)
    expect(chat.field("order_id")).to_have_value("48213")
    chat.submit().wait_for("pending")
    expect(find(chat.root, "mail-me")).to_be_hidden()

    team = new_context().new_page()
    expect(visto.inbox(team, maya).request("refund")).to_contain_text(f"Guest, confirmed by code: {LUCIA}")
    team.goto(f"{visto.url}/inbox/conversations/{maya.get('/conversations').json()['items'][0]['id']}")
    expect(team.get_by_text("Confirmed by code", exact=True)).to_be_visible()
    team.get_by_role("link", name="Export or erase").click()
    with team.expect_download() as download:
        find(team, "export-guest").click()
    assert LUCIA in download.value.path().read_text()
    team.on("dialog", lambda question: question.accept())
    find(team, "erase-guest").click()
    expect(find(team, "flash")).to_contain_text("Erased")
    assert maya.get("/conversations").json()["items"] == []
