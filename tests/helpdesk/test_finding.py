from datetime import UTC, datetime

import pytest
import sqlalchemy as sa
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlmodel import select

from visto.db import Paging, new_id
from visto.db.engines import file_of
from visto.db.tables import Conversation, SearchEntry
from visto.helpdesk import search, search_index
from visto.testing import Tool, wait_until

SIGN_IN = {
    "description": "Check an account.",
    "connection": "shop",
    "method": "POST",
    "path": "/accounts",
    "params": {"password": {"type": "string"}},
}


def chat(visto, text, agent="support", **hello):
    visitor = visto.visitor(agent, **hello)
    visitor.say(text)
    return visitor


def test_lists_filter_and_page(database, visto, lucia, maya, omar, find):
    lucia.submit("refund", order_id="48213", amount="12.50")
    taken, closed, other = chat(visto, "Hello"), chat(visto, "Hello"), chat(visto, "Hello", "helper")
    omar.post(f"/conversations/{closed.conversation}/close")
    omar.post(f"/conversations/{taken.conversation}/messages", {"text": "Hi"})
    ids = [one.conversation for one in (taken, other, closed, lucia)]

    assert find(omar) == ids
    assert find(omar, status="open") == [taken.conversation, lucia.conversation]
    assert find(omar, status="closed") == find(omar, status="closed", q="hello") == [closed.conversation]
    assert find(omar, agent="helper") == find(omar, status="agent") == [other.conversation]
    assert (find(omar, mine=True), find(maya, mine=True)) == ([taken.conversation], [])
    [hers] = omar.get("/conversations", visitor="lucia").json()["items"]
    assert hers["verified"]
    assert hers["visitor"] == {"id": "lucia", "email": "lucia@example.com", "name": "Lucía"}
    for query, whole in [({}, ids), ({"q": "hello"}, ids[:3])]:
        first = omar.get("/conversations", limit=2, **query).json()
        assert [item["id"] for item in first["items"]] + find(omar, cursor=first["next"], **query) == whole
    first = omar.get(f"/conversations/{taken.conversation}/messages", limit=2).json()
    rest = omar.get(f"/conversations/{taken.conversation}/messages", cursor=first["next"]).json()
    assert ([m["seq"] for m in first["items"] + rest["items"]], rest["next"]) == ([1, 2, 3], None)


def test_unread_is_each_members_own_and_only_the_visitor_causes_it(
    database, visitor, refund, maya, omar, find
):
    path = f"/conversations/{visitor.conversation}"
    assert omar.post(f"{path}/read").status_code == 204
    omar.reject(refund["id"])
    assert (find(omar, unread=True), find(maya, unread=True)) == ([], [visitor.conversation])
    omar.post(f"{path}/read", {"seq": 10**30})
    visitor.say("Why?")
    assert omar.get(path).json()["unread"]
    omar.post(f"{path}/messages", {"text": "Because."})
    omar.post(f"{path}/read", {"seq": 1})
    assert not omar.get(path).json()["unread"]


def test_search_ignores_case_and_accents_and_takes_beginnings(database, visto, lucia, omar, find):
    one = chat(visto, "Mi SARTÉN llegó a la Große Straße, pedido A-48213, 100%")
    chat(visto, "Una sartén nueva")
    for text in (
        "sarten llego",
        "SARTÉN  LLEGÓ",
        "sarte\u0301n ped",
        "grosse strasse",
        "a-48213",
        "482",
        "100%",
    ):
        assert find(omar, q=text) == [one.conversation], text
    for text in ("sartén cazuela", "arten", "48", "%", "_", "' OR 1=1 --"):
        assert find(omar, q=text) == [], text
    assert omar.get("/conversations", q="llego").json()["items"][0]["excerpt"]["text"].startswith("Mi SARTÉN")
    assert omar.get("/conversations", q="x" * 201).status_code == 422

    one.say("Y una cazuela")
    assert find(omar, q="sartén cazuela") == [one.conversation]
    omar.post(f"/conversations/{one.conversation}/notes", {"text": "Ask the warehouse"})
    assert find(omar, q="warehouse sartén") == [one.conversation]
    one.ask({"type": "contact", "contact": {"name": "Zoë Müller"}})
    assert find(omar, q="zoe muller") == [one.conversation]
    one.reconnect(identity=visto.identity("u1", email="zm@example.org"))
    assert find(omar, q="zm@example.org") == [one.conversation]


