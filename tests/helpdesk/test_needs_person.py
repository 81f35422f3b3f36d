"""What keeps a conversation open, and the list of those that wait for a person."""

import re

import pytest
import sqlalchemy as sa

from tests.cast.live import heard_until
from tests.cast.pages import Pages
from visto.db import Paging
from visto.helpdesk import lists
from visto.team import Access, members

PERSON = "I want to talk to a person"


def status(member, visitor):
    return member.get(f"/conversations/{visitor.conversation}").json()["status"]


@pytest.mark.parametrize("ending", ["succeeded", "rejected", "withdrawn", "expired", "failed"])
def test_a_conversation_leaves_open_with_its_last_request(visto, maya, visitor, shop, refund, ending):
    last = visitor.submit("refund", order_id="48213", amount="2").approval
    maya.reject(refund)
    assert status(maya, visitor) == "open"
    if ending == "failed":
        shop.fail("POST /refunds", 422)
    {
        "rejected": maya.reject,
        "withdrawn": visitor.withdraw,
        "expired": lambda _: visto.clock.advance("25h"),
    }.get(ending, maya.approve)(last)
    assert visitor.outcome(last)["approval"]["state"] == ending
    assert status(maya, visitor) == "agent"


def test_it_stays_open_for_a_person_and_stays_closed_if_it_was(database, visto, maya, shop, find):
    done, waiting, taken, closed = everyone = [visto.visitor() for _ in range(4)]
    requests = [one.submit("refund", order_id="48213", amount="1").approval for one in everyone]
    waiting.say(PERSON)
    maya.post(f"/conversations/{taken.conversation}/messages", {"text": "One moment."})
    maya.post(f"/conversations/{closed.conversation}/close")
    for request in requests:
        maya.reject(request)
    assert [status(maya, one) for one in everyone] == ["agent", "open", "open", "closed"]
    assert find(maya, needs_person="true") == [waiting.conversation]
    assert find(maya, status="agent") == [done.conversation]


def test_those_who_need_a_person_have_a_list_and_a_count(visto, omar, visitor, refund, lucia):
    lucia.say(PERSON)
    pages = Pages(visto.url).sign_in(omar)

    def listed(pages):
        page = pages.get("/conversations", needs_person="true").text
        counts = re.findall(r'(?:"needs-person-count">|Needs a person </span>)(\d+)', page)
        return re.findall(r'data-testid="conversation" data-id="(\w+)"', page), counts

    assert listed(pages) == ([lucia.conversation], ["1", "1"])
    lena = visto.member("lena@example.com", "editor", ["helper"])
    assert listed(Pages(visto.url).sign_in(lena)) == ([], ["0"])
    omar.post(f"/conversations/{lucia.conversation}/messages", {"text": "Here I am."})
    assert listed(pages) == ([], ["0"])


def test_a_page_is_told_of_a_hand_over_if_its_member_may_reply(listen, omar, vera, visitor):
    editor, viewer = listen(omar), listen(vera)
    visitor.say(PERSON)
    heard_until(editor, f"hand_over:{visitor.conversation}")
    visitor.submit("refund", order_id="48213", amount="1")
    assert "hand_over" not in heard_until(viewer, "conversation")


@pytest.mark.parametrize("agents", [None, ["support"]])
def test_the_list_and_the_count_read_only_those_that_wait(visto, agents):
    member, plans = visto.member("lena@example.com", "editor", agents), []

    def look(tx):
        def explain(_connection, cursor, sql, parameters, *_):
            plans.append(str(cursor.connection.execute(f"EXPLAIN QUERY PLAN {sql}", parameters).fetchall()))

        access = Access(members.named(tx, member.email), visto.config)
        sa.event.listen(tx.connection, "before_cursor_execute", explain)
        lists.page(tx, access, lists.Filters(needs_person=True), Paging(25))
        lists.count_needing_person(tx, access)

    visto.store.read_now(look)
    assert ["ix_conversation_needs_person" in plan and "TEMP" not in plan for plan in plans] == [True] * 2, (
        plans
    )


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("**Yes**, see [the terms](https://example.com) & `this`", "Yes, see the terms & this"),
        ("# Steps\n- one\n- two", "Steps • one • two"),
        ("| Size | Price |\n|---|---|\n| S | 2 < 3 |", "Size · Price S · 2 < 3"),
    ],
)
def test_an_excerpt_shows_no_markdown_but_a_visitors_words_as_typed(omar, visitor, written, shown):
    visitor.say("Hello")
    path = f"/conversations/{visitor.conversation}"
    omar.post(f"{path}/messages", {"text": written})
    assert omar.get(path).json()["excerpt"]["text"] == shown
    visitor.say("2 **x** 3")
    assert omar.get(path).json()["excerpt"]["text"] == "2 **x** 3"


def test_while_a_visitor_waits_the_excerpt_is_their_words_and_not_the_notice(database, omar, visitor):
    visitor.say(asked := "My pot is cracked, I want to talk to a person")

    [waiting] = omar.get("/conversations", needs_person="true").json()["items"]
    assert waiting["excerpt"] == {"role": "visitor", "text": asked}
