"""The model agent, through each protocol."""

import pytest

from visto.testing import Reply, Response, Tool

pytestmark = pytest.mark.usefixtures("protocol")


MODELS = {
    "openai": {"provider": "openai"},
    "responses": {"provider": "openai", "api": "responses"},
    "anthropic": {"provider": "anthropic"},
    "google": {"provider": "google"},
    "mistral": {"provider": "mistral"},
}


@pytest.fixture(params=MODELS)
def protocol(request):
    request.applymarker(pytest.mark.visto({"agents.helper.model": MODELS[request.param]}))
    return request.param


@pytest.fixture
def visitor(protocol, visto, shop, model):
    yield visto.visitor("helper")
    assert model.refused == []


def test_a_reply_is_streamed_and_then_stored(protocol, visitor, model):
    stall = model.stall("Shipping takes **two** days.")
    visitor.send({"type": "message", "id": "m1", "text": "How long does shipping take?"})
    visitor.wait_for("delta")

    stall.release()
    visitor.idle()

    kinds = [frame["type"] for frame in visitor.frames]
    assert [*dict.fromkeys(kinds[:-2])] == ["welcome", "message", "delta"]
    assert (
        "".join(frame["text"] for frame in visitor.frames if frame["type"] == "delta")
        == "Shipping takes **two** days."
    )
    assert visitor.messages[-1]["html"] == "<p>Shipping takes <strong>two</strong> days.</p>"
    assert "2 to 4 working days" in model.prompts[0].text
    assert model.prompts[0].protocol == protocol.replace("mistral", "openai")


def test_a_read_is_answered_within_the_turn(visitor, model):
    model.call("order_status", order_id="48213").say("It was delivered.")

    assert visitor.say("Where is 48213?").text == "It was delivered."
    assert '"status": "delivered"' in model.prompts[1].results[0]


def test_the_chat_goes_on_while_a_request_waits(visitor, model, maya, shop):
    model.call("refund", order_id="48213", amount=20).say("I have asked.").say("Two to four days.")
    refund = visitor.say("Refund 20 of 48213").approval

    assert visitor.say("How long does shipping take?").text == "Two to four days."
    assert '"state": "pending"' in model.prompts[-1].text
    assert (maya.approval(refund)["state"], shop.calls) == ("pending", [])


def test_a_sibling_call_is_not_run_again(visitor, model, maya, shop):
    model.call_all(
        Tool("add_note", {"order_id": "48213", "text": "Broken"}),
        Tool("refund", {"order_id": "48213", "amount": 20}),
    )
    note, refund = visitor.say("Note it and refund it").approvals

    maya.approve(refund)

    visitor.outcome(note), visitor.outcome(refund)
    assert (len(shop.notes), len(shop.refunds)) == (1, 1)


def test_the_model_is_not_asked_again_for_what_runs(visitor, model, maya, shop):
    model.call("refund", order_id="48213", amount=20).say("Asked.")
    refund = visitor.say("A refund, please").approval
    model.otherwise = Reply(tools=[Tool("refund", {"order_id": "48213", "amount": 200})])

    maya.approve(refund)

    visitor.outcome()
    assert shop.refunds == [{"order_id": "48213", "amount": 20}]
    assert len(model.prompts) == 2


def test_two_requests_of_one_turn_are_decided_apart(visitor, model, maya, shop):
    model.call_all(
        Tool("refund", {"order_id": "48213", "amount": 20}),
        Tool("cancel_subscription", {"subscription_id": "s-7"}),
    )
    refund, cancellation = visitor.say("Refund and cancel").approvals

    maya.reject(cancellation)
    maya.approve(refund)

    assert "Cancel subscription (Subscription: s-7)" in visitor.outcome(cancellation)["text"]
    assert "Refund (Order number: 48213 · Amount: €20.00)" in visitor.outcome(refund)["text"]
    assert (len(shop.refunds), shop.cancellations) == (1, [])


@pytest.mark.visto({"agents.helper.actions.refund": {"result": "response", "refusal": "response.error"}})
@pytest.mark.parametrize("is_refused", [False, True])
def test_the_model_is_shown_the_real_result(visitor, model, maya, shop, is_refused):
    shop.on("POST /refunds", Response(402, {"error": "card closed"}) if is_refused else {"receipt": "rc_991"})
    model.call("refund", order_id="48213", amount=20)
    maya.approve(visitor.say("A refund, please").approval)
    outcome = visitor.outcome()

    visitor.say("What happened?")

    told = model.prompts[-1].text
    assert ("card closed" in told, '"state": "failed"' in told) == (is_refused, is_refused)
    assert ("rc_991" in told, '"state": "succeeded"' in told) == (not is_refused, not is_refused)
    assert ("has been carried out" in outcome["text"]) != is_refused


@pytest.mark.parametrize(
    "arguments", ['{"order_id":"48213","amount":12', '{"order_id":"48213","amount":12}', ""]
)
@pytest.mark.parametrize("hang_up", [False, True])
def test_a_cut_off_call_files_nothing(visitor, model, maya, arguments, hang_up):
    model.cut_off("refund", arguments, hang_up=hang_up)

    assert visitor.say("Give me 125 back").messages

    assert maya.approvals() == []


def test_an_invalid_call_files_nothing_and_the_model_is_told_why(protocol, visitor, model, maya, shop):
    calls = {
        "not a JSON object": Tool("refund", '{"order_id":"48213","amount":12'),
        "plain number": Tool("refund", {"order_id": "48213", "amount": "12,50"}),
        "more decimals": Tool(
            "refund", '{"order_id":"48213","amount":12.5000000000000000001}'.replace("0" * 10, "")
        ),
        "maximum": Tool("refund", {"order_id": "48213", "amount": 501}),
        "no such field": Tool("refund", {"order_id": "48213", "amount": 5, "approved": True}, made_up=True),
        "required": Tool("refund", {"amount": 5}),
        "no such tool": Tool("wire_money", made_up=True),
    }
    if protocol == "google":  # Its calls come as objects, so none has broken JSON.
        del calls["not a JSON object"]
    model.call_all(*calls.values())

    visitor.say("A refund, please")

    assert [
        cause for cause, told in zip(calls, model.prompts[1].results, strict=True) if cause not in told
    ] == []
    assert (maya.approvals(), shop.calls) == ([], [])


def test_a_model_that_is_down_gives_an_apology_and_the_guided_answer(visitor, model):
    model.fail(500)

    apology, answer = visitor.say("¿Cuánto tarda el envío de mi pedido?").messages

    assert apology["text"] == "Lo siento, ahora mismo tengo problemas para responder."
    assert "días" in answer["text"]


def test_a_long_turn_ends_with_a_step_that_forbids_tools(protocol, visitor, model):
    for _ in range(11):
        model.call("order_status", order_id="48213")
    model.say("That is all I found.")

    assert visitor.say("Check them all").text == "That is all I found."

    def forbids_tools(body):
        choice = body.get("tool_choice") or body.get("toolConfig", {}).get("functionCallingConfig")
        return choice in ("none", {"type": "none"}, {"mode": "NONE"}) or not body.get("tools")

    assert [forbids_tools(prompt.body) for prompt in model.prompts] == [False] * 11 + [True]
    assert bool(model.prompts[-1].tools) == (protocol != "mistral")
    assert "no more tools" in model.prompts[-1].text
