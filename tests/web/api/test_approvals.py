import pytest

REFUND = "agents.support.actions.refund"
CONTRACT = {"id", "agent", "conversation", "action", "payload", "call", "version", "state", "created_at"}
CONTRACT |= {"expires_at", "decided_by", "decided_at", "reason", "result", "facts", "attempts", "repeats"}


def refusal(member, approval, verb, **body):
    response = member.post(f"/approvals/{approval['id']}/{verb}", body)
    return response.status_code, response.json().get("code")


def test_approving_answers_without_waiting_for_the_call(maya, refund, shop):
    held = shop.stall("POST /refunds")
    approved = maya.approve(refund["id"])
    assert approved.keys() >= CONTRACT
    assert (approved["state"], approved["decided_by"]) == ("approved", maya.email)
    assert approved["decided_at"].endswith("Z")
    held.wait_until_reached()
    held.release()
    assert maya.wait_for(refund, "succeeded")["result"] == {"id": "re_1", "amount": 12.5}


@pytest.mark.parametrize(("verb", "more"), [("approve", {}), ("reject", {}), ("edit", {"payload": {}})])
def test_too_late_is_expired_then_already_decided_then_stale(visto, visitor, maya, verb, more):
    edited, decided = (visitor.submit("refund", order_id="48213", amount=n).approval for n in "12")
    maya.edit(edited["id"], amount="3")
    maya.reject(maya.edit(decided["id"], amount="4"))
    assert refusal(maya, edited, verb, version=1, **more) == (409, "stale_version")
    assert refusal(maya, decided, verb, version=1, **more) == (409, "already_decided")
    visto.clock.advance("24h")
    assert refusal(maya, edited, verb, version=1, **more) == (409, "expired")


def test_a_version_of_any_size_is_merely_stale(database, maya, refund):
    assert refusal(maya, refund, "approve", version=10**30) == (409, "stale_version")


def test_an_edit_replaces_only_the_fields_given(maya, visitor):
    refund = visitor.submit("refund", order_id="48213", amount="5", reason="Broken").approval
    assert maya.edit(refund["id"], amount=4.5)["payload"] == refund["payload"] | {"amount": "4.50"}
    edited = maya.edit(refund["id"], reason=None)
    assert (edited["version"], edited["call"]["body"]) == (3, {"order_id": "48213", "amount": 4.5})


def test_an_edit_is_checked_like_the_agents_data(maya, refund):
    for name, value in [
        ("amount", "500.01"),
        ("amount", "12,50"),
        ("amount", 1.005),
        ("order_id", None),
        ("x", 1),
    ]:
        response = maya.post(f"/approvals/{refund['id']}/edit", {"version": 1, "payload": {name: value}})
        assert (response.status_code, [*response.json()["fields"]]) == (422, [name])
    assert maya.approval(refund)["version"] == 1


def test_only_a_paused_request_is_resolved_and_its_note_is_audited(maya, refund, shop):
    assert refusal(maya, refund, "resolve", version=1, **{"as": "succeeded"}) == (409, "already_decided")
    shop.hang_up("POST /refunds")
    maya.approve(refund["id"])
    paused = maya.wait_for(refund, "paused")
    assert refusal(maya, refund, "resolve", version=2, **{"as": "maybe"}) == (422, "invalid")
    assert refusal(maya, refund, "resolve", version=1, **{"as": "retry"}) == (409, "stale_version")
    assert maya.resolve(paused, "succeeded", "It is in the ledger.")["state"] == "succeeded"
    last = maya.get("/audit", approval=refund["id"]).json()["items"][-1]
    assert (last["actor"], last["note"]) == (maya.email, "It is in the ledger.")
    assert len(shop.refunds) == 1


def test_an_expired_request_is_filed_again_once(database, visto, maya, refund):
    assert refusal(maya, refund, "file-again") == (409, "not_expired")
    visto.clock.advance("24h")
    first, second = (maya.post(f"/approvals/{refund['id']}/file-again") for _ in range(2))
    assert (first.status_code, second.status_code) == (201, 200)
    assert first.json()["id"] == second.json()["id"] != refund["id"]
    assert (first.json()["state"], first.json()["payload"]) == ("pending", refund["payload"])


def test_a_list_is_filtered_and_paged_newest_first(database, visto, visitor, maya):
    filed = [visitor.submit("refund", order_id="48213", amount=n).approval["id"] for n in "123"]
    other = visto.visitor("helper").submit("refund", order_id="48213", amount="1").approval["id"]
    maya.reject(filed[1])

    def ids(**query):
        return [approval["id"] for approval in maya.approvals(**query)]

    assert ids(agent="helper") == [other]
    assert ids(state="pending", conversation=visitor.conversation) == [filed[2], filed[0]]
    first = maya.get("/approvals", limit=2).json()
    visitor.submit("refund", order_id="48213", amount="4")
    rest = maya.get("/approvals", limit=2, cursor=first["next"]).json()
    assert [item["id"] for item in first["items"] + rest["items"]] == [other, *filed[::-1]]
    assert rest["next"] is None


def test_a_decision_that_comes_second_learns_who_decided_what(visitor, maya, omar, refund):
    withdrawn = visitor.submit("refund", order_id="48213", amount="1").approval
    visitor.withdraw(withdrawn)
    omar.reject(refund)

    late = [
        maya.post(f"/approvals/{one['id']}/approve", {"version": 1}).json() for one in (refund, withdrawn)
    ]

    assert [(one["code"], one["state"], one["decided_by"]) for one in late] == [
        ("already_decided", "rejected", omar.email),
        ("already_decided", "withdrawn", None),
    ]
