from datetime import date

import pytest

from visto.reports.insights import Day, Outcome
from visto.web.inbox.insights.pages import chart


def ask(visitor, amount):
    return visitor.submit("refund", order_id="48213", amount=amount).approval


def test_a_story_adds_up(database, visto, omar, visitor, shop):
    paid, declined, paused = (ask(visitor, amount) for amount in "123")
    visitor.submit("refund", order_id="48213", amount="1")
    omar.wait_for(visitor.submit("add_note", order_id="48213", text="By rule").approval, "succeeded")
    visto.clock.advance("1h")
    omar.wait_for(omar.approve(paid), "succeeded")
    visto.clock.advance("1h")
    omar.reject(declined)
    visto.clock.advance("4h")
    shop.hang_up("POST /refunds")
    omar.wait_for(omar.approve(paused), "paused")
    visto.clock.advance("3h")
    omar.resolve(paused, "failed")
    visitor.withdraw(ask(visitor, "4"))
    ask(visitor, "5")
    visto.clock.advance("3d")
    ask(visitor, "6")

    figures = omar.get("/insights").json()
    ended = dict.fromkeys(("failed", "rejected", "expired", "withdrawn", "unfinished"), 1)
    assert figures["outcomes"] == {"succeeded": 2, **ended}
    assert (figures["requests"], figures["duplicates"], figures["pauses"]) == (7, 1, 1)
    hours = {"count": 3, "median_seconds": 2 * 3600, "p90_seconds": 6 * 3600}
    assert figures["to_decide"] == pytest.approx(hours, rel=0.02)
    assert figures["to_resolve"]["median_seconds"] == pytest.approx(3 * 3600, rel=0.02)
    assert (len(figures["days"]), figures["days"][-1]["day"]) == (30, str(visto.clock().date()))
    lately = omar.get("/insights", days=2).json()
    assert (lately["requests"], lately["to_decide"]["median_seconds"]) == (1, None)


def test_unanswered_questions_are_grouped_and_hide_credentials(database, visto, omar, visitor):
    for text in ("Do you sell xylophones?", "Zebra quartz password: hunter22", "do you sell XYLOPHONES"):
        visitor.say(text)
    figures = omar.get("/insights").json()
    assert figures["unanswered"] == 3
    assert [(question["text"], question["times"]) for question in figures["questions"]] == [
        ("do you sell XYLOPHONES", 2),
        ("Zebra quartz password: Hidden", 1),
    ]


def test_a_limited_member_counts_only_their_agents(visto, omar, visitor, refund):
    visitor.say("Do you sell xylophones?")
    limited = visto.member("lim@example.com", "editor", ["helper"])
    for answer, count in [
        (omar.get("/insights", agent="support"), 1),
        (omar.get("/insights", agent="helper"), 0),
        (limited.get("/insights"), 0),
    ]:
        assert (answer.json()["requests"], len(answer.json()["questions"])) == (count, count)
    assert limited.get("/insights", agent="support").status_code == 404


def test_bars_stack_from_the_bottom_under_round_lines():
    drawn = chart([Day(day=date(2026, 1, 1), outcomes={Outcome.SUCCEEDED: 10, Outcome.FAILED: 5})])
    assert drawn.lines == {0: 100, 5: 75, 10: 50, 15: 25, 20: 0}
    assert drawn.bars[0].parts == [(Outcome.SUCCEEDED, 50, 50), (Outcome.FAILED, 25, 25)]


def test_chats_are_counted_with_those_that_needed_no_person(database, visto, omar):
    visto.visitor("support").say("Hello")
    visto.clock.advance("8d")
    alone, asking, joined = (visto.visitor("support") for _ in range(3))
    for visitor, text in (alone, "Hello"), (asking, "Talk to a person"), (joined, "Hello"):
        visitor.say(text)
    omar.post(f"/conversations/{joined.conversation}/messages", {"text": "Can I help?"})
    for visitor in asking, joined:
        omar.post(f"/conversations/{visitor.conversation}/close")
    for query, expected in ({"days": 7}, (3, 1)), ({}, (4, 2)), ({"agent": "helper"}, (0, 0)):
        figures = omar.get("/insights", **query).json()
        assert (figures["conversations"], figures["without_person"]) == expected


def test_the_tokens_of_every_step_add_up(database, visto, omar, shop, model):
    model.call("order_status", order_id="48213").say("It is on its way.").say("Bye.")
    visitor = visto.visitor("helper")
    visitor.say("Where is order 48213?")
    assert visitor.say("Thanks").messages[0]["rateable"]
    figures = omar.get("/insights").json()
    assert (figures["input_tokens"], figures["output_tokens"]) == (3, 3)  # The stand-in counts one of each.
