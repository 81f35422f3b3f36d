"""Approval by rule."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.approvals.execution.cast import REFUND, ask, audit, refund_with, until

pytestmark = refund_with(
    auto_approve={"param": "amount", "up_to_per_day": "20.00"}, query={"customer": "{visitor.id}"}
)


@pytest.fixture
def new_chat(visto, shop):
    """Signing in keeps an anonymous chat, which is how one visitor comes to have many."""

    def start(name="lucia"):
        visitor = visto.visitor("support")
        visitor.say("Hello")
        visitor.reconnect(identity=visto.identity(name))
        return visitor

    return start


def states(visitor, *amounts):
    return [ask(visitor, amount).approval["state"] for amount in amounts]


def test_a_small_amount_is_approved_by_rule(lucia, maya, shop):
    refund = ask(lucia, "20").approval

    assert lucia.outcome()["text"].startswith("Your request has been carried out")
    assert maya.approval(refund)["decided_by"] == "rule"
    assert len(shop.refunds) == 1


def test_splitting_an_amount_does_not_beat_the_allowance(database, lucia):
    assert states(lucia, "20.01", "9", "8", "4", "3", "0.01") == [
        *["pending", "approved", "approved"],
        *["pending", "approved", "pending"],
    ]


def test_new_chats_do_not_beat_the_allowance(database, new_chat):
    first, second = new_chat(), new_chat()

    assert first.conversation != second.conversation
    assert states(first, "15") + states(second, "15") == ["approved", "pending"]
    assert states(new_chat("sam"), "15") == ["approved"]


def test_asking_in_many_chats_at_once_does_not_beat_the_allowance(database, new_chat):
    chats = [new_chat() for _ in range(8)]

    with ThreadPoolExecutor(8) as threads:
        found = [*threads.map(lambda chat: states(chat, "7")[0], chats)]

    assert sorted(found) == ["approved"] * 2 + ["pending"] * 6


def test_the_allowance_returns_after_24_hours(visto, lucia):
    lucia.outcome(ask(lucia, "20").approval)

    visto.clock.advance("23h")
    assert states(lucia, "1") == ["pending"]
    visto.clock.advance("61m")
    assert states(lucia, "19") == ["approved"]


def test_a_failure_spends_nothing_and_a_pause_spends_for_as_long_as_it_lasts(visto, lucia, maya, shop):
    shop.fail("POST /refunds", 422)
    maya.wait_for(ask(lucia, "20").approval, "failed")
    shop.hang_up("POST /refunds")
    maya.wait_for(ask(lucia, "19").approval, "paused")

    visto.clock.advance("3d")

    assert states(lucia, "2") == ["pending"]


def test_an_anonymous_visitor_has_no_allowance(visitor, shop):
    assert ask(visitor, "1").error["code"] == "not_allowed"
    assert shop.calls == []


@refund_with(params={"amount": {"min": "-100"}})
def test_a_negative_amount_does_not_raise_the_allowance(lucia):
    assert states(lucia, "-50", "60") == ["pending", "pending"]


def test_an_edit_to_a_small_amount_still_waits_for_a_member(lucia, maya):
    assert maya.edit(ask(lucia, "50").approval, amount=5)["state"] == "pending"


@pytest.mark.parametrize(
    ("settings", "wait", "why"),
    [({f"{REFUND}.auto_approve": None}, "1m", "right_lost"), ({}, "16m", "unreachable")],
)
def test_a_rules_approval_fails_where_a_members_would_return(settings, wait, why, visto, lucia, maya, shop):
    shop.down()
    refund = until(maya, ask(lucia, "5").approval, why="unreachable")
    visto.stop()

    visto.clock.advance(wait)
    shop.up()
    visto.start(settings)

    assert (maya.wait_for(refund, "failed")["why"], shop.calls) == (why, [])


def test_a_write_without_approval_takes_the_same_path(database, visitor, maya, shop):
    shop.hang_up("POST /notes")

    note = visitor.submit("add_note", order_id="48213", text="Ring twice.").approval

    assert maya.wait_for(note, "paused")["decided_by"] == "rule"
    assert [(entry["actor"], entry["event"]) for entry in audit(maya, note)] == [
        ("visitor", "requested"),
        ("rule", "approved"),
        ("system", "executing"),
        ("system", "uncertain"),
        ("system", "paused"),
    ]
    assert visitor.submit("add_note", order_id="48213", text="Ring twice.").approvals == []
    assert [call.headers["Idempotency-Key"] for call in shop.calls] == [note["id"]]
