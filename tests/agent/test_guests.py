"""A guest proves an address, and goes on where they were."""

import pytest

from tests.agent.procedures.returns import ACTIONS, RETURNS, ended, for_both, start, steps
from tests.cast.guests import GUESTS, LUCIA, SAM, steps_in
from tests.cast.line_items import MUG, by_item, stock_items
from tests.notify.setting import leave, mails
from visto.testing import photo

pytestmark = pytest.mark.visto(GUESTS)

WHERE, DELIVERED = "Where is my order 48213?", "Order 48213 is delivered."
REFUND = {"order_id": "48213", "amount": "12.50"}
with_returns = pytest.mark.visto(for_both({"procedures.returns": RETURNS, "actions.label": ACTIONS["label"]}))


def values(form):
    return {field["name"]: field["value"] for field in form["fields"] if field["value"]}


def test_a_read_is_answered_after_the_code(database, visto, visitor, shop):
    assert steps_in(visitor.say(WHERE)) == ["email"]
    assert shop.calls == []
    visto.restart()
    visitor.reconnect()
    assert DELIVERED in visitor.prove(" Lucia@Example.com ", visto.mail).text
    assert "not possible" in visitor.say("Where is my order 77001?").text


def test_a_write_gets_its_form_with_what_they_wrote(visto, visitor):
    visitor.say("I want a refund of 12.50 € for order 48213")
    assert values(visitor.prove(LUCIA, visto.mail).form) == REFUND


@pytest.mark.parametrize("agent", ["support", "helper"])
def test_a_sent_form_is_filed_after_the_code(visto, shop, maya, agent):
    guest = visto.visitor(agent)
    assert steps_in(guest.submit("refund", REFUND)) == ["email"]
    assert maya.approvals() == []
    request = guest.prove(LUCIA, visto.mail).approval
    maya.wait_for(maya.approve(request), "succeeded")
    assert shop.refunds == [{"order_id": "48213", "amount": 12.5}]


def test_a_refused_form_comes_back_and_a_second_address_replaces_the_first(visto, visitor):
    visitor.submit("refund", REFUND)
    refused = visitor.prove(SAM, visto.mail)
    assert "not possible" in refused.text and values(refused.form) == REFUND
    visitor.prove(LUCIA, visto.mail)
    assert visitor.submit("refund", REFUND).approval["state"] == "pending"
    assert "not possible" in visitor.say("Where is my order 77001?").text


@pytest.mark.parametrize("meanwhile", ["a message", "an hour"])
def test_a_form_that_may_no_longer_be_meant_is_only_shown(visto, visitor, maya, meanwhile):
    visitor.submit("refund", REFUND)
    visitor.say("Never mind") if meanwhile == "a message" else visto.clock.advance("61m")
    assert values(visitor.prove(LUCIA, visto.mail).form) == REFUND
    assert maya.approvals() == []


def test_cancelling_drops_what_was_waiting(visto, visitor):
    visitor.submit("refund", REFUND)
    assert steps_in(visitor.ask({"type": "cancel", "prove": True})) == ["cancelled"]
    assert len(visitor.prove(LUCIA, visto.mail).messages) == 1


def test_a_model_gets_the_message_again(visto, shop, model):
    guest = visto.visitor("helper")
    model.call("refund", **REFUND).say("").call("refund", **REFUND).say("")
    assert steps_in(guest.say("Refund 12.50 of order 48213")) == ["email"]
    assert guest.prove(LUCIA, visto.mail).approval["state"] == "pending"
    again = model.prompts[2]
    assert again.messages[-1].text == "Refund 12.50 of order 48213"
    assert f'a guest, who has confirmed this email address: "{LUCIA}"' in again.text


def test_a_models_write_becomes_a_form_if_the_guest_has_written_since(visto, shop, model):
    guest = visto.visitor("helper")
    model.call("refund", **REFUND).say("").say("All right.")
    guest.say("Refund 12.50 of order 48213")
    guest.say("Actually, wait")
    assert values(guest.prove(LUCIA, visto.mail).form) == REFUND


@pytest.mark.parametrize(
    "needs",
    [{"verified": True}, {"headers": {"X-Who": "{visitor.id}"}}, {"query": {"a": "{visitor.claims.a}"}}],
)
def test_no_code_is_offered_in_vain(visto, visitor, needs):
    visto.reload({"agents.support.actions.order_status": needs})
    for _ in range(2):
        turn = visitor.say("I want a refund")
        assert "sign in" in turn.text and steps_in(turn) == []
        assert visitor.submit("refund", REFUND).error["code"] == "not_allowed"
        visitor.prove(LUCIA, visto.mail)


def test_after_24_hours_they_are_asked_again_and_their_request_goes_on(visto, visitor, maya):
    visitor.prove(LUCIA, visto.mail)
    visto.clock.advance("23h")
    request = visitor.submit("refund", REFUND).approval
    visto.clock.advance("1h")
    assert visitor.say(WHERE).messages[0]["prove"] == {"step": "email", "email": LUCIA}
    maya.wait_for(maya.approve(request), "succeeded")


def test_removing_the_setting_ends_every_proof(visto, visitor):
    visitor.prove(LUCIA, visto.mail)
    visto.reload({"agents.support.guests": None})
    assert "sign in" in visitor.say(WHERE).text


