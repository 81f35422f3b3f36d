import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from tests.cast.pages import Pages
from visto.chat import arrivals
from visto.chat.sessions import Session, SessionEnded
from visto.config.loading import ConfigError
from visto.db.tables import Table
from visto.protocol import Channel
from visto.testing import wait_until

WORDS = ("quokka", "zelda", r"\b48213\b")
EVERYWHERE = {
    "mail": {"url": "smtp://mail.example.invalid", "from": "Visto <visto@example.com>"},
    "agents.helper.notify": {
        "webhooks": [{"url": "https://example.invalid/hooks", "secret": "${HOOK_SECRET}"}]
    },
    "agents.support.actions.read_cart": {"description": "Read the cart.", "browser": True},
    "agents.support.procedures.returns": {
        "description": "Return an item.",
        "params": {"order_id": {"type": "string"}, "amount": {"type": "money", "currency": "EUR"}},
        "steps": [{"action": "read_cart"}, {"action": "refund"}],
    },
}


def tables(visto):
    def read(tx):
        return {name: tx.execute(sa.select(table)).all() for name, table in Table.metadata.tables.items()}

    return visto.store.read_now(read)


def holding(visto, *words):
    """The tables in which one of the words stands."""
    return {
        name
        for name, rows in tables(visto).items()
        if any(re.search("|".join(words), str(value), re.IGNORECASE) for row in rows for value in row)
    }


def zelda(visto, agent="support", **hello):
    identity = visto.identity(
        "users/zelda", agent=agent, email="zelda@example.com", name="Zelda", pet="quokka"
    )
    return visto.visitor(agent, identity=identity, **hello)


def is_gone(visto, visitor):
    return all(row.id != visitor.conversation for row in tables(visto)["conversation"])


@pytest.mark.visto(EVERYWHERE)
def test_erasure_leaves_no_personal_text_in_any_table(database, visto, shop, model, maya, find):
    visto.webhooks.down()  # So that their bodies stay stored.
    guided, modelled = zelda(visto), zelda(visto, "helper")
    guided.ask({"type": "contact", "contact": {"nickname": "quokka"}})
    guided.say("xylophone quokka")
    guided.send(
        {"type": "submit", "id": "p", "action": "returns", "payload": {"order_id": "48213", "amount": "5"}}
    )
    guided.send({"type": "result", "id": guided.wait_for("run")["id"], "result": "a quokka in the cart"})
    waiting = maya.pending()
    model.call("order_status", order_id="48213").say("It is on its way, Zelda.")
    modelled.say("Where is order 48213?")
    shop.fail("POST /refunds", 500, {"error": "quokka"})
    paused = modelled.submit("refund", order_id="48213", amount="9", reason="quokka").approval["id"]
    maya.approve(paused)
    maya.resolve(maya.wait_for(paused, "paused"), "failed", note="Zelda phoned")
    maya.post(f"/conversations/{guided.conversation}/notes", {"text": "Zelda is kind"})
    assert len(find(maya, q="zelda")) == 2
    wait_until(lambda: "delivery" in holding(visto, *WORDS))
    assert holding(visto, *WORDS) >= {
        *("visitor", "conversation", "message", "note", "search_entry", "approval", "version", "attempt"),
        *("audit_note", "tool_call", "run", "page_call", "delivery"),
    }

    for agent in ("support", "helper"):
        assert maya.http.delete("/visitor", params={"agent": agent, "id": "users/zelda"}).status_code == 204
    assert holding(visto, *WORDS) == set()
    assert (guided.closed(), modelled.closed()) == (4001, 4001)
    assert find(maya) == maya.approvals() == []
    trail = maya.get("/audit", approval=waiting["id"]).json()["items"]
    assert [(step["actor"], step["event"]) for step in trail][1:] == [(maya.email, "withdrawn")]
    assert "approved" in [step["event"] for step in maya.get("/audit", approval=paused).json()["items"]]
    assert [e["event"] for e in maya.get("/audit", limit=200).json()["items"]].count(
        "conversation_erased"
    ) == 2


