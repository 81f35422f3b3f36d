"""`require` as a list of rules that explain themselves, and facts with types and labels."""

import json
from datetime import timedelta
from itertools import permutations

import pytest

from tests.actions.test_reads import READ, faults
from tests.approvals.execution.cast import REFUND, ask, until
from tests.cast.pages import Pages
from tests.cast.shop import stock
from tests.notify.setting import MAIL, SLACK, change
from visto.testing import Response, Visto

NEUTRAL = "That is not possible with these details. Please check them and try again."
OWN = {"that": "facts.email == visitor.email"}
RECENT = {
    "that": "days_since(facts.at) <= `30`",
    "otherwise": {"en": "It came on {facts.at}.", "de": "Sie kam am {facts.at}."},
}
LEFT = {"that": "params.amount <= facts.left", "otherwise": "{amount} > {facts.left}"}
FACTS = {
    "action": "order_status",
    "pick": "{email: response.email, currency: response.currency, at: response.at,"
    " left: subtract(response.total, response.refunded)}",
    "fields": {
        "at": {"type": "date"},
        "left": {
            "type": "money",
            "currency": "{facts.currency}",
            "minor": True,
            "label": {"en": "Refundable", "de": "Erstattbar"},
        },
    },
}


def refund_requiring(*rules, agent="support", **more):
    return pytest.mark.visto({f"agents.{agent}.actions.refund": {"facts": FACTS, "require": [*rules]}} | more)


@pytest.fixture
def shop(shop, visto):
    for id, order in shop.orders.items():
        at = visto.clock().isoformat() if id == "48213" else "2020-03-01T10:00:00Z"
        order.update(total=10000, refunded=1510, currency="eur", at=at)
    return shop


def as_lucia(visto, agent="support", **hello):
    return visto.visitor(
        agent, identity=visto.identity("lucia", email="Lucia@example.com", agent=agent), **hello
    )


@refund_requiring(OWN, RECENT, LEFT)
def test_the_first_rule_that_fails_is_explained_in_the_visitors_language(visto, shop):
    lucia = as_lucia(visto, languages=["de"])

    assert ask(lucia, "90", "48214").error["message"] == "Sie kam am 1. März 2020."
    assert ask(lucia, "84.91").error["message"] == "84,91\xa0€ > 84,90\xa0€"
    assert ask(lucia, "84.90").approval["state"] == "pending"


@refund_requiring(OWN, RECENT)
@pytest.mark.parametrize("at", [None, ""])
def test_a_sentence_that_quotes_a_missing_value_gives_way_to_the_neutral_one(at, visto, shop):
    shop.orders["48213"]["at"] = at

    assert ask(as_lucia(visto)).error["message"] == NEUTRAL


@pytest.mark.parametrize("sentence", [None, "You have no order {order_id}."])
@pytest.mark.parametrize("order", [*permutations(range(3))][::2])
def test_a_strangers_record_reads_like_a_missing_one_in_any_order(sentence, order, visto_config):
    rules = [OWN | ({"otherwise": sentence} if sentence else {}), RECENT, LEFT]
    with Visto(visto_config, {REFUND: {"facts": FACTS, "require": [rules[at] for at in order]}}) as visto:
        shop, lucia = stock(visto.api("shop")), as_lucia(visto)
        shop.orders["77001"].update(currency="eur", at="2020-03-01")
        answers = [ask(lucia, "499", "77001").error]
        for missing in (Response(404), Response(403), [], {"order": None}, {"error": "No such order."}):
            shop.on("GET /orders/{id}", missing)
            answers.append(ask(lucia, "499", "77001").error)

    expected = ("not_allowed", "You have no order 77001." if sentence else NEUTRAL)
    assert {(answer["code"], answer["message"]) for answer in answers} == {expected}


@pytest.mark.visto(
    {
        "agents.helper.actions.order_status": {
            "public": False,
            "require": [
                {"that": "response.status == 'shipped'", "otherwise": "It is {response.status}."},
                {"that": "response.email == visitor.email"},
            ],
        }
    }
)
@pytest.mark.parametrize(
    ("order", "said"), [("48213", "It is delivered."), ("77001", NEUTRAL), ("11111", NEUTRAL)]
)
def test_a_model_learns_the_reason_only_for_the_visitors_own_record(order, said, visto, shop, model):
    model.call("order_status", order_id=order)
    model.say("Sorry.")

    as_lucia(visto, "helper").say(f"Where is {order}?")

    assert f"Refused: {said}" in model.wait_for(2).text


