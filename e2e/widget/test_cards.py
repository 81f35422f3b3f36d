"""A request is one card, which says its data once."""

import pytest
from playwright.sync_api import expect

from e2e.widget.site import ask_about_shipping, ask_for_refund, part
from visto.actions import Catalog
from visto.approvals import filing


def steps(card):
    return card.locator("li").filter(visible=True)


def expect_step(card, name):
    expect(card.locator("[aria-current=step]")).to_have_text(name)


def times_shown(chat, text):
    return chat.transcript.inner_text().count(text)


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_data_is_shown_once_from_the_form_to_the_outcome(site, maya, page, language):
    reason = "Lid (blue) · 2* [cracked]"
    chat = site.visit(language=language).say("Refund" if language == "en" else "Remboursement")
    chat.submit(order_id="48213", amount="12.50", reason=reason).wait_for("pending")
    assert (times_shown(chat, "48213"), times_shown(chat, reason)) == (1, 1)

    maya.approve(maya.pending())
    for _ in range(2):
        expect(chat.outcome).to_be_visible()
        expect(part(chat, "request")).to_have_count(1)
        assert (times_shown(chat, "48213"), times_shown(chat, reason)) == (1, 1)
        page.reload()


@pytest.mark.visto({"agents.helper.actions.refund.confirm": True})
def test_the_card_shows_each_step(site, model, maya):
    model.call("refund", order_id="48213", amount=12.5).say("Please confirm.")
    chat = site.visit(agent="helper").say("Refund 12.50 of order 48213")
    expect_step(card := chat.request(), "Needs your confirmation")
    chat.confirm()
    expect_step(card, "Waiting for the team")
    maya.approve(maya.pending())
    expect_step(card, "Done")
    expect(steps(card)).to_have_text(["Asked", "With the team", "Done"])


def test_a_request_that_no_member_saw_was_not_with_the_team(site):
    chat = site.visit().say("Add a note to my order").submit(order_id="48213", text="Ring twice")
    expect(steps(chat.wait_for("succeeded"))).to_have_text(["Asked", "Done"])


def test_what_was_asked_for_shows_again_once_the_team_has_changed_it(site, maya):
    chat = site.visit()
    ask_for_refund(chat, amount="20")
    maya.approve(maya.edit(maya.pending(), amount=12.5))

    expect(chat.wait_for("succeeded")).to_contain_text("€12.50")
    assert "€20.00" in chat.messages(kind="receipt").inner_text()
    assert times_shown(chat, "€12.50") == 1


def test_a_reply_about_a_request_brings_its_card_along(site, visto, maya):
    chat = site.visit()
    ask_for_refund(chat)
    for count in range(2, 7):
        expect(ask_about_shipping(chat).messages("agent")).to_have_count(count)
    expect(chat.request()).not_to_be_in_viewport()

    request = maya.pending()

    def report(tx):
        schedule = Catalog(visto.config).offer(tx, request["agent"], "refund").schedule
        filing.report(tx, request["conversation"], request["id"], schedule, offer_withdrawal=True)

    visto.store.write_now(report)

    expect(chat.messages(kind="notice")).to_contain_text("press Withdraw")
    expect(part(chat, "withdraw")).to_be_in_viewport()
    expect(part(chat, "request")).to_have_count(1)
    chat.withdraw().wait_for("withdrawn")


def test_a_rejection_tells_the_teams_reason_from_the_visitors(site, maya):
    chat = site.visit(language="de").say("Erstattung")
    chat.submit(order_id="48213", amount="5", reason="Kaputt").wait_for("pending")
    maya.reject(maya.pending(), "Zu spät.")

    expect(chat.outcome).to_contain_text("Begründung des Teams: Zu spät.")
    expect_step(chat.request(), "Abgelehnt")
    assert times_shown(chat, "Grund") == 1
