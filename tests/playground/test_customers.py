"""A member chats as a test customer, whose real counterpart notices nothing."""

from datetime import timedelta

import pytest

from tests.cast.pages import Pages
from tests.cast.playground import ALLOWANCE, LUCIA, OWNERS_REFUND, ask, play, ticket, writes
from tests.notify.setting import MAIL, SLACK, WEBHOOK, change, settle

pytestmark = pytest.mark.visto(OWNERS_REFUND)

CHATS = "/agents/support/playground/chats"
PDF = ("invoice.pdf", b"%PDF-1.4\n%%EOF\n")


def refusal_of_hello(visto, agent="support", **hello):
    socket = visto.socket(agent)
    return socket.ask({"type": "hello", **hello}).error["code"]


def test_it_takes_its_own_permission_and_is_audited(visto, maya, omar, shop):
    assert omar.post(CHATS, {"customer": LUCIA}).status_code == 403
    assert Pages(visto.url).sign_in(omar).post("/playground/support", **LUCIA).status_code == 403
    assert "sign in" in ask(play(visto, omar)).error["message"]

    me = play(visto, maya, customer=LUCIA)
    assert maya.approval(ask(me).approval)["test_customer"]
    [entry] = maya.get("/audit", event="test_customer_played").json()["items"]
    assert (entry["actor"], entry["conversation"]) == (maya.email, me.conversation)
    assert entry["details"] == {"customer": "lucia", "email": "lucia@example.com"}


@pytest.mark.visto({"agents.support.actions.order_status.path": "/orders/{visitor.claims.order}"})
def test_other_claims_reach_the_call_and_bad_ones_are_named(visto, maya, shop):
    play(visto, maya, customer=LUCIA | {"claims": {"order": 48214}}).submit("order_status", order_id="00000")
    assert shop.wait_for().path == "/orders/48214"
    pages = Pages(visto.url, **{"Visto-Script": "1"})
    pages.jar = Pages(visto.url).sign_in(maya).jar
    pages.get("/playground")
    for claims in ("plan=gold", "[1]", '{"sub": "x"}', '{"a": 1e999}', '{"a": "\\ud800"}', "[" * 5000):
        response = pages.post("/playground/support", email="a@example.com", claims=claims)
        assert (response.status_code, [*response.json()["fields"]]) == (422, ["id", "claims"])
    assert maya.post(CHATS, {"send_for_real": "no"}).status_code == 422


@pytest.mark.visto(MAIL, SLACK, WEBHOOK, ALLOWANCE)
@pytest.mark.parametrize("is_real", [False, True])
def test_the_real_customer_notices_nothing(database, visto, maya, lucia, shop, find, is_real):
    lucia.say("Hello")
    me = play(visto, maya, customer=LUCIA, send_for_real=is_real)
    maya.wait_for(ask(me, "20").approval, "succeeded" if is_real else "rehearsed")
    waiting = ask(me, "30").approval
    me.close()
    maya.reject(waiting)
    maya.post(f"/conversations/{me.conversation}/messages", {"text": "Are you there?"})
    visto.clock.advance(timedelta(hours=1))
    settle(visto)
    assert (visto.mail.messages, visto.slack.calls, visto.webhooks.calls) == ([], [], [])
    assert len(writes(shop)) == is_real

    other_device = visto.visitor(
        "support", identity=visto.identity("lucia", email=LUCIA["email"]), token=me.token
    )
    assert other_device.conversation == lucia.conversation
    exported = maya.get("/visitor/export", agent="support", id="lucia").json()["conversations"]
    assert [one["id"] for one in exported] == find(maya, visitor="lucia") == [lucia.conversation]
    hers = maya.wait_for(ask(lucia, "20").approval, "succeeded")
    assert (hers["decided_by"], hers["repeats"]) == ("rule", [])


