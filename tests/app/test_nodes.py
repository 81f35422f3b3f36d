"""Several nodes on one PostgreSQL."""

import signal
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from visto.testing import wait_until

pytestmark = pytest.mark.parametrize("database", ["postgresql"], indirect=True)


def together(*jobs):
    with ThreadPoolExecutor(len(jobs)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]


def test_a_decision_on_one_node_reaches_a_visitor_on_another(database, other, visitor, refund, maya, shop):
    other.member(maya.token).approve(refund)

    assert visitor.outcome(refund)["approval"]["state"] == "succeeded"
    assert len(shop.refunds) == 1


def test_the_cap_and_the_duplicate_check_hold_across_nodes(database, visto, other, visitor, maya):
    tabs = [node.visitor("support", token=visitor.token) for node in (visto, other) * 5]

    together(
        *(
            lambda t=tab, n=n: t.submit("refund", order_id="48213", amount=1 + n // 2)
            for n, tab in enumerate(tabs)
        )
    )

    amounts = [approval["payload"]["amount"] for approval in maya.approvals()]
    assert len(amounts) == len(set(amounts)) == 3


def test_a_conversation_has_one_turn_at_a_time_across_nodes(database, visto, other, model):
    here = visto.visitor("helper")
    there = other.visitor("helper", token=here.token)
    stall = model.stall("First.")
    model.say("Second.")
    here.send({"type": "message", "id": "1", "text": "one"})
    stall.wait_until_reached()

    there.send({"type": "message", "id": "2", "text": "two"})
    here.wait_for("message", id="2")
    other.visitor("support").say("hello")  # Its worker has looked for turns since.
    assert len(model.prompts) == 1
    stall.release()

    there.idle()
    assert [one["text"] for one in there.messages] == ["one", "two", "First.", "Second."]


@pytest.mark.visto({"limits.messages_per_minute": 3, "limits.conversations_per_hour": 2})
def test_rates_hold_across_nodes(database, visto, other, visitor):
    there = other.visitor(token=visitor.token)
    for tab in (visitor, there, visitor):
        tab.say("hello")
    other.visitor().say("hello")

    assert there.say("hello").error["code"] == "rate_limited"
    assert visto.visitor("support").say("hello").error["code"] == "rate_limited"


@pytest.mark.visto({"mail": {"url": "smtp://mail.example.invalid", "from": "visto@example.com"}})
def test_the_mail_limit_holds_across_nodes(database, visto, other, maya, shop):
    for n, member in enumerate([maya, other.member(maya.token)] * 18):
        payload = {"order_id": "48213", "amount": n + 1}
        member.post(
            "/intake", {"agent": "support", "source_id": str(n), "action": "refund", "payload": payload}
        )

    visto.mail.wait_for(maya.email, 30)
    visto.clock.advance("1h")

    visto.mail.wait_for(maya.email, 31)
    assert sum("48213" in mail.text for mail in visto.mail.to(maya.email)) == 30


def test_a_lost_listen_connection_loses_nothing(database, postgresql, other, visitor, refund, maya):
    postgresql.run(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'visto'"
        " AND query IN ('LISTEN visto', 'SELECT 1')"
    )

    other.member(maya.token).reject(refund)

    assert visitor.outcome(refund)["approval"]["state"] == "rejected"


def test_nodes_outlast_a_crash_of_postgresql(database, postgresql, visto, other, visitor, refund, maya, shop):
    paying = shop.stall("POST /refunds", after=True)
    other.member(maya.token).approve(refund)
    paying.wait_until_reached()

    postgresql.stop(signal.SIGQUIT)
    try:
        paying.release()
        assert httpx2.get(f"{visto.url}/healthz").status_code == 503
        assert maya.get("/approvals").json()["code"] == "unavailable"
        visitor.send({"type": "message", "id": "1", "text": "hello"})
        assert visitor.wait_for("error", id="1")["code"] == "unavailable"
    finally:
        postgresql.start()

    assert visitor.outcome(refund)["approval"]["state"] == "succeeded"
    wait_until(lambda: httpx2.get(f"{visto.url}/healthz").status_code == 200)
    visitor.send({"type": "message", "id": "1", "text": "hello"})
    assert visitor.wait_for("message", role="agent")
    assert (len(shop.refunds), [one.get("id") for one in visitor.messages].count("1")) == (1, 1)


def test_nodes_start_and_migrate_together_and_one_may_be_lost(database, installation, command):
    first, second, third = (node.ready() for node in [installation.start() for _ in range(3)])
    maya, visitor = third.member(installation.token(command)), first.visitor()
    refund = visitor.submit("refund", order_id="48213", amount="12.50").approval

    first.kill()
    visitor = second.visitor(token=visitor.token)
    maya.approve(refund)

    assert visitor.outcome(refund)["approval"]["state"] == "succeeded"
    assert len(installation.shop.refunds) == 1
