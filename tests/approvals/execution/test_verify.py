"""With `verify`, the visitor hears "done" only when the record shows it."""

import pytest

from tests.approvals.execution.cast import FACTS, REFUND, ask, audit, refusal, told, until, verdicts
from visto import backup
from visto.testing import Response, wait_until

ADDED = "response.refunded == sum([facts.refunded, params.amount])"
SEARCH = {"path": "/refunds?key={idempotency_key}", "find": "response.items[0]"}

pytestmark = pytest.mark.visto({REFUND: {"facts": FACTS, "verify": ADDED}})


def keys(**more):
    return pytest.mark.visto({f"{REFUND}.{key}": value for key, value in more.items()})


@pytest.fixture
def claimed(refund, maya, shop):
    """The shop says that it has paid, and its record has not changed."""
    shop.on("POST /refunds", lambda _: Response(201, {"id": "re_1"}))
    return until(maya, maya.approve(refund), state="uncertain", why="not_in_record")


def pause(visto, member, request):
    member.wait_for(request, "uncertain", "paused")
    visto.clock.advance("11s")
    return member.wait_for(request, "paused")


def pay(shop):
    shop.orders["48213"]["refunded"] += 12.5


@keys(answer="Your refund is {result.id}.")
def test_it_succeeds_when_the_record_agrees(database, visitor, refund, maya, shop):
    done = maya.wait_for(maya.approve(refund), "succeeded")

    assert "Your refund is re_1." in visitor.outcome()["text"]
    assert [attempt["verified"] for attempt in done["attempts"]] == [True]
    assert {"verifying", "verified"} <= {step["event"] for step in audit(maya, refund)}


def test_a_record_that_lags_is_waited_for(visitor, claimed, maya, shop):
    assert told(visitor) == ["receipt"]
    pay(shop)

    assert maya.wait_for(claimed, "succeeded")["result"] == {"id": "re_1"}
    assert len(shop.calls_to("POST")) == 1


@keys(idempotent=True)
def test_it_pauses_without_a_second_call_and_goes_on_looking(visto, visitor, claimed, maya, shop):
    assert pause(visto, maya, claimed)["why"] == "not_in_record"
    assert told(visitor) == ["receipt", "notice"]
    shop.orders["48213"]["total"] = 70  # A new version, whose facts must not become the baseline.
    shop.orders["48213"]["refunded"] = 1
    visto.clock.advance("1m")
    wait_until(lambda: maya.approval(claimed)["facts"]["refunded"] == 1, "the changed record")

    shop.orders["48213"]["refunded"] = 12.5
    visto.clock.advance("1h")

    maya.wait_for(claimed, "succeeded")
    assert len(shop.calls_to("POST")) == 1


@keys(idempotent=True)
def test_a_restart_between_the_call_and_the_check(visto, claimed, maya, shop):
    visto.restart()
    pay(shop)
    visto.clock.advance("2m")

    assert verdicts(maya.wait_for(claimed, "succeeded")) == ["succeeded"]
    assert len(shop.calls_to("POST")) == 1


def test_a_paid_visitor_is_not_told_that_it_failed(visto, claimed, maya, shop):
    paused = pause(visto, maya, claimed)
    pay(shop)

    assert refusal(maya.resolve, paused, "failed") == (409, "carried_out")


@keys(answer="Your refund is {result.id}.")
def test_it_settles_an_unknown_result(database, visitor, refund, maya, shop):
    shop.hang_up("POST /refunds")

    done = maya.wait_for(maya.approve(refund), "succeeded")

    assert (verdicts(done), done["result"], len(shop.refunds)) == (["unknown"], None, 1)
    assert "Your refund is" not in visitor.outcome()["text"]


@keys(reconcile=SEARCH, idempotent=True)
def test_what_reconcile_finds_must_be_in_the_record_too(visto, refund, maya, shop):
    shop.on("GET /refunds", lambda _: {"items": [{"id": "re_1"}]})
    shop.fail("POST /refunds", 504)

    assert pause(visto, maya, maya.approve(refund))["why"] == "not_in_record"
    pay(shop)
    visto.clock.advance("1m")

    assert maya.wait_for(refund, "succeeded")["result"] == {"id": "re_1"}
    assert len(shop.calls_to("POST")) == 1


@keys(verify="response.refunded >= params.amount")
def test_what_held_before_the_call_settles_nothing(visitor, refund, maya, shop):
    maya.wait_for(maya.approve(refund), "succeeded")
    shop.fail("POST /refunds", 504)

    second = maya.wait_for(maya.approve(ask(visitor, "5").approval), "paused", "succeeded")

    assert (second["state"], second["why"]) == ("paused", "record_ambiguous")


def test_another_requests_late_payment_settles_nothing(database, visto, refund, maya, shop):
    shop.fail("POST /refunds", 504)
    maya.resolve(pause(visto, maya, maya.approve(refund)), "failed")
    shop.fail("POST /refunds", 504)
    second = maya.wait_for(maya.approve(ask(visto.visitor("support")).approval), "paused")

    pay(shop)
    visto.clock.advance("1m")

    assert maya.resolve(until(maya, second, why="record_ambiguous"), "failed")["state"] == "failed"


def test_a_payment_that_was_still_to_show_is_not_taken_for_the_next(database, visto, claimed, maya, shop):
    maya.resolve(pause(visto, maya, claimed), "succeeded")
    second = until(maya, maya.approve(ask(visto.visitor("support")).approval), why="not_in_record")

    pay(shop)

    until(maya, second, state="paused", why="record_ambiguous")


def test_a_request_that_failed_does_not_hold_up_a_confirmed_one(visto, refund, maya, shop):
    shop.fail("POST /refunds", 504)
    maya.resolve(pause(visto, maya, maya.approve(refund)), "failed")

    maya.wait_for(maya.approve(ask(visto.visitor("support")).approval), "succeeded")

    assert len(shop.refunds) == 1


def test_after_a_restore_the_record_alone_settles_nothing(visto, refund, maya, shop):
    shop.fail("POST /refunds", 504)
    pause(visto, maya, maya.approve(refund))
    visto.store.write_now(backup.pause_unfinished)

    pay(shop)
    visto.clock.advance("1m")

    wait_until(lambda: maya.approval(refund)["facts"]["refunded"], "the changed record")
    assert maya.approval(refund)["state"] == "paused"


def test_a_verified_request_is_no_doubt_on_the_next(visitor, refund, maya, shop):
    maya.wait_for(maya.approve(refund), "succeeded")
    shop.hang_up("POST /refunds")

    assert verdicts(maya.wait_for(maya.approve(ask(visitor, "5").approval), "succeeded")) == ["unknown"]
