"""A visitor asks for a person, and a member answers."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.cast.guests import GUESTS, SAM
from tests.notify.setting import mails, rows
from visto.db.tables import Conversation
from visto.testing.waiting import wait_until

# A headless browser shows no notifications, so this one notes what it is asked to show.
NOTIFICATIONS = """window.shown = [];
window.Notification = class {
  static permission = "default";
  static async requestPermission() { return this.permission = "granted" }
  constructor(title, options) { shown.push([title, options.tag]) }
}"""


@pytest.fixture
def inbox(visto, shop, new_context, maya):
    page = new_context().new_page()
    page.add_init_script(NOTIFICATIONS)
    return visto.inbox(page, maya)


@pytest.mark.visto(GUESTS)
def test_the_team_is_notified_both_see_typing_and_a_missed_reply_is_mailed(visto, page, inbox):
    find = inbox.page.get_by_test_id
    inbox.open_conversations(needs_person=True)
    expect(inbox.page.locator("body")).to_have_attribute("data-connected", "true")
    find("alerts").check()
    chat = visto.widget(page).say("I want to talk to a person")
    expect(find("needs-person-count")).to_have_text("1")
    id = find("conversation").get_attribute("data-id")
    shown = wait_until(lambda: inbox.page.evaluate("shown"), "a notification")
    assert shown == [["A visitor needs a person", f"/inbox/conversations/{id}"]]
    assert Axe().run(inbox.page).generate_snapshot() == ""

    find("conversation").click()
    expect(find("reply-mail")).to_have_attribute("data-outlook", "no_address")
    chat.send_code(SAM).enter_code(visto.mail.code(SAM))
    expect(find("reply-mail")).to_contain_text(SAM)

    page.get_by_test_id("composer").press_sequentially("My pot")
    expect(find("typing")).to_be_visible()
    expect(page.get_by_test_id("typing")).to_be_hidden()
    find("reply").press_sequentially("One")
    expect(page.get_by_test_id("typing")).to_be_visible()
    inbox.reply("Alpha")
    expect(chat.messages("staff")).to_have_text("Alpha")
    expect(find("reply-state")).to_have_text("Seen")

    seen = rows(visto, Conversation)[0].delivered
    page.get_by_test_id("close").click()
    inbox.reply("Bravo")
    expect(chat.messages("staff")).to_have_count(2)
    _, mail = mails(visto, SAM)
    assert ("Alpha" in mail.text, "Bravo" in mail.text) == (False, True)
    assert rows(visto, Conversation)[0].delivered == seen


def test_an_error_leaves_send_free_and_a_reply_from_earlier_messages_appears(visto, inbox, visitor):
    visitor.say("Hello")
    visitor.say("Hello again")
    page, address = inbox.page, f"{visto.url}/inbox/conversations/{visitor.conversation}"
    page.goto(f"{address}?before=3")
    box, send = page.get_by_test_id("reply"), page.get_by_test_id("reply-send")
    page.route("**/reply", lambda route: route.abort(), times=1)
    box.fill("Here I am")
    send.click()
    expect(inbox.flash).to_contain_text("did not answer")
    for width, height in (1280, 720), (390, 700):
        page.set_viewport_size({"width": width, "height": height})
        box.evaluate("box => box.form.scrollIntoView(false)")
        error = inbox.flash.bounding_box()
        assert error["y"] + error["height"] < box.bounding_box()["y"]

    send.click()
    page.wait_for_url(address)
    expect(inbox.messages.last).to_contain_text("Here I am")
    expect(box).to_have_value("")
