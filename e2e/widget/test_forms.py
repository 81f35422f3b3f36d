import pytest
from playwright.sync_api import expect

from e2e.widget.site import agent_says, ask_about_shipping, ask_for_refund, expect_line, part
from visto.testing import Widget

PRIVATE = {"iban": {"type": "string", "sensitive": True}, "api_key": {"type": "string"}}
OTHER_KINDS = {"gift": {"type": "boolean"}, "kind": {"type": "string", "choices": ["broken", "late"]}}


def refund_form(**values):
    fields = [
        {"name": name, "label": name, "type": "string", "required": True, "value": values.get(name)}
        for name in ("order_id", "amount", "reason")
    ]
    return {"action": "refund", "title": "Refund", "fields": fields}


def expect_values(chat, **values):
    for name, value in values.items():
        expect(chat.field(name)).to_have_value(value)


@pytest.mark.visto({"agents.support.actions.refund.params": OTHER_KINDS})
def test_a_half_filled_form_outlasts_a_question_and_a_reload(site, page):
    chat = site.visit()
    ask_for_refund(chat, kind="late", reason="The first")
    chat.say("I want a refund for order 48214")
    expect_values(chat, order_id="48214", reason="")
    chat.field("order_id").fill("")
    chat.field("amount").fill("7,5")
    chat.field("gift").check()
    chat.field("kind").select_option("broken")
    ask_about_shipping(chat)

    for _ in range(2):
        page.reload()
        expect(chat.form).to_be_visible()
        expect_values(chat, order_id="", amount="7,5", kind="broken", reason="")
        expect(chat.field("gift")).to_be_checked()

    expect(chat.submit(order_id="48214").request()).to_contain_text("€7.50")
    assert "7,5" not in str(site.stored())


def test_a_cancelled_form_is_gone_for_good_with_what_was_typed(site, page, maya):
    chat = site.visit().say("I want a refund")
    chat.field("reason").fill("Second thoughts")

    expect(chat.cancel().messages("system")).to_contain_text("It was not sent.")
    expect(chat.form).to_have_count(0)
    expect(chat.composer).to_be_focused()
    assert "Second thoughts" not in str(site.stored())
    page.reload()
    expect(chat.messages("system")).to_be_visible()
    expect(chat.form).to_have_count(0)
    expect_values(chat.say("I want a refund"), reason="")
    assert maya.approvals() == []


def test_a_form_that_is_sent_again_keeps_what_was_typed_unless_the_agent_changed_it(site, visto, maya, page):
    chat = ask_about_shipping(site.visit())
    agent_says(visto, maya, "First", form=refund_form(order_id="48213", amount="5"))
    for name, value in {"order_id": "48214", "amount": "6", "reason": "Cracked"}.items():
        chat.field(name).fill(value)

    agent_says(visto, maya, "Pick one", choices=["What are your opening hours?"])
    agent_says(visto, maya, "Second", form=refund_form(order_id="48213", amount="9"), choices=["Other"])
    expect_values(chat, amount="9", order_id="48214", reason="Cracked")
    expect(part(chat, "form")).to_have_count(1)
    expect(chat.field("reason")).to_be_focused()

    page.reload()
    expect_values(chat, amount="9", order_id="48214", reason="Cracked")
    chat.choose("What are your opening hours?")
    expect(chat.messages("agent").filter(has_text="from 9 to 17")).to_be_attached()

    agent_says(visto, maya, "Third", form=refund_form() | {"action": "add_note"})
    expect_values(chat, order_id="", reason="")
    assert "Cracked" not in str(site.stored())


@pytest.mark.browser_context_args(viewport={"width": 360, "height": 560})
def test_a_form_does_not_push_the_answer_before_it_out_of_sight(site, visto, maya):
    chat = ask_about_shipping(site.visit())
    agent_says(visto, maya, "First line" + "\n\nMore" * 5)
    agent_says(visto, maya, "Here is the form again.", form=refund_form())

    expect(chat.form).to_be_in_viewport()
    expect(chat.transcript.get_by_text("First line")).to_be_in_viewport(ratio=1)
    expect(chat.submit(order_id="48213", amount="5").wait_for("pending")).to_be_in_viewport()


