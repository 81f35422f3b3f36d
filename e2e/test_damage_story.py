"""On a phone, from a guest's photo to a refund that two members approve and the shop's record shows."""

import re

import pytest
from playwright.sync_api import expect

from e2e.test_story import follow
from tests.cast.commands import running
from visto.testing import Widget, photo

PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}


@pytest.fixture
def printed():
    """The shop, the two members' links and the mail page."""
    with running("demo", "--port", 0) as process:
        addresses = (line.split()[-1] for line in process.stdout if "http://" in line)
        yield [next(addresses) for _ in range(4)]


def test_a_guests_photo_ends_in_a_refund_in_francs(printed, new_context):
    url, mayas_link, omars_link, mail_url = printed
    phone = new_context(**PHONE, locale="de-CH")
    page, mail = phone.new_page(), phone.new_page()
    mail.goto(mail_url)
    page.goto(url)
    page.get_by_role("button", name="Als Gast testen").click()
    expect(page.get_by_text("Sie sind nicht angemeldet.")).to_be_visible()

    chat = Widget(page).attach(photo()).say("").choose("Schaden melden").send_code("Lucia@example.com")
    expect(letter := mail.get_by_test_id("mail")).to_contain_text("An lucia@example.com")
    chat.enter_code(re.search(r"\d{6}", letter.inner_text())[0])
    chat.fill(order_id="47820").tick("Copper pot")
    expect(chat.form).to_contain_text("(CHF)")
    chat.submit(amount="200")
    expect(chat.transcript).to_contain_text(re.compile(r"höchstens 155,50\sCHF"))
    expect(chat.submit(amount="129").wait_for("pending")).to_contain_text("Copper pot")

    maya = follow(mayas_link, new_context(**PHONE).new_page(), url).open_request()
    for words in ("Guest, confirmed by code: lucia@example.com", "Copper pot", "Refundable", "CHF155.50"):
        expect(maya.request()).to_contain_text(words)
    expect(maya.request().locator("img")).not_to_have_js_property("naturalWidth", 0)
    maya.request().get_by_test_id("approve").click()
    expect(maya.request().get_by_test_id("awaited")).to_contain_text("omar@example.com")
    (order := new_context().new_page()).goto(f"{url}/orders/47820")
    expect(order.get_by_text("Nothing has been refunded.")).to_be_visible()
    chat.wait_for("pending")

    omar = follow(omars_link, new_context(**PHONE).new_page(), url).approve()

    chat.wait_for("succeeded")
    expect(chat.outcome).to_contain_text("RF-47820-1")
    expect(omar.decision(state="succeeded")).to_contain_text("maya@example.com and omar@example.com")
    order.reload()
    expect(order.get_by_test_id("refund")).to_contain_text([re.compile(r"Copper pot\s+CHF129\.00")])
