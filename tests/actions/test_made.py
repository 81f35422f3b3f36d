from concurrent.futures import ThreadPoolExecutor

import pytest

GIFT = {
    "title": "Gift wrap",
    "examples": ["Please gift wrap my order", "Can you wrap it as a present?"],
    "connection": "shop",
    "method": "POST",
    "path": "/orders/{order_id}/wrap",
    "params": {"order_id": {"type": "string"}},
}
ACTIONS = "/agents/support/actions"


def make(member, name="gift", agent="support", **keys):
    return member.post(f"/agents/{agent}/actions", {"name": name, "definition": GIFT | keys})


def change(member, version, name="gift", **keys):
    return member.http.put(f"{ACTIONS}/{name}", json={"version": version, "definition": GIFT | keys})


def delete(member, version, name="gift"):
    return member.http.delete(f"{ACTIONS}/{name}", params={"version": version})


def test_a_new_action_is_offered_approved_and_sent_with_the_connections_credentials(
    database, omar, visitor, shop
):
    shop.on("POST /orders/{id}/wrap", {"ok": True})
    visitor.say("Hello")
    assert make(omar).status_code == 201
    assert visitor.say("Please gift wrap my order").form["action"] == "gift"
    request = visitor.submit("gift", order_id="48213").approval
    assert shop.calls == []
    omar.wait_for(omar.approve(request), "succeeded")
    [call] = shop.calls
    assert (call.path, call.headers["authorization"]) == ("/orders/48213/wrap", "Bearer shop-token-for-tests")


def test_a_model_gets_the_new_tool(visto, omar, model):
    make(omar, agent="helper")
    model.call("gift", order_id="48213").say("Asked.")
    assert visto.visitor("helper").say("Wrap 48213 please").approval["state"] == "pending"


def test_what_was_approved_is_not_sent_to_a_changed_path(omar, visitor, shop):
    make(omar)
    request = visitor.submit("gift", order_id="48213").approval
    change(omar, 1, path="/orders/{order_id}/cancel")
    omar.approve(request)
    returned = omar.wait_for(request, "pending")
    assert (returned["why"], returned["call"]["path"]) == ("call_changed", "/orders/48213/cancel")
    assert shop.calls == []


def test_its_versions_and_audit_entries_outlive_it(database, omar, visitor):
    make(omar)
    change(omar, 1, description="Wraps it.")
    assert delete(omar, 1).json()["code"] == "stale_version"
    assert delete(omar, 2).status_code == 204
    assert visitor.submit("gift", order_id="48213").error["code"] == "not_found"
    assert make(omar).json()["version"] == 4
    versions = omar.get(f"{ACTIONS}/gift/versions").json()["items"]
    assert [one["change"] for one in versions] == ["defined", "deleted", "defined", "defined"]
    entries = omar.get("/audit", actor=omar.email).json()["items"]
    assert [(entry["event"], entry["version"]) for entry in entries] == [
        ("action_created", 1),
        ("action_changed", 2),
        ("action_deleted", 3),
        ("action_created", 4),
    ]
    assert entries[1]["details"] == {"action": "gift", "keys": ["description"]}


def test_of_simultaneous_edits_one_wins(database, omar):
    with ThreadPoolExecutor(6) as pool:
        made = [*pool.map(lambda _: make(omar).status_code, range(6))]
        changed = [*pool.map(lambda n: change(omar, 1, description=f"By {n}"), range(6))]
    assert sorted(made) == [201, *[422] * 5]
    [won] = [answer.json() for answer in changed if answer.status_code != 409]
    assert omar.get(f"{ACTIONS}/gift").json() == won


