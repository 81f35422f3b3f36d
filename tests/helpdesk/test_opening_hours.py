"""A team in Madrid that is in on weekdays from nine to six."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from visto.testing import wait_until

MADRID = ZoneInfo("Europe/Madrid")
WEEK = dict.fromkeys(("mon", "tue", "wed", "thu", "fri"), "9:00-18:00")
AWAY = "The team is away right now. You can expect an answer from Monday"

pytestmark = pytest.mark.visto(
    {"server.time_zone": "Europe/Madrid", "agents.support.hours": WEEK, "agents.helper.hours": WEEK}
)


def go_to_friday(visto, hour):
    """Gives the Monday after it."""
    return visto.clock.advance_to(f"fri {hour}:00").date() + timedelta(days=3)


def deadline(member, request):
    return datetime.fromisoformat(member.approval(request)["expires_at"])


def test_a_request_from_friday_night_waits_until_monday_at_one(database, visto, maya, visitor):
    monday = go_to_friday(visto, 20)
    turn = visitor.submit("refund", order_id="48213", amount="1")
    assert AWAY in turn.text
    assert AWAY in visitor.say("What is the status of my refund?").text
    assert deadline(maya, turn.approval) == datetime.combine(monday, time(13), MADRID)

    visto.clock.advance(deadline(maya, turn.approval) - visto.clock() - timedelta(minutes=5))
    maya.edit(turn.approval, amount="2")
    assert deadline(maya, turn.approval) == datetime.combine(monday, time(13), MADRID)
    visto.clock.advance("6m")
    assert visitor.outcome()["approval"]["state"] == "expired"


def test_within_hours_nobody_is_told_to_wait(visto, maya, visitor):
    go_to_friday(visto, 10)
    turn = visitor.submit("refund", order_id="48213", amount="1")
    assert "away" not in turn.text + visitor.say("I want to talk to a person").text
    created_at = datetime.fromisoformat(maya.approval(turn.approval)["created_at"])
    assert deadline(maya, turn.approval) == created_at + timedelta(days=1)


@pytest.mark.visto({"agents.helper.actions.refund.confirm": True})
def test_the_four_hours_begin_when_the_visitor_confirms(visto, maya, shop, model):
    monday = go_to_friday(visto, 10)
    model.call("refund", order_id="48213", amount=12.5).say("Please confirm.")
    visitor = visto.visitor("helper")
    asked = visitor.say("I want a refund of 12.50 for order 48213")
    visto.clock.advance("10h")
    assert AWAY in visitor.confirm(asked.approval).text
    assert deadline(maya, asked.approval) == datetime.combine(monday, time(13), MADRID)


def test_a_request_that_returns_to_the_team_gets_four_open_hours_again(visto, maya, visitor, shop):
    monday = go_to_friday(visto, 10)
    request = visitor.submit("refund", order_id="48213", amount="1").approval
    shop.down()
    maya.approve(request)
    visitor.wait_for("approval", state="executing")
    wait_until(lambda: maya.approval(request)["state"] == "approved")
    visto.clock.advance("30h")
    maya.wait_for(request, "pending")
    assert deadline(maya, request) == datetime.combine(monday, time(13), MADRID)


def test_whoever_asks_for_a_person_at_night_is_told_when_in_their_language(visto):
    go_to_friday(visto, 20)
    visitor = visto.visitor(languages=["de"])
    for text in "Ich möchte mit einem Menschen sprechen", "Hallo?":
        answer = visitor.say(text).text
        assert "Montag" in answer
        assert "09:00 Uhr (Madrid, UTC+" in answer


@pytest.mark.parametrize(("hour", "team"), [(10, "The team is in now."), (20, "away, and back on Monday")])
def test_the_model_knows_the_time_and_whether_the_team_is_in(visto, model, hour, team):
    go_to_friday(visto, hour)
    model.say("On weekdays.")
    visto.visitor("helper").say("When are you open?")
    prompt = str(model.prompts[-1])
    assert "Today is Friday" in prompt
    assert f"the time is {hour}:00 in Europe/Madrid" in prompt
    assert team in prompt
