"""GraphQL actions, against a real GraphQL executor."""

import re
import tomllib
from pathlib import Path

import graphql
import pytest

from tests.actions.test_reads import faults
from visto.actions import Asker, Scope, validate
from visto.actions.connections import Reply
from visto.actions.judging import judge
from visto.actions.rendering import render
from visto.config import Action

SCHEMA = graphql.build_schema("""
    scalar Money
    input Line { lineItemId: ID!, quantity: Int! }
    input Transaction { amount: Money! }
    input RefundInput { orderId: ID!, note: String, lines: [Line!], transactions: [Transaction!] }
    type Refund { id: ID!, note: String }
    type Order { email: String, refunds: [Refund!]! }
    type UserError { message: String! }
    type Payload { refund: Refund, userErrors: [UserError!]! }
    type Query { order(id: ID!): Order }
    type Mutation { refundCreate(input: RefundInput!): Payload }
""")
MUTATION = (
    "mutation ($input: RefundInput!) { refundCreate(input: $input) { refund { id } userErrors { message } } }"
)
ID = {"id": {"type": "string"}}
ORDER = {
    "connection": "shop",
    "graphql": "query ($id: ID!) { order(id: $id) { email refunds { id note } } }",
    "params": ID,
    "offered": False,
}
REFUND = {
    "connection": "shop",
    "graphql": MUTATION,
    "params": ID | {"amount": {"type": "money", "currency": "EUR"}},
    "variables": {
        "input": {
            "orderId": "{id}",
            "note": "{idempotency_key}",
            "transactions": [{"amount": "{amount.text}"}],
        }
    },
    "facts": {"action": "order", "pick": "response.data.order.{email: email}"},
    "require": "facts.email == visitor.email",
    "refusal": "response.data.refundCreate.userErrors[].message",
    "reconcile": {"action": "order", "find": "contains(response.data.order.refunds[].note, idempotency_key)"},
}
THROTTLED = {"errors": [{"message": "Throttled", "extensions": {"code": "THROTTLED"}}]}
in_the_shop = pytest.mark.visto({"agents.support.actions.order": ORDER, "agents.support.actions.pay": REFUND})


@pytest.fixture
def shop(visto):
    shop = visto.api("shop")
    shop.refunds, shop.breaks = [], False
    owners = {"1": "lucia@example.com", "2": "sam@example.com"}

    def order(_, id):
        return {"email": owners[id], "refunds": shop.refunds} if id in owners else None

    def refund(_, input):
        if float(input["transactions"][0]["amount"]) > 100:
            return {"userErrors": [{"message": "Too much."}]}
        shop.refunds.append({"id": "r1", **input})
        return {"refund": {} if shop.breaks else shop.refunds[-1], "userErrors": []}

    def answer(call):
        root = {"order": order, "refundCreate": refund}
        return graphql.graphql_sync(SCHEMA, call.body["query"], root, None, call.body["variables"]).formatted

    shop.on("POST /", answer)
    return shop


@in_the_shop
def test_a_mutation_waits_for_approval_and_is_sent_with_its_variables(lucia, maya, shop):
    paid, too_much = (lucia.submit("pay", id="1", amount=amount).approval for amount in ("12.5", "101"))
    assert shop.refunds == []

    maya.wait_for(maya.approve(paid), "succeeded")
    maya.wait_for(maya.approve(too_much), "failed")

    assert shop.refunds == [
        {"id": "r1", "orderId": "1", "note": paid["id"], "transactions": [{"amount": "12.50"}]}
    ]
    assert lucia.outcome(too_much)["text"].endswith("Too much.")


@in_the_shop
def test_an_error_after_the_effect_is_reconciled_with_a_query(lucia, maya, shop):
    shop.breaks = True

    done = maya.wait_for(maya.approve(lucia.submit("pay", id="1", amount="5").approval), "succeeded")

    assert ([attempt["verdict"] for attempt in done["attempts"]], len(shop.refunds)) == (["unknown"], 1)


@in_the_shop
def test_a_null_order_reads_like_a_strangers_and_throttling_like_an_outage(lucia, shop):
    strangers, missing = (lucia.submit("pay", id=id, amount="5").error for id in "23")
    shop.fail("POST /", 200, THROTTLED)

    assert (strangers["code"], strangers["message"]) == ("not_allowed", missing["message"])
    assert lucia.submit("pay", id="1", amount="5").error["code"] == "unavailable"


def payload(**fields):
    return {"data": {"refundCreate": fields}}


def error(code=None, **more):
    return {"errors": [{"message": "No", **({"extensions": {"code": code}} if code else {}), **more}]}


NO, AT = [{"message": "No"}], [{"line": 1, "column": 2}]
NULL = {"data": {"refundCreate": None}}


