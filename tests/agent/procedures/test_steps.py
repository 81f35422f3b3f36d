import pytest

from tests.agent.procedures.returns import REFUND_THEN_LABEL, ended, for_both, requests_of, runs, start, steps


def names(form):
    return [field["name"] for field in form["fields"]]


def test_the_guided_agent_takes_a_visitor_through_a_return(visitor, maya, shop, database):
    form = visitor.say("I want to return an item of order 48213").form
    assert (form["action"], names(form), form["fields"][0]["value"]) == ("returns", ["order_id"], "48213")
    assert shop.calls == []

    turn = visitor.submit("returns", order_id="48213")
    assert "Order 48213 is delivered." in turn.text
    assert names(turn.form) == ["amount", "reason"]

    request = visitor.submit("returns", amount="12,50").approval
    visitor.confirm(request)
    maya.approve(request["id"])
    visitor.wait_for("message", text="Your label is L-7.")
    assert shop.refunds == [{"order_id": "48213", "amount": 12.5}]
    assert len(shop.calls_to("POST /labels")) == 1


def test_with_confirm_the_team_sees_nothing_until_the_visitor_has_confirmed(visitor, maya):
    request = start(visitor).approval
    assert request["state"] == "unconfirmed"  # The form was no confirmation of a step.
    assert maya.approvals() == []
    assert maya.get(f"/approvals/{request['id']}").status_code == 404
    visitor.confirm(request)
    assert requests_of(maya) == [("refund", "pending")]


def test_a_waiting_step_stays_the_current_one_while_other_questions_are_answered(visto, visitor, maya, shop):
    request = start(visitor).approval
    visitor.confirm(request)
    assert visitor.say("Where is my order 48214?").text == "Order 48214 is shipped."
    assert requests_of(maya) == [("refund", "pending")]
    assert shop.calls_to("POST") == []
    maya.approve(request["id"])
    visitor.wait_for("message", text="Your label is L-7.")


@steps(*REFUND_THEN_LABEL)
def test_success_moves_on_after_the_visitor_has_left(visitor, maya, shop):
    request = start(visitor).approval
    visitor.close()
    maya.approve(request)
    shop.wait_for("POST /labels")


@steps(*REFUND_THEN_LABEL)
@pytest.mark.parametrize("state", ["rejected", "expired", "failed", "withdrawn"])
def test_any_other_end_of_its_request_stops_the_procedure(visto, visitor, maya, shop, state):
    request = start(visitor).approval
    shop.fail("POST /refunds", 422)
    {
        "rejected": lambda: maya.reject(request),
        "expired": lambda: visto.clock.advance("25h"),
        "failed": lambda: maya.approve(request),
        "withdrawn": lambda: visitor.withdraw(request),
    }[state]()
    ended(visto)
    assert requests_of(maya) == [("refund", state)]
    assert shop.calls_to("POST /labels") == []


@steps(*REFUND_THEN_LABEL)
def test_a_paused_request_holds_the_procedure_until_a_member_resolves_it(visto, visitor, maya, shop):
    request = start(visitor).approval
    shop.hang_up("POST /refunds")
    maya.approve(request)
    paused = maya.wait_for(request, "paused")
    assert [(run.step, run.ended_at) for run in runs(visto)] == [(0, None)]
    maya.resolve(paused, "succeeded")
    shop.wait_for("POST /labels")


@steps({"action": "refund"}, {"action": "order_status"}, {"action": "label"})
def test_an_action_that_is_switched_off_meanwhile_stops_it(visitor, maya, shop):
    request = start(visitor).approval
    maya.http.patch("/agents/support/actions/label", json={"enabled": False}).raise_for_status()
    maya.approve(request)
    visitor.wait_for("message", text="That is not something I can do here.\n“Return” has stopped here.")
    assert shop.calls_to("POST /labels") == []


def test_a_failed_look_up_says_why_and_asks_again(visitor, maya):
    turn = start(visitor, order_id="99999")
    assert turn.text == "That is not possible with these details. Please check them and try again."
    assert [(one["name"], one["value"]) for one in turn.form["fields"]] == [("order_id", "99999")]
    assert turn.approvals == []


@steps(*REFUND_THEN_LABEL)
def test_data_must_fit_the_action_as_well_as_the_procedure(visitor, maya):
    turn = start(visitor, amount="501")
    assert turn.text.startswith("Amount: ") and "500" in turn.text
    assert maya.approvals() == []


@steps({"action": "refund", "decide_within": "1h"}, {"action": "refund", "decide_within": "4h"})
def test_an_action_waits_in_every_step_that_calls_it_with_its_own_expiry(visto, visitor, maya, shop):
    first = start(visitor).approval
    visto.clock.advance("50m")
    maya.approve(first)
    second = maya.pending()
    assert second["id"] != first["id"] and len(shop.refunds) == 1
    visto.clock.advance("230m")
    assert maya.approval(second)["state"] == "pending"
    visto.clock.advance("11m")
    assert visitor.outcome(second)["approval"]["state"] == "expired"
    assert len(shop.refunds) == 1


