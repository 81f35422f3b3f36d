"""The cap, duplicates, confirmation and withdrawal."""

from concurrent.futures import ThreadPoolExecutor

import pytest

CONFIRMED = {"agents.helper.actions.refund.confirm": True}


def refund_of(visitor, amount, **more):
    return visitor.submit("refund", order_id="48213", amount=amount, **more)


def test_a_fourth_request_waits_for_a_place(database, visitor, maya):
    first, *_ = (refund_of(visitor, amount).approval for amount in ("1", "2", "3"))

    assert refund_of(visitor, "4").error["code"] == "too_many_pending"
    maya.reject(first)
    assert refund_of(visitor, "4").approval["state"] == "pending"


def test_at_the_cap_a_duplicate_is_still_folded_and_a_rule_still_runs(visitor, shop):
    first, *_ = (refund_of(visitor, amount).approval for amount in ("1", "2", "3"))

    [notice] = refund_of(visitor, "1,00 €").messages
    visitor.outcome(visitor.submit("add_note", order_id="48213", text="Hi").approval)

    assert (notice["kind"], notice["approval"]["id"]) == ("notice", first["id"])
    assert len(shop.notes) == 1


def test_a_request_on_its_way_keeps_its_place(visitor, maya, shop):
    first, *_ = (refund_of(visitor, amount).approval for amount in ("1", "2", "3"))
    shop.down()

    maya.approve(first)

    assert refund_of(visitor, "4").error["code"] == "too_many_pending"


@pytest.mark.parametrize("amount", [12.5, "12.5", " 12,50 € ", "€12.50"])
def test_the_same_data_written_otherwise_is_a_duplicate(visitor, refund, maya, amount):
    [notice] = refund_of(visitor, amount, reason="Left out of the check").messages

    assert (notice["kind"], notice["approval"]["id"]) == ("notice", refund["id"])
    assert len(maya.approvals()) == 1


def test_another_conversation_or_an_ended_request_is_no_duplicate(visto, visitor, refund, maya):
    elsewhere = refund_of(visto.visitor(), "12.50").approval
    maya.reject(refund)

    again = refund_of(visitor, "12.50").approval

    assert len({refund["id"], elsewhere["id"], again["id"]}) == 3


def test_many_tabs_at_once_beat_neither_the_cap_nor_the_duplicate_check(database, visto, visitor, maya):
    tabs = [visto.visitor(token=visitor.token) for _ in range(10)]

    with ThreadPoolExecutor(10) as threads:
        list(threads.map(refund_of, tabs, ["1", "1", "2", "2", "3", "3", "4", "4", "5", "5"]))

    amounts = [approval["payload"]["amount"] for approval in maya.approvals()]
    assert len(amounts) == len(set(amounts)) == 3


@pytest.mark.visto(CONFIRMED)
def test_the_team_sees_nothing_until_the_visitor_confirms(database, visto, shop, model, maya):
    visitor = visto.visitor("helper")
    model.call("refund", order_id="48213", amount=20)
    asked = visitor.say("A refund, please").approval

    assert asked["state"] == "unconfirmed"
    assert maya.approvals() == []
    assert maya.post(f"/approvals/{asked['id']}/approve", {"version": 1}).status_code == 404

    assert visitor.confirm(asked).approval["state"] == "pending"
    assert visitor.confirm(asked).messages == []
    assert [approval["id"] for approval in maya.approvals()] == [asked["id"]]


@pytest.mark.visto(CONFIRMED)
def test_a_newer_request_withdraws_the_unconfirmed_one(visto, shop, model):
    visitor = visto.visitor("helper")
    model.call("refund", order_id="48213", amount=20).say("Check it.").call(
        "refund", order_id="48213", amount=2
    )
    old = visitor.say("Refund 20").approval

    visitor.say("No, 2")

    assert visitor.outcome(old)["approval"]["state"] == "withdrawn"
    assert visitor.confirm(old).error["code"] == "invalid"


@pytest.mark.visto(CONFIRMED)
def test_a_form_counts_as_confirmation(visto, shop):
    assert refund_of(visto.visitor("helper"), "5").approval["state"] == "pending"


def test_a_withdrawn_request_never_runs(database, visitor, refund, maya, shop):
    [outcome] = visitor.withdraw(refund).messages

    assert (outcome["kind"], outcome["approval"]["state"]) == ("outcome", "withdrawn")
    assert visitor.withdraw(refund).messages == []
    assert maya.post(f"/approvals/{refund['id']}/approve", {"version": 1}).json()["code"] == "already_decided"
    assert shop.calls == []


def test_an_approved_request_cannot_be_withdrawn(visitor, refund, maya, shop):
    shop.down()
    maya.approve(refund)

    assert visitor.withdraw(refund).error["code"] == "invalid"


def test_one_visitor_cannot_touch_anothers_request(visto, refund, maya):
    stranger = visto.visitor()
    stranger.say("Hello")

    assert stranger.confirm(refund).error == stranger.confirm("no-such-id").error
    assert stranger.withdraw(refund).error["code"] == "not_found"
    assert maya.approval(refund)["state"] == "pending"
    assert refund["id"] not in str(stranger.frames)


def test_no_new_requests_are_taken_but_waiting_ones_are_decided(visto, visitor, refund, maya):
    visto.restart({"agents.support.accept_requests": False})
    visitor.reconnect()

    assert "not taking new requests" in refund_of(visitor, "5").error["message"]
    assert "not taking new requests" in visitor.say("I want a refund").text
    maya.approve(refund)
    assert visitor.outcome()["approval"]["state"] == "succeeded"