@refund_requiring(OWN, LEFT)
def test_a_rule_that_stops_holding_is_explained_in_the_outcome(visto, shop, maya):
    lucia = as_lucia(visto)
    refund = ask(lucia, "50").approval
    shop.orders["48213"]["refunded"] = 9000

    maya.approve(refund)
    maya.approve(until(maya, refund, state="pending", why="facts_changed"))

    assert lucia.outcome()["text"].endswith("€50.00 > €10.00")
    assert shop.refunds == []


AGE = {"action": "order_status", "pick": "{email: response.email, age: days_since(response.at)}"}


@pytest.mark.parametrize(
    "keys",
    [
        {"facts": FACTS, "require": [OWN, RECENT]},
        {"facts": AGE, "require": [OWN, {"that": "facts.age <= `30`"}]},
    ],
)
def test_a_request_from_a_periods_last_day_is_edited_and_paid_a_day_later(keys, visto, shop, maya):
    visto.restart({f"{REFUND}.{key}": value for key, value in keys.items()})
    shop.orders["48213"]["at"] = (visto.clock() - timedelta(days=30, hours=23)).isoformat()
    refund = ask(as_lucia(visto), "50").approval
    visto.clock.advance("2h")

    assert ask(as_lucia(visto), "40").error["code"] == "not_allowed"
    maya.wait_for(maya.approve(maya.edit(refund, amount="45")), "succeeded")
    assert len(shop.refunds) == 1


@pytest.mark.visto({REFUND: {"facts": FACTS, "second_approval": "days_since(facts.at) < `1`"}})
def test_waiting_does_not_replace_the_second_member(visto, shop, maya):
    shop.orders["48213"]["at"] = (visto.clock() - timedelta(hours=23)).isoformat()
    refund = ask(as_lucia(visto), "50").approval
    visto.clock.advance("2h")

    assert maya.approve(refund)["state"] == "pending"


@refund_requiring(OWN, LEFT, **MAIL, **SLACK)
def test_the_card_the_mail_and_slack_word_the_facts(visto, shop, maya):
    change(visto, maya, language="de")
    refund = ask(as_lucia(visto), "50").approval

    card = Pages(visto.url).sign_in(maya).get(f"/approvals/{refund['id']}").text
    mail, slack = visto.mail.wait_for(maya.email).text, str(visto.slack.wait_for("POST /support").body)

    assert maya.approval(refund)["facts"]["left"] == 84.9
    assert all("Erstattbar" in text and "84,90\xa0€" in text for text in (card, mail))
    assert "Refundable\\n€84.90" in slack
    assert "lucia@example.com" not in mail + slack  # The order's own spelling, a fact that has no label.


@refund_requiring(
    LEFT,
    OWN | {"otherwise": "No such order."},
    **{f"{REFUND}.params.amount": {"type": "money", "currency": "{facts.currency}", "max": {"SEK": "500"}}},
)
def test_a_records_currency_and_limits_are_told_only_to_its_owner(visto, shop):
    lucia = as_lucia(visto)
    for order in shop.orders.values():
        order["currency"] = "sek"

    assert {ask(lucia, "900", order).error["message"] for order in ("77001", "11111")} == {"No such order."}
    assert ask(lucia, "90").error["message"] == "SEK90.00 > SEK84.90"


@pytest.mark.visto({REFUND: {"not_sent_when": "response.error == 'slow down'"}})
def test_a_throttled_call_is_sent_again(refund, maya, shop):
    shop.fail("POST /refunds", 200, {"error": "slow down"})

    maya.approve(refund)

    attempts = maya.wait_for(refund, "succeeded")["attempts"]
    assert ([attempt["verdict"] for attempt in attempts], len(shop.refunds)) == (["unsent", "succeeded"], 1)


@pytest.mark.visto(
    {
        REFUND: {
            "not_sent_when": "response.code == 'busy'",
            "reconcile": {"path": "/refunds", "find": "response.id"},
        }
    }
)
def test_a_throttled_search_is_no_evidence(refund, maya, shop):
    shop.hang_up("POST /refunds", after=False)
    shop.on("GET /refunds", {"code": "busy", "id": "request-1"})

    assert maya.wait_for(maya.approve(refund), "paused", "succeeded")["state"] == "paused"


def test_the_inbox_form_keeps_rules_and_the_types_of_facts(visto, omar):
    form = {"name": "credit", "connection": "shop", "method": "POST", "path": "/credits", "enabled": "on"}
    form |= {"params.1.name": "order_id", "params.1.type": "string", "params.1.required": "on"}
    form |= {f"facts.{key}": FACTS[key] for key in ("action", "pick")}
    form |= {"facts.fields": json.dumps(FACTS["fields"]), "require": json.dumps([OWN, RECENT])}
    pages = Pages(visto.url).sign_in(omar)

    assert pages.post("/actions/support", **form).status_code == 303

    saved = omar.get("/agents/support/actions/credit").json()["definition"]
    assert (saved["facts"], saved["require"]) == (FACTS, [OWN, RECENT])
    assert all(text in pages.get("/actions/support/credit").text for text in ("Erstattbar", "Sie kam am"))


