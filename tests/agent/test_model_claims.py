"""A model's claim that something was done is checked before the visitor sees it."""

import pytest

from visto.testing import Reply


@pytest.fixture
def visitor(visto, shop):
    return visto.visitor("helper")


def preview(visitor):
    return "".join(frame["text"] for frame in visitor.frames if frame["type"] == "delta")


def test_the_receipt_stands_in_for_a_claim_about_a_new_request(visitor, model):
    model.call("refund", order_id="48213", amount=20).say("Sorry! I have refunded 20 €. Anything else?")

    receipt, reply = visitor.say("Refund 20 of 48213").messages

    assert (receipt["kind"], reply["text"]) == ("receipt", "Sorry! Anything else?")


def test_a_claim_about_an_earlier_request_gives_way_to_its_state_until_it_is_true(visitor, model, maya):
    refund = visitor.submit("refund", order_id="48213", amount="20").approval
    model.otherwise = Reply("Your refund has been processed.")

    [notice] = visitor.say("Any news?").messages
    assert (notice["role"], notice["approval"]["state"]) == ("system", "pending")

    maya.approve(refund)
    visitor.outcome()
    assert visitor.say("And now?").text == "Your refund has been processed."


def test_a_request_that_succeeds_while_the_model_writes_counts(visitor, model, maya):
    refund = visitor.submit("refund", order_id="48213", amount="20").approval
    stall = model.stall("Your refund has been processed.")
    visitor.send({"type": "message", "id": "m2", "text": "Any news?"})
    stall.wait_until_reached()

    maya.approve(refund)
    visitor.outcome()
    stall.release()

    assert visitor.wait_for("message", role="agent")["text"] == "Your refund has been processed."


def test_a_claim_with_no_request_is_denied_in_the_visitors_language(visitor, model):
    model.say("Ich habe Ihr Abo gekündigt.").say("Ich habe Ihr Passwort geändert.")

    [denial] = visitor.say("Ich möchte bitte mein Abo kündigen").messages

    assert denial["role"] == "system"
    assert denial["text"] == "„Abo kündigen“ wurde in diesem Chat weder angefragt noch ausgeführt."
    assert "wurde ausgelassen" in visitor.say("Und ich möchte bitte ein neues Passwort").text


def test_a_claim_never_shows_in_a_preview(visitor, model):
    stall = model.stall("Sorry! Your refund has been issued. Two days.")
    visitor.send({"type": "message", "id": "1", "text": "A refund, please"})
    while not preview(visitor).endswith("days."):
        visitor.wait_for("delta")
    stall.release()

    assert preview(visitor) == "Sorry! Two days."


def test_what_a_read_returned_is_shown_now_and_later(visitor, model, shop):
    shop.orders["48213"]["status"] = "refunded"
    model.call("order_status", order_id="48213").say("It was refunded.").say("Yes, it has been refunded.")

    assert visitor.say("What about 48213?").text == "It was refunded."
    assert visitor.say("Really?").text == "Yes, it has been refunded."
