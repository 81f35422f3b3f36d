"""The ways in which an approved request is commonly paid twice, or lost."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.approvals.execution.cast import REFUND, ask, audit, refund_with, refusal, told, until, verdicts
from tests.cast.pages import Pages
from tools.drill.nodes import Node
from visto.testing import Response, wait_until
from visto.testing.waiting import Stall

# Only PostgreSQL takes two servers.
on_postgresql = pytest.mark.parametrize("database", ["postgresql"], indirect=True)


def test_a_duplicate_event_has_one_effect(database, visitor, maya, shop):
    form = {"type": "submit", "id": "f1", "action": "refund", "payload": {"order_id": "48213", "amount": "5"}}
    refund = visitor.ask(form).approval
    page = maya.approval(refund)
    maya.approve(page)
    visitor.outcome()

    visitor.ask(form)

    assert refusal(maya.approve, page) == (409, "already_decided")
    assert [approval["id"] for approval in maya.approvals()] == [refund["id"]]
    assert len(shop.calls) == 1


def test_an_expired_approval_never_runs(database, visto, visitor, refund, maya, shop):
    page = maya.approval(refund)

    visto.clock.advance("24h")

    assert refusal(maya.approve, page) == (409, "expired")
    assert visitor.outcome()["approval"]["state"] == "expired"
    assert shop.calls == []


def test_changed_content_needs_a_new_decision(database, visto, visitor, refund, maya, shop):
    old_page = maya.approval(refund)
    visto.restart({f"{REFUND}.query": {"notify": "everyone"}})

    maya.approve(old_page)

    returned = until(maya, refund, state="pending", why="call_changed")
    assert (returned["call"]["query"], returned["decided_by"], shop.calls) == (
        {"notify": "everyone"},
        None,
        [],
    )
    assert refusal(maya.approve, old_page) == (409, "stale_version")
    maya.approve(returned)
    assert shop.wait_for("POST /refunds").query == {"notify": "everyone"}


def test_a_lost_reply_pauses_and_is_not_repeated(database, visto, visitor, paused, maya, shop):
    visto.clock.advance("3d")
    visto.restart()
    visitor.reconnect()
    visitor.submit("add_note", order_id="48213", text="Workers are running.")
    visitor.outcome()

    assert (maya.approval(paused)["state"], paused["why"]) == ("paused", "no_clear_answer")
    assert verdicts(paused) == ["unknown"]
    assert len(shop.refunds) == 1
    assert told(visitor) == ["receipt", "notice", "receipt", "outcome"]


def test_a_restart_carries_out_what_was_approved_and_not_yet_sent(
    database, visto, visitor, refund, maya, shop
):
    shop.down()
    maya.approve(refund)
    until(maya, refund, why="unreachable")

    visto.stop()
    shop.up()
    visto.start()

    maya.wait_for(refund, "succeeded")
    assert len(shop.calls) == 1
    assert told(visitor) == ["receipt", "outcome"]


def test_a_clean_shutdown_waits_for_the_call_under_way(visto, refund, maya, shop):
    stall = shop.stall("POST /refunds")
    maya.approve(refund)
    stall.wait_until_reached()

    with ThreadPoolExecutor() as threads:
        stopping = threads.submit(visto.stop)
        wait_until(lambda: threads.submit(maya.get, "/approvals").exception(), "the server to stop listening")
        stall.release()
        stopping.result()
    visto.start()

    assert verdicts(maya.approval(refund)) == ["succeeded"]


@on_postgresql
def test_two_executors_at_once_send_each_request_once(database, visto, other_node, maya, shop):
    refunds = [ask(visto.visitor("support"), str(amount)).approval for amount in range(1, 9)]
    shop.down()  # So that they fall due by the clock, which both nodes poll.
    for refund in refunds:
        maya.approve(refund)

    shop.up()

    for refund in refunds:
        assert verdicts(maya.wait_for(refund, "succeeded", timeout=60)).count("succeeded") == 1
    assert sorted(refund["amount"] for refund in shop.refunds) == [*range(1, 9)]


@on_postgresql
def test_a_worker_that_wakes_late_still_brings_its_evidence(database, request, visitor, refund, maya, shop):
    stall = shop.stall("POST /refunds")
    maya.approve(refund)
    stall.wait_until_reached()
    request.getfixturevalue("other_node").clock.advance("40s")
    until(maya, refund, state="paused", why="interrupted")

    stall.release()

    assert visitor.outcome()["approval"]["state"] == "succeeded"
    assert len(shop.calls) == 1


@pytest.mark.parametrize(
    ("resolution", "state", "is_contradicted"),
    [("failed", "failed", True), ("retry", "succeeded", True), ("succeeded", "succeeded", False)],
)
@on_postgresql
def test_a_late_reply_overrules_no_member_but_the_team_hears_of_it(
    database, request, visto, visitor, refund, maya, shop, resolution, state, is_contradicted
):
    stall = shop.stall("POST /refunds")
    maya.approve(refund)
    stall.wait_until_reached()
    request.getfixturevalue("other_node").clock.advance("40s")
    maya.resolve(maya.wait_for(refund, "paused"), resolution)
    maya.wait_for(refund, state)
    maya.post(f"/conversations/{visitor.conversation}/close").raise_for_status()

    stall.release()

    wait_until(lambda: verdicts(maya.approval(refund))[0] == "succeeded")
    assert maya.approval(refund)["state"] == state
    assert told(visitor) == ["receipt", "notice", "outcome"]
    page = Pages(visto.url).sign_in(maya).get(f"/approvals/{refund['id']}")
    assert [
        audit(maya, refund)[-1]["event"] == "confirmed_late",
        maya.get(f"/conversations/{visitor.conversation}").json()["status"] == "open",
        "confirmed an attempt after" in page.text,
    ] == [is_contradicted] * 3


def pay_once_for_each_key(shop):
    paid = {}
    shop.on("POST /refunds", lambda call: paid.setdefault(call.headers["Idempotency-Key"], call.body))
    return paid


def test_after_a_lost_reply_the_model_files_no_copy_and_a_retry_reuses_the_key(
    database, visto, model, maya, shop
):
    paid, visitor = pay_once_for_each_key(shop), visto.visitor("helper")
    model.call("refund", order_id="48213", amount=12.5).say("I have asked the team.")
    refund = visitor.say("Please refund 12.50 of order 48213.").approval
    shop.hang_up("POST /refunds")
    maya.approve(refund)
    maya.wait_for(refund, "paused")

    model.call("refund", order_id="48213", amount="12.50").say("The team is on it.")
    assert visitor.say("Nothing came. Refund the 12.50 of order 48213 again!").approvals == []
    assert (len(maya.approvals()), len(shop.calls)) == (1, 1)

    maya.resolve(refund, "retry")
    assert visitor.outcome()["approval"]["state"] == "succeeded"
    assert (len(shop.calls), [*paid]) == (2, [refund["id"]])


def test_after_a_kill_in_mid_call_nothing_is_resent(
    database, visto, visto_config, refund, maya, shop, tmp_path
):
    paid, config = pay_once_for_each_key(shop), tmp_path / "visto.toml"
    guided_agent = visto_config.read_text().partition("[agents.helper]")[0].replace('knowledge = ["faq"]', "")
    config.write_text(guided_agent.replace("https://shop.example.invalid", shop.url))
    shop.down()
    maya.approve(refund)
    visto.stop()
    stall = shop.stall("POST /refunds", after=True)
    shop.up()

    environment = {"VISTO_DATABASE": database, "CAST_IDENTITY_SECRET": "s" * 32}
    with closing(Node(environment, tmp_path / "node.log", config)) as doomed:
        asyncio.run(doomed.ready())
        stall.wait_until_reached(60)
    visto.start()
    visto.clock.advance("40s")

    paused = until(maya, refund, state="paused", why="interrupted")
    assert len(shop.calls) == 1
    maya.resolve(paused, "retry")
    maya.wait_for(refund, "succeeded")
    assert (len(shop.calls), [*paid]) == (2, [refund["id"]])


@refund_with(timeout="1s")
def test_a_reply_that_trickles_counts_against_the_time_limit(refund, maya, shop):
    stall = Stall()

    def trickle():
        yield b"{"
        stall.hold()

    shop.on("POST /refunds", lambda _: Response(200, trickle()))
    maya.approve(refund)

    assert maya.wait_for(refund, "paused")["attempts"][-1]["error"] == "TimeoutError"
    stall.release()