def test_what_is_typed_is_never_query_syntax(database, visto, omar, find):
    one = chat(visto, "kettle or pan, not near the oven")
    chat(visto, "kettle")
    for text in (
        "kettle OR pan",
        "kettle NOT pan",
        "NEAR(kettle pan)",
        '"kettle -pan',
        "!pan | kettle:* & \\'",
    ):
        assert find(omar, q=text) == [one.conversation], text
    for text in ("kettle OR zeppelin", "words:kettle", "ke*", "ke:*", "*", '""'):
        assert find(omar, q=text) == [], text


def index(tx, words, at):
    conversation = tx.insert(
        Conversation,
        id=new_id(),
        agent="support",
        channel="chat",
        language="en",
        created_at=at,
        updated_at=at,
    )
    search_index.add(tx, conversation, words)
    return conversation.id


def found(visto, text):
    page = visto.store.read_now(search.find, text, Paging(500))
    return [entry.conversation_id for entry in page.items]


def test_the_words_of_any_script_are_found(database, visto):
    @settings(derandomize=True, max_examples=40, deadline=None)
    @given(st.text(st.characters(codec="utf-8"), max_size=60).filter(search.words_of))
    def check(text):
        id = visto.store.write_now(index, search.words_of(text), visto.clock())
        assert id in found(visto, text)

    check()


def test_conversations_of_one_moment_are_all_found(database, visto):
    at = datetime(2026, 1, 1, tzinfo=UTC)
    ids = [visto.store.write_now(index, ["kettle"], at) for _ in range(3)]
    assert found(visto, "kettle") == ids[::-1]


@pytest.mark.parametrize("count", [3, 150])
def test_a_prefix_finds_every_word_that_begins_with_it(database, visto, count):
    def index_all(tx):
        for word in "ab", "abb", "abd":
            index(tx, [word], tx.now)
        words = ["abc", "abcя", *(f"abc{n}" for n in range(count))]
        return [index(tx, [word], tx.now) for word in words]

    assert visto.store.write_now(index_all)[::-1] == found(visto, "abc")


def test_a_conversation_with_too_many_words_is_found_by_its_first(database, visto):
    id = visto.store.write_now(index, [f"{n:060}" for n in range(20_000)], visto.clock())
    assert (found(visto, f"{8000:060}"), found(visto, f"{19_999:060}")) == ([id], [])


def test_erased_words_leave_the_index_and_the_file(visto, maya, find):
    def in_the_index(tx):
        return b"".join(tx.execute(sa.text("SELECT block FROM search_index_data")).scalars())

    kept = chat(visto, "kettle")
    for word in "zyzzyva", "quokka":  # Where SQLite has secure-delete, the second erasure uses it.
        erased = chat(visto, f"kettle {word}")
        assert find(maya, q=word) == [erased.conversation]
        stored = word[1:].encode()  # FTS5 leaves out the letters that a word shares with the one before.
        assert stored in visto.store.read_now(in_the_index)

        maya.http.delete(f"/conversations/{erased.conversation}").raise_for_status()

        assert (find(maya, q=word), find(maya, q="kettle")) == ([], [kept.conversation])
        wait_until(lambda stored=stored: stored not in visto.store.read_now(in_the_index))
        visto.stop()
        assert stored not in file_of(visto.database).read_bytes()
        visto.start()


