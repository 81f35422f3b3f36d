"""A member and a visitor, each in a browser of their own."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from visto.testing import wait_until


@pytest.fixture
def inbox(visto, shop, new_context, maya):
    return visto.inbox(new_context().new_page(), maya)


def test_a_member_takes_over_and_hands_back(visto, page, inbox, shop):
    find = inbox.page.get_by_test_id
    inbox.page.goto(f"{visto.url}/inbox/conversations?status=open")
    chat = visto.widget(page).say("I want to talk to a person")
    expect(find("conversation")).to_have_attribute("data-unread", "true")
    expect(find("open-count")).to_have_text("1")
    find("conversation").click()

    inbox.reply("Hello, how can I help?")
    expect(chat.messages("staff")).to_have_text("Hello, how can I help?")
    expect(find("reply")).to_have_value("")
    answers = chat.messages("agent").count()
    find("reply").fill("Half a thought")
    chat.say("I want a refund")
    expect(inbox.messages.last).to_contain_text("I want a refund")
    expect(find("reply")).to_have_value("Half a thought")
    expect(find("reply")).to_be_focused()
    inbox.page.reload()
    expect(find("reply")).to_have_value("Half a thought")

    find("note").fill("Regular customer")
    find("note-send").click()
    expect(find("private-note")).to_contain_text("Regular customer")
    form = inbox.page.locator("[data-testid=file][data-action=refund]")
    form.locator("summary").click()
    form.get_by_label("Order number").fill("48213")
    form.get_by_label("Amount").fill("12,50")
    form.get_by_test_id("file-submit").click()
    expect(inbox.request("refund")).to_be_visible()  # In the transcript, where it is decided.
    inbox.approve("refund")
    chat.wait_for("succeeded")
    assert [call.body["amount"] for call in shop.calls_to("POST /refunds")] == [12.5]
    expect(chat.messages("agent")).to_have_count(answers)
    expect(chat.transcript).not_to_contain_text("Regular customer")

    inbox.hand_back()
    expect(chat.messages("system").last).to_have_text("Ana is answering you again.")
    chat.say("Where is my order?")
    expect(chat.field("order_id")).to_be_visible()
    expect(inbox.messages.last).to_have_attribute("data-role", "agent")
    find("close").click()
    expect(find("reopen")).to_be_visible()
    inbox.page.goto(f"{visto.url}/inbox/conversations")
    find("search").fill("REGULAR custo")
    find("search").press("Enter")
    inbox.page.wait_for_url("**q=REGULAR*")
    expect(find("conversation")).to_have_attribute("data-status", "closed")
    expect(find("conversation")).to_have_attribute("data-unread", "false")


def test_a_reply_whose_answer_was_lost_is_not_said_twice(inbox, visitor):
    visitor.say("Hello")
    page = inbox.open_conversation(visitor.conversation).page
    page.route("**/reply", lambda route: (route.fetch(), route.abort()), times=1)
    box = page.get_by_test_id("reply")
    box.fill("Only once")
    box.press("Control+Enter")
    expect(inbox.flash).to_contain_text("did not answer")
    expect(box).to_have_value("Only once")
    box.press("Control+Enter")
    expect(box).to_have_value("")
    visitor.say("Thanks")
    assert [message["text"] for message in visitor.messages if message["role"] == "staff"] == ["Only once"]


def test_a_member_completes_what_an_intake_left_open(inbox, maya):
    body = {"agent": "support", "source_id": "1", "text": "I want a refund for order 48213"}
    page = inbox.open_conversation(maya.post("/intake", body).json()["conversation"]).page
    form = page.locator("[data-testid=file][open]")
    expect(form.get_by_label("Order number")).to_have_value("48213")
    form.get_by_test_id("file-submit").click()
    expect(form.get_by_label("Amount")).to_have_attribute("aria-invalid", "true")
    form.get_by_label("Amount").fill("9")
    form.get_by_test_id("file-submit").click()
    expect(inbox.request("refund", state="pending")).to_be_visible()
    expect(page.get_by_test_id("open-question")).to_have_count(0)
    assert maya.pending()["payload"] == {"order_id": "48213", "amount": "9.00"}


def test_an_admin_exports_and_erases_and_the_widget_starts_afresh(visto, page, inbox, maya):
    chat = visto.widget(page, identity=visto.identity("lucia", name="Lucía")).say("Hello")
    expect(chat.messages("agent").last).to_be_visible()
    [conversation] = wait_until(lambda: maya.get("/conversations").json()["items"])
    find = inbox.open_conversation(conversation["id"]).page.get_by_test_id
    find("data").click()
    with inbox.page.expect_download() as download:
        find("export-visitor").click()
    assert json.loads(download.value.path().read_text())["conversations"][0]["messages"][0]["text"] == "Hello"
    inbox.page.once("dialog", lambda dialog: dialog.accept())
    find("erase-visitor").click()
    expect(inbox.flash).to_have_text("Erased.")
    expect(chat.messages("visitor")).to_have_count(0)
    chat.say("Here again")
    expect(find("conversation")).not_to_have_attribute("data-id", conversation["id"])


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_the_pages_are_accessible_and_fit(visto, inbox, lucia, maya, scheme, width):
    lucia.say("Hello")
    lucia.submit("refund", order_id="48213", amount="12.50")
    path, page = f"/conversations/{lucia.conversation}", inbox.page
    for kind in ("messages", "notes"):
        maya.post(f"{path}/{kind}", {"text": "See [this](https://example.com) " + "long" * 50})
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 1400})
    for address in ("/conversations", "/conversations?q=nothing", path, f"{path}/data"):
        page.goto(f"{visto.url}/inbox{address}")
        assert Axe().run(page).generate_snapshot() == "", address
        assert page.evaluate("document.documentElement.scrollWidth") <= width, address
