"""Actions that are not a plain offered call: handlers, manual ones, hidden ones and sensitive data."""

import sys
from datetime import date
from decimal import Decimal
from threading import Event

import pytest

from tests.approvals.execution.cast import FACTS, REFUND, ask, audit, refund_with, verdicts
from visto import Refused, approvals
from visto.db.tables import Approval

NO_HTTP = dict.fromkeys(["connection", "method", "path"])
by_handler = refund_with(**NO_HTTP, handler="shop:refund")


async def refund_in_python(order_id, amount, reason, day, idempotency_key, visitor, facts):
    assert (amount, day) == (Decimal("12.50"), date(2026, 3, 31))
    return [order_id, amount, reason, idempotency_key, visitor["id"], facts["total"]]


@pytest.mark.visto(
    {
        REFUND: NO_HTTP
        | {"handler": f"{__name__}:refund_in_python", "facts": FACTS, "params": {"day": {"type": "date"}}}
    },
    real=[f"{REFUND}.handler"],
)
def test_a_handler_gets_typed_params_and_the_context_it_names(lucia, maya):
    refund = lucia.submit("refund", order_id="48213", amount="12.50", day="2026-03-31").approval

    done = maya.wait_for(maya.approve(refund), "succeeded", "paused")

    assert done["result"] == ["48213", "12.50", None, refund["id"], "lucia", 59.9]


@by_handler
def test_only_refused_is_a_handlers_definite_no(visto, visitor, maya, caplog):
    def handle(amount, **_):
        if amount == 1:
            raise Refused("The order is too old.")
        if amount == 2:
            raise ValueError(f"card {4242 * 2} failed")
        sys.exit(1)

    visto.handler().returns(handle)
    refunds = [ask(visitor, amount).approval for amount in "123"]
    assert visto.handler().calls == []

    ended = [maya.wait_for(maya.approve(refund), "failed", "paused") for refund in refunds]

    assert [refund["state"] for refund in ended] == ["failed", "paused", "paused"]
    assert ended[0]["result"] == {"error": "The order is too old."}
    assert len(visto.handler().calls) == 3
    assert "raised ValueError" in caplog.text and "card 8484" not in caplog.text


@by_handler
@refund_with(timeout="1s")
def test_a_handler_that_hangs_pauses_its_request_and_holds_up_nobody(visto, visitor, refund, maya):
    visto.handler().returns(lambda **_: released.wait())
    released = Event()
    maya.approve(refund)
    try:
        assert verdicts(maya.wait_for(refund, "paused")) == ["unknown"]
        assert visitor.say("Hello").text
    finally:
        released.set()


@refund_with(**NO_HTTP, manual=True)
def test_approving_a_manual_action_says_that_it_is_done(database, visitor, refund, maya, shop):
    done = maya.approve(refund)

    assert (done["state"], done["attempts"], shop.calls) == ("succeeded", [], [])
    assert visitor.outcome()["approval"]["state"] == "succeeded"
    assert (audit(maya, refund)[-1]["actor"], audit(maya, refund)[-1]["event"]) == (maya.email, "succeeded")


def test_an_action_made_manual_since_its_filing_is_neither_sent_nor_called_done(visto, refund, maya, shop):
    visto.restart({REFUND: NO_HTTP | {"manual": True}})

    assert maya.approve(refund)["state"] == "approved"

    assert (maya.wait_for(refund, "pending")["call"]["manual"], shop.calls) == (True, [])


@refund_with(**NO_HTTP, manual=True)
def test_an_action_that_was_manual_when_shown_is_never_sent_as_well(visto, refund, maya, shop):
    visto.restart({REFUND: {"manual": None, "connection": "shop", "method": "POST", "path": "/refunds"}})

    assert (maya.approve(refund)["state"], shop.calls) == ("succeeded", [])


@pytest.mark.visto({"agents.support.actions.order_status.offered": False})
@refund_with(facts=FACTS)
def test_an_action_that_is_not_offered_only_gives_facts(visitor, refund, maya, shop):
    assert maya.approval(refund)["facts"]["total"] == 59.9

    assert visitor.submit("order_status", order_id="48213").error["code"] == "not_found"
    turn = visitor.say("Where is my order 48213?")
    assert "delivered" not in turn.text and "Order status" not in str(turn.frames)
    assert len(shop.calls) == 1


@refund_with(params={"iban": {"type": "string", "sensitive": True}}, query={"to": "account {iban}"})
def test_a_sensitive_value_reaches_deciders_and_the_target_only(visto, visitor, maya, shop):
    iban = "ES91 2100 0418 4502 0005 1332"
    shop.on("POST /refunds", {"message": f"Paid to {iban}."})
    refund = visitor.submit("refund", order_id="48213", amount="5", iban=iban).approval

    done = maya.wait_for(maya.approve(refund), "succeeded")

    assert done["payload"]["iban"] == shop.calls[0].body["iban"] == iban
    outward = visto.store.read_now(lambda tx: approvals.view(tx, tx.one(Approval, done["id"]), outward=True))
    assert outward.payload == {"order_id": "48213", "amount": "5.00", "iban": "Hidden"}
    assert "0418" not in outward.model_dump_json(include={"payload", "call", "result", "attempts"})
