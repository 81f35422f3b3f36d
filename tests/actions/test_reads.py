"""Who may see a read's response, and how much of it."""

import json

import pytest

from visto.config import ConfigError
from visto.config.loading import build
from visto.testing import Response, Visto

READ = {"connection": "shop", "method": "GET", "path": "/orders/{id}", "params": {"id": {"type": "string"}}}
SHOWN = READ | {"answer": "{result.status}"}
HELPER = "agents.helper.actions"


def faults(tmp_path, procedures=None, **actions):
    agent = {"identity_secret": "s" * 32, "actions": actions, "procedures": procedures or {}}
    try:
        build(
            {"connections": {"shop": {"url": "https://a.invalid"}}, "agents": {"a": agent}},
            tmp_path / "v",
            {},
        )
    except ConfigError as error:
        return {fault.key.removeprefix("agents.a.actions."): fault.message for fault in error.faults}
    return {}


@pytest.mark.parametrize(
    "read", [SHOWN, SHOWN | {"verified": True}, SHOWN | {"path": "/of/{contact.email}", "params": {}}]
)
def test_a_read_that_anyone_could_aim_at_any_record_is_refused(read, tmp_path):
    message = faults(tmp_path, order=read)["order.require"]

    assert all(way in message for way in ("require =", "{visitor.id}", "public = true"))


@pytest.mark.parametrize(
    "keys",
    [
        {"public": True},
        {"require": "response.email == visitor.email"},
        {"path": "/customers/{visitor.id}/orders/{id}"},
        {"path": "/hours", "params": {}},
        {"offered": False},
    ],
)
def test_a_read_that_says_who_may_see_it_is_taken(keys, tmp_path):
    assert faults(tmp_path, order=SHOWN | keys) == {}


def test_a_procedures_step_and_quoted_facts_must_say_so_too(tmp_path):
    procedure = {"params": READ["params"], "steps": [{"action": "order"}]}
    link = {"link": "https://a.invalid/{facts.code}", "params": READ["params"], "facts": {"action": "order"}}

    assert [*faults(tmp_path, {"returns": procedure}, order=READ | {"offered": False})] == ["order.require"]
    assert [*faults(tmp_path, order=READ | {"offered": False}, track=link)] == ["track.require"]


def test_an_offered_read_says_what_may_be_shown(tmp_path):
    assert 'result = "response"' in faults(tmp_path, order=READ | {"public": True})["order.result"]
    assert faults(tmp_path, order=READ | {"public": True, "result": "response"}) == {}


def sent_to(model):
    return json.dumps([prompt.body for prompt in model.prompts])


def test_a_model_gets_only_the_fields_that_the_answer_names(visto, model, shop):
    shop.orders["48213"]["fraud_score"] = 0.97
    model.call("order_status", order_id="48213").say("It has arrived.")

    visto.visitor("helper").say("Where is order 48213?")

    assert "delivered" in sent_to(model) and "fraud_score" not in sent_to(model)


@pytest.mark.parametrize("status", [201, 422])
def test_a_writes_reply_is_for_the_team(status, visto, model, maya, shop):
    shop.on("POST /refunds", Response(status, {"fraud_score": 0.97}))
    visitor = visto.visitor("helper")
    visitor.outcome(refund := maya.approve(visitor.submit("refund", order_id="48213", amount="5").approval))
    model.say("I see.")

    visitor.say("And now?")

    assert "fraud_score" not in sent_to(model) + str(visitor.frames)
    assert maya.approval(refund)["result"] == {"fraud_score": 0.97}


@pytest.mark.visto({f"{HELPER}.{name}.refusal": "response.message" for name in ("refund", "order_status")})
def test_refusal_picks_what_they_may_read(visto, model, maya, shop):
    shop.on("*", Response(422, {"message": "The order is archived.", "fraud_score": 0.97}))
    visitor = visto.visitor("helper")
    maya.approve(visitor.submit("refund", order_id="48213", amount="5").approval)

    assert visitor.outcome()["text"].endswith("Why it failed: The order is archived.")
    assert visitor.submit("order_status", order_id="48213").text.endswith("Reason: The order is archived.")
    model.say("I see.")
    visitor.say("Why?")
    assert "is archived" in sent_to(model) and "fraud_score" not in sent_to(model)


def test_the_starter_keeps_an_order_to_its_owner(command, tmp_path):
    command("init", tmp_path)
    order = {"email": "lucia@example.com", "status": "shipped", "total": 20, "refunded": 15}
    with Visto(tmp_path / "visto.toml") as visto:
        visto.api().on("GET /orders/7", order)

        def as_(name):
            return visto.visitor(identity=name and visto.identity(name, email=f"{name}@example.com"))

        assert as_("lucia").submit("order_status", order_id="7").text == "Order 7 is shipped."
        for stranger in (None, "sam"):
            assert "shipped" not in str(as_(stranger).submit("order_status", order_id="7").frames)
            assert as_(stranger).submit("refund", order_id="7", amount="5").error["code"] == "not_allowed"
        assert as_("lucia").submit("refund", order_id="7", amount="5.01").error["code"] == "not_allowed"
        assert as_("lucia").submit("refund", order_id="7", amount="5").approval["state"] == "pending"
        assert as_(None).say("Bitte rufen Sie mich morgen an").form["action"] == "call_back"
        assert as_(None).say("Please call me back").form["action"] == "call_back"
