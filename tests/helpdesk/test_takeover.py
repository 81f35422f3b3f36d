import pytest

from tests.cast.pages import Pages
from visto.db.tables import Member
from visto.team import members
from visto.testing import wait_until


def at(visitor, path=""):
    return f"/conversations/{visitor.conversation}{path}"


def test_a_reply_silences_the_agent_until_it_is_handed_back(database, visitor, omar):
    visitor.say("Hello")
    sent = omar.post(at(visitor, "/messages"), {"text": "Hi, **I** will help. <script>x</script>"})
    assert (sent.status_code, sent.json()["member"]) == (201, omar.email)
    heard = visitor.wait_for("message", role="staff")
    assert heard["html"] == "<p>Hi, <strong>I</strong> will help. &lt;script&gt;x&lt;/script&gt;</p>"
    assert omar.email not in str(visitor.frames)
    assert visitor.say("I want a refund").messages == []
    taken = omar.get(at(visitor)).json()
    assert (taken["status"], taken["taken_by"]) == ("open", omar.email)

    back = omar.post(at(visitor, "/hand-back")).json()
    assert (back["status"], back["taken_by"]) == ("agent", None)
    assert visitor.wait_for("message", role="system")["text"] == "Ana is answering you again."
    assert visitor.say("I want a refund").form["action"] == "refund"
    assert omar.post(at(visitor, "/hand-back")).json()["seq"] == visitor.messages[-1]["seq"]
    events = [entry["event"] for entry in omar.get("/audit").json()["items"] if entry["conversation"]]
    assert events == ["conversation_taken_over", "conversation_handed_back"]


def test_the_visitor_is_shown_a_members_name(visto, visitor, omar):
    visto.store.write_now(lambda tx: tx.update(Member, members.named(tx, omar.email).id, name="Omar"))
    visitor.say("Hello")
    omar.post(at(visitor, "/messages"), {"text": "Hi"})
    assert visitor.wait_for("message", role="staff")["author"] == "Omar"


def test_a_turn_in_flight_says_and_files_nothing_after_a_reply(database, visto, shop, model, omar):
    stalled = model.stall()
    model.call("refund", order_id="48213", amount=12.5)
    visitor = visto.visitor("helper")
    visitor.send({"type": "message", "id": "1", "text": "Refund 12.50 of order 48213"})
    model.wait_for(1)
    omar.post(at(visitor, "/messages"), {"text": "Let me look at that."})
    visitor.idle()
    stalled.release()
    visto.restart()  # Waits for the turn to end.
    assert [m["role"] for m in omar.get(at(visitor, "/messages")).json()["items"]] == ["visitor", "staff"]
    assert omar.approvals() == []


def test_an_outcome_arrives_during_a_takeover(visitor, refund, omar):
    omar.post(at(visitor, "/messages"), {"text": "One moment."})
    omar.approve(refund["id"])
    assert visitor.outcome()["approval"]["state"] == "succeeded"
    assert omar.get(at(visitor)).json()["taken_by"] == omar.email


def test_a_waiting_request_keeps_it_open_after_handing_back(visitor, refund, omar):
    omar.post(at(visitor, "/messages"), {"text": "One moment."})
    assert omar.post(at(visitor, "/hand-back")).json()["status"] == "open"


def test_closing_ends_a_takeover_and_the_visitor_can_return(database, visitor, omar):
    visitor.say("Hello")
    omar.post(at(visitor, "/messages"), {"text": "Goodbye."})
    assert omar.post(at(visitor, "/close")).json()["status"] == "closed"
    assert omar.post(at(visitor, "/reopen")).json()["status"] == "open"
    omar.post(at(visitor, "/close"))
    assert visitor.say("I want a refund").form["action"] == "refund"
    assert omar.get(at(visitor)).json()["status"] == "agent"


@pytest.mark.parametrize("path", ["/messages", "/notes"])
def test_the_same_id_stores_nothing_new_and_bad_text_is_refused(visitor, omar, path):
    visitor.say("Hello", id="same")
    first, again = (omar.post(at(visitor, path), {"text": " Hi\r\nthere ", "id": "same"}) for _ in range(2))
    assert (first.status_code, again.status_code) == (201, 200)
    assert first.json() == again.json()
    assert first.json()["text"] == "Hi\nthere"
    refusals = [omar.post(at(visitor, path), {"text": text}) for text in (" \n", "x" * 4001)]
    assert [(r.status_code, r.json()["code"]) for r in refusals] == [(422, "invalid"), (422, "too_long")]


