import pytest
from playwright.sync_api import expect

from e2e.widget.site import ask_for_refund, expect_line, part


def test_a_form_names_its_faults_and_its_card_follows_the_request(site, maya, shop, page):
    chat = site.visit().say("I want a refund").submit(order_id="48", amount="12,50 €")
    expect(chat.field("order_id")).to_be_focused()
    expect(chat.field("order_id")).to_have_accessible_description("Enter 5 digits.")
    expect(chat.field("amount")).to_have_value("12,50 €")

    card = chat.submit(order_id="48213").wait_for("pending")
    expect(card.get_by_role("definition")).to_have_text(["48213", "€12.50"])
    expect(chat.form).to_have_count(0)
    call = shop.stall("POST /refunds")
    maya.approve(maya.pending())
    expect(chat.wait_for("executing").get_by_role("button")).to_have_count(0)
    call.release()
    expect(chat.wait_for("succeeded")).to_contain_text("Done")
    assert [request["state"] for request in site.wait_to_hear("approval:resolved")] == ["succeeded"]
    assert [request["payload"]["amount"] for request in site.heard("approval:requested")] == ["12.50"]

    page.reload()
    expect(chat.open().outcome).to_be_visible()
    chat.wait_for("succeeded")
    expect(chat.form).to_have_count(0)
    assert site.heard("message") == site.heard("approval:resolved") == []


@pytest.mark.visto({"agents.helper.actions.refund.confirm": True})
def test_a_request_is_confirmed_and_withdrawn_but_not_by_a_double_click(site, model, maya, page):
    model.call("refund", order_id="48213", amount=12.5).say("Please confirm.")
    chat = site.visit(agent="helper").say("Refund 12.50 of order 48213")
    expect(chat.messages("agent")).to_have_text("Please confirm.")
    assert maya.approvals(state="pending") == []
    chat.confirm().wait_for("pending")

    part(chat, "withdraw").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(chat.say("Thanks").messages("agent")).to_have_count(2)
    request = maya.pending()

    chat.withdraw().wait_for("withdrawn")
    expect(chat.outcome).to_have_attribute("data-state", "withdrawn")
    assert maya.approval(request)["state"] == "withdrawn"


def test_a_visitor_who_left_finds_the_outcome_on_the_launcher(site, maya, page):
    chat = site.visit()
    ask_for_refund(chat)
    page.goto("about:blank")
    maya.wait_for(maya.approve(maya.pending()), "succeeded")

    for reloaded in False, True:
        page.goto(site.url)
        expect(chat.unread).to_have_text("1")
        expect(chat.launcher).to_have_accessible_description("Unread messages: 1")
        assert len(site.heard("approval:resolved")) == (0 if reloaded else 1)

    expect(chat.open().outcome).to_be_in_viewport()
    expect(chat.unread).to_be_hidden()
    assert site.heard("unread") == [1, 0]
    page.reload()
    expect(chat.outcome).to_be_attached()
    expect(chat.unread).to_be_hidden()


@pytest.mark.visto({"agents.support.actions.refund.params.api_key": {"type": "string"}})
def test_a_secret_field_is_sent_but_never_kept_in_the_browser(site, relay, maya, shop):
    chat = site.visit().say("I want a refund")
    expect(chat.field("api_key")).to_have_attribute("type", "password")
    relay.cut()
    expect_line(chat, "offline")
    chat.submit(order_id="48213", amount="5", api_key="opensesame")
    expect(part(chat, "form-submit")).to_have_text("Sending…")
    assert "opensesame" not in str(site.stored())

    relay.mend()
    expect(chat.wait_for("pending")).to_contain_text("Hidden")
    maya.approve(maya.pending())
    assert shop.wait_for("POST /refunds").body["api_key"] == "opensesame"
