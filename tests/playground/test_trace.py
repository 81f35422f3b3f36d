import re

import pytest

from tests.cast import playground
from tests.cast.pages import Pages
from tests.cast.playground import ALLOWANCE, LUCIA, OWNERS_REFUND, REFUND, ask
from visto.testing import Tool, wait_until


@pytest.fixture
def play(visto, omar, shop):
    return lambda agent: playground.play(visto, omar, agent)


def trace(member, visitor):
    return member.get(f"/playground/{visitor.conversation}").json()["items"][::-1]


def test_the_guided_agents_steps_are_shown_and_its_request_is_rehearsed_and_marked(
    database, play, omar, shop
):
    me = play("support")
    for text in (
        "Where is my order 48213?",
        "Where is my order 99999?",
        "Xylophones?",
        "I want a refund for 48213",
    ):
        me.say(text)
    request = me.submit("refund", order_id="48213", amount="5").approval
    read, refused, unsure, form, filed = trace(omar, me)
    assert [turn["moves"][0]["kind"] for turn in (read, refused, unsure)] == ["read", "refused", "unsure"]
    assert read["moves"][0]["result"]["status"] == "delivered"
    assert form["moves"] == [
        {"kind": "form", "name": "refund", "arguments": {"order_id": "48213"}, "result": None}
    ]
    assert [(one["id"], one["state"]) for one in filed["approvals"]] == [(request["id"], "pending")]
    assert omar.wait_for(omar.approve(request), "rehearsed")["channel"] == "playground"
    assert shop.refunds == []
    figures = omar.get("/insights").json()
    assert (figures["requests"], figures["unanswered"]) == (0, 0)


def test_a_models_calls_are_shown_as_text_with_credentials_hidden(visto, play, omar, model, shop):
    shop.orders["48213"] |= {"api_key": "from-the-shop", "status": "<b>sent</b>"}
    model.call("order_status", order_id="48213")
    model.call_all(Tool("refund", {"password": "hunter22"}, made_up=True)).say("Done.")
    me = play("helper")
    me.say("Where is 48213? My password is hunter22")
    [turn] = trace(omar, me)
    assert [move["name"] for move in turn["moves"]] == ["order_status", "refund"]
    assert turn["moves"][1]["result"].startswith("Invalid")
    page = (
        Pages(visto.url).sign_in(omar).get("/playground", agent="helper", conversation=me.conversation).text
    )
    assert "&lt;b&gt;sent" in page
    assert not any(secret in f"{turn}{page}" for secret in ("hunter22", "from-the-shop"))


def test_only_the_playgrounds_conversations_of_ones_own_agents_have_a_trace(visto, play, omar, visitor):
    limited, me = visto.member("lim@example.com", "editor", ["helper"]), play("support")
    me.say("Hello")
    visitor.say("Where is my order 48213?")
    assert omar.get(f"/playground/{visitor.conversation}").status_code == 404
    assert limited.get(f"/playground/{me.conversation}").status_code == 404
    assert limited.post("/agents/support/playground").status_code == 404


def steps(member, visitor, kind):
    return [step for turn in trace(member, visitor) for step in turn["steps"] if step["kind"] == kind]


def page(visto, member, visitor):
    shown = Pages(visto.url).sign_in(member).get("/playground", conversation=visitor.conversation).text
    return re.sub("</?(strong|code)>", "", shown)


@pytest.mark.visto(OWNERS_REFUND, ALLOWANCE)
def test_a_refused_form_shows_its_look_up_its_rules_and_its_reason(database, visto, maya, shop):
    me = playground.play(visto, maya, customer=LUCIA)
    ask(me, "100"), ask(me, order="77001"), ask(me, order="99999")
    shop.hang_up("GET /orders/{id}", times=5)
    ask(me)
    calls = [step["result"] for step in steps(maya, me, "look_up")]
    assert [(one["call"], one["status"]) for one in calls] == [
        ("GET /orders/48213", 200),
        ("GET /orders/77001", 200),
        ("GET /orders/99999", 404),
        ("GET /orders/48213", None),
    ]
    assert [(step["result"]["holds"], step["arguments"]) for step in steps(maya, me, "rule")] == [
        (True, {"facts.email": "lucia@example.com", "visitor.email": "lucia@example.com"}),
        (False, {"facts.total": 59.9, "params.amount": 100}),
        (False, {"facts.email": "sam@example.com", "visitor.email": "lucia@example.com"}),
    ]
    assert steps(maya, me, "refusal")[0]["result"] == "That is more than the order cost."
    shown = page(visto, maya, me)
    for said in (
        "The record is not this customer’s",
        "A rule of Refund is not met",
        "Status 404",
        "No answer",
    ):
        assert said in shown


