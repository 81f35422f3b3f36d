import pytest

from tests.agent.procedures.returns import REFUND_THEN_LABEL, ended, for_both, requests_of, steps

ASK = "I want to return order 48213, for 12.50"
DATA = {"order_id": "48213", "amount": 12.5}


def test_the_model_sees_a_tool_of_its_name_and_not_the_actions_that_are_only_for_steps(guest, model):
    model.call("label", **DATA).say("Sorry.")
    guest.say(ASK)
    assert "returns" in model.prompts[0].tools and "label" not in model.prompts[0].tools
    assert model.prompts[1].results == ["Invalid: there is no such tool."]


def test_success_moves_on_without_a_model_turn(guest, model, maya):
    model.call("returns", **DATA).say("Please confirm.")
    request = guest.say(ASK).approval
    guest.confirm(request)
    maya.approve(request["id"])
    guest.wait_for("message", text="Your label is L-7.")
    assert len(model.prompts) == 2


def test_the_visitor_may_answer_in_the_chat_or_in_the_form(guest, model):
    model.call("returns").say("Which order?")
    assert guest.say("I want to return something").form["fields"][0]["name"] == "order_id"
    model.call("returns", order_id="48213").say("How much?")
    assert "Order 48213 is delivered." in guest.say("It is 48213").text
    assert "has a form for: order_id" in model.prompts[2].text
    assert guest.submit("returns", amount="12,50").approval["payload"]["amount"] == "12.50"
    assert len(model.prompts) == 4


@steps(*REFUND_THEN_LABEL)
def test_the_model_answers_other_questions_and_knows_what_waits(guest, model, maya):
    model.call("returns", **DATA).say("Asked.").say("Two days.")
    guest.say(ASK)
    assert guest.say("How long does shipping take?").text == "Two days."
    assert "# The procedure under way" in model.prompts[-1].text
    assert requests_of(maya) == [("refund", "pending")]


@steps(*REFUND_THEN_LABEL)
def test_a_model_that_calls_it_again_neither_repeats_nor_withdraws_the_request(guest, model, maya):
    model.call("returns", **DATA).call("returns", **DATA).say("Asked.")
    assert [message["kind"] for message in guest.say(ASK).messages] == ["receipt", "text"]
    model.call("returns", **DATA, reason="Broken").call("returns", order_id="77001", amount=1).say("Done.")
    guest.say("Any news?")
    assert requests_of(maya) == [("refund", "pending")]


@steps(*REFUND_THEN_LABEL)
def test_a_model_cannot_start_a_rejected_one_again_on_its_own(visto, guest, model, maya):
    model.call("returns", **DATA).say("Asked.")
    maya.reject(guest.say(ASK).approval)
    ended(visto)
    model.call("returns", **DATA).say("Asked again.")
    assert guest.say("Why not?").approval["state"] == "unconfirmed"
    assert requests_of(maya) == [("refund", "rejected")]


def test_other_data_starts_over_so_that_no_check_is_skipped(guest, model, shop):
    model.call("returns", order_id="48213").say("How much?")
    guest.say("I want to return 48213")
    model.call("returns", order_id="99999", amount=5).say("Sorry.")
    turn = guest.say("No, 99999, for 5")
    assert "not possible with these details" in turn.text and turn.approvals == []
    assert [call.path for call in shop.calls] == ["/orders/48213", "/orders/99999"]


@pytest.mark.visto(for_both({"actions.refund.params.amount.must_be_mentioned": True}))
def test_must_be_mentioned_of_a_steps_action_holds_for_the_procedure(guest, model, shop):
    model.call("returns", order_id="48213", amount=400).say("How much?")
    guest.say(ASK)
    assert model.prompts[1].results[0].startswith("Invalid: amount: The visitor has not given")
    assert shop.calls == []


def test_the_guided_agent_carries_on_when_the_model_is_down(guest, model):
    model.call("returns", order_id="48213").say("How much?")
    guest.say("I want to return 48213")
    model.down()
    assert guest.say("12,50 €").form["fields"][0]["value"] == "12.50"
    assert guest.submit("returns", amount="12.50").approval["state"] == "unconfirmed"


def test_the_model_closes_the_form_of_a_visitor_who_gives_up(visto, guest, model):
    model.call("returns").say("Which order?").call("close_form").say("I have cancelled that.")
    guest.say("I want to return something")
    notice, reply = guest.say("Never mind").messages
    assert "It was not sent" in notice["text"] and reply["text"] == "I have cancelled that."
    ended(visto)
    guest.say("Thanks")
    assert ["close_form" in prompt.tools for prompt in model.prompts] == [False, False, True, True, False]
