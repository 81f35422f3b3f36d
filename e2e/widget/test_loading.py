"""A page that is loaded while Visto restarts."""

import re
from pathlib import Path

from playwright.sync_api import expect

from e2e.widget.site import ask_about_shipping, ask_for_refund

DOCS = Path(__file__).parents[2] / "docs" / "widget.md"


def test_the_launcher_appears_when_the_browser_had_the_script_and_visto_is_back(visto, site, page):
    expect(site.visit().launcher).to_be_visible()
    visto.stop()

    chat = site.visit(script='Visto("setLanguage", "de");')
    assert site.wait_to_hear("error")[0]["code"] == "unavailable"
    visto.start()

    expect(chat.launcher).to_have_attribute("aria-label", "Chat öffnen")
    assert len(site.heard("error")) == len(site.heard("ready")) == 1


def test_a_proxys_error_page_in_place_of_the_settings_is_waited_out(site, page):
    gateway = {"status": 502, "headers": {"Access-Control-Allow-Origin": "*"}, "body": "Bad gateway"}
    page.route("**/widget/agents/*", lambda route: route.fulfill(**gateway), times=2)

    ask_about_shipping(site.visit())


def test_the_manuals_tag_fetches_the_script_itself_again(visto, site, page):
    tag = re.search(r"```html\n(.+?)```", DOCS.read_text(), re.DOTALL)[1]
    visto.stop()

    with page.expect_event("requestfailed"):
        chat = site.visit(body=tag.replace("https://chat.example.com", visto.url), widget=False)
    page.wait_for_event("requestfailed")
    visto.start()

    ask_about_shipping(chat)


def test_an_outcome_shows_on_the_launcher_though_the_chat_failed_to_load_at_first(site, page, maya):
    ask_for_refund(site.visit())
    page.goto("about:blank")
    maya.reject(maya.pending())
    page.route("**/chat.js", lambda route: route.abort(), times=2)

    expect(site.visit().unread).to_have_text("1")
