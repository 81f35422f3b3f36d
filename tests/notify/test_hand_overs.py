"""A visitor asks for a person, and the team hears of it."""

from collections import Counter

import pytest
from standardwebhooks import Webhook

from tests.notify.setting import MAIL, NO_LIMITS, SECRET, SLACK, WEBHOOK, ask, change, failed, links, settle
from visto.testing import wait_until

pytestmark = pytest.mark.visto(MAIL, SLACK, WEBHOOK)


def ask_for_a_person(visitor):
    return visitor.say("I want to talk to a person")


def told(visto):
    """How many mails, Slack messages and webhooks have gone out."""
    settle(visto)
    return len(visto.mail.messages), len(visto.slack.calls), len(visto.webhooks.calls)


def waiting(member):
    return [item["id"] for item in member.get("/conversations", needs_person="true").json()["items"]]


def test_the_team_is_told_on_every_route(database, visto, maya, lucia, visitor):
    visitor.say("Hello")
    ask_for_a_person(lucia)
    assert told(visto) == (1, 1, 1)

    page = f"{visto.url}/inbox/conversations/{lucia.conversation}"
    mail, [call] = visto.mail.wait_for(maya.email), visto.webhooks.calls
    assert (mail.subject, links(mail)[0]) == ("A visitor of Ana needs a person", page)
    assert "Verified: Lucía · lucia@example.com" in mail.text
    assert page in visto.slack.calls[0].content.decode()
    event = Webhook(SECRET).verify(call.content, dict(call.headers))
    shown = maya.get(f"/conversations/{lucia.conversation}").json()
    assert event["type"] == "conversation.needs_person"
    assert event["data"].keys() == shown.keys()
    assert all(event["data"][key] == shown[key] for key in ("id", "visitor", "status", "needs_person"))
    assert waiting(maya) == [lucia.conversation]


@pytest.mark.parametrize("answer", ["hand-back", "close"])
def test_it_is_told_once_for_each_hand_over(visto, maya, visitor, answer):
    ask_for_a_person(visitor)
    ask_for_a_person(visitor)
    assert told(visto) == (1, 1, 1)
    maya.post(f"/conversations/{visitor.conversation}/{answer}")
    assert waiting(maya) == []
    ask_for_a_person(visitor)
    assert told(visto) == (2, 2, 2)


def test_a_visitor_who_got_no_answer_reaches_it_again_the_next_day(visto, maya, visitor):
    ask_for_a_person(visitor)
    assert told(visto) == (1, 1, 1)
    visto.clock.advance("1d")
    ask_for_a_person(visitor)
    assert told(visto) == (2, 2, 2)


@pytest.mark.visto({"agents.support.hours": {"mon": "09:00-18:00", "tue": "09:00-18:00"}})
def test_a_visitor_who_answers_after_the_member_has_gone_needs_a_person_again(database, visto, maya, visitor):
    def reply(text):
        maya.post(f"/conversations/{visitor.conversation}/messages", {"text": text}).raise_for_status()
        visitor.wait_for("message", text=text)

    visto.clock.advance_to("mon 17:40")
    visitor.say("Hello")
    reply("Which order?")
    visto.clock.advance("14m")
    assert visitor.say("One moment").text == ""
    assert (waiting(maya), told(visto)) == ([], (0, 0, 0))

    visto.clock.advance("3h")
    assert "You can expect an answer from Tuesday" in visitor.say("It is 48213").text
    assert visitor.say("I want a refund").text == ""
    assert (waiting(maya), told(visto)) == ([visitor.conversation], (1, 1, 1))
    assert visto.webhooks.calls[0].body["data"]["taken_by"] == maya.email

    reply("Thank you")
    assert waiting(maya) == []


def test_a_late_thanks_needs_nobody_unless_it_may_say_more(visto, maya):
    maya.http.patch("/me", json={"name": "Maya Ortiz"}).raise_for_status()
    done, asked = "It is refunded.", "Shall I refund it?"
    cases = {
        (done, "thanks"): False,
        (done, "Ok, thank you so much, Maya! 🙏"): False,
        (done, "Muchas gracias"): False,
        ("Anything else?", "No thanks, bye"): False,
        (asked, "ok thanks"): True,
        (asked, "Yes, thanks"): True,
        (done, "Thanks, but it has not arrived"): True,
        (done, "Hello? Thanks"): True,
        (done, "hello"): True,
    }
    visitors = {case: visto.visitor() for case in cases}
    for (reply, _), visitor in visitors.items():
        visitor.say("Hello")
        maya.post(f"/conversations/{visitor.conversation}/messages", {"text": reply}).raise_for_status()
        visitor.wait_for("message", text=reply)
    visto.clock.advance("1h")
    is_told = {case: bool(visitor.say(case[1]).text) for case, visitor in visitors.items()}
    assert is_told == cases
    assert {*waiting(maya)} == {visitors[case].conversation for case in cases if cases[case]}

    assert "The team has been told" in visitors[done, "thanks"].say("When will it arrive?").text


def test_a_waiting_request_neither_counts_as_a_hand_over_nor_hides_one(visto, maya, visitor, refund):
    assert (waiting(maya), told(visto)) == ([], (1, 1, 1))
    ask_for_a_person(visitor)
    assert (waiting(maya), told(visto)) == ([visitor.conversation], (2, 2, 2))


@pytest.mark.visto({"roles.bot.permissions": ["reply"], "roles.desk.permissions": ["read", "reply"]})
def test_only_those_who_can_answer_are_mailed(visto, omar, vera, visitor):
    visto.member("bot@example.com", "bot")
    visto.member("hal@example.com", "owner", ["helper"])
    change(visto, omar, wants_mail=False)
    change(visto, visto.member("dora@example.com", "desk"), language="de")
    ask_for_a_person(visitor)
    settle(visto)
    assert [(mail.to, mail.subject) for mail in visto.mail.messages] == [
        (["dora@example.com"], "Im Chat mit Ana wird eine Person gebraucht")
    ]


def test_the_playground_and_a_temporary_chat_alarm_nobody_and_say_so(visto, maya):
    trying = visto.visitor("support", playground=maya.post("/agents/support/playground").json()["ticket"])
    temporary = visto.visitor("support", temporary=True)
    for visitor, said in ((trying, "In the playground, nobody is"), (temporary, "never reaches the team")):
        ask_for_a_person(visitor)
        wait_until(lambda visitor=visitor, said=said: said in str(visitor.messages))
    assert (waiting(maya), told(visto)) == ([], (0, 0, 0))


def test_a_late_mail_is_dropped_once_someone_has_replied(visto, maya, visitor):
    visto.mail.down()
    ask_for_a_person(visitor)
    failed(maya, about="needs_person", route="mail")
    maya.post(f"/conversations/{visitor.conversation}/messages", {"text": "Here I am"})
    visto.mail.up()
    visto.clock.advance("1m")
    assert (waiting(maya), told(visto)) == ([], (0, 1, 1))


@pytest.mark.visto(NO_LIMITS)
def test_a_flood_brings_thirty_mails_and_a_summary_and_hides_no_request(visto, maya, shop):
    visto.restart({"agents.support.notify.slack": None})
    for _ in range(33):
        ask_for_a_person(visto.visitor("support"))
    ask(visto)
    settle(visto)
    kinds = Counter(mail.subject.split()[0] for mail in visto.mail.messages)
    assert kinds == {"A": 30, "Many": 1, "Approval": 1}
