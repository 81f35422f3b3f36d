"""Several nodes, lost leases, and tables that stay small."""

from collections import Counter
from datetime import timedelta

import pytest
from sqlmodel import col

from tests.notify.setting import MAIL, NO_LIMITS, SECRET, WEBHOOK, ask, failed, rows, settle
from visto.db.tables import Conversation, Delivery, Lane, OutboxEvent, Reminder
from visto.db.tables.deliveries import About, Cause, Progress, Route
from visto.notify import queue
from visto.testing import Visto, wait_until


@pytest.mark.visto(MAIL, WEBHOOK, NO_LIMITS)
@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_two_nodes_send_each_once_and_share_the_cap(database, visto, visto_config, maya):
    same = {
        "mail.url": visto.mail.url,
        "agents.support.notify.webhooks": [{"url": f"{visto.webhooks.url}/support/0", "secret": SECRET}],
    }
    real = ["mail", "agents.support.notify"]
    with Visto(visto_config, MAIL, NO_LIMITS, same, database=database, real=real) as other:
        refunds = [ask((visto, other)[amount % 2], amount) for amount in range(1, 35)]
        settle(visto)
    assert Counter(mail.subject.split()[0] for mail in visto.mail.messages) == {"Approval": 30, "Many": 1}
    assert len({mail.subject for mail in visto.mail.messages}) == 31
    assert sorted(call.body["data"]["id"] for call in visto.webhooks.calls) == sorted(
        r["id"] for r in refunds
    )


@pytest.mark.visto(WEBHOOK)
def test_a_delivery_cut_off_by_a_shutdown_is_sent_after_its_lease(database, visto, monkeypatch):
    monkeypatch.setattr("visto.notify.Sender.grace", timedelta())
    stall = visto.webhooks.stall()
    ask(visto)
    stall.wait_until_reached()
    visto.restart()
    visto.clock.advance(queue.LEASE_SPAN)
    assert (
        visto.webhooks.wait_for(count=2).headers["webhook-id"]
        == visto.webhooks.calls[0].headers["webhook-id"]
    )


def test_a_node_that_outlived_its_lease_changes_nothing(database, visto):
    def story(tx):
        for _ in range(2):
            queue.add(tx, Route.WEBHOOK, "lane", "host", About.REQUESTED, agent="support")
        late = queue.claim(tx, "lane")
        assert queue.claim(tx, "lane") is None
        tx.now += queue.LEASE_SPAN
        tx.delete(Delivery, col(Delivery.id) != late.id)
        again = queue.claim(tx, "lane")
        queue.record(tx, late, queue.Undelivered(Cause.REFUSED, is_final=True))
        assert tx.one(Lane, "lane").free_at == again.due_at
        queue.record(tx, again, Progress.SENT)
        return tx.one(Delivery, late.id)

    ended = visto.store.write_now(story)
    assert (ended.state, ended.tries) == ("sent", 2)


def test_nothing_piles_up_when_nothing_is_configured(database, visto, maya, refund):
    maya.wait_for(maya.approve(refund), "succeeded")
    wait_until(lambda: not rows(visto, OutboxEvent))
    assert rows(visto, Delivery) == rows(visto, Reminder) == []


@pytest.mark.visto(MAIL, WEBHOOK)
def test_sent_deliveries_go_after_a_day_and_failed_ones_after_thirty(database, visto, maya, monkeypatch):
    monkeypatch.setattr(queue, "GAPS", [])
    visto.webhooks.fail(status=500)
    refund = ask(visto)
    settle(visto)
    maya.reject(refund)
    settle(visto)
    assert Counter((row.state, bool(row.body)) for row in rows(visto, Delivery)) == {
        ("sent", False): 3,
        ("failed", True): 1,
    }
    visto.clock.advance("25h")
    wait_until(lambda: [row.state for row in rows(visto, Delivery)] == ["failed"])
    visto.clock.advance("30d")
    wait_until(lambda: not any(rows(visto, table) for table in (Delivery, Lane, Reminder)))


def test_a_backlog_that_never_gets_its_turn_is_given_up(database, visto, maya):
    def jam(tx):
        tx.insert(Lane, name="lane", free_at=tx.now + timedelta(days=9))
        queue.add(tx, Route.WEBHOOK, "lane", "host", About.REQUESTED, agent="support")

    visto.store.write_now(jam)
    visto.clock.advance("73h")
    failed(maya, state="failed", cause="timed_out")


@pytest.mark.visto(WEBHOOK)
def test_erasing_a_conversation_erases_what_was_to_be_sent(database, visto, maya):
    visto.webhooks.down()
    ask(visto)
    failed(maya)
    visto.store.write_now(lambda tx: tx.delete(Conversation))
    assert rows(visto, Delivery) == rows(visto, Reminder) == []


@pytest.mark.visto(WEBHOOK)
def test_an_event_that_cannot_be_read_holds_up_no_other(visto, refund):
    columns = {"event": "unknown", "approval_id": refund["id"], "version": 1, "state": "pending"}
    settle(visto)
    visto.store.write_now(lambda tx: tx.insert(OutboxEvent, at=tx.now, **columns))
    later = ask(visto, 1)
    assert visto.webhooks.wait_for(count=2).body["data"]["id"] == later["id"]
