"""What follows a call without a clear answer."""

import pytest
from httpx2 import Headers

from tests.approvals.execution.cast import FACTS, REFUND, audit, refund_with, refusal, told, until, verdicts
from visto.actions.connections.replies import retry_after
from visto.db.tables import Approval, Attempt
from visto.testing import Response, wait_until

SEARCH = {"path": "/refunds?key={idempotency_key}", "find": "response.items[0]"}


@refund_with(idempotent=True, facts=FACTS)
def test_an_idempotent_target_gets_the_same_key_and_bytes_again(database, visitor, refund, maya, shop):
    shop.hang_up("POST /refunds")  # It has paid, so the facts have changed.

    maya.approve(refund)

    assert verdicts(maya.wait_for(refund, "succeeded")) == ["unknown", "succeeded"]
    first, second = shop.calls_to("POST /refunds")
    assert (first.content, first.headers.items()) == (second.content, second.headers.items())
    assert told(visitor) == ["receipt", "outcome"]


@refund_with(idempotent=True)
def test_an_idempotent_target_is_tried_four_times_at_most(refund, maya, shop):
    shop.fail("POST /refunds", 503, times=99)

    maya.approve(refund)

    assert verdicts(maya.wait_for(refund, "paused", timeout=60)) == ["unknown"] * 4


@refund_with(idempotent=True)
def test_a_refused_repeat_pauses_since_the_first_call_may_have_paid(refund, maya, shop):
    shop.hang_up("POST /refunds")
    shop.fail("POST /refunds", 400, {"error": "Already refunded."})

    maya.approve(refund)

    assert maya.wait_for(refund, "paused", "failed")["why"] == "repeat_refused"
    assert len(shop.calls) == 2


@refund_with(idempotent=True)
def test_a_repeat_that_runs_out_of_time_pauses_and_never_returns_to_pending(visto, refund, maya, shop):
    shop.hang_up("POST /refunds")
    shop.fail("POST /refunds", 429, times=99)
    maya.approve(refund)
    until(maya, refund, why="unreachable")

    visto.clock.advance("16m")

    assert maya.wait_for(refund, "paused", "pending")["state"] == "paused"


@refund_with(reconcile=SEARCH)
def test_reconciliation_finds_what_a_lost_reply_hid(database, visitor, refund, maya, shop):
    shop.on("GET /refunds", lambda _: {"items": shop.refunds})
    shop.hang_up("POST /refunds")

    maya.approve(refund)

    assert maya.wait_for(refund, "succeeded")["result"] == {"order_id": "48213", "amount": 12.5}
    assert [(call.method, call.query) for call in shop.calls] == [
        ("POST", {}),
        ("GET", {"key": refund["id"]}),
    ]
    assert told(visitor) == ["receipt", "outcome"]


@pytest.mark.parametrize(
    "search",
    [
        pytest.param(answer, marks=refund_with(reconcile=SEARCH | {"find": find}), id=name)
        for name, find, answer in [
            ("an empty list", "response.items[0]", {"items": []}),
            ("a count of zero", "length(response.items)", {"items": []}),
            ("a table of nulls", "{id: response.items[0].id}", {"items": []}),
            ("an error's body", "response", Response(404, {"error": "No such refund."})),
        ]
    ],
)
def test_a_reconciliation_that_finds_nothing_proves_nothing(search, refund, maya, shop):
    shop.on("GET /refunds", search)
    shop.fail("POST /refunds", 502)

    maya.approve(refund)

    assert maya.wait_for(refund, "paused", "succeeded", "failed")["state"] == "paused"
    assert [call.method for call in shop.calls] == ["POST", "GET"]


@refund_with(reconcile=SEARCH)
def test_the_target_is_asked_again_before_a_members_retry(paused, maya, shop):
    shop.on("GET /refunds", lambda _: {"items": shop.refunds})

    maya.resolve(paused, "retry")

    maya.wait_for(paused, "succeeded")
    assert len(shop.refunds) == 1


def next_try(visto, refund, number):
    """Seconds from that attempt's end to the next one's time."""

    def look(tx):
        approval = tx.one(Approval, refund["id"])
        if approval.state == "approved" and approval.attempts >= number:
            return (
                approval.due_at - tx.one(Attempt, (approval.id, approval.attempts)).ended_at
            ).total_seconds()
        return None

    return wait_until(lambda: visto.store.read_now(look), f"attempt {number} to end")