@pytest.mark.parametrize(
    ("status", "body", "verdict"),
    [
        (200, payload(refund={"id": "1"}, userErrors=[]), "succeeded"),
        (200, payload(userErrors=[]), "succeeded"),
        (200, payload(refund=None, userErrors=NO), "refused"),
        (200, payload(job=None, orderCancelUserErrors=NO, __typename="Payload"), "refused"),
        (200, payload(refund={"id": "1"}, userErrors=NO), "unknown"),
        (200, payload(refund=None, userErrors=[]), "unknown"),
        (200, payload(refund={"id": "1"}, userErrors=[]) | THROTTLED, "unknown"),
        (200, payload(__typename="PaymentError", message="No"), "unknown"),
        (200, payload(), "unknown"),
        (200, NULL, "unknown"),
        (200, THROTTLED, "unsent"),
        (400, THROTTLED, "unsent"),
        (200, NULL | THROTTLED, "unknown"),
        (500, THROTTLED, "unknown"),
        (200, NULL | error("THROTTLED", path=["refundCreate"]), "unknown"),
        (200, error(locations=AT), "refused"),
        (200, error("MAX_COST_EXCEEDED"), "refused"),
        (200, error("undefinedField", path=["mutation", "refundCreate", "x"]), "refused"),
        (200, error("INTERNAL_SERVER_ERROR", locations=AT), "unknown"),
        (200, error(), "unknown"),
        (200, error(locations=AT, path=["refundCreate"]), "unknown"),
        (200, {"data": None} | error(locations=AT), "unknown"),
        (200, NULL | error("ACCESS_DENIED", path=["refundCreate"]), "refused"),
        (200, NULL | error("ACCESS_DENIED", path=["refundCreate", "refund"]), "unknown"),
        (400, payload(refund={"id": "1"}) | error(), "unknown"),
        (400, NULL | error(path=["refundCreate", "refund"]), "unknown"),
        (400, error(), "refused"),
        (401, {"errors": "Invalid API key"}, "refused"),
        *[(200, body, "unknown") for body in ({}, None, [], "ok", {"errors": "No"}, {"errors": [1]})],
    ],
)
def test_what_the_reply_to_a_mutation_proves(status, body, verdict):
    assert judge(Action(graphql=MUTATION), Scope({}, {}, Asker("c")), Reply(status, body)) == verdict


def test_one_refusal_among_two_mutations_proves_nothing():
    action = Action(
        graphql="mutation { a: pay { id userErrors { message } } b: pay { id userErrors { message } } }"
    )
    body = {"data": {"a": {"id": "1", "userErrors": []}, "b": {"id": None, "userErrors": NO}}}

    assert judge(action, Scope({}, {}, Asker("c")), Reply(200, body)) == "unknown"


def test_each_variable_gets_the_type_that_it_declares():
    kinds = {"a": "Money", "b": "Float!", "c": "Int", "d": "[ID!]", "e": "Boolean", "f": "String"}
    declared, used = (
        ", ".join(form.format(*one) for one in kinds.items()) for form in ("${}: {}", "{0}: ${0}")
    )
    money = {"type": "money", "currency": "EUR"}
    params = {"a": money, "b": money, "d": {"type": "list", "of": "integer"}, "e": {"type": "boolean"}}
    params |= {"f": {"type": "string", "required": False}, "unused": {"type": "string"}}
    action = Action(
        graphql=f"mutation ({declared}) {{ x({used}) }}", params=params, variables={"c": "{a.minor}"}
    )
    data = validate(action.params, {"a": 12.5, "b": 12.5, "d": [7], "e": False, "unused": "x"})

    call = render(action, Scope(action.params, data, Asker("c")))

    assert call.body["variables"] == {"a": "12.50", "b": 12.5, "c": 1250, "d": ["7"], "e": False}


@pytest.mark.parametrize(
    ("keys", "key", "cause"),
    [
        ({"graphql": "mutation { a"}, "graphql", "not GraphQL"),
        ({"graphql": "query A { a } mutation B { b }"}, "graphql", "exactly one"),
        ({"graphql": "mutation { a(b: $id) }"}, "graphql", "$id"),
        ({"graphql": "mutation { a { problems: userErrors { message } } }"}, "graphql", "alias"),
        ({"variables": {}}, "graphql", "$input has no value"),
        ({"variables": {"input": {}, "inptu": {}}}, "variables.inptu", 'Did you mean "input"'),
        ({"variables": {"input": "{amuont}"}}, "variables", 'Did you mean "amount"'),
        (
            {"graphql": MUTATION.replace("RefundInput", "Int"), "variables": {"input": "{amount}"}},
            "graphql",
            ".minor",
        ),
        ({"effect": "read", "result": "response", "public": True}, "effect", "is a write"),
        (
            {
                "params": REFUND["params"]
                | {
                    "old": {
                        "type": "string",
                        "choices_from": {
                            "action": "order",
                            "pick": "response.data.order.refunds[].{value: id, label: name}",
                        },
                    }
                }
            },
            "params.old.choices_from.pick",
            'has no "name"',
        ),
        ({"verify": "response.data.order.refunded"}, "verify", 'Did you mean "refunds"'),
        ({"body": {}}, "body", "variables"),
        ({"method": "PUT"}, "method", "POST"),
        ({"result": "response.refundCreate"}, "result", "data, errors"),
        (
            {"facts": {"action": "order", "pick": "{email: response.data.order.emial}"}},
            "facts.pick",
            '"email"',
        ),
        ({"reconcile": {"action": "pay", "find": "response"}}, "reconcile.action", "not a read"),
        ({"reconcile": {"find": "response"}}, "reconcile.path", "either a path"),
    ],
)
def test_a_faulty_action_is_refused(keys, key, cause, tmp_path):
    assert cause in faults(tmp_path, order=ORDER, pay=REFUND | keys)[f"pay.{key}"]


@pytest.mark.parametrize("page", ["graphql", "rules"])
def test_the_manuals_example_is_valid(page, tmp_path):
    text = (Path(__file__).parents[2] / "docs" / f"{page}.md").read_text()
    actions = tomllib.loads(re.search(r"```toml\n(.*?)```", text, re.DOTALL)[1])["agents"]["support"][
        "actions"
    ]
    order = {"connection": "shop", "method": "GET", "path": "/order", "offered": False}

    assert faults(tmp_path, **{"order": order} | actions) == {}