def test_every_table_goes_with_its_conversation_unless_it_is_known_to_hold_nothing_of_visitors():
    def goes(table):
        parents = [key.column.table for key in table.foreign_keys if key.ondelete == "CASCADE"]
        return table.name == "conversation" or any(map(goes, parents))

    assert {name for name, table in Table.metadata.tables.items() if not goes(table)} == {
        "visitor",  # Erased with their last conversation.
        *("file", "file_content"),  # Erased by the conversation's id, since they may come before its row.
        *("site", "site_page"),
        *("saved_answer", "wording"),  # What a member has chosen to publish.
        "slack_message",  # Slack's ids, until the message is cleared there.
        "token_use",  # Sums by agent and hour.
        "spending",  # Amounts under a digest, kept for a day.
        *("action_version", "audit_entry", "erased", "lane", "member", "setting", "tally"),
        *("pass", "passkey"),
    }


def test_erasure_waits_for_a_call_and_needs_the_right(database, visitor, refund, shop, maya, omar):
    path = f"/conversations/{visitor.conversation}"
    assert (omar.http.delete(path).status_code, omar.get(f"{path}/export").status_code) == (403, 403)
    other = visitor.submit("refund", order_id="48213", amount="1").approval
    stalled = shop.stall("POST /refunds")
    maya.approve(refund["id"])
    stalled.wait_until_reached()
    refused = maya.http.delete(path)
    assert (refused.status_code, refused.json()["code"]) == (409, "under_way")
    assert maya.approval(other)["state"] == "pending"
    stalled.release()
    visitor.outcome()
    assert [maya.http.delete(path).status_code for _ in range(2)] == [204, 404]
    assert maya.post(f"/approvals/{other['id']}/approve", {"version": 1}).status_code == 404
    assert len(shop.refunds) == 1


def test_a_race_between_approving_and_erasing_has_one_winner(database, visto, shop, maya, omar):
    stalled, approved = shop.stall("POST /refunds", times=6), 0
    with ThreadPoolExecutor(2) as threads:
        for _ in range(6):
            visitor = visto.visitor()
            id = visitor.submit("refund", order_id="48213", amount="1").approval["id"]
            erasing = threads.submit(maya.http.delete, f"/conversations/{visitor.conversation}")
            approving = threads.submit(omar.post, f"/approvals/{id}/approve", {"version": 1})
            answers = erasing.result().status_code, approving.result().status_code
            assert answers in [(204, 404), (409, 200)]
            approved += answers[1] == 200
    stalled.release()
    wait_until(lambda: len(maya.approvals(state="succeeded")) == approved == len(shop.refunds))


@pytest.mark.parametrize("is_verified", [False, True])
def test_an_old_token_brings_nothing_back(database, visto, shop, maya, find, is_verified):
    visitor, ids = zelda(visto) if is_verified else visto.visitor(), []
    for _ in range(3):
        visitor.submit("refund", order_id="48213", amount="1")
        ids.append(visitor.conversation)
        assert find(maya) == ids[-1:]
        maya.http.delete(f"/conversations/{visitor.conversation}")
        assert visitor.closed() == 4001
        assert visitor.reconnect()["seq"] == 0
    assert len({*ids, visitor.conversation}) == 4
    assert tables(visto)["visitor"] == []


def test_a_message_already_on_its_way_does_not_bring_it_back(database, visto, visitor, maya, find):
    visitor.say("Hello")
    maya.http.delete(f"/conversations/{visitor.conversation}")
    seat = Session("support", Channel.CHAT, "en", conversation=visitor.conversation)
    with pytest.raises(SessionEnded):
        visto.store.write_now(arrivals.enter, seat, visto.config.limits)
    assert find(maya) == []