def test_what_is_the_operators_or_invalid_is_refused_by_key(omar):
    paths = [
        "other.invalid/x",
        "//other.invalid/x",
        "/a/../b",
        "/%2e%2e/b",
        "/..;/b",
        "/%2{order_id}",
        "/a\\b",
    ]
    refused = [
        *(
            ("path", {"path": path})
            for path in (*paths, "/a b", "/a\x01", "/{nothing}", "/x?key=${SHOP_TOKEN}")
        ),
        ("reconcile.path", {"reconcile": {"path": "/%2e%2e/b", "find": "response"}}),
        ("handler", {"handler": "shop:wrap"}),
        ("link", {"link": "https://other.invalid/"}),
        ("headers", {"headers": {"authorization": "Bearer mine"}}),
        ("effect", {"effect": "read"}),
        ("connection", {"connection": "bank"}),
        ("url", {"url": "https://other.invalid"}),
        ("body", {"body": {"key": "sk_live_0123456789abcdef"}}),
        ("require", {"require": "params.total > "}),
        ("facts.action", {"facts": {"action": "gift"}}),
        ("params.order_id.currency", {"params": {"order_id": {"type": "money"}}}),
        ("params.order_id.pattern", {"params": {"order_id": {"type": "string", "pattern": "^(a+)+$"}}}),
        ("definition", {"description": "x" * 20_000}),
        *(("name", {"name": name}) for name in ("refund", "offer_person", "a b", "")),
    ]
    for key, keys in refused:
        answer = make(omar, **keys)
        assert (answer.status_code, key in answer.json().get("fields", ())) == (422, True), keys
    assert omar.get(f"{ACTIONS}/gift/versions").json()["items"] == []


@pytest.mark.visto(
    {"agents.support.actions.refund.body": {"till": "${TILL}"}}, environment={"TILL": "value-of-the-operator"}
)
def test_the_environment_is_never_read_or_shown(omar):
    assert make(omar, description="${TILL}").json()["description"] == "${TILL}"
    assert "value-of-the-operator" not in omar.get(ACTIONS).text


def test_an_action_from_the_file_is_read_only(omar):
    answers = [change(omar, 0, "refund"), delete(omar, 0, "refund")]
    assert [answer.json()["code"] for answer in answers] == ["read_only"] * 2


def test_a_read_that_gives_facts_cannot_be_deleted_or_bent(omar):
    make(omar, "peek", method="GET", offered=False)
    assert make(omar, facts={"action": "peek"}).status_code == 201
    assert [answer.json()["code"] for answer in (delete(omar, 1, "peek"), change(omar, 1, "peek"))] == [
        "in_use"
    ] * 2


@pytest.mark.visto({"agents.helper.actions.refund.approvers": ["owner"]})
def test_who_is_no_approver_cannot_imitate_a_guarded_action(maya, omar):
    assert [*make(omar, path="/refunds", approval=False).json()["fields"]] == ["connection"]
    assert make(maya).status_code == 201
    assert change(omar, 1, path="/refunds").status_code == delete(omar, 1).status_code == 403
    assert omar.http.patch(f"{ACTIONS}/gift", json={"approval": False}).status_code == 403


def test_who_is_no_approver_cannot_drop_the_approvers(maya, omar):
    make(maya, approvers=["owner"])
    assert change(omar, 1).json()["code"] == "not_an_approver"


@pytest.mark.visto(
    {"connections.bank": {"url": "https://bank.invalid"}, "agents.helper.actions.refund.connection": "bank"}
)
def test_a_limited_editor_has_only_their_agents_connections(visto):
    limited = visto.member("lim@example.com", "editor", ["support"])
    assert limited.get("/agents").json()["items"][0]["connections"] == ["shop"]
    assert [
        make(limited, **keys).status_code for keys in ({"connection": "bank"}, {"agent": "helper"}, {})
    ] == [422, 404, 201]


@pytest.mark.visto({"connections.post": {"url": "https://post.invalid"}})
def test_one_whose_connection_is_gone_is_broken_until_mended(visto, omar, shop):
    make(omar, connection="post")
    visto.restart({"connections.post": None})
    broken, visitor = omar.get(f"{ACTIONS}/gift").json(), visto.visitor()
    assert ([*broken["faults"]], broken["enabled"]) == (["connection"], False)
    assert visitor.submit("gift", order_id="48213").error["code"] == "not_found"
    assert change(omar, 1).json()["faults"] == {}
    assert visitor.submit("gift", order_id="48213").approval["state"] == "pending"


def test_the_file_wins_a_name(visto, omar, shop):
    make(omar, approval=False)
    visto.restart({"agents.support.actions.gift": GIFT})
    assert omar.get(f"{ACTIONS}/gift").json()["source"] == "file"
    assert visto.visitor().submit("gift", order_id="48213").approval["state"] == "pending"