@pytest.mark.visto({"agents.support.actions.sign_in": SIGN_IN})
def test_no_credential_is_shown_or_found(database, visto, omar, find):
    visitor = chat(visto, "Use tangerine for it. My key is sk_live_abcdefgh12345 and my password is hunter2")
    path = f"/conversations/{visitor.conversation}"
    omar.post(f"{path}/notes", {"text": "They said tangerine"})
    omar.post(f"{path}/messages", {"text": "Is it [this](https://example.com/?p=tangerine)?"})
    assert find(omar, q="tangerine") == [visitor.conversation]
    assert find(omar, q="abcdefgh12345") == find(omar, q="hunter2") == []

    request = visitor.submit("sign_in", password="tangerine").approval
    assert find(omar, q="tangerine") == find(omar, q="tang") == []
    visitor.say("No, it is clementine")
    assert find(omar, q="clementine") == [visitor.conversation]
    omar.edit(request["id"], password="clementine")
    assert find(omar, q="clementine") == []

    shown = "".join(omar.get(p).text for p in (path, f"{path}/messages", f"{path}/notes", "/conversations"))
    shown += omar.get("/conversations", q="key").text + visto.member().get(f"{path}/export").text
    assert "Use Hidden for it" in shown
    assert not [word for word in ("tangerine", "clementine", "abcdefgh", "hunter2") if word in shown]


PIN = {"type": "string", "pattern": "^[A-Z]{3}-[0-9]{3}$"}


@pytest.mark.visto({f"agents.{one}.actions.order_status.params.pin": PIN for one in ("support", "helper")})
@pytest.mark.parametrize("agent", ["support", "helper"])
def test_a_credential_that_only_a_read_was_given_is_hidden(database, visto, shop, model, omar, find, agent):
    if agent == "helper":
        model.call("order_status", order_id="48213", pin="KQZ-771").say("It is on its way.")
    visitor = visto.visitor(agent)
    visitor.say("Where is my order 48213? Use KQZ-771")
    assert "KQZ-771" in repr(shop.calls)
    assert "Use Hidden" in omar.get(f"/conversations/{visitor.conversation}/messages").text
    assert find(omar, q="KQZ") == []


@pytest.mark.visto({"agents.support.accept_requests": False, "agents.support.actions.refund.params.pin": PIN})
def test_a_credential_for_a_refused_action_is_hidden(visto, omar):
    visitor = visto.visitor("support")
    visitor.say("I want a refund for order 48213. Use KQZ-771")
    assert "Use Hidden" in omar.get(f"/conversations/{visitor.conversation}/messages").text


def test_a_credential_that_is_half_a_character_breaks_no_page(database, visto, shop, model, omar):
    model.call_all(Tool("order_status", {"order_id": "48213", "pin": "a\ud83d"}, made_up=True)).say("Sorry.")
    visitor = visto.visitor("helper")
    visitor.say("Where is my order 48213?")
    for path in "/conversations", f"/conversations/{visitor.conversation}/messages":
        assert omar.get(path).status_code == 200


def test_another_agents_chat_and_a_temporary_one_do_not_exist(database, visto, maya, find):
    limited = visto.member("lim@example.com", "admin", ["support"])
    own, others, temporary = (
        chat(visto, "kettle"),
        chat(visto, "kettle", "helper"),
        chat(visto, "kettle", temporary=True),
    )
    assert find(maya) == find(maya, q="kettle") == [others.conversation, own.conversation]
    assert find(limited) == find(limited, q="kettle") == find(limited, unread=True) == [own.conversation]
    assert find(limited, agent="helper") == find(limited, agent="helper", q="kettle") == []
    for member, hidden in [(limited, others), (maya, temporary)]:
        path = f"/conversations/{hidden.conversation}"
        answers = [member.get(path + end) for end in ("", "/messages", "/notes", "/export")]
        answers += [member.post(path + end) for end in ("/read", "/close", "/reopen", "/hand-back")]
        answers += [member.post(path + end, {"text": "Hi"}) for end in ("/messages", "/notes")]
        assert {answer.status_code for answer in [*answers, member.http.delete(path)]} == {404}


def test_a_conversation_is_indexed_once_it_is_quiet_and_not_by_its_turn(database, visto):
    id = chat(visto, "kettle").conversation
    now = visto.store.read_now(lambda tx: (tx.now, tx.one(Conversation, id), tx.first(select(SearchEntry))))
    assert now[2] is None or now[0] - now[1].updated_at >= search.QUIET
    visto.clock.advance("1m")
    entry = wait_until(lambda: visto.store.read_now(lambda tx: tx.first(select(SearchEntry))))
    assert "kettle" in entry.words.split()
