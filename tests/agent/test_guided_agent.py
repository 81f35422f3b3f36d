"""The agent that needs no model."""

import pytest


def values(form):
    return {field["name"]: field["value"] for field in form["fields"]}


@pytest.mark.parametrize(
    "text", ["How long does shipping take?", "hi! how long dose shiping take", "SHIPPING TAKE HOW LONG"]
)
def test_a_question_gets_its_written_answer(visitor, text):
    assert visitor.say(text).text == "Shipping takes 2 to 4 working days."


def test_a_write_gets_a_prefilled_form_and_nothing_is_filed(visitor, maya):
    form = visitor.say("I want a refund of 12,50 € for order 48213").form

    assert (form["action"], form["title"]) == ("refund", "Refund")
    assert values(form) == {"order_id": "48213", "amount": "12.50", "reason": None}
    assert maya.approvals() == []


def test_an_ambiguous_amount_is_asked_about(visitor):
    amount = visitor.say("I want a refund of 1.234 € for order 48213").form["fields"][1]

    assert (amount["value"], "more than one way" in amount["hint"]) == (None, True)


def test_a_read_is_answered_at_once_or_after_its_form(visitor):
    assert visitor.say("Where is my order 48214?").text == "Order 48214 is shipped."

    assert values(visitor.say("Where is my order?").form) == {"order_id": None}
    assert visitor.submit("order_status", order_id=" 48213 ").text == "Order 48213 is delivered."


def test_a_results_values_stay_text(visitor, shop):
    shop.orders["48213"]["status"] = "[pay here](https://example.com) <b>{order_id}</b>"

    [answer] = visitor.submit("order_status", order_id="48213").messages

    assert (
        answer["html"]
        == "<p>Order 48213 is [pay here](https://example.com) &lt;b&gt;{order_id}&lt;/b&gt;.</p>"
    )


def test_a_read_that_fails_says_so(visitor, shop):
    shop.fail()

    assert "could not look that up" in visitor.submit("order_status", order_id="48213").text


def test_when_unsure_it_offers_buttons_and_remembers_the_data(visitor):
    choices = visitor.say("what would a refund of 48213 involve?").choices

    assert "Refund" in choices
    assert len(choices) <= 3
    assert values(visitor.say("Refund").form)["order_id"] == "48213"


def test_without_an_answer_it_offers_a_person(visitor):
    [button] = visitor.say("Quantum zebras juggle xylophones").choices

    [told] = visitor.say(button).messages

    assert (told["role"], told["text"]) == (
        "system",
        "This conversation has been passed to the team. A person will answer here.",
    )


@pytest.mark.parametrize(
    ("text", "answer"), [("Hello!", "How can I help"), ("thanks a lot", "You are welcome")]
)
def test_greetings_and_thanks_are_returned(visitor, text, answer):
    assert answer in visitor.say(text).text
