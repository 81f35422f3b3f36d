import re

import pytest

from tests.cast.pages import Pages
from visto.chat import log
from visto.protocol import Role


def shown(page, test_id):
    assert page.status_code == 200, page.text
    return page.text.count(f'data-testid="{test_id}"')


def test_a_viewer_gets_the_transcript_without_any_control(visto, visitor, refund, omar, vera):
    path = f"/conversations/{visitor.conversation}"
    theirs, hers = (Pages(visto.url).sign_in(member).get(path) for member in (omar, vera))
    for test_id in ("approval", "approve", "reply", "note", "close", "file-submit"):
        assert (bool(shown(theirs, test_id)), shown(hers, test_id)) == (True, 0), test_id
    assert shown(theirs, "message") == shown(hers, "message") == 2
    assert refund["id"] not in hers.text


@pytest.mark.visto({"agents.helper.actions.refund.confirm": True})
def test_a_request_that_the_visitor_has_not_confirmed_has_no_card(visto, shop, model, omar):
    model.call("refund", order_id="48213", amount=12.5).say("Please confirm.")
    visitor = visto.visitor("helper")
    request = visitor.say("Refund 12.50 of 48213").approval
    pages, path = Pages(visto.url).sign_in(omar), f"/conversations/{visitor.conversation}"
    assert request["id"] not in pages.get(path).text
    visitor.confirm(request)
    assert shown(pages.get(path), "approval") == 1


def test_what_people_write_stays_text(visto, visitor, maya):
    markup = '<img src=x onerror="alert(1)">'
    visitor.ask({"type": "contact", "contact": {"name": markup, markup: "password: hunter2"}})
    visitor.say(f"{markup} my password is hunter2")
    pages, path = Pages(visto.url).sign_in(maya), f"/conversations/{visitor.conversation}"
    for verb in ("reply", "notes"):
        assert pages.post(f"{path}/{verb}", text=markup).status_code == 303
    for page in (pages.get(path), pages.get(f"{path}/data"), pages.get("/conversations", q=markup)):
        assert "&lt;img" in page.text
        assert "<img src=x" not in page.text
        assert "hunter2" not in page.text


def test_a_long_conversation_is_read_in_parts_and_keeps_its_waiting_request(visto, visitor, refund, omar):
    def chatter(tx):
        for number in range(150):
            log.post(tx, visitor.conversation, Role.VISITOR, f"Line {number}")

    visto.store.write_now(chatter)
    pages, path = Pages(visto.url).sign_in(omar), f"/conversations/{visitor.conversation}"
    latest = pages.get(path)
    assert (shown(latest, "message"), shown(latest, "approval")) == (100, 1)
    [before] = re.findall(r"\?before=(\d+)\"", latest.text)
    assert shown(pages.get(path, before=before), "message") == 52
    for odd in ("0", "1", "-5", "²", "9" * 30):
        assert shown(pages.get(path, before=odd), "message")


def test_bad_input_is_explained_in_the_members_language(visto, visitor, omar):
    visitor.say("Hello")
    pages, path = (
        Pages(visto.url, **{"Accept-Language": "de"}).sign_in(omar),
        f"/conversations/{visitor.conversation}",
    )
    for answer, words in [
        (pages.post(f"{path}/reply", text=" "), "Schreiben Sie zuerst etwas."),
        (pages.post(f"{path}/notes", text="x" * 4001), "4.000 Zeichen"),
        (pages.get("/conversations", q="x" * 201), "höchstens 200 Zeichen"),
    ]:
        assert (answer.status_code, words in answer.text) == (422, True)


def test_a_visitor_is_exported_and_erased_from_the_page(visto, lucia, shop, maya, find):
    request = lucia.submit("refund", order_id="48213", amount="12.50").approval
    pages, path = Pages(visto.url).sign_in(maya), f"/conversations/{lucia.conversation}"
    export = pages.post(f"{path}/export", whole="on")
    assert export.headers["content-disposition"].startswith('attachment; filename="visitor-')
    assert export.json()["conversations"][0]["visitor"]["email"] == "lucia@example.com"
    shop.fail("POST /refunds")
    maya.approve(request["id"])
    paused = maya.wait_for(request, "paused")
    refused = pages.post(f"{path}/erase", whole="on")
    assert (refused.status_code, "Nothing was erased" in refused.text) == (409, True)
    maya.resolve(paused, "failed")
    assert pages.post(f"{path}/erase", whole="on").headers["location"] == "/inbox/conversations"
    assert find(maya) == []


def test_a_temporary_chat_is_not_counted_or_shown_even_when_its_write_is_paused(visto, shop, maya):
    shop.fail("POST /notes")
    visitor = visto.visitor(temporary=True)
    visitor.say("quokka")
    request = visitor.submit("add_note", order_id="48213", text="Ring twice").approval
    maya.wait_for(request, "paused")
    pages = Pages(visto.url).sign_in(maya)
    page = pages.get("/conversations", status="open")
    assert (shown(page, "conversation"), re.findall(r'"open-count">(\d+)', page.text)) == (0, ["0"])
    page = pages.get(f"/approvals/{request['id']}")
    assert shown(page, "approval") == 1
    assert "quokka" not in page.text
    assert f"/conversations/{visitor.conversation}" not in page.text
