"""Saying, resuming and resending."""

import pytest

from visto.db.tables import Conversation
from visto.testing import wait_until

SHIPPING = "How long does shipping take?"


def test_a_message_is_acknowledged_answered_and_followed_by_idle(database, visitor):
    frames = visitor.say(SHIPPING, id="m1").frames

    assert [(frame["type"], frame.get("role"), frame.get("seq")) for frame in frames] == [
        ("message", "visitor", 1),
        ("message", "agent", 2),
        ("idle", None, None),
    ]
    assert frames[0]["id"] == "m1"
    assert frames[1]["html"] == "<p>Shipping takes 2 to 4 working days.</p>"
    assert frames[1]["at"].endswith("Z")


def test_nothing_is_stored_before_the_first_message_yet_the_token_holds(visto, visitor):
    conversation = visitor.conversation
    assert visto.store.read_now(lambda tx: tx.get(Conversation, conversation)) is None

    assert visitor.reconnect()["conversation"] == conversation


def test_a_resent_message_is_stored_and_answered_once(database, visitor):
    visitor.say(SHIPPING, id="m1")

    again = visitor.say("Other words under the same id", id="m1")

    assert [(frame["type"], frame.get("seq"), frame.get("text")) for frame in again.frames] == [
        ("message", 1, SHIPPING),
        ("idle", None, None),
    ]
    assert visitor.reconnect()["seq"] == 2


def test_a_resent_form_files_once_even_after_its_request_ended(visitor, maya, shop):
    frame = {
        "type": "submit",
        "id": "f1",
        "action": "refund",
        "payload": {"order_id": "48213", "amount": "5"},
    }
    maya.wait_for(maya.approve(visitor.ask(frame).approval), "succeeded")
    visitor.outcome()

    assert visitor.ask(frame).messages == []
    assert len(maya.approvals()) == 1


@pytest.mark.parametrize(("after", "replayed"), [(0, [1, 2, 3, 4]), (3, [4]), (4, []), (99, [1, 2, 3, 4])])
def test_a_client_resumes_after_the_last_number_it_has(visto, visitor, after, replayed):
    visitor.say(SHIPPING)
    visitor.say("Thanks")

    again = visto.visitor(token=visitor.token, after=after)
    again.ask({"type": "language", "language": "en"})

    assert [message["seq"] for message in again.messages] == replayed


def test_the_replay_ends_with_each_unfinished_request(visto, visitor, refund, maya):
    maya.reject(visitor.submit("cancel_subscription", subscription_id="s1").approval)

    again = visto.visitor(token=visitor.token)
    again.wait_for("approval")

    assert [(frame["id"], frame["state"]) for frame in again.frames if frame["type"] == "approval"] == [
        (refund["id"], "pending")
    ]
    assert again.frames[-1]["type"] == "approval"


@pytest.mark.visto({"limits.messages_per_minute": 0})
def test_a_long_history_comes_whole_or_in_pages(visto, visitor):
    for number in range(110):
        visitor.send({"type": "message", "id": str(number), "text": "Thanks"})
    visitor.wait_for("message", seq=220)

    whole, paged = visto.visitor(token=visitor.token), visto.visitor(token=visitor.token, last=20)
    older = paged.ask({"type": "history", "before": 201}).frames[0]

    assert [message["seq"] for message in whole.messages] == [*range(1, 221)]
    assert [message["seq"] for message in paged.messages] == [*range(201, 221)]
    assert [message["seq"] for message in older["messages"]] == [*range(151, 201)]
    assert older["more"]


def test_two_tabs_see_the_same(visto, visitor):
    other = visto.visitor(token=visitor.token)

    visitor.say(SHIPPING)
    other.wait_for("message", seq=2)

    assert other.messages == visitor.messages


@pytest.mark.parametrize(
    "forge", [lambda t: "nonsense", lambda t: t[:-1], lambda t: t.split(".")[0], lambda t: "é.\0"]
)
def test_an_invalid_token_starts_a_new_conversation(visto, visitor, forge):
    visitor.say(SHIPPING)

    stranger = visto.visitor(token=forge(visitor.token))

    assert stranger.conversation != visitor.conversation
    assert stranger.welcome["seq"] == 0


def test_a_token_of_one_agent_opens_nothing_of_another(visto, visitor):
    visitor.say(SHIPPING)

    assert visto.visitor("helper", token=visitor.token).conversation != visitor.conversation


def test_a_visitor_who_left_sees_the_outcome_on_return(database, visitor, refund, maya):
    visitor.close()
    maya.wait_for(maya.approve(refund), "succeeded")

    visitor.reconnect()

    assert visitor.outcome()["approval"]["state"] == "succeeded"


def test_every_change_of_a_request_is_a_frame(database, visitor, refund, maya):
    maya.approve(refund)
    visitor.outcome()

    states = [frame["state"] for frame in visitor.frames if frame["type"] == "approval"]
    assert states == ["pending", "approved", "executing", "succeeded"]


def test_a_message_stored_before_a_stop_is_answered_after_it(visto, shop, model):
    stall = model.stall()
    visitor = visto.visitor("helper")
    visitor.send({"type": "message", "id": "m1", "text": SHIPPING})
    stall.wait_until_reached()

    visto.stop()
    model.say("Two to four days.")
    visto.clock.advance("10s")
    visto.start()
    visitor.reconnect()

    assert wait_until(lambda: visitor.messages[1:])[0]["text"] == "Two to four days."


def test_a_visitors_text_stays_text(visitor):
    echo = visitor.say("<img src=x onerror=alert(1)> **bold** [x](javascript:alert(1))\0").frames[0]

    assert echo["html"] == "<p>&lt;img src=x onerror=alert(1)&gt; **bold** [x](javascript:alert(1))\ufffd</p>"
