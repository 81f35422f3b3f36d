from base64 import b64encode
from datetime import datetime

import pytest
from standardwebhooks import Webhook

from tests.notify.setting import HOOK, MAIL, SECRET, SLACK, WEBHOOK, ask, failed, settle
from visto import approvals
from visto.actions import Catalog
from visto.approvals import transitions
from visto.config.notifications import Notify
from visto.notify import queue
from visto.protocol import State
from visto.team import Access, members
from visto.testing import Response

pytestmark = pytest.mark.visto(WEBHOOK)

SHORT = f"whsec_{b64encode(bytes(23)).decode()}"


def events(visto):
    settle(visto)
    return [Webhook(SECRET).verify(call.content, dict(call.headers)) for call in visto.webhooks.calls]


def story(visto):
    return [
        (event["type"].removeprefix("action_approval."), event["data"]["state"]) for event in events(visto)
    ]


def test_the_four_events_are_signed_and_in_order(database, visto, maya, shop, refund):
    assert events(visto)[0]["data"] == maya.approval(refund)
    shop.hang_up("POST /refunds")
    maya.wait_for(maya.approve(refund), "paused")
    ended = maya.resolve(refund["id"], "succeeded")

    assert story(visto) == [
        ("requested", "pending"),
        ("decided", "approved"),
        ("paused", "paused"),
        ("completed", "succeeded"),
    ]
    assert events(visto)[-1]["data"] == ended
    assert len({call.headers["webhook-id"] for call in visto.webhooks.calls}) == 4


def test_a_rules_decision_is_announced_without_a_request(visto, maya, visitor):
    maya.wait_for(visitor.submit("add_note", order_id="48213", text="Ring twice").approval, "succeeded")
    assert story(visto) == [("decided", "approved"), ("completed", "succeeded")]


def test_an_event_shows_the_request_as_it_was_then(database, visto, maya, refund):
    """Both steps commit together, so the first is read from the outbox after the second."""
    settle(visto)

    def return_and_reject(tx):
        catalog, access = Catalog(visto.config), Access(members.named(tx, maya.email), visto.config)
        approved = approvals.approve(tx, catalog, access, refund["id"], 1)
        schedule = catalog.offer(tx, "support", "refund").schedule
        transitions.move(tx, approved, State.PENDING, schedule=schedule, decided_by=None, decided_at=None)
        approvals.reject(tx, catalog, access, refund["id"], 1, "Too late")

    visto.store.write_now(return_and_reject)
    assert [
        (e["data"]["state"], e["data"]["decided_by"], e["data"]["reason"]) for e in events(visto)[1:]
    ] == [
        ("approved", maya.email, None),
        ("pending", None, None),
        ("rejected", maya.email, "Too late"),
        ("rejected", maya.email, "Too late"),
    ]


def test_a_retry_has_the_same_id_and_bytes_and_a_new_signature(visto, maya):
    visto.webhooks.fail(status=503)
    ask(visto)
    failed(maya, state="retrying", cause="refused", detail="HTTP 503")
    visto.clock.advance("7s")
    assert len(events(visto)) == 2
    first, second = visto.webhooks.calls
    assert (first.headers["webhook-id"], first.content) == (second.headers["webhook-id"], second.content)
    assert first.headers["webhook-signature"] != second.headers["webhook-signature"]
    assert maya.get("/deliveries").json()["items"] == []


@pytest.mark.visto({"agents.support.actions.refund.decide_within": "30d"})
def test_it_backs_off_and_in_the_end_gives_up(visto, maya):
    visto.webhooks.on("*", Response(500))
    ask(visto)
    for tries, gap in enumerate(queue.GAPS, 1):
        settle(visto)
        item = failed(maya, state="retrying", tries=tries)
        assert datetime.fromisoformat(item["next_try_at"]) - datetime.fromisoformat(item["tried_at"]) >= gap
        visto.clock.advance(gap * 1.2)
    assert failed(maya, state="failed")["tries"] == len(visto.webhooks.calls) == 11


def test_a_redirect_is_not_followed(visto, maya):
    visto.webhooks.on("/support/0", Response(307, headers={"Location": f"{visto.webhooks.url}/elsewhere"}))
    ask(visto)
    failed(maya, state="retrying", detail="HTTP 307")
    assert visto.webhooks.calls_to("/elsewhere") == []


