"""A procedure that ends before its request does, and one that outlives a process."""

import pytest

from tests.agent.procedures.returns import REFUND_THEN_LABEL, ended, requests_of, runs, start, steps
from visto.testing import Visto, wait_until

GONE = {"agents.support.procedures.returns": None}


def close(maya, visitor):
    maya.post(f"/conversations/{visitor.conversation}/close", {}).raise_for_status()


@steps(*REFUND_THEN_LABEL)
def test_erasing_the_conversation_takes_its_run_with_it(visto, visitor, maya, database):
    start(visitor)
    assert maya.http.delete(f"/conversations/{visitor.conversation}").is_success
    assert runs(visto) == []


@steps(*REFUND_THEN_LABEL)
def test_closing_the_conversation_leaves_its_request_waiting(visto, visitor, maya, shop, database):
    request = start(visitor).approval
    close(maya, visitor)
    maya.approve(request)
    assert visitor.outcome(request)["approval"]["state"] == "succeeded"
    wait_until(lambda: runs(visto)[0].step > 0, "the next step")


@steps(*REFUND_THEN_LABEL)
@pytest.mark.parametrize("change", [GONE, {"agents.support.procedures.returns.steps": [{"action": "label"}]}])
def test_removing_it_or_changing_its_steps_withdraws_the_waiting_request(visto, visitor, maya, shop, change):
    request = start(visitor).approval
    visto.restart(change)
    visitor.reconnect()
    assert visitor.outcome(request)["approval"]["state"] == "withdrawn"
    assert "“Return” has changed since you started it" in visitor.messages[-2]["text"]
    assert shop.calls == []


@steps({"action": "refund"}, {"say": "Thnaks."})
def test_correcting_its_wording_ends_nothing(visto, visitor, maya):
    request = start(visitor).approval
    visto.restart({"agents.support.procedures.returns.steps": [{"action": "refund"}, {"say": "Thanks."}]})
    visitor.reconnect()
    maya.approve(request)
    visitor.wait_for("message", text="Thanks.")


@steps(*REFUND_THEN_LABEL)
def test_a_request_that_comes_back_to_the_team_after_the_end_is_withdrawn(visto, visitor, maya, shop):
    request = start(visitor).approval
    shop.down()
    maya.approve(request)
    visto.restart(GONE)
    ended(visto)
    visto.stop()  # So that the clock does not jump during an attempt.
    visto.clock.advance("16m")
    visto.start()
    assert maya.wait_for(request, "withdrawn", "paused")["state"] == "withdrawn"


@steps(*REFUND_THEN_LABEL)
def test_its_end_leaves_alone_a_request_that_was_there_before(visto, visitor, refund, maya):
    assert [message["kind"] for message in start(visitor).messages] == ["notice"]
    visto.restart(GONE)
    ended(visto)
    assert requests_of(maya) == [("refund", "pending")]


def test_starting_over_withdraws_what_was_not_confirmed(visitor):
    first = start(visitor).approval
    turn = start(visitor, order_id="48214")
    assert "Order 48214 is shipped." in turn.text
    assert visitor.outcome(first)["approval"]["state"] == "withdrawn"
    assert visitor.confirm(first).error["code"] == "invalid"


@steps(*REFUND_THEN_LABEL)
def test_starting_over_takes_nothing_back_from_the_team(visitor, maya):
    start(visitor)
    assert "“Return” is still under way" in start(visitor, order_id="48214").text
    assert "The team already has this request" in start(visitor).text
    assert requests_of(maya) == [("refund", "pending")]


@steps(*REFUND_THEN_LABEL)
def test_after_a_member_takes_over_the_request_stands_and_no_further_step_runs(visto, visitor, maya, shop):
    request = start(visitor).approval
    maya.post(f"/conversations/{visitor.conversation}/messages", {"text": "One moment."}).raise_for_status()
    maya.approve(request)
    ended(visto)
    assert requests_of(maya) == [("refund", "succeeded")]
    stopped = "“Return” has stopped here, because a person from the team is now helping you."
    visitor.wait_for("message", text=stopped)


def test_an_unanswered_form_lapses_after_a_day(visto, visitor):
    visitor.submit("returns", order_id="48213")
    visto.clock.advance("25h")
    ended(visto)
    assert visitor.submit("returns", amount="5").form["fields"][0]["name"] == "order_id"


def test_it_survives_a_restart_at_every_wait(visto, visitor, maya, shop, database):
    def restart():
        visto.restart()
        visitor.reconnect()

    visitor.submit("returns", order_id="48213")
    restart()
    request = visitor.submit("returns", amount="12.50").approval
    restart()
    visitor.confirm(request)
    restart()
    maya.approve(request["id"])
    restart()
    visitor.wait_for("message", text="Your label is L-7.")
    assert [call.path for call in shop.calls] == ["/orders/48213", "/refunds", "/labels"]


def test_a_step_that_a_shutdown_cuts_short_is_taken_again(visto, visitor, shop):
    stalled = shop.stall("GET /orders/{id}")
    visitor.send({"type": "submit", "id": "1", "action": "returns", "payload": {"order_id": "48213"}})
    stalled.wait_until_reached()
    visto.restart()
    stalled.release()
    visto.clock.advance("10s")
    visitor.reconnect()
    visitor.wait_for("message", text="Please fill in this form.")
    assert [message["text"] for message in visitor.messages].count("Order 48213 is delivered.") == 1


@steps({"action": "refund"}, {"say": "Refunded."}, {"action": "order_status"}, {"action": "refund"})
def test_two_nodes_take_each_step_once(visto, visto_config, maya, shop, postgresql):
    with postgresql.database() as url:
        procedure = visto.config.agents["support"].procedures["returns"].model_dump(exclude_unset=True)
        settings = {"agents.support.procedures.returns": procedure, "connections.shop.url": shop.url}
        with (
            Visto(visto_config, settings, database=url, real=["connections.shop"]) as one,
            Visto(visto_config, settings, database=url, real=["connections.shop"]) as other,
        ):
            visitors, maya = [one.visitor("support") for _ in range(8)], other.member()
            for request in [start(visitor).approval for visitor in visitors]:
                maya.approve(request)
            wait_until(lambda: all(run.step == 3 and run.approval_id for run in runs(one)))
            assert sorted(requests_of(maya)) == [("refund", "pending")] * 8 + [("refund", "succeeded")] * 8
            assert len(shop.calls_to("GET")) == len(shop.refunds) == 8
            for visitor in visitors:
                visitor.wait_for("message", text="Refunded.")
                assert [message["text"] for message in visitor.messages].count("Refunded.") == 1