def test_an_account_replaces_the_address(visto, visitor):
    visitor.prove(LUCIA, visto.mail)
    visitor.reconnect(identity=visto.identity("sam"))
    turn = visitor.say(WHERE)
    assert "sign in" in turn.text and steps_in(turn) == []


def test_a_temporary_chat_offers_the_code_only_for_what_it_can_do(visto, shop, model):
    model.call("refund", **REFUND).say("")
    assert "temporary chat" in visto.visitor("helper", temporary=True).say("Refund 12.50 of 48213").text
    guest = visto.visitor(temporary=True)
    assert "temporary chat" in guest.submit("refund", REFUND).error["message"]
    guest.say(WHERE)
    assert DELIVERED in guest.prove(LUCIA, visto.mail).text


@pytest.mark.visto({"agents.support.actions.refund.auto_approve": {"param": "amount", "up_to_per_day": "50"}})
def test_a_guest_has_no_allowance(visto, visitor, lucia):
    visitor.prove(LUCIA, visto.mail)
    assert visitor.submit("refund", REFUND).approval["state"] == "pending"
    assert lucia.submit("refund", REFUND).approval["state"] == "approved"


def test_a_guest_who_left_is_mailed_the_outcome(visto, visitor, maya):
    visitor.prove(LUCIA, visto.mail)
    request = visitor.submit("refund", REFUND).approval
    leave(visto, visitor)
    maya.reject(request)
    assert mails(visto, LUCIA)[-1].subject == "The outcome of your request: Refund"


@pytest.mark.visto(by_item(), {"agents.support.actions.my_orders.path": "/customers/{visitor.email}/orders"})
def test_a_guest_picks_from_their_own_orders_while_the_proof_lasts(visto, visitor, shop):
    stock_items(shop)
    assert steps_in(visitor.say("Return some items")) == ["email"]
    assert visitor.prove(LUCIA, visto.mail).form["action"] == "give_back"
    assert [one["value"] for one in visitor.choices("give_back")["fields"]["order_id"]["choices"]] == [
        "o_1",
        "o_2",
    ]

    visto.clock.advance("24h")
    lapsed = visitor.choices("give_back")
    assert lapsed["fields"] == {} and "confirmed first" in lapsed["message"]
    assert steps_in(visitor.submit("give_back", order_id="o_1", lines=MUG, amount="12,50")) == ["email"]
    receipt = visitor.prove(LUCIA, visto.mail)
    assert receipt.approval["payload"]["amount"] == "12.50" and "Stoneware mug" in receipt.text


@pytest.mark.visto(by_item())
def test_no_code_is_offered_for_choices_that_need_an_account(visitor):
    assert "sign in" in visitor.say("Return some items").text


@pytest.mark.visto({"agents.support.actions.refund.params.photo": {"type": "file"}})
@pytest.mark.parametrize("sent_with", ["the question", "the code", "the form"])
def test_a_photo_is_kept(visto, visitor, sent_with):
    id = visitor.upload(photo())
    if sent_with == "the form":
        visitor.submit("refund", REFUND, photo=id)
        assert visitor.prove(LUCIA, visto.mail).approval["payload"]["photo"] == id
        return
    visitor.say("I want a refund", files=[id] if sent_with == "the question" else [])
    visitor.send_code(LUCIA)
    turn = visitor.say(visto.mail.code(LUCIA), files=[id] if sent_with == "the code" else [])
    assert values([one["form"] for one in turn.messages if "form" in one][-1]) == {"photo": id}


def test_the_agent_stays_silent_after_a_takeover(visto, visitor, maya):
    visitor.say(WHERE)
    assert maya.post(f"/conversations/{visitor.conversation}/messages", {"text": "Hello"}).is_success
    visitor.wait_for("message", role="staff")
    assert visitor.prove(LUCIA, visto.mail).text == f"Thank you, {LUCIA} is confirmed."


@with_returns
def test_a_procedure_starts_after_the_code(visto, visitor):
    assert steps_in(visitor.say("I want to return an item")) == ["email"]
    assert visitor.prove(LUCIA, visto.mail).form["action"] == "returns"
    assert DELIVERED in visitor.submit("returns", order_id="48213").text


@with_returns
@steps(
    {"action": "refund", "decide_within": "3d"},
    {"action": "order_status"},
    {"say": "It is {response.status}."},
)
@pytest.mark.parametrize(
    ("email", "last"), [(LUCIA, "It is delivered."), (SAM, "“Return” has stopped here.")]
)
def test_a_procedure_waits_at_its_step_when_the_proof_has_lapsed(visto, visitor, shop, maya, email, last):
    start(visitor)
    request = visitor.prove(LUCIA, visto.mail).approval
    visto.clock.advance("25h")
    maya.approve(request)
    visitor.wait_for("message", prove={"step": "email", "email": LUCIA})
    visitor.prove(email, visto.mail)
    visitor.wait_for("message", text=last)
    ended(visto)
    assert len(shop.refunds) == 1


@with_returns
@steps({"say": "Member.", "when": "visitor"}, {"say": "The end."})
def test_a_step_for_the_signed_in_is_not_for_a_guest(visto, visitor):
    visitor.prove(LUCIA, visto.mail)
    assert start(visitor).text == "The end."