@pytest.mark.visto({"agents.support.actions.order_status.require": "response.status == 'shipped'"})
def test_an_anonymous_trace_holds_nothing_of_a_record_that_a_rule_kept_back(play, omar):
    me = play("support")
    me.say("Where is my order 77001?")
    assert [step["result"]["holds"] for step in steps(omar, me, "rule")] == [False]
    assert "delivered" not in str(trace(omar, me))


@pytest.mark.visto(OWNERS_REFUND, ALLOWANCE)
def test_it_says_who_decides_and_what_was_really_sent(visto, maya, shop):
    me = playground.play(visto, maya, customer=LUCIA, send_for_real=True)
    ask(me, "15")
    [sent] = wait_until(lambda: steps(maya, me, "write"))
    assert (sent["result"]["call"], sent["result"]["status"]) == ("POST /refunds", 201)
    ask(me, "6")
    assert [step["result"]["reason"] for step in steps(maya, me, "decision")] == [
        "within_allowance",
        "over_allowance",
    ]
    assert "Really sent Refund" in page(visto, maya, me)


@pytest.mark.visto(
    {
        f"{REFUND}.params.pin": {"type": "string"},
        f"{REFUND}.path": "/refunds/{pin}",
        "agents.support.actions.order_status.params.pin": {"type": "string"},
    }
)
def test_a_credential_is_hidden_in_every_call(visto, play, omar):
    me = play("support")
    me.submit("order_status", order_id="48213", pin="open sesame")
    me.submit("refund", order_id="48213", amount="5", pin="open sesame")
    assert steps(omar, me, "look_up")[0]["result"]["call"] == "GET /orders/48213?pin=Hidden"
    assert trace(omar, me)[1]["approvals"][0]["call"]["path"] == "/refunds/Hidden"
    assert "sesame" not in page(visto, omar, me)


@pytest.mark.visto(
    {
        "agents.support.procedures.make_good": {
            "examples": {"en": ["Leave a remark for the courier"]},
            "params": {"order_id": {"type": "string"}, "text": {"type": "string"}},
            "steps": [
                {"action": "order_status"},
                {"say": "It is on its way.", "when": "response.status == 'shipped'"},
                {"action": "add_note"},
                {"say": "Noted."},
            ],
        }
    }
)
def test_a_procedures_steps_are_shown_across_its_waits(visto, play, omar):
    me = play("support")
    me.say("Leave a remark for the courier")
    me.submit("make_good", order_id="48213")
    me.submit("make_good", text="Hello")
    wait_until(lambda: "has taken its last step" in page(visto, omar, me))
    taken = [(step["result"]["step"], step["result"]["does"]) for step in steps(omar, me, "procedure")]
    assert taken == [
        (1, "ask"),
        (1, "action"),
        (2, "skipped"),
        (3, "ask"),
        (3, "action"),
        (4, "say"),
        (5, "finished"),
    ]


def test_matches_and_what_a_model_was_shown_are_named(visto, play, omar, model):
    guided, modelled = play("support"), play("helper")
    guided.say("I want my money back please")
    assert [(step["name"], step["result"]["example"]) for step in steps(omar, guided, "match")] == [
        ("refund", "I want my money back")
    ]
    model.call_all(Tool("rule:made_up", made_up=True)).say("Hello.")
    modelled.say("How long does shipping take?")
    assert [step["kind"] for step in trace(omar, modelled)[0]["steps"]] == ["knowledge", "tool"]
    assert "Called the tool rule:made_up" in page(visto, omar, modelled)
