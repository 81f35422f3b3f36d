from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest

from visto.testing import Visto

REFUND = "agents.support.actions.refund"
WITH_FACTS = {f"{REFUND}.facts": {"action": "order_status", "pick": "{total: response.total}"}}


def switch(member, name="refund", agent="support", **switches):
    return member.http.patch(f"/agents/{agent}/actions/{name}", json=switches)


def test_a_disabled_action_is_neither_offered_nor_filed_until_it_is_back(database, omar, visitor):
    assert visitor.say("I want a refund").form["action"] == "refund"
    assert switch(omar, enabled=False).json()["enabled"] is False
    assert not any("form" in message for message in visitor.say("I want a refund").messages)
    assert visitor.submit("refund", order_id="48213", amount="5").error["code"] == "not_found"
    switch(omar, enabled=True)
    assert visitor.say("I want a refund").form["action"] == "refund"


def test_a_model_loses_the_tool_and_the_other_agent_keeps_it(visto, omar, model, visitor):
    guest = visto.visitor("helper")
    guest.say("Hello there")
    switch(omar, agent="helper", enabled=False)
    guest.say("Hello again")
    assert ["refund" in prompt.tools for prompt in model.prompts] == [True, False]
    assert visitor.submit("refund", order_id="48213", amount="5").approval["state"] == "pending"


def test_a_request_whose_action_was_switched_off_sends_nothing(omar, refund, shop):
    switch(omar, enabled=False)
    omar.approve(refund)
    assert omar.wait_for(refund, "failed")["why"] == "action_gone"
    assert shop.calls == []


def test_switching_approval_off_releases_no_waiting_request(omar, visitor, refund, shop):
    switch(omar, approval=False)
    later = visitor.submit("refund", order_id="48214", amount="3").approval
    assert omar.wait_for(later, "succeeded")["decided_by"] == "rule"
    assert omar.approval(refund)["state"] == "pending"
    assert shop.refunds == [{"order_id": "48214", "amount": 3}]


def test_switching_approval_on_catches_a_write_that_has_not_left(visto, omar, visitor, shop):
    shop.down()
    note = visitor.submit("add_note", order_id="48213", text="Ring twice").approval
    switch(omar, "add_note", approval=True)
    visto.stop()  # So that the clock does not jump during an attempt.
    visto.clock.advance("2m")
    visto.start()
    omar.wait_for(note, "failed")
    assert shop.notes == []
    assert visto.visitor().submit("add_note", order_id="48213", text="Knock").approval["state"] == "pending"


def test_a_new_expiry_is_for_new_requests(omar, visitor, refund):
    def lifetime(approval):
        seen = omar.approval(approval)
        return datetime.fromisoformat(seen["expires_at"]) - datetime.fromisoformat(seen["created_at"])

    assert switch(omar, decide_within="60m").json()["decide_within"] == "1h"
    later = visitor.submit("refund", order_id="48214", amount="3").approval
    assert (lifetime(refund), lifetime(later)) == (timedelta(hours=24), timedelta(hours=1))


@pytest.mark.parametrize(
    "body", [{"enabled": "no"}, {"decide_within": "soon"}, {"decide_within": ""}, {"path": "/x"}]
)
def test_bad_switches_are_named(omar, body):
    answer = switch(omar, **body)
    assert (answer.status_code, answer.json()["detail"].split(":")[0]) == (422, next(iter(body)))


def test_each_change_is_a_version_in_the_audit_log(database, maya, omar):
    switch(omar, approval=False)
    switch(omar, approval=False)
    switch(maya, approval=None, decide_within="4h")
    versions = maya.get("/agents/support/actions/refund/versions").json()["items"]
    assert [(one["version"], one["author"], one["settings"]) for one in versions] == [
        (2, maya.email, {"decide_within": "4h"}),
        (1, omar.email, {"approval": False}),
    ]
    entries = [entry for entry in maya.get("/audit").json()["items"] if entry["event"] == "action_switched"]
    assert [(entry["actor"], entry["version"], entry["details"]) for entry in entries] == [
        (omar.email, 1, {"action": "refund", "approval": False}),
        (maya.email, 2, {"action": "refund", "approval": None, "decide_within": "4h"}),
    ]


