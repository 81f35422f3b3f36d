"""A reply that says no, or says nothing, is never announced as done."""

import pytest

from tests.approvals.execution.cast import FACTS, REFUND, ask, refund_with, until
from visto.actions import Asker, Scope
from visto.actions.connections import Reply
from visto.actions.judging import judge
from visto.config import Action
from visto.testing import Response

THROTTLED = {"errors": [{"message": "Throttled", "extensions": {"code": "THROTTLED"}}]}
SIGN_IN = "<!-- login -->\n<!DOCTYPE html><title>Sign in</title>"
NOES = [
    {"data": {"refundCreate": {"refund": None, "userErrors": [{"message": "Too much."}]}}},
    {"data": {"orderCancel": {"orderCancelUserErrors": [{"message": "Shipped."}]}}},
    {"data": {"issueCreate": {"success": False}}},
    THROTTLED,
    {"ok": False},
    {"Success": "false"},
    {"id": "re_1", "status": "failed"},
    {"data": {"status": "DECLINED"}},
    {"refund": {"id": "re_1", "status": "failed"}},
    {"refunded": False, "message": "Declined."},
    {"error": "No such order."},
    [{"success": False, "errors": ["Locked."]}],
    False,
    SIGN_IN,
    "<br />\n<b>Fatal error</b>: in refund.php",
]
YESES = [
    {"data": {"refundCreate": {"refund": {"id": "1"}, "userErrors": []}}},
    {"ok": True, "error": None, "errors": {}},
    {"id": "sub_1", "status": "cancelled"},
    {"errors": 0, "last_error": "An earlier one."},
    {"id": "re_2", "earlier_try": {"status": "failed"}, "disputed": False},
    {"refunded": True, "notified": False},
    {"failed": False},
    "OK",
    "<?xml version='1.0'?><refund id='1'/>",
    None,
]


def verdict(body, **keys):
    return judge(Action(**keys), Scope({}, {}, Asker("c")), Reply(200, body))


@pytest.mark.parametrize("body", NOES, ids=str)
def test_a_200_that_says_no_is_no_success(body):
    assert verdict(body) == "unknown"


@pytest.mark.parametrize("body", YESES, ids=str)
def test_an_ordinary_200_is_one(body):
    assert verdict(body) == "succeeded"


def test_succeeded_when_has_the_last_word():
    assert verdict({"status": "rejected"}, succeeded_when="response.status == 'rejected'") == "succeeded"


def test_a_read_may_return_a_record_that_failed():
    assert verdict({"id": "py_1", "status": "failed", "error": "Declined."}, method="GET") == "succeeded"


def test_the_visitor_hears_that_the_team_is_checking(visitor, refund, maya, shop):
    shop.on("POST /refunds", NOES[0])

    maya.approve(refund)

    assert maya.wait_for(refund, "paused", "succeeded")["state"] == "paused"
    assert "is checking" in visitor.wait_for("message", kind="notice")["text"]


@refund_with(reconcile={"path": "/refunds/{idempotency_key}", "find": "response"})
@pytest.mark.parametrize(
    "found", [Response(200, SIGN_IN.encode()), THROTTLED, {"id": "1", "status": "failed"}]
)
def test_what_reconcile_finds_must_not_say_no_either(found, refund, maya, shop):
    shop.on("GET /refunds/{key}", found)
    shop.fail("POST /refunds", 502)

    maya.approve(refund)

    assert maya.wait_for(refund, "paused", "succeeded")["state"] == "paused"


@pytest.mark.visto(
    {
        REFUND: {"facts": FACTS},
        "agents.support.actions.order_status.require": "response.email == visitor.email",
    }
)
@pytest.mark.parametrize(
    ("status", "body"), [(200, THROTTLED), (200, {"message": "Slow down."}), (403, None)]
)
def test_a_throttled_record_is_read_again(status, body, lucia, maya, shop):
    refund = ask(lucia).approval
    shop.fail("GET /orders/{id}", status, body)

    maya.approve(refund)

    assert maya.wait_for(refund, "succeeded", "failed")["state"] == "succeeded"
    assert len(shop.refunds) == 1


@pytest.mark.visto({"agents.support.actions.call_back": {"manual": True}})
def test_a_manual_action_that_is_switched_off_fails(visto, visitor, maya):
    request = visitor.submit("call_back").approval
    visto.restart({"agents.support.actions.call_back.enabled": False})

    maya.approve(request)

    until(maya, request, state="failed", why="action_gone")


@pytest.mark.parametrize("ending", ["rejected", "withdrawn"])
def test_an_edit_that_was_not_approved_never_reaches_the_visitor(ending, visitor, maya):
    refund = ask(visitor, "80").approval
    edited = maya.edit(refund, amount="8")
    visitor.reconnect()

    maya.reject(edited) if ending == "rejected" else visitor.withdraw(refund)

    assert "€80.00" in visitor.outcome()["text"]
    assert "€8.00" not in str(visitor.frames)


def test_an_edit_reaches_the_visitor_with_its_approval(visitor, maya):
    maya.approve(maya.edit(ask(visitor, "80").approval, amount="8"))

    assert "changed your request" in (text := visitor.outcome()["text"]) and "€8.00" in text


@refund_with(answer="Expect it by {result.at}.")
@pytest.mark.parametrize(
    ("language", "given", "worded"),
    [
        ("de", "2027-01-05T10:30:00+01:00", "5. Januar 2027, 10:30 GMT+01:00"),
        ("es", "2027-01-05T23:30:00.123Z", "5 de enero de 2027, 23:30 UTC"),
        ("fr", "2027-01-05 10:30:00", "5 janvier 2027, 10:30"),
    ],
)
def test_a_moment_in_an_answer_is_worded(language, given, worded, visto, maya, shop):
    shop.on("POST /refunds", {"at": given})
    visitor = visto.visitor("support", languages=[language])

    maya.approve(ask(visitor).approval)

    assert visitor.outcome()["text"].endswith(f"Expect it by {worded}.")
