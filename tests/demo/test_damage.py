"""The sample shop's refund by item, and what guards both of its refunds."""

import pytest

from visto.demo.shop.pages import TEXTS
from visto.testing import photo

AT_MOST = {"en": "At most", "es": "como máximo", "de": "höchstens", "fr": "au plus", "it": "al massimo"}


def report(visitor, order_id, item, amount):
    values = {"order_id": order_id, "items": [item], "amount": amount, "photo": visitor.upload(photo())}
    return visitor.submit("report_damage", values)


@pytest.mark.parametrize("language", TEXTS)
def test_the_suggestion_opens_the_form_and_a_refusal_says_why(visto, shop, language):
    lucia = visto.visitor(identity=visto.identity("lucia", email="lucia@example.com"), languages=[language])
    form = lucia.say(TEXTS[language]["try_damage"]).form
    assert form["action"] == "report_damage"

    refusal = report(lucia, "47820", "pot", "155.51").error["message"]
    assert AT_MOST[language] in refusal and "CHF" in refusal


def test_an_amount_keeps_its_currency_unless_it_is_the_orders(shop, lucia):
    for typed, shown in [("12.50 CHF", "12.50"), ("12.50 €", "12.50 €")]:
        assert lucia.say(f"I want a refund of {typed} for order 47820").form["fields"][1]["value"] == shown
        lucia.say("never mind")
    assert lucia.submit("refund", order_id="47820", amount="12.50 €").error["code"] == "invalid"


@pytest.mark.visto({"agents.support.model": {"name": "scripted", "api_key": "any"}})
@pytest.mark.parametrize(("typed", "filed"), [("12,50 CHF", 1), ("12,50 €", 0)])
def test_a_model_takes_an_amount_only_in_the_orders_currency(visto, shop, lucia, maya, typed, filed):
    visto.model.call("refund", order_id="47820", amount=12.5).say("Noted.")
    lucia.say(f"Please refund {typed} of order 47820")
    assert len(maya.approvals()) == filed


def test_only_what_was_delivered_to_her_can_be_reported(shop, lucia, maya):
    assert "still on its way" in report(lucia, "48377", "knife", "5").error["message"]
    assert report(lucia, "77001", "pot", "5").error["code"] == "invalid"
    assert report(lucia, "48213", "pot", "5").error["code"] == "invalid"
    assert maya.approvals() == []


@pytest.mark.parametrize("action", ["refund", "report_damage"])
def test_a_large_refund_needs_two_members_and_the_order_must_show_it(visto, shop, lucia, maya, omar, action):
    shop.on("POST /refunds", {"id": "RF-never-booked"})
    if action == "refund":
        request = lucia.submit("refund", order_id="47820", amount="100.01").approval
    else:
        request = report(lucia, "47820", "pot", "100.01").approval

    assert maya.approve(request)["state"] == "pending"
    maya.wait_for(omar.approve(request), "uncertain")
    visto.clock.advance("11s")

    maya.wait_for(request, "paused")
    assert len(shop.calls_to("POST /refunds")) == 1
