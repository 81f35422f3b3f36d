import pytest
from playwright.sync_api import expect

from e2e.widget.site import agent_says, ask_about_shipping, part

REPLY = "Use the **blue** [label](https://example.com/label):\n\n- pack it\n- post it"
MARKUP = (
    '<img src=x onerror="window.ran=1"><script>window.ran=1</script> '
    "[a](javascript:window.ran=1) ![b](/icon) <javascript:window.ran=1>"
)


@pytest.mark.visto({"agents.helper.links": ["https://example.com"]})
def test_a_reply_is_typed_then_streamed_then_shown_as_markdown(site, model):
    chat = site.visit(agent="helper").open()
    expect(part(chat, "nature")).to_have_text("AI assistant")
    thinking = model.stall()
    writing = model.stall(REPLY)

    chat.say("Hello")
    expect(chat.typing).to_be_visible()
    expect(chat.typing).to_have_text("")
    thinking.release()
    expect(chat.typing).to_have_text("Use the blue label: • pack it • post it")
    expect(chat.messages("agent")).to_have_count(0)
    writing.release()

    reply = chat.messages("agent")
    expect(reply.locator("strong")).to_have_text("blue")
    expect(reply.get_by_role("listitem")).to_have_text(["pack it", "post it"])
    expect(reply.get_by_role("link", name="label")).to_have_attribute("target", "_blank")
    expect(chat.typing).to_be_hidden()


def test_an_answer_names_its_question_unless_the_visitor_asked_just_that(site, visto, maya):
    chat = ask_about_shipping(site.visit())
    heading = part(chat, "source").last
    expect(heading).to_be_hidden()
    expect(chat.say("so how long does the shipping take").messages("agent")).to_have_count(2)
    expect(heading).to_be_visible()
    expect(heading).to_have_text("How long does shipping take?")

    agent_says(visto, maya, "Yes.", source={"title": "<b>Gifts</b>", "url": "https://example.com/gifts"})
    expect(heading.get_by_role("link", name="<b>Gifts</b>")).to_have_attribute(
        "href", "https://example.com/gifts"
    )
    agent_says(visto, maya, "No.", source={"title": "Terms", "url": "javascript:1", "file": "terms.pdf"})
    expect(part(chat, "source-file")).to_have_text("terms.pdf")
    expect(heading.get_by_role("link")).to_have_count(0)


def test_only_a_plain_enter_sends(site):
    chat = site.visit(script="addEventListener('keydown', () => heard.push(['shortcut']))").open()
    chat.composer.fill("にほん")
    chat.composer.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    chat.composer.dispatch_event("compositionend")
    chat.composer.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    chat.composer.press("Shift+Enter")
    expect(chat.composer).to_have_value("にほん\n")
    expect(chat.messages()).to_have_count(0)

    chat.composer.press("Enter")
    chat.composer.press("Enter")
    expect(chat.messages("visitor")).to_have_text(["にほん"])
    expect(chat.composer).to_have_value("")
    assert site.heard("shortcut") == []


def test_markup_stays_text_in_the_widget_and_the_inbox(site, visto, model, maya, page):
    def expect_text_only(where):
        expect(where).to_contain_text('<img src=x onerror="window.ran=1">')
        expect(where.locator("img, script, a[href^=javascript]")).to_have_count(0)
        assert where.page.evaluate("window.ran") is None

    model.call("refund", order_id="48213", amount=5, reason=MARKUP).say(MARKUP)
    chat = site.visit(agent="helper").say(MARKUP)
    for where in chat.messages("visitor"), chat.messages("agent"), chat.wait_for("pending"):
        expect_text_only(where)
    inbox = visto.inbox(page.context.new_page(), maya).open_approvals()
    expect_text_only(inbox.request("refund"))

    maya.reject(maya.pending(), f"No. {MARKUP}")
    expect(chat.outcome).to_contain_text(f"No. {MARKUP}")
    for where in chat.outcome, inbox.open_approvals().decision():
        expect_text_only(where)


@pytest.mark.visto({"limits": {"messages_per_minute": 1, "message_chars": 40}})
def test_a_refused_message_says_why_and_can_be_edited_or_sent_again(site, visto, page):
    chat = ask_about_shipping(site.visit())
    chat.say("x" * 41)
    expect(part(chat, "warning")).to_contain_text("at most 40 characters")
    expect(chat.composer).to_have_value("x" * 41)

    chat.say("What are your hours?")
    expect(chat.messages("visitor").last).to_have_attribute("data-status", "failed")
    expect(chat.transcript.get_by_role("alert")).to_have_text(site.heard("error")[0]["message"])
    page.reload()
    part(chat.open(), "edit").click()
    expect(chat.composer).to_have_value("What are your hours?")
    expect(chat.messages("visitor")).to_have_count(1)

    chat.say("What are your opening hours?")
    expect(part(chat, "retry")).to_be_visible()
    visto.clock.advance("2m")
    part(chat, "retry").click()
    expect(chat.messages("agent").last).to_contain_text("from 9 to 17")
    expect(chat.root.locator("[data-status]")).to_have_count(0)


def test_it_says_that_it_is_automatic_and_when_a_person_has_joined(site, maya):
    chat = site.visit().open()
    expect(part(chat, "nature")).to_have_text("Automatic assistant")
    ask_about_shipping(chat)
    (conversation,) = maya.get("/conversations").json()["items"]
    for text in "I am here now.", "How can I help?":
        maya.post(f"/conversations/{conversation['id']}/messages", {"text": text}).raise_for_status()

    expect(chat.messages("staff")).to_have_text(["I am here now.", "How can I help?"])
    expect(part(chat, "joined").filter(visible=True)).to_contain_text("from the team has joined")
    expect(part(chat, "nature")).to_have_text("A person from the team")


@pytest.mark.visto({"limits.messages_per_minute": 0})
def test_history_loads_in_pages_and_nothing_moves_what_is_being_read(site, visto, page):
    def top_of(message):
        return pytest.approx(message.bounding_box()["y"], abs=1)

    identity = visto.identity("lucia")
    elsewhere = visto.visitor("support", identity=identity)
    for number in range(55):
        elsewhere.say(f"How long does shipping take? {number}")
    page.emulate_media(reduced_motion="reduce")
    chat = site.visit(identity=identity).open()
    expect(chat.messages()).to_have_count(50)
    expect(chat.messages().last).to_be_in_viewport()

    first = chat.messages().filter(has_text="take? 30")
    place = first.evaluate("""message => {
      message.closest("[role=log]").scrollTop = 0;
      return message.getBoundingClientRect().top;
    }""")
    expect(chat.messages()).to_have_count(100)
    assert top_of(first) == place

    elsewhere.say("What are your opening hours?")
    expect(part(chat, "latest")).to_be_visible()
    expect(chat.messages()).to_have_count(102)
    assert top_of(first) == place

    chat.transcript.evaluate("log => log.scrollTop = 0")
    expect(chat.messages()).to_have_count(112)
    expect(part(chat, "earlier")).to_be_hidden()
    part(chat, "latest").click()
    expect(chat.messages().last).to_be_in_viewport()
    expect(part(chat, "latest")).to_be_hidden()
    assert [message["seq"] for message in site.heard("message")] == [111, 112]
