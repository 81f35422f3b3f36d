"""What a visitor finds on opening the chat, and on the next page."""

import pytest
from playwright.sync_api import expect

from e2e.widget.site import ask_about_shipping, expect_line
from visto.testing import Widget

LINK = '<a href="?next">Next</a>'


def follow_link(page):
    with page.expect_navigation():
        page.get_by_text("Next", exact=True).dispatch_event("click")


def test_the_first_screen_offers_the_main_topics_in_the_visitors_language(site, page):
    chat = site.visit().open()
    expect(chat.choices).to_contain_text(["Order status", "Refund", "How long does shipping take?"])
    site.call("setLanguage", "de")

    chat.choose("Erstattung")

    expect(chat.messages("visitor")).to_have_text(["Erstattung"])
    expect(chat.form).to_have_attribute("data-action", "refund")
    expect(chat.choices).to_have_count(0)
    page.reload()
    expect(chat.form).to_be_visible()
    expect(chat.choices).to_have_count(0)


def test_the_chat_stays_open_or_closed_in_its_own_tab_without_taking_the_focus(site, page, context):
    search = "addEventListener('DOMContentLoaded', () => search.focus())"
    chat = ask_about_shipping(site.visit(body=f"<input id=search>{LINK}", script=search))
    follow_link(page)
    expect(chat.messages("agent")).to_be_visible()
    expect(page.locator("#search")).to_be_focused()

    tab = context.new_page()
    tab.goto(site.url)
    expect(Widget(tab).launcher).to_have_attribute("aria-expanded", "false")

    site.call("close")
    page.reload()
    expect_line(chat, "online")
    expect(chat.panel).to_be_hidden()


@pytest.mark.browser_context_args(viewport={"width": 360, "height": 700})
def test_on_a_phone_a_reload_opens_it_again_but_another_page_is_not_covered(site, page):
    chat = ask_about_shipping(site.visit(body=LINK))
    page.reload()
    expect(chat.messages("agent")).to_be_visible()

    follow_link(page)
    expect_line(chat, "online")
    expect(chat.panel).to_be_hidden()