def test_a_note_reaches_neither_the_visitor_nor_the_model(database, visto, model, omar, vera):
    visitor = visto.visitor("helper")
    visitor.say("Hello")
    omar.post(at(visitor, "/notes"), {"text": "Suspected of fraud"})
    assert visitor.say("Are you there?").text == "OK."
    visitor.reconnect(after=0)
    assert "fraud" not in f"{visitor.frames}{[prompt.text for prompt in model.prompts]}"
    [note] = vera.get(at(visitor, "/notes")).json()["items"]
    assert (note["text"], note["member"], note["after"]) == ("Suspected of fraud", omar.email, 2)


def test_a_viewer_reads_but_changes_nothing_and_is_not_shown_requests(visitor, refund, vera, omar):
    def requests(member):
        return [
            m["approval"]["id"] for m in member.get(at(visitor, "/messages")).json()["items"] if m["approval"]
        ]

    assert (requests(vera), requests(omar)) == ([], [refund["id"]])
    for path in ("/messages", "/notes", "/close", "/reopen", "/hand-back"):
        assert vera.post(at(visitor, path), {"text": "Hi"}).status_code == 403


def test_a_member_completes_an_intakes_open_question(shop, omar):
    body = {"agent": "support", "source_id": "form-1", "text": "I want a refund for order 48213"}
    taken = omar.post("/intake", body).json()
    assert taken["approval"] is None
    [listed] = omar.get("/conversations", status="open").json()["items"]
    assert (listed["id"], listed["channel"]) == (taken["conversation"], "intake")
    filing = {"action": "refund", "payload": {"order_id": "48213", "amount": "12.50"}}
    filed = omar.post(f"/conversations/{listed['id']}/approvals", filing).json()
    assert omar.post("/intake", body).json()["approval"] == filed["id"]


@pytest.mark.parametrize("rights", [None, {"role": "viewer"}, {"agents": ["helper"]}])
def test_a_takeover_ends_with_the_members_right_to_answer(database, visto, visitor, maya, omar, rights):
    other = visto.visitor("support")
    for chat, member in ((visitor, omar), (other, maya)):
        chat.say("Hello")
        member.post(f"/conversations/{chat.conversation}/messages", {"text": "Let me check"})
    path = f"/members/{omar.get('/me').json()['id']}"
    assert maya.http.request("PATCH" if rights else "DELETE", path, json=rights).is_success

    [released] = maya.get("/conversations", needs_person="true").json()["items"]
    assert (released["id"], released["status"], released["taken_by"]) == (visitor.conversation, "open", None)
    assert visitor.say("I want a refund").form
    assert maya.get(f"/conversations/{other.conversation}").json()["taken_by"] == maya.email


@pytest.mark.visto({"roles.desk.permissions": ["read", "reply"]})
@pytest.mark.parametrize("way", ["command", "configuration"])
def test_it_also_ends_when_the_right_is_taken_outside_the_inbox(visto, visitor, maya, way):
    dora, path = visto.member("dora@example.com", "desk"), f"/conversations/{visitor.conversation}"
    visitor.say("Hello")
    dora.post(f"{path}/messages", {"text": "Let me check"})
    if way == "command":
        visto.store.write_now(lambda tx: members.remove(tx, members.named(tx, dora.email)))
    else:
        visto.restart({"roles.desk.permissions": ["read"]})
    wait_until(lambda: maya.get(path).json()["taken_by"] is None)


@pytest.mark.parametrize(("form", "listed"), [("reply", "messages"), ("notes", "notes")])
def test_two_texts_without_a_key_are_both_stored(database, visto, visitor, omar, form, listed):
    visitor.say("Hello")
    pages, path = Pages(visto.url).sign_in(omar), f"/conversations/{visitor.conversation}"
    assert [pages.post(f"{path}/{form}", text=text, key="").status_code for text in "AB"] == [303, 303]
    assert {"A", "B"} <= {item["text"] for item in omar.get(f"{path}/{listed}").json()["items"]}