def test_a_call_that_never_left_is_tried_again_at_growing_gaps(visto, refund, maya, shop):
    shop.down()
    maya.approve(refund)
    assert next_try(visto, refund, 1) < 20

    visto.stop()  # A jump in the middle of an attempt would end its lease.
    visto.clock.advance("1m")
    visto.start()
    wait_until(lambda: 30 <= next_try(visto, refund, 2) < 60)
    visto.clock.advance("5m")
    wait_until(lambda: next_try(visto, refund, 3) == 60)
    shop.up()
    visto.clock.advance("1m")

    *failed, last = verdicts(maya.wait_for(refund, "succeeded"))
    assert ({*failed}, last, len(shop.calls)) == ({"unsent"}, "succeeded", 1)


def test_a_429_is_tried_again_when_the_target_says(visto, refund, maya, shop):
    answers = iter([Response(429, headers={"Retry-After": "120"}), Response(201, {})])
    shop.on("POST /refunds", lambda _: next(answers))
    maya.approve(refund)

    assert next_try(visto, refund, 1) == 120
    visto.clock.advance("2m")
    assert verdicts(maya.wait_for(refund, "succeeded")) == ["unsent", "succeeded"]


@pytest.mark.parametrize(
    ("asked", "seconds"),
    [
        ("90", 90),
        ("Sat, 26 Dec 2026 12:02:00 GMT", 120),
        ("Sat Dec 26 12:02:00 2026", 120),
        ("Sat, 26 Dec 2026 11:00:00 GMT", 0),
        ("soon", None),
        ("-5", None),
    ],
)
def test_retry_after_is_seconds_or_a_date_by_the_targets_clock(asked, seconds):
    assert retry_after(Headers({"Retry-After": asked, "Date": "Sat, 26 Dec 2026 12:00:00 GMT"})) == seconds


def test_an_approval_not_carried_out_within_run_within_goes_back_to_the_team(
    database, visto, visitor, refund, maya, shop
):
    first_deadline = maya.approval(refund)["expires_at"]
    shop.down()
    maya.approve(refund)
    until(maya, refund, why="unreachable")
    visto.stop()

    visto.clock.advance("16m")
    shop.up()
    visto.start()

    returned = maya.wait_for(refund, "pending")
    assert (returned["version"], returned["decided_by"], shop.calls) == (2, None, [])
    assert returned["expires_at"] > first_deadline
    maya.approve(returned)
    maya.wait_for(refund, "succeeded")
    assert told(visitor) == ["receipt", "outcome"]


@pytest.mark.parametrize("state", ["succeeded", "failed"])
def test_a_members_resolution_is_audited_with_its_note(state, visitor, paused, maya, omar, shop):
    omar.resolve(paused, state, "Checked in the shop’s dashboard.")

    assert visitor.outcome()["approval"]["state"] == state
    entry = audit(maya, paused)[-1]
    assert (entry["actor"], entry["event"]) == ("omar@example.com", f"resolved_as_{state}")
    assert entry["note"] == "Checked in the shop’s dashboard."
    assert refusal(maya.resolve, paused, "retry") == (409, "already_decided")
    assert len(shop.calls) == 1


def test_one_order_to_retry_sends_one_call(database, visitor, paused, maya, omar, shop):
    shop.fail("POST /refunds", 500)

    maya.resolve(paused, "retry")

    until(maya, paused, state="paused", version=paused["version"] + 1)
    assert refusal(omar.resolve, paused, "retry") == (409, "stale_version")
    assert len(shop.calls) == 2
    assert told(visitor) == ["receipt", "notice"]


def test_a_paused_request_cannot_be_approved_rejected_or_withdrawn(visitor, paused, maya):
    assert refusal(maya.approve, paused) == refusal(maya.reject, paused) == (409, "already_decided")
    assert visitor.withdraw(paused).error["code"] == "invalid"


def test_a_retry_of_an_action_that_is_gone_pauses_again(visto, paused, maya, shop):
    visto.restart({REFUND: None})

    maya.resolve(paused, "retry")

    until(maya, paused, state="paused", why="action_gone")
    assert len(shop.calls) == 1


@refund_with(facts=FACTS)
def test_a_pause_shows_how_the_record_has_changed(paused):
    assert (paused["previous_facts"]["refunded"], paused["facts"]["refunded"]) == (0, 12.5)
