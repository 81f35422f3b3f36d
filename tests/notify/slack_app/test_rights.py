from dataclasses import replace

import pytest

from tests.notify.setting import REFUND, ask, settle
from tests.notify.slack_app.setting import SIGNED, trail
from visto.notify.slack_app.interactions import Seen
from visto.testing import photo

pytestmark = pytest.mark.visto(SIGNED)


def with_buttons_for(approval, message):
    """The message as if it offered that request, as one from an older configuration might."""
    value = Seen(approval["id"], approval["version"], False).text
    buttons = [{"type": "button", "action_id": name, "value": value} for name in ("approve", "reject")]
    return replace(message, body=message.body | {"blocks": [{"type": "actions", "elements": buttons}]})


def test_whoever_may_not_decide_is_told_why_in_private(visto, slack, maya, omar, vera, refund):
    limited = visto.member("hal@example.com", "owner", agents=["helper"])
    assert maya.http.delete(f"/members/{omar.get('/me').json()['id']}").status_code == 204
    people = [
        (slack.user("nobody@example.com"), "No member of Visto"),
        (slack.user(omar.email), "No member of Visto"),
        (slack.user(visto.member("kim@example.com").email.replace("k", "\N{KELVIN SIGN}")), "No member of"),
        (slack.user(vera.email), "Your role"),
        (slack.user(limited.email), "you cannot see it"),
        (slack.user(maya.email, confirmed=False), "Confirm your email"),
        (slack.user(maya.email, outsider=True), "Only people in this Slack workspace"),
        (slack.user(maya.email, deleted=True), "Only people in this Slack workspace"),
        (slack.user(maya.email, profile={}), "users:read.email"),
    ]
    message = slack.message(refund)

    for person, why in people:
        person.approve(message), person.press(message, "reject")
        assert why in person.wait_until_told(1) and why in person.wait_until_told(2)
    settle(visto)
    assert maya.approval(refund)["state"] == "pending"
    assert [*slack.workspace.posted.values()] == [message]


def test_a_member_who_is_removed_with_the_dialog_open_rejects_nothing(slack, as_omar, maya, omar, refund):
    dialog = as_omar.dialog(as_omar.press(slack.message(refund), "reject"))
    maya.http.delete(f"/members/{omar.get('/me').json()['id']}")

    assert "No member of Visto" in as_omar.submit(dialog)
    assert maya.approval(refund)["state"] == "pending"


def test_a_press_covers_only_the_version_that_was_shown(slack, as_omar, maya, refund, shop):
    first = slack.message(refund)
    maya.edit(refund, order_id="48213", amount="400")
    as_omar.approve(first)
    assert "has changed since you saw it" in as_omar.wait_until_told()

    second = slack.message(refund, "Amount (before: €12.50)\n€400.00")
    assert "Edited by maya@example.com." in second.text
    assert "confirm" in second.buttons["approve"] and "confirm" not in first.buttons["approve"]
    as_omar.approve(second)
    maya.wait_for(refund, "succeeded")
    assert [one["amount"] for one in shop.refunds] == [400]


def test_a_late_press_learns_who_was_first_in_the_members_language(slack, as_omar, maya, omar, refund):
    message = slack.message(refund)
    maya.reject(refund)
    omar.http.patch("/me", json={"language": "de"}).raise_for_status()
    as_omar.approve(message)

    assert as_omar.wait_until_told().startswith("maya@example.com hat das bereits abgelehnt.")


@pytest.mark.visto({f"{REFUND}.second_approval": True})
def test_two_members_approve_and_the_message_says_who_is_awaited(
    database, slack, as_maya, as_omar, maya, refund
):
    as_maya.approve(slack.message(refund, "Two members must approve this."))
    half = slack.message(refund, "Second approval needed")
    assert "Approved by maya@example.com." in half.text and "Can approve: omar@example.com" in half.text

    as_maya.approve(half)
    assert "Another member must approve it too" in as_maya.wait_until_told()
    assert slack.wait_for("/api/chat.postMessage", 2).body["thread_ts"] == half.ts
    as_omar.approve(half)
    assert "Approved by maya@example.com and omar@example.com." in slack.message(refund, "Carried out").text
    assert [step[1] for step in trail(maya, refund) if step[2] == "slack"] == ["first_approval", "approved"]


def test_a_ready_reason_reaches_the_visitor_in_their_language(visto, slack, as_maya, shop):
    visitor = visto.visitor("support", languages=["es"])
    refund = visitor.submit("refund", order_id="48213", amount="1").approval
    dialog = as_maya.dialog(as_maya.press(slack.message(refund), "reject"))
    as_maya.submit(dialog, option="The deadline for this has passed.")

    assert "plazo" in visitor.outcome(refund)["text"]


@pytest.mark.visto(
    {
        f"{REFUND}.params.iban": {"type": "string", "required": False, "sensitive": True},
        f"{REFUND}.params.pin": {"type": "string", "required": False},
        f"{REFUND}.params.photos": {"type": "list", "of": {"type": "file"}, "required": False},
    }
)
def test_what_slack_does_not_show_in_full_is_decided_in_the_inbox(visto, slack, as_maya, maya, visitor):
    visitor.say("Pay it to ES91-2100 then 0418")
    lacking = [
        (visitor.submit("refund", order_id="48213", amount="1", iban="ES9121000418").approval, "hidden"),
        (
            visitor.submit("refund", order_id="48213", amount="2", photos=[visitor.upload(photo())]).approval,
            "file",
        ),
        (ask(visto, 3, pin="90210x"), "hidden"),
        (ask(visto, 4, reason="&" * 400), "shortened"),
    ]
    for number, (refund, why) in enumerate(lacking, 1):
        message = slack.message(refund, "can only be decided in the inbox")
        assert why in message.text and not message.buttons
        as_maya.approve(with_buttons_for(maya.approval(refund), message))
        assert why in as_maya.wait_until_told(number)

    assert {one["state"] for one in maya.approvals()} == {"pending"}
    assert not any(hidden in repr(slack.calls) for hidden in ("ES91", "90210x"))
    assert slack.message(ask(visto, 6, reason="Two\nlines, " + "long " * 150)).buttons


def test_the_playground_and_other_agents_stay_out_of_slack(visto, slack, as_maya, maya, model, refund):
    message = slack.message(refund)
    trying = visto.visitor("support", playground=maya.post("/agents/support/playground").json()["ticket"])
    tried = trying.submit("refund", order_id="48213", amount="1").approval
    model.call("refund", order_id="48213", amount=2).say("Asked.")
    other = visto.visitor("helper").say("Refund 2 of 48213").approval
    settle(visto)
    assert slack.messages == [message]

    for number, unposted in enumerate((tried, other), 1):
        as_maya.approve(with_buttons_for(maya.approval(unposted), message))
        assert "does not exist" in as_maya.wait_until_told(number)


def test_taking_the_channel_away_ends_deciding_there(visto, slack, as_maya, refund):
    message = slack.message(refund)
    visto.reload({"agents.support.notify.slack_channel": None})
    as_maya.approve(message)

    assert "no longer decided in Slack" in as_maya.wait_until_told()
    assert not slack.message(refund, "no longer decided in Slack").buttons


def test_a_member_is_told_even_when_the_token_has_been_revoked(slack, as_maya, maya, refund):
    message = slack.message(refund)
    slack.workspace.bot_token = "xoxb-another"
    as_maya.approve(message)

    assert "Nothing was done" in as_maya.wait_until_told()
    assert maya.approval(refund)["state"] == "pending"