def test_switches_survive_a_restart_and_one_put_back_follows_the_file(visto, omar):
    switch(omar, decide_within="4h", enabled=False)
    switch(omar, enabled=True)
    visto.restart({f"{REFUND}.enabled": False})
    seen = omar.get("/agents/support/actions/refund").json()
    assert (seen["enabled"], seen["decide_within"], seen["switched"]) == (False, "4h", ["decide_within"])


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_another_node_sees_a_change_at_once(database, visto, visto_config, omar):
    with Visto(visto_config, database=database) as other:
        guest = other.visitor("support")
        assert guest.say("I want a refund").form
        switch(omar, enabled=False)
        assert guest.submit("refund", order_id="48213", amount="5").error["code"] == "not_found"


def test_of_simultaneous_changes_to_one_switch_one_wins(database, omar):
    with ThreadPoolExecutor(6) as pool:
        answers = [*pool.map(lambda hours: switch(omar, decide_within=f"{hours}h", version=0), range(1, 7))]
    assert sorted(answer.status_code for answer in answers) == [200, *[409] * 5]
    assert switch(omar, enabled=False, version=0).status_code == 200  # Nobody has touched this one.


@pytest.mark.visto({f"{REFUND}.approvers": ["owner"]})
def test_who_is_no_approver_can_only_make_an_action_stricter(maya, omar):
    assert switch(omar, approval=False).json()["code"] == "not_an_approver"
    assert switch(omar, decide_within="1h").status_code == 403
    assert switch(omar, enabled=False).status_code == 200
    assert switch(omar, enabled=True).status_code == 403
    assert switch(maya, enabled=True, approval=False).status_code == 200
    assert switch(omar, approval=True).status_code == 200


@pytest.mark.visto(WITH_FACTS)
def test_a_read_that_gives_facts_cannot_be_taken_away(omar):
    assert switch(omar, "order_status", approval=True).json()["code"] == "in_use"
    assert switch(omar, "order_status", enabled=False).json()["code"] == "in_use"
    assert omar.get("/agents/support/actions/order_status").json()["version"] == 0
    assert [switch(omar, name, enabled=False).status_code for name in ("refund", "order_status")] == [
        200,
        200,
    ]
    assert switch(omar, enabled=True).json()["code"] == "in_use"


@pytest.mark.visto({"agents.support.actions.by_hand": {"manual": True}})
def test_a_switch_passes_the_checks_of_the_file(omar):
    assert "always needs approval" in switch(omar, "by_hand", approval=False).json()["detail"]


def test_a_switch_that_no_longer_fits_the_file_stops_the_action(visto, omar, visitor):
    switch(omar, approval=False)
    visto.restart({REFUND: {"manual": True, "connection": None, "method": None, "path": None}})
    assert [*omar.get("/agents/support/actions/refund").json()["faults"]] == ["manual"]
    assert visto.visitor().submit("refund", order_id="48213", amount="5").error["code"] == "not_found"
    mended = switch(omar, approval=None).json()
    assert (mended["faults"], mended["enabled"]) == ({}, True)


def test_only_editors_of_that_agent_may_switch(visto, vera):
    limited = visto.member("lim@example.com", "editor", ["helper"])
    assert switch(vera, enabled=False).status_code == 403
    assert switch(limited, enabled=False).status_code == 404
    assert switch(limited, "nothing", "helper", enabled=False).status_code == 404
    for path in ("", "/refund", "/refund/versions"):
        assert limited.get(f"/agents/support/actions{path}").status_code == 404
    assert [agent["id"] for agent in limited.get("/agents").json()["items"]] == ["helper"]
