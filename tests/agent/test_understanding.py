"""What the guided agent makes of documents, other languages, and messages that cross on the wire."""

import pytest

from visto.agent.guided.unmarked import prefill_request
from visto.config import Param

TERMS = """Terms of sale

Late payment

If an invoice is not settled within fourteen days, we charge interest of two percent a month.

Gift cards

A gift card can be used for three years from the day of purchase. It cannot be exchanged for cash.
"""
REFUND = "I want a refund of 12,50 € for order 48213"


def values(form):
    return {field["name"]: field["value"] for field in form["fields"]}


@pytest.fixture
def with_files(visto, tmp_path):
    def start(**files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text, encoding="utf-8")
        knowledge = [str(tmp_path / name.replace("_", ".")) for name in files]
        visto.restart(settings={"agents.support.knowledge": knowledge})
        return visto.visitor("support")

    return start


@pytest.mark.parametrize("name", ["faq_md", "faq_en_md"])
def test_an_answer_in_another_language_is_found_and_said_to_be_one(with_files, name):
    visitor = with_files(**{name: "## Do you sharpen knives?\n\nYes, we do that for you, and it is free."})

    [answer] = visitor.say("Können Sie meine Messer schleifen?").messages

    assert answer["text"].startswith("Diese Antwort habe ich nur auf Englisch:\n\nYes, we do")
    assert answer["source"] == {"title": "Do you sharpen knives?"}


def test_a_passage_is_quoted_with_the_name_of_its_file(with_files):
    [answer] = with_files(terms_txt=TERMS).say("Can I exchange a gift card for cash?").messages

    assert ("three years" in answer["text"], answer["source"]["file"]) == (True, "terms.txt")


def test_a_typed_yes_sends_the_form_once(visitor, maya):
    visitor.say(REFUND)

    assert visitor.say("yes").approval["payload"] == {"order_id": "48213", "amount": "12.50"}
    assert visitor.say("yes").approvals == []
    assert len(maya.approvals()) == 1


def test_a_yes_does_not_send_values_that_the_visitor_has_typed_over(visitor, maya):
    visitor.say(REFUND)

    turn = visitor.ask({"type": "message", "id": "2", "text": "yes", "form_edited": True})

    assert ("changed the form" in turn.text, maya.approvals()) == (True, [])


def test_a_yes_long_after_the_form_only_shows_it_again(visitor, maya):
    visitor.say(REFUND)
    for _ in range(3):
        visitor.say("How long does shipping take?")

    assert (values(visitor.say("yes").form)["amount"], maya.approvals()) == ("12.50", [])


def test_a_yes_that_was_typed_before_the_form_came_sends_nothing(visitor, maya):
    visitor.send({"type": "message", "id": "1", "text": REFUND})
    visitor.say("yes")

    order = [message["role"] for message in visitor.messages[:2]]
    assert len(maya.approvals()) == (order == ["visitor", "agent"])


def test_a_count_is_not_taken_for_the_amount(visitor):
    visitor.say("I want a refund for order 48213")

    visitor.say("2 of the mugs were cracked")

    assert [values(one["form"])["amount"] for one in visitor.messages if "form" in one][-1] is None


@pytest.mark.parametrize("text", ["from 12.03", "at 10.30", "of 1,50 kg", "of 2 x 12,50", "of 12,50 USD"])
def test_a_number_that_may_be_something_else_is_no_amount(visitor, text):
    assert values(visitor.say(f"I want a refund for order 48213 {text}").form)["amount"] is None


def test_cancel_closes_the_form_and_is_harmless_without_one(visitor):
    assert visitor.ask({"type": "cancel"}).messages == []
    visitor.say(REFUND)

    [closed] = visitor.ask({"type": "cancel"}).messages

    assert (closed["closes_form"], "was not sent" in closed["text"]) == (True, True)
    assert visitor.say("yes").approvals == []


def test_a_request_is_reported_in_its_present_state(visitor, refund, maya):
    maya.approve(refund)
    visitor.outcome()

    for text in ("what about my refund?", "cancel my refund"):
        [notice] = visitor.say(text).messages
        assert (notice["kind"], notice["approval"]["state"]) == ("notice", "succeeded")


@pytest.mark.visto({"server.matching": "spelling"})
def test_it_follows_the_conversation_by_spelling_too(visitor):
    assert visitor.say("how long dose shiping take").text == "Shipping takes 2 to 4 working days."
    assert visitor.say("Don't refund it!").messages[0].get("form") is None
    visitor.say("I want a refund")
    assert values(visitor.say("48213, 12,50 €").form)["amount"] == "12.50"
    assert visitor.say("yes").approval["state"] == "pending"


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("actually make that 20, I spotted a scratch too", "20.00"),
        ("sorry, 20 would be fairer for that scratch", None),
    ],
)
def test_a_yes_never_sends_the_amount_that_a_correction_replaced(visitor, maya, text, amount):
    visitor.say(REFUND)

    assert values(visitor.say(text).form)["amount"] == amount
    assert [one["payload"]["amount"] for one in visitor.say("yes").approvals] == [*filter(None, [amount])]


def test_a_yes_for_one_thing_is_not_given_for_another(with_files):
    faq = "## Can I put the plates in the microwave?\n\nYes, briefly.\n\n"
    faq += "## Do you offer gift wrapping?\n\nYes; it is free."
    visitor = with_files(faq_en_md=faq)

    for text in ("Can I put the plates in the oven?", "Do you offer gift cards?"):
        assert "source" not in visitor.say(text).messages[0]
    assert visitor.say("can the plates go into a microwave").text == "Yes, briefly."


def test_correcting_a_filed_request_opens_no_second_one(visitor, maya):
    visitor.say(REFUND)
    visitor.say("yes")

    assert "press Withdraw" in visitor.say("actually make that 8 €").text
    visitor.say("yes")
    assert len(maya.approvals()) == 1


def test_giving_up_is_about_the_open_form_and_not_an_earlier_request(visitor, refund, maya):
    maya.approve(refund)
    visitor.outcome()
    visitor.say("I want a refund")

    [closed] = visitor.say("forget it, I dont want the refund anymore").messages

    assert closed["closes_form"]


@pytest.mark.parametrize(
    ("text", "amount"),
    [("I paid 59.90 € but only want 10 back", None), ("2 mugs broke, so 10 € please", "10.00")],
)
def test_an_amount_beside_another_number_that_may_be_one_is_asked_about(visitor, text, amount):
    assert values(visitor.say(f"I want a refund for order 48213, {text}").form)["amount"] == amount


@pytest.mark.parametrize(
    ("text", "phone"),
    [
        ("where is order 48213 and call me back", None),
        ("where is order 48213, call me on 0171 2345678", "0171 2345678"),
        ("+49 (171) 234-5678", "+49 (171) 234-5678"),
    ],
)
def test_an_order_number_is_no_phone_number(text, phone):
    assert (
        prefill_request({"phone": Param(type="string", label="Phone number")}, text).values.get("phone")
        == phone
    )