def test_a_message_says_whether_the_open_form_was_changed(site):
    def is_told(text):
        expect(chat.say(text).messages("visitor").filter(has_text=text)).not_to_have_attribute(
            "data-status", "sending"
        )
        expect(chat.typing).to_be_hidden()
        return next(one for one in site.heard("message") if one["text"] == text).get("form_edited", False)

    chat = site.visit(language="es").say("Quiero un reembolso de 12,50 € del pedido 48213")
    expect_values(chat, amount="12,50")
    assert not is_told("What are your opening hours?")
    chat.field("amount").fill("2,50")
    assert is_told("How long does shipping take?")
    chat.field("amount").fill("12.50")
    assert not is_told("When will my parcel arrive?")


def test_a_switch_of_language_translates_the_whole_form_and_its_amounts(site, maya):
    chat = site.visit().say("I want a refund of €12.50")
    expect_values(chat, amount="12.50")
    expect(chat.submit(reason="Cracked").form).to_contain_text("This is required.")

    site.call("setLanguage", "de")

    german = ["Erstattung", "Bestellnummer", "Betrag (EUR)", "Grund (optional)", "Absenden", "Abbrechen"]
    expect(chat.form).to_have_text("".join(german))
    expect_values(chat, amount="12,50", reason="Cracked")
    chat.submit(order_id="48213").wait_for("pending")
    assert maya.pending()["payload"]["amount"] == "12.50"


def test_the_refusal_of_a_fourth_request_goes_once_one_is_withdrawn(site):
    chat = site.visit()
    for count in 1, 2, 3:
        ask_for_refund(chat, amount=str(count))
        expect(part(chat, "request")).to_have_count(count)
    chat.say("I want a refund").submit(order_id="48213", amount="4")
    expect(chat.form).to_contain_text("Three requests are already waiting")

    chat.withdraw().wait_for("withdrawn")

    expect(chat.form).not_to_contain_text("already waiting")
    expect(chat.submit().request(state="pending")).to_contain_text("€4.00")


@pytest.mark.visto({"agents.support.actions.refund.params": PRIVATE})
def test_sensitive_and_secret_values_are_never_stored(site, page):
    chat = site.visit().say("I want a refund")
    for name, value in {"iban": "ES9121000418", "api_key": "opensesame", "reason": "Cracked"}.items():
        chat.field(name).fill(value)
    assert [word for word in ("ES91", "opensesame", "Cracked") if word in str(site.stored())] == ["Cracked"]

    page.reload()
    expect_values(chat, reason="Cracked", iban="", api_key="")


@pytest.mark.visto({"agents.support.actions.refund.params.iban": PRIVATE["iban"]})
def test_an_unsent_form_with_a_sensitive_value_waits_in_the_page_only(site, relay, maya):
    chat = site.visit().say("I want a refund")
    expect(chat.form).to_be_visible()
    relay.cut()
    expect_line(chat, "offline")
    expect(part(chat.cancel(), "warning")).to_contain_text("There is no connection")
    chat.submit(order_id="48213", amount="5", iban="ES9121000418")
    assert "ES91" not in str(site.stored())

    relay.mend()
    assert maya.pending()["payload"]["iban"] == "ES9121000418"


def test_what_one_visitor_typed_is_not_there_for_the_next(site, visto):
    lucia, sam = visto.identity("lucia"), visto.identity("sam")
    visto.visitor("support", identity=sam).say("I want a refund")
    chat = site.visit(identity=lucia).say("I want a refund")
    chat.field("reason").fill("Private")

    site.call("identify", sam)
    expect_values(chat, reason="")
    assert "Private" not in str(site.stored())

    chat.field("reason").fill("Private")
    site.call("reset")
    assert "Private" not in str(site.stored())


def test_a_temporary_chat_keeps_neither_its_form_nor_that_it_was_open(site, page):
    chat = site.visit(temporary="").say("Where is my order?")
    chat.field("order_id").fill("48213")
    assert site.stored() == []
    page.reload()
    expect(chat.launcher).to_have_attribute("aria-expanded", "false")


def test_two_tabs_show_the_same_form_and_draft(site, context):
    chat = site.visit().say("I want a refund")
    tab = context.new_page()
    tab.goto(site.url)
    other = Widget(tab).open()
    chat.field("reason").fill("Cracked")
    chat.composer.fill("What are your opening hours?")
    expect_values(other, reason="Cracked")
    expect(other.composer).to_have_value("What are your opening hours?")

    chat.send.click()
    expect(other.composer).to_have_value("")
    other.cancel()
    expect(chat.form).to_have_count(0)