@pytest.mark.visto({"agents.support.actions.refund.decide_within": "30d"})
@pytest.mark.parametrize("way", ["enable", "retry"])
def test_gone_disables_it_until_a_member_turns_it_on_and_no_event_is_lost(database, visto, maya, way):
    visto.webhooks.fail(status=410)
    first = ask(visto, 1)
    gone = failed(maya, state="failed", detail="HTTP 410", tries=1)
    visto.clock.advance("2d")
    visto.restart()
    later = [ask(visto, amount) for amount in (2, 3)]
    settle(visto)
    assert len(visto.webhooks.calls) == 1
    failed(maya, approval=later[1]["id"], state="failed", cause="disabled", tries=0)
    [webhook] = maya.get("/webhooks").json()["items"]
    assert webhook["disabled_at"]

    path = f"/webhooks/{webhook['id']}/enable" if way == "enable" else f"/deliveries/{gone['id']}/retry"
    assert maya.post(path).status_code == 200
    settle(visto)
    assert [call.body["data"]["id"] for call in visto.webhooks.calls[1:]] == [
        r["id"] for r in (first, *later)
    ]
    assert maya.get("/deliveries").json()["items"] == []
    assert maya.get("/webhooks").json()["items"] == [webhook | {"disabled_at": None}]
    trail = [(e["actor"], e["event"]) for e in maya.get("/audit").json()["items"] if "webhook" in e["event"]]
    assert trail == [("system", "webhook_disabled"), (maya.email, "webhook_enabled")]


def test_during_a_rotation_either_secret_verifies(visto):
    new = f"whsec_{b64encode(bytes(range(32))).decode()}"
    visto.restart({"agents.support.notify.webhooks": [HOOK | {"secret": [new, SECRET]}]})
    refund = ask(visto)
    call = visto.webhooks.wait_for()
    for secret in (new, SECRET):
        assert Webhook(secret).verify(call.content, dict(call.headers))["data"]["id"] == refund["id"]


@pytest.mark.parametrize("secret", [SHORT, [SECRET, SHORT]])
def test_a_short_secret_is_refused(secret):
    with pytest.raises(ValueError, match="at least 24 random bytes"):
        Notify.model_validate({"webhooks": [HOOK | {"secret": secret}]})


@pytest.mark.visto(MAIL, SLACK, {"agents.support.notify.webhooks": [HOOK, {**HOOK}]})
def test_a_stalled_webhook_holds_up_nothing_else(visto, maya, visitor, shop):
    stall = visto.webhooks.stall("/support/0", times=9)
    refund = visitor.submit("refund", order_id="48213", amount="12.50").approval
    stall.wait_until_reached()
    visto.mail.wait_for(), visto.slack.wait_for()
    maya.approve(refund)
    visitor.outcome(refund)
    visto.webhooks.wait_for("/support/1", 3)
    assert len(visto.webhooks.calls_to("/support/0")) == 1
    stall.release()
    visto.webhooks.wait_for("/support/0", 3)


def test_an_answer_that_never_comes_times_out(visto, maya, monkeypatch):
    monkeypatch.setattr("visto.notify.queue.TIMEOUT", 0.2)
    visto.webhooks.stall(times=9)
    ask(visto)
    failed(maya, state="retrying", cause="timed_out")


def test_a_removed_endpoint_is_sent_nothing(visto, maya):
    visto.webhooks.down()
    ask(visto)
    failed(maya, cause="unreachable")
    visto.restart({"agents.support.notify.webhooks": []})
    visto.webhooks.up()
    visto.clock.advance("10m")
    failed(maya, state="failed", cause="unconfigured")
    assert visto.webhooks.calls == []


@pytest.mark.visto({"agents.support.actions.refund.second_approval": True})
def test_each_event_lists_the_approvals_of_its_time(visto, maya, omar, refund):
    maya.approve(refund)
    maya.wait_for(omar.approve(refund), "succeeded")

    both = [maya.email, omar.email]
    assert [(one["type"], one["data"]["approved_by"], one["data"]["awaited"]) for one in events(visto)] == [
        ("action_approval.requested", [], both),
        ("action_approval.signed", [maya.email], [omar.email]),
        ("action_approval.decided", both, []),
        ("action_approval.completed", both, []),
    ]