def test_an_erased_intake_is_not_filed_again(shop, maya):
    body = {
        "agent": "support",
        "source_id": "1",
        "action": "add_note",
        "payload": {"order_id": "1", "text": "x"},
    }
    taken = maya.post("/intake", body).json()
    maya.wait_for(taken["approval"], "succeeded")
    maya.http.delete(f"/conversations/{taken['conversation']}")
    assert (maya.post("/intake", body).status_code, len(shop.notes)) == (409, 1)


def test_an_export_holds_all_of_one_visitor_and_nobody_else(database, visto, visitor, maya):
    visitor.say("I am somebody else")
    first = visto.visitor()
    first.say("Before signing in")
    hers = zelda(visto)
    maya.reject(hers.submit("refund", order_id="48213", amount="12.50").approval["id"], "Too late")
    zelda(visto, token=first.token)
    maya.post(f"/conversations/{hers.conversation}/notes", {"text": "A regular"})

    export = maya.get("/visitor/export", agent="support", id="users/zelda").json()
    earlier, later = export["conversations"]
    assert earlier["messages"][0]["text"] == "Before signing in"
    assert (later["identity"]["pet"], later["notes"][0]["text"]) == ("quokka", "A regular")
    [request] = later["approvals"]
    assert (request["payload"]["amount"], request["reason"]) == ("12.50", "Too late")
    assert [step["event"] for step in request["steps"]] == ["requested", "rejected"]
    assert "somebody" not in json.dumps(export)
    assert maya.get(f"/conversations/{hers.conversation}/export").json()["conversations"] == [later]
    assert maya.get("/visitor/export", agent="helper", id="users/zelda").status_code == 404
    limited = visto.member("lim@example.com", "admin", ["helper"])
    assert (
        limited.http.delete("/visitor", params={"agent": "support", "id": "users/zelda"}).status_code == 404
    )


def test_a_temporary_chat_is_erased_after_thirty_idle_minutes(database, visto, visitor):
    idle, active = zelda(visto, temporary=True), visto.visitor(temporary=True)
    for one in (visitor, active):
        one.say("Hello")
    idle.say("quokka")
    visto.clock.advance("20m")
    active.say("Still here")
    visto.clock.advance("10m")
    assert idle.closed() == 4001
    assert holding(visto, *WORDS) == set()
    assert (is_gone(visto, active), is_gone(visto, visitor)) == (False, False)


@pytest.mark.visto({"server.retention": "2d", "agents.support.actions.refund.decide_within": "3d"})
def test_retention_erases_what_is_idle_but_lets_a_request_end(database, visto, visitor, refund, maya):
    old, recent = zelda(visto), visto.visitor()
    old.say("quokka")
    visto.clock.advance("1d")
    recent.say("Hello")
    visto.clock.advance("1d")
    assert old.closed() == 4001
    assert holding(visto, "quokka", "zelda") == set()
    assert (is_gone(visto, recent), is_gone(visto, visitor)) == (False, False)
    maya.reject(refund["id"])
    visto.clock.advance("2d")
    wait_until(lambda: tables(visto)["conversation"] == [])


@pytest.mark.parametrize("retention", ["12h", "0d", 90, "forever"])
def test_a_retention_is_whole_days(visto, retention):
    visto.stop()
    with pytest.raises(ConfigError, match=r"server\.retention: write whole days"):
        visto.start({"server.retention": retention})


def test_ended_tallies_and_expired_passes_are_dropped_and_conversations_kept(database, visto, visitor, maya):
    visitor.say("Hello")
    Pages(visto.url).sign_in(maya)
    assert (bool(tables(visto)["tally"]), len(tables(visto)["pass"])) == (True, 2)
    visto.clock.advance("365d")
    wait_until(
        lambda: not tables(visto)["tally"] and [row.kind for row in tables(visto)["pass"]] == ["token"]
    )
    assert not is_gone(visto, visitor)
