import pytest
from playwright.sync_api import expect

from e2e.widget.site import ask_about_shipping, ask_for_refund, expect_line, part
from visto.testing import Widget

QUEUED = """
Visto("setLanguage", "de");
Visto("prefill", "Replaced");
Visto("prefill", "Hallo");
Visto("toggle");
"""
CONTACT = {"agents.support.actions.add_note.body": {"from": "{contact.email}", "plan": "{contact.plan}"}}


def test_queued_calls_run_in_order_and_each_command_does_its_job(site, page, no_uncaught_error):
    button = "<button onclick=\"Visto('open')\">Help</button>"
    chat = site.visit(script=QUEUED, body=button, launcher="none")
    expect(chat.composer).to_have_value("Hallo")
    expect(chat.composer).to_have_accessible_name("Nachricht")
    expect(chat.launcher).to_have_count(0)
    expect(chat.messages()).to_have_count(0)

    site.call("close")
    expect(chat.panel).to_be_hidden()
    page.get_by_text("Help", exact=True).click()
    expect(chat.composer).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_text("Help", exact=True)).to_be_focused()
    assert [len(site.heard(event)) for event in ("ready", "open", "close")] == [1, 2, 2]

    page.evaluate("""() => {
      const removed = () => heard.push(["removed"]);
      Visto("on", "ready", () => heard.push(["late"]));
      Visto("on", "open", () => { throw new Error("The page's own fault") });
      Visto("on", "open", removed);
      Visto("on", "open", () => heard.push(["kept"]));
      Visto("off", "open", removed);
      Visto("off", "close");
      Visto("toggle"), Visto("toggle"), Visto("opne");
    }""")
    assert [len(site.heard(event)) for event in ("late", "removed", "kept", "close")] == [1, 0, 1, 2]
    assert [error["code"] for error in site.heard("error")] == ["bad_call"]
    assert no_uncaught_error.pop() == "The page's own fault"


@pytest.mark.visto(CONTACT)
def test_the_contact_adds_up_and_reaches_the_conversation(site, shop):
    chat = site.visit(script="Visto('setContact', {email: 'ana@example.com', plan: 'free'})")
    chat.say("Add a note to my order")
    site.call("setContact", {"plan": "pro"})
    chat.submit(order_id="48213", text="Ring twice").wait_for("succeeded")
    assert shop.notes == [{"from": "ana@example.com", "plan": "pro"}]


def test_destroy_closes_the_socket_and_the_script_brings_the_chat_back(site, page):
    with page.expect_websocket() as opened:
        chat = ask_about_shipping(site.visit())
    with opened.value.expect_event("close"):
        site.call("destroy")
    expect(chat.root).to_have_count(0)

    site.call("open")
    site.load_script_again()
    expect(chat.messages("agent")).to_be_visible()


def test_signing_in_keeps_the_chat_and_no_one_else_sees_it(site, visto, page):
    lucia = visto.identity("lucia")
    chat = ask_about_shipping(site.visit())
    with page.expect_websocket():
        site.call("identify", lucia)
    expect(chat.messages()).to_have_count(2)
    chat.composer.fill("Private")
    assert lucia not in str(site.stored())

    for other in visto.identity("sam"), None:
        site.call("identify", other)
        expect_line(chat, "online")
        expect(chat.composer).to_have_value("")
        expect(chat.say("Hello").messages("agent")).to_have_count(1)
        expect(chat.messages("visitor")).to_have_text(["Hello"])

    site.call("reset")
    chat = site.visit(identity=lucia).open()
    expect(chat.messages("visitor")).to_have_text(["How long does shipping take?"])


def test_a_bad_identity_waits_for_a_good_one_or_goes_on_as_a_guest(site, visto):
    expired = visto.identity("lucia", valid_for="1m")
    visto.clock.advance("1h")
    chat = site.visit(identity=expired).say("How long does shipping take?")
    expect_line(chat, "refused")
    assert [error["code"] for error in site.heard("error")] == ["bad_identity"]
    site.call("identify", visto.identity("lucia"))
    expect(chat.messages("agent")).to_contain_text("2 to 4 working days")

    chat = site.visit(identity=expired).say("What are your opening hours?")
    chat.connection.get_by_role("button", name="Continue as a guest").click()
    expect(chat.messages("agent")).to_contain_text("from 9 to 17")
    expect(chat.messages("visitor")).to_have_text(["What are your opening hours?"])


def test_two_tabs_share_one_chat_and_a_reset_clears_both(site, context):
    chat = site.visit()
    ask_for_refund(chat)
    chat.composer.fill("Private")
    site.call("close")
    tab = context.new_page()
    tab.goto(site.url)
    other = Widget(tab).open()
    expect(other.composer).to_have_value("Private")
    expect(other.withdraw().outcome).to_be_visible()
    expect(chat.outcome).to_be_attached()
    expect(chat.unread).to_be_hidden()  # It was read in the other tab.

    site.call("reset")
    for each in chat, other:
        expect(each.messages()).to_have_count(0)
        expect(each.composer).to_have_value("")
    ask_about_shipping(other)
    expect(chat.messages()).to_have_count(2)
    assert "Private" not in str(site.stored())


def test_a_tab_that_has_not_heard_of_a_change_does_not_undo_it(site, context, maya, page):
    chat = site.visit(script="addEventListener('storage', (event) => event.stopImmediatePropagation())")
    ask_for_refund(chat)
    site.call("close")
    tab = context.new_page()
    tab.goto(site.url)
    Widget(tab).open().composer.fill("Half a thought")
    page.wait_for_function("Object.values(localStorage).join().includes('Half a thought')")
    tab.close()

    maya.approve(maya.pending())
    expect(chat.unread).to_have_text("1")
    page.reload()
    expect(chat.open().composer).to_have_value("Half a thought")


def test_an_erased_conversation_leaves_the_open_chat(site, maya):
    chat = ask_about_shipping(site.visit())
    (conversation,) = maya.get("/conversations").json()["items"]
    maya.http.delete(f"/conversations/{conversation['id']}").raise_for_status()
    expect(chat.messages()).to_have_count(0)
    ask_about_shipping(chat)


def test_a_temporary_chat_says_so_and_keeps_nothing(site, page):
    chat = ask_about_shipping(site.visit(temporary=""))
    expect(part(chat, "temporary")).to_be_visible()
    assert site.stored() == []
    page.reload()
    expect(chat.say("Hello").messages("agent")).to_have_count(1)
    expect(chat.messages("visitor")).to_have_text(["Hello"])