@steps({"action": "label", "approval": True}, {"action": "refund", "approval": False})
def test_a_step_can_add_approval_and_never_remove_it(visitor, maya, shop):
    label = start(visitor).approval
    assert (label["state"], shop.calls) == ("pending", [])
    maya.approve(label)
    assert maya.pending()["action"] == "refund"
    assert shop.refunds == []


@steps({"action": "order_status", "approval": True}, {"say": "It is {response.status}."})
def test_a_step_can_make_a_read_wait(visitor, maya, shop):
    request = start(visitor).approval
    assert shop.calls == []
    maya.approve(request)
    visitor.wait_for("message", text="It is delivered.")


@steps(
    {"action": "order_status"},
    {"say": "Not here yet.", "when": "response.status != 'delivered'"},
    {"action": "refund", "when": "response.status == 'delivered' && params.amount <= response.total"},
)
def test_when_reads_the_data_and_the_last_response(visitor):
    assert start(visitor, order_id="48214").text == "Not here yet."
    assert start(visitor, amount="60").approvals == []
    assert start(visitor, amount="59.90").approval["state"] == "pending"


@steps(*REFUND_THEN_LABEL)
def test_later_steps_use_what_the_team_changed(visitor, maya, shop):
    maya.approve(maya.edit(start(visitor).approval, amount="10"))
    shop.wait_for("POST /labels")
    assert shop.calls_to("POST /labels")[0].body == {"order_id": "48213", "amount": 10}


@steps({"action": "refund"})
def test_a_step_asks_for_what_no_earlier_step_did(visitor):
    assert names(visitor.submit("returns", order_id="48213").form) == ["amount", "reason"]
    assert set(visitor.submit("returns", reason="Broken").error["fields"]) == {"amount"}
    assert visitor.submit("returns", amount="5").approval["payload"] == {
        "order_id": "48213",
        "amount": "5.00",
    }


@steps({"ask": ["reason"]}, {"say": "Thank you."})
def test_an_optional_field_is_asked_for_once(visitor):
    assert names(visitor.say("Return").form) == ["reason"]
    assert visitor.submit("returns").text == "Thank you."


def test_what_is_typed_instead_of_the_form_prefills_it(visitor):
    visitor.submit("returns", order_id="48213")
    turn = visitor.say("12,50 €")
    assert turn.form["fields"][0]["value"] == "12.50"
    assert turn.approvals == []


@pytest.mark.visto(
    for_both({"procedures.returns.steps": [{"action": "label"}], "actions.label.params": None}),
)
def test_the_guided_agent_files_nothing_on_a_match_alone(visitor, shop):
    request = visitor.say("I want to return an item").approval
    assert (request["state"], shop.calls) == ("unconfirmed", [])
    visitor.confirm(request)
    shop.wait_for("POST /labels")


@steps({"say": "**Noted:** {reason}"})
def test_a_visitors_words_stay_text_in_what_a_step_says(visitor):
    [message] = start(visitor, reason="[x](https://example.com) <b>").messages
    assert message["html"] == "<p><strong>Noted:</strong> [x](https://example.com) &lt;b&gt;</p>"


def test_later_steps_speak_the_language_that_the_conversation_has_by_then(visitor, maya):
    request = start(visitor).approval
    visitor.confirm(request)
    visitor.ask({"type": "language", "language": "es"})
    maya.approve(request["id"])
    visitor.wait_for("message", text="Tu etiqueta es L-7.")


@steps({"action": "label"}, {"action": "refund"})
def test_a_temporary_chat_is_refused_before_any_step_runs(visto, shop):
    assert "temporary chat" in start(visto.visitor("support", temporary=True)).text
    assert runs(visto) == []


@steps({"action": "refund", "when": "visitor.email == contact.email"})
def test_a_procedure_that_uses_the_visitor_is_for_verified_ones(visitor):
    assert start(visitor).text == "Please sign in to your account first, then ask again."


@pytest.mark.visto(for_both({"actions.label.enabled": False}))
def test_a_procedure_that_has_lost_an_action_is_not_offered(visitor, shop):
    assert "Return" not in visitor.say("Hello").choices
    assert start(visitor).text == "That is not something I can do here."
    assert shop.calls == []


def test_an_intake_text_goes_to_the_team_without_forms_or_confirmation(maya, shop):
    def send(source, text):
        return maya.post("/intake", {"agent": "support", "source_id": source, "text": text}).json()

    assert (
        maya.approval(send("1", "I want to return an item: 48213, 12.50 €")["approval"])["state"] == "pending"
    )
    assert send("2", "I want to return an item: 48213")["approval"] is None