@pytest.mark.visto({f"{REFUND}.reconcile": {"action": "order_status", "find": "response.refunded"}})
def test_the_read_that_reconciles_cannot_be_switched_off(omar):
    answer = omar.http.patch("/agents/support/actions/order_status", json={"enabled": False})

    assert (answer.status_code, answer.json()["code"]) == (409, "in_use")


LINES = {"type": "list", "of": {"type": "object", "fields": {"item": {"type": "string"}}}}
WRITE = {
    "connection": "shop",
    "method": "POST",
    "path": "/refunds",
    "params": {"id": {"type": "string"}, "amount": {"type": "money", "currency": "EUR"}, "lines": LINES},
    "facts": FACTS | {"action": "order"},
}


def picking(pick, **keys):
    return {"facts": {"action": "order", "pick": pick, **keys}}


@pytest.mark.parametrize(
    ("keys", "key", "cause"),
    [
        ({"require": [LEFT]}, "require.0.otherwise", "tell anyone"),
        ({"require": [LEFT, {"that": "facts.email != visitor.email"}]}, "require.0.otherwise", "tell anyone"),
        ({"require": [LEFT, {"that": "facts.email == contact.email"}]}, "require.0.otherwise", "tell anyone"),
        ({"require": [OWN | {"otherwise": "It is {facts.email}'s."}]}, "require.0.otherwise", "cannot quote"),
        ({"require": [OWN, LEFT | {"otherwise": "{facts.lft}"}]}, "require.1.otherwise", '"left"'),
        ({"require": [OWN, LEFT | {"otherwise": "{response.a}"}]}, "require.1.otherwise", 'no "response"'),
        ({"require": [OWN, {"that": "facts.total"}]}, "require.1.that", 'no "total"'),
        ({"require": [{"that": "facts.left <"}]}, "require.0.that", "not JMESPath"),
        ({"require": [OWN | {"else": "No."}]}, "require.0.else", "unknown key"),
        ({"require": OWN}, "require", "or a list"),
        ({"require": [{"that": "response.ok"}]}, "require", "Use facts"),
        ({"require": "params.amount.minor > `1`"}, "require", "no fields"),
        ({"require": "all_in(params.lines[].itm, `[]`)"}, "require", 'Did you mean "item"'),
        ({"require": "facts.a.c"} | picking("{a: {b: response.b}}"), "require", 'facts.a has no "c"'),
        (picking("{a: facts.a}"), "facts.pick", "Use response"),
        (picking("response.order.{a: response.total}"), "facts.pick", "a field of response.order"),
        (picking("map(&params.id, response.items)"), "facts.pick", "a field of an item"),
        (picking("{a: response.a}", fields={"b": {"label": "B"}}), "facts.fields.b", 'gives no "b"'),
        (
            picking("{left: response.a}", fields={"left": FACTS["fields"]["left"]}),
            "facts.fields.left.currency",
            'gives no "currency"',
        ),
        (picking("response", fields={"a": {"type": "money"}}), "facts.fields.a", "ISO 4217"),
        ({"not_sent_when": "status != `200`"}, "not_sent_when", "an empty reply"),
        ({"verify": "response.refunded >= params.amount"}, "verify", "divide(response.refunded"),
        ({"verify": "response.total > facts.left"}, "verify", "divide(response.total"),
        ({"body": {"amount": "{facts.left}"}}, "facts.fields.left.minor", "whole units"),
        ({"body": {"amount": "{facts.left.minor}"}}, "facts.fields.left.minor", "whole units"),
    ],
)
def test_what_could_leak_or_can_never_work_is_refused(keys, key, cause, tmp_path):
    found = faults(tmp_path, order=READ | {"offered": False}, refund=WRITE | keys)

    assert [*found] == [f"refund.{key}"]
    assert cause in found[f"refund.{key}"]


def test_a_step_cannot_test_a_response_before_any_action(tmp_path):
    procedure = {"steps": [{"say": "Hello", "when": "response.ok"}]}

    assert "no response" in faults(tmp_path, {"hello": procedure})["agents.a.procedures.hello.steps.0.when"]


@pytest.mark.parametrize(
    "verify", ["divide(response.refunded, `100`) >= params.amount", "response.refunded == response.total"]
)
def test_verify_may_compare_cents_once_they_are_alike(verify, tmp_path):
    assert faults(tmp_path, order=READ | {"offered": False}, refund=WRITE | {"verify": verify}) == {}
