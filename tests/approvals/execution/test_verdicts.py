"""What a reply proves."""

import pytest

from tests.approvals.execution.cast import ask, refund_with
from visto.actions import Asker, Scope
from visto.actions.connections import Reply
from visto.actions.judging import judge
from visto.config import Action
from visto.config.expressions import holds
from visto.testing import Response

PAID = {"succeeded_when": "response.status == 'paid'", "failed_when": "response.status == 'declined'"}
NOT_PAID = {"failed_when": "response.status != 'paid'"}


@pytest.mark.parametrize(
    ("keys", "reply", "verdict"),
    [
        *[({}, Reply(status), "succeeded") for status in (200, 201, 202, 204)],
        *[({}, Reply(status), "refused") for status in (400, 401, 403, 404, 422)],
        *[({}, Reply(status), "unknown") for status in (302, 303, 408, 409, 500, 502, 504)],
        ({}, Reply(429), "unsent"),
        ({}, Reply(error="ConnectError", left=False), "unsent"),
        ({}, Reply(error="ReadError"), "unknown"),
        (PAID, Reply(200, {"status": "paid"}), "succeeded"),
        (PAID, Reply(200, {"status": "declined"}), "refused"),
        (PAID, Reply(500, {"status": "declined"}), "refused"),
        (PAID, Reply(200, {"status": "pending"}), "unknown"),
        (PAID, Reply(200, "<html>Maintenance</html>"), "unknown"),
        (PAID, Reply(400, {"error": "Too much."}), "refused"),
        (PAID | {"failed_when": "response.error"}, Reply(200, {"status": "paid", "error": "x"}), "unknown"),
        ({"succeeded_when": "length(response.id) > `0`"}, Reply(200, {}), "unknown"),
        (NOT_PAID, Reply(502, "<html>Bad gateway</html>"), "unknown"),
        (NOT_PAID, Reply(200, "<html>Maintenance</html>"), "unknown"),
        (NOT_PAID, Reply(200, {"status": "declined"}), "refused"),
        (NOT_PAID, Reply(200, error="the reply is too long"), "unknown"),
        ({"succeeded_when": "!(response.error)"}, Reply(504), "unknown"),
        ({"succeeded_when": "!(response.error)"}, Reply(204), "succeeded"),
    ],
)
def test_the_verdict_on_a_reply(keys, reply, verdict):
    assert judge(Action(**keys), Scope({}, {}, Asker("c")), reply) == verdict


@refund_with(**PAID, result="{reference: response.id}", answer="Reference: {result.reference}")
def test_succeeded_when_and_failed_when_decide_the_outcome(visitor, maya, shop):
    statuses = {1: "paid", 2: "declined", 3: "pending"}
    shop.on("POST /refunds", lambda call: {"id": "re_1", "status": statuses[call.body["amount"]], "fee": 3})

    refunds = [maya.approve(ask(visitor, str(amount)).approval) for amount in statuses]

    ended = [maya.wait_for(refund, "succeeded", "failed", "paused") for refund in refunds]
    assert [refund["state"] for refund in ended] == ["succeeded", "failed", "paused"]
    assert ended[0]["result"] == {"reference": "re_1"}
    assert visitor.outcome(refunds[0])["text"].endswith("Reference: re_1")
    assert "re_1" not in visitor.outcome(refunds[1])["text"]


def test_a_redirect_is_not_followed(refund, maya, shop):
    shop.on("POST /refunds", Response(307, headers={"Location": f"{shop.url}/notes"}))

    maya.approve(refund)

    maya.wait_for(refund, "paused")
    assert len(shop.calls) == 1


@refund_with(answer="Reference: {result.id}")
def test_an_odd_reply_does_not_lose_a_success(database, visitor, maya, shop):
    bodies = [
        b'{"id": "a\\u0000b", "n": 1e999, "m": NaN}',
        b'{"id": "\\ud800"}',
        b"\xff\xfe\x00",
        b"[" * 5000,
        b"1" * 5000,
        b"x" * 2_000_000,
    ]
    for number, body in enumerate(bodies, 1):
        shop.on("POST /refunds", Response(200, body))
        refund = maya.approve(ask(visitor, str(number)).approval)

        assert visitor.outcome(refund)["approval"]["state"] == maya.approval(refund)["state"] == "succeeded"


def test_amounts_add_up_exactly():
    assert holds("sum([a, b]) <= total", {"a": 0.1, "b": 0.2, "total": 0.3})
    assert not holds("sum([a, b]) <= total", {"a": 0.11, "b": 0.2, "total": 0.3})


@pytest.mark.parametrize(
    "keys",
    [
        {"reconcile": {"path": "/", "find": "response.data[?metadata.key == idempotency_key] | [0]"}},
        {"require": "facts.orders[?paid && email == visitor.email]"},
        {"require": "facts.orders[?contains(emails, visitor.email)]"},
    ],
)
def test_a_filter_that_would_compare_with_null_is_refused(keys):
    with pytest.raises(ValueError, match="means a field of the item"):
        Action(**keys)


def test_a_filter_may_use_an_items_own_fields():
    rule = "facts.orders[?contact.kind == 'a' && buyer.contact == seller.contact].visitor"
    assert Action(require=rule).requires == {("facts", "orders")}
