"""The ways around "never twice" and "exactly what was approved" that need no race."""

import json
import shutil
from contextlib import closing

import pytest

from tests.approvals.execution.cast import ask, refund_with, until
from visto.testing import Api, Visto


def test_a_refund_that_was_just_paid_takes_a_confirmation(visitor, refund, maya, shop):
    maya.wait_for(maya.approve(refund), "succeeded")

    again = ask(visitor, "12,5")

    assert again.approval["state"] == "unconfirmed" and "already been carried out" in again.text
    assert maya.approvals(state="pending") == []
    assert visitor.confirm(again.approval).approval["state"] == "pending"
    assert ask(visitor, "13").approval["state"] == "pending"


def test_asking_again_after_an_edit_names_what_was_paid(visitor, refund, maya):
    maya.wait_for(maya.approve(maya.edit(refund, amount="5")), "succeeded")

    paid, asked = ask(visitor, "12,5").text.split("Confirm only")

    assert "€5.00" in paid and "12.50" not in paid and "€12.50" in asked


def test_a_rule_does_not_repeat_a_write_unasked_either(visitor, shop):
    visitor.outcome(visitor.submit("add_note", order_id="48213", text="Ring twice.").approval)

    again = visitor.submit("add_note", order_id="48213", text="Ring twice.").approval

    assert (again["state"], len(shop.notes)) == ("unconfirmed", 1)


@refund_with(auto_approve={"param": "amount", "up_to_per_day": 20}, query={"customer": "{visitor.id}"})
def test_an_erasure_does_not_renew_the_allowance(database, visto, lucia, maya):
    lucia.outcome(ask(lucia, "15").approval)
    assert maya.http.delete(f"/conversations/{lucia.conversation}").status_code == 204
    back = visto.visitor("support", identity=visto.identity("lucia"))

    assert ask(back, "14").approval["state"] == "pending"
    visto.clock.advance("24h")
    assert ask(back, "16").approval["state"] == "approved"


def test_a_request_goes_back_to_the_team_when_its_address_has_changed(visto, visto_config, refund, shop):
    visto.stop()
    with (
        closing(Api()) as other,
        Visto(
            visto_config,
            {"connections.shop.url": other.url},
            database=visto.database,
            real=["connections.shop"],
        ) as moved,
    ):
        other.on("POST /refunds", {"id": "re_1"})
        member = moved.member()

        returned = until(member, member.approve(refund), state="pending", why="address_changed")

        assert other.calls == []
        member.wait_for(member.approve(returned), "succeeded")
        assert (len(other.calls), shop.calls) == (1, [])


@pytest.mark.parametrize(
    "item",
    [
        {"action": "refund", "payload": {"order_id": "48213", "amount": "12.50"}},
        {"text": "I want a refund of 12.50 € for order 48213"},
    ],
    ids=json.dumps,
)
def test_an_intake_keeps_its_key_across_a_restore(item, visto, maya, shop, tmp_path):
    def paid():
        taken = maya.post("/intake", {"agent": "support", "source_id": "form-1", **item}).json()
        maya.wait_for(maya.approve(taken["approval"]), "succeeded")

    file = visto.database.removeprefix("sqlite:///")
    visto.stop()
    shutil.copy(file, tmp_path / "backup.db")
    visto.start()
    paid()
    visto.stop()
    shutil.copy(tmp_path / "backup.db", file)
    visto.start()
    paid()

    first, second = shop.calls_to("POST /refunds")
    assert first.headers["Idempotency-Key"] == second.headers["Idempotency-Key"]
