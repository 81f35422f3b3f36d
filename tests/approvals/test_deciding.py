"""Decisions, expiry and their record."""

from concurrent.futures import ThreadPoolExecutor

import pytest


def outcomes(visitor):
    visitor.reconnect(after=0)
    return {message["seq"]: message for message in visitor.messages if message["kind"] == "outcome"}.values()


def test_an_approved_request_is_sent_once_exactly_as_stored(database, visitor, refund, maya, shop):
    assert shop.calls == []

    maya.approve(refund)

    assert visitor.outcome()["approval"]["state"] == "succeeded"
    [call] = shop.calls
    assert (call.method, call.path, call.body) == ("POST", "/refunds", {"order_id": "48213", "amount": 12.5})
    assert call.headers["Idempotency-Key"] == refund["id"]
    assert [
        (entry["actor"], entry["event"])
        for entry in maya.get("/audit", approval=refund["id"]).json()["items"]
    ] == [
        ("visitor", "requested"),
        ("maya@example.com", "approved"),
        ("system", "executing"),
        ("system", "succeeded"),
    ]


def test_of_twenty_simultaneous_decisions_one_wins(database, visitor, refund, maya, omar, shop):
    def decide(member, verb):
        return member.post(f"/approvals/{refund['id']}/{verb}", {"version": 1})

    with ThreadPoolExecutor(20) as threads:
        answers = list(threads.map(decide, [maya, omar] * 10, ["approve", "reject"] * 10))

    [winner] = [answer.json() for answer in answers if answer.status_code == 200]
    assert [answer.json()["code"] for answer in answers if answer.status_code == 409] == [
        "already_decided"
    ] * 19
    ended = maya.wait_for(refund, "succeeded", "rejected")
    assert ended["decided_by"] == winner["decided_by"]
    assert len(shop.refunds) == (ended["state"] == "succeeded")
    assert len(outcomes(visitor)) == 1


def test_a_rejections_reason_reaches_the_visitor_as_text(visitor, refund, maya, shop):
    maya.reject(refund, "<b>Too</b> {late} **sorry**")

    outcome = visitor.outcome()
    assert outcome["text"].endswith("The team’s reason: <b>Too</b> {late} **sorry**")
    assert "&lt;b&gt;Too&lt;/b&gt; {late} **sorry**" in outcome["html"]
    assert shop.calls == []


def test_a_preset_reason_is_translated(visitor, refund, maya):
    visitor.ask({"type": "language", "language": "de"})

    maya.reject(refund, "The deadline for this has passed.")

    assert visitor.outcome()["text"].endswith("Begründung des Teams: Die Frist dafür ist abgelaufen.")


def test_a_request_outlives_a_restart(database, visto, visitor, refund, maya, shop):
    visto.restart()
    visitor.reconnect()

    assert [approval["id"] for approval in maya.approvals(state="pending")] == [refund["id"]]
    maya.approve(refund)
    assert visitor.outcome()["approval"]["state"] == "succeeded"
    assert (len(shop.refunds), maya.approvals(state="pending")) == (1, [])


@pytest.mark.parametrize("while_down", [False, True])
def test_an_undecided_request_expires(database, visto, visitor, refund, maya, shop, while_down):
    visto.clock.advance("23h")
    assert maya.approval(refund)["state"] == "pending"

    if while_down:
        visto.stop()
    visto.clock.advance("1h")
    if while_down:
        visto.start()
        visitor.reconnect()

    assert maya.post(f"/approvals/{refund['id']}/approve", {"version": 1}).json()["code"] == "expired"
    assert [approval["id"] for approval in maya.approvals(state="expired")] == [refund["id"]]
    assert "expired" in visitor.outcome()["text"]
    assert (shop.calls, len(outcomes(visitor))) == ([], 1)


@pytest.mark.visto({"agents.support.actions.refund.answer": "Your reference is {result.id}."})
def test_a_writes_answer_is_added_to_its_outcome(visitor, refund, maya):
    maya.approve(refund)

    assert visitor.outcome()["text"].endswith("\nYour reference is re_1.")


@pytest.mark.visto(
    {
        "agents.support.actions.refund.params.api_key": {"type": "string"},
        "agents.support.actions.refund.path": "/refunds?key={api_key}",
        "agents.support.actions.refund.headers": {"X-Reason": "{reason}"},
    }
)
def test_credentials_are_hidden_from_the_team_yet_sent_intact(visto, visitor, maya, shop, caplog):
    key, reason = "plain-looking/value", "The lid"
    shop.on("POST /refunds", lambda call: {"echo": f"{key} with {call.headers['Authorization']}"})
    refund = visitor.submit("refund", order_id="48213", amount="5", api_key=key, reason=reason).approval

    shown = maya.wait_for(maya.approve(refund), "succeeded")

    [call] = shop.calls
    assert (call.query["key"], call.body["reason"], call.headers["X-Reason"]) == (key, reason, reason)
    assert (shown["payload"]["api_key"], shown["payload"]["reason"]) == ("Hidden", reason)
    seen = str([shown, visitor.outcome(), visitor.frames, maya.get("/audit").json(), caplog.text])
    assert [secret for secret in ("plain-looking", "shop-token") if secret in seen] == []
    visto.stop()
    with open(visto.database.removeprefix("sqlite:///"), "rb") as database:  # noqa: PTH123
        assert b"shop-token" not in database.read()
