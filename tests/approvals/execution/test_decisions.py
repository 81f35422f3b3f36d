"""Edits, warnings of repeats, and what may change between a decision and its call."""

import pytest

from tests.approvals.execution.cast import REFUND, ask, refund_with, refusal, until
from visto.team import members


def test_an_edited_request_runs_with_the_new_value_and_says_so(database, visitor, refund, maya, omar, shop):
    old_page = omar.approval(refund)

    edited = maya.edit(old_page, amount=10)

    assert edited["expires_at"] == old_page["expires_at"]
    for decide in (omar.approve, omar.reject):
        assert refusal(decide, old_page) == (409, "stale_version")
    omar.approve(edited)
    outcome = visitor.outcome()
    assert outcome["text"].startswith("The team changed your request") and "€10.00" in outcome["text"]
    assert shop.refunds == [{"order_id": "48213", "amount": 10}]


def test_an_edit_is_validated_like_the_agents_data(visitor, refund, maya):
    ask(visitor, "20")

    for change in (
        {"amount": "500.01"},
        {"amount": "1.005"},
        {"amount": None},
        {"order_id": "1"},
        {"to": "me"},
    ):
        assert refusal(maya.edit, refund, **change) == (422, "invalid")
    assert refusal(maya.edit, refund, amount=20) == (409, "duplicate")
    assert maya.approval(refund)["version"] == 1


def test_the_model_is_told_the_value_that_ran(visto, model, maya, shop):
    visitor = visto.visitor("helper")
    model.call("refund", order_id="48213", amount=12.5).say("I have asked the team.")
    maya.approve(maya.edit(visitor.say("Refund 12.50 of order 48213.").approval, amount="7.25"))
    visitor.outcome()

    visitor.say("How much did I get?")

    assert "7.25" in model.prompts[-1].text and "succeeded" in model.prompts[-1].text


def test_repeats_name_like_requests_in_any_conversation(database, visto, refund, maya):
    alike, rejected, other = (ask(visto.visitor("support"), sum).approval for sum in ("12.5", "12.50", "13"))
    maya.reject(rejected)

    assert [maya.approval(one)["repeats"] for one in (refund, alike, other)] == [
        [alike["id"]],
        [refund["id"]],
        [],
    ]
    maya.wait_for(maya.approve(refund), "succeeded")
    visto.clock.advance("29d")
    late = ask(visto.visitor("support")).approval
    assert maya.approval(late)["repeats"] == [refund["id"]]
    visto.clock.advance("2d")
    assert maya.approval(late)["repeats"] == []


@refund_with(approvers=["owner"])
def test_only_approvers_decide(refund, maya, omar, shop):
    assert refusal(omar.approve, refund)[0] == refusal(omar.reject, refund)[0] == 403
    assert refusal(omar.edit, refund, amount=1)[0] == 403
    shop.hang_up()
    maya.wait_for(maya.approve(refund), "paused")
    assert refusal(omar.resolve, refund, "retry")[0] == 403


@pytest.fixture
def meanwhile(visto, refund, maya, omar, shop):
    """Omar has approved the refund, and something changes before it can be sent."""

    def change(settings=None, rule=lambda tx: None):
        shop.down()
        omar.approve(refund)
        until(maya, refund, state="approved", why="unreachable")
        visto.restart(settings)
        visto.store.write_now(rule)
        visto.stop()
        shop.up()
        visto.start()
        return maya.wait_for(refund, "pending", "failed", "succeeded", timeout=60)

    return change


def test_an_approval_lapses_when_its_approver_is_removed(database, meanwhile, omar, shop):
    after = meanwhile(rule=lambda tx: members.remove(tx, members.named(tx, omar.email)))

    assert (after["state"], after["why"], shop.calls) == ("pending", "right_lost", [])


@pytest.mark.parametrize(
    ("change", "state", "why"),
    [
        ({"approvers": ["owner"]}, "pending", "right_lost"),
        ({"method": "PUT"}, "pending", "call_changed"),
        ({"enabled": False}, "failed", "action_gone"),
        (None, "failed", "action_gone"),
        ({"params": {"amount": {"max": "10"}}}, "failed", "data_unfit"),
        ({"params": {"amount": {"currency": "USD"}}}, "failed", "data_unfit"),
        ({"verified": True}, "failed", "data_unfit"),
    ],
    ids=str,
)
def test_a_change_to_the_action_stops_the_call(change, state, why, meanwhile, shop):
    after = meanwhile({REFUND: change})

    assert (after["state"], after["why"], shop.calls) == (state, why, [])


def test_a_request_of_a_removed_agent_still_ends(meanwhile, shop):
    assert meanwhile({"agents.support": None})["state"] == "failed"
    assert shop.calls == []