def test_a_member_without_the_permission_reads_nothing_of_it(database, visto, maya, omar, vera, lucia, find):
    me = play(visto, maya, customer=LUCIA | {"name": "Quokka"})
    me.say("Where is my order 48213?")
    request = me.submit("refund", order_id="48213", amount="41.77", reason="Quokka").approval
    real = ask(lucia, "3").approval
    chat, id = me.conversation, request["id"]
    assert chat in find(maya)
    for member in (omar, vera):
        assert find(member) == find(member, q="48213") == [lucia.conversation]
        paths = (
            f"/conversations/{chat}",
            f"/conversations/{chat}/messages",
            f"/playground/{chat}",
            f"/approvals/{id}",
        )
        assert {member.get(path).status_code for path in paths} <= {403, 404}
    assert [one["id"] for one in omar.approvals()] == [real["id"]]
    assert omar.post(f"/approvals/{id}/approve", {"version": 1}).status_code == 404
    given = {"action": "refund", "payload": {"order_id": "48214", "amount": "1"}}
    assert omar.post(f"/conversations/{chat}/approvals", given).status_code == 404

    def telling(member):
        pages = Pages(visto.url).sign_in(member)
        paths = ("/approvals", f"/approvals/{id}", f"/approvals/{real['id']}", "/conversations", "/audit")
        texts = {path: pages.get(path).text for path in paths}
        texts["/playground"] = pages.get("/playground", conversation=chat).text
        texts |= {f"/api{path}": member.get(path).text for path in ("/audit", "/audit.csv")}
        return {path for path, text in texts.items() if "Quokka" in text or "41.77" in text}

    assert telling(maya) >= {"/approvals", "/conversations", "/playground", "/audit"}
    assert telling(omar) == set()
    assert (
        f"/approvals/{id}"
        not in Pages(visto.url)
        .sign_in(maya)
        .get(f"/approvals/{real['id']}")
        .text.partition('data-testid="approval"')[2]
    )


@pytest.mark.parametrize("lost", [{"role": "editor"}, {"agents": ["helper"]}])
def test_the_chat_ends_when_its_member_loses_the_right(visto, maya, shop, lost):
    ada = visto.member("ada@example.com", "admin")
    key = ticket(ada, customer=LUCIA)
    asking, listening = (visto.visitor("support", playground=key) for _ in range(2))
    request = ask(asking).approval
    listening.wait_for("message", kind="receipt")
    change(visto, ada, **lost)
    calls = len(shop.calls)

    asking.send({"type": "submit", "id": "1", "action": "order_status", "payload": {"order_id": "48214"}})
    assert asking.closed() == 4001
    maya.reject(request, "A secret")
    assert listening.closed() == 4001
    assert (len(shop.calls), "A secret" in str(listening.frames)) == (calls, False)
    assert asking.post_file(PDF).status_code == 401
    assert refusal_of_hello(visto, playground=key) == "bad_identity"


def test_a_ticket_opens_only_its_own_chat_and_only_for_twelve_hours(visto, maya, shop):
    key, ada = ticket(maya, customer=LUCIA), visto.member("ada@example.com", "admin")
    me, identity = visto.visitor("support", playground=key), visto.identity("lucia", email=LUCIA["email"])
    me.say(files=[file := me.upload(PDF)])
    assert me.get_file(file).status_code == 200
    assert key not in Pages(visto.url).sign_in(ada).get("/playground", conversation=me.conversation).text
    assert key in Pages(visto.url).sign_in(maya).get("/playground", conversation=me.conversation).text
    assert visto.visitor("support", playground=ticket(maya), token=me.token).conversation != me.conversation
    assert me.ask({"type": "identify", "identity": identity}).error["code"] == "bad_identity"
    assert refusal_of_hello(visto, playground=f"{ticket(maya)}.{me.conversation}") == "bad_identity"
    assert refusal_of_hello(visto, playground=ticket(maya), identity=identity) == "bad_identity"
    assert refusal_of_hello(visto, "helper", playground=key) == "bad_identity"
    visto.clock.advance(timedelta(hours=12))
    me.send({"type": "ping"})
    assert (me.closed(), me.get_file(file).status_code) == (4001, 401)


def test_erasing_a_customer_erases_the_chats_that_played_them(database, visto, maya, lucia, find):
    lucia.say("Hello")
    sam = {"id": "sam", "email": "sam@example.com"}
    chats = [
        play(visto, maya, customer=one) for one in (LUCIA, {"id": "x", "email": "Lucia@Example.com"}, sam)
    ]
    for chat in chats:
        chat.say("Hello")

    def erase(**who):
        return maya.http.delete("/visitor", params={"agent": "support", **who}).status_code

    assert (erase(id="lucia"), find(maya)) == (204, [chats[2].conversation])
    assert "lucia@example.com" not in maya.get("/audit").text.lower()
    assert (erase(email="sam@example.com"), find(maya), erase(id="sam")) == (204, [], 404)
