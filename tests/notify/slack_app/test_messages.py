import pytest

from tests.app.conftest import other  # noqa: F401
from tests.cast.pages import Pages
from tests.notify.setting import REFUND, SLACK, WEBHOOK, ask, failed, rows, settle
from tests.notify.slack_app.setting import CHANNEL, FACTS, SIGNED
from visto.db.tables.deliveries import SlackMessage
from visto.testing import wait_until
from visto.testing.slack.limits import texts

pytestmark = pytest.mark.visto(SIGNED)

MARKUP = "<!channel> *bold* <https://example.invalid|your bank> :tada:"


def replies(slack, message):
    return wait_until(lambda: [reply.text for reply in slack.replies(message)], "a reply")


@pytest.mark.visto({f"{REFUND}.facts": FACTS, "server.time_zone": "Asia/Tokyo"})
def test_it_has_the_data_the_facts_and_the_visitors_words_as_text(visto, slack, lucia):
    lucia.say(f"I want a refund {MARKUP}")
    refund = lucia.submit("refund", order_id="48213", amount="12.50", reason=MARKUP).approval
    message = slack.message(refund)

    for shown in (
        "Amount\n€12.50",
        f"Reason\n{MARKUP}",
        "Total\n59.90",
        f"“I want a refund {MARKUP}”",
        "Lucía",
        "JST",
    ):
        assert shown in message.text
    assert (message.channel, message.body["text"]) == (CHANNEL, "Approval needed: Refund")
    *plain, link = texts(message.body["blocks"])
    assert link["text"] == f"*<{visto.url}/inbox/approvals/{refund['id']}|Open the request>*"
    assert all(
        (text["type"], text["emoji"]) == ("plain_text", False) and "<" not in text["text"] for text in plain
    )


@pytest.mark.visto({f"{REFUND}.facts": FACTS, "agents.support.languages": ["de"]})
def test_the_record_is_worded_as_in_the_inbox_and_a_second_request_on_it_is_marked(visto, slack, maya, shop):
    warning = "Datensatz ist offen"
    first = slack.message(refund := ask(visto, 1))
    assert "Erstattet\n0,00" in first.text and warning not in first.text
    second = ask(visto, 2)
    assert warning in slack.message(second).text

    maya.reject(refund["id"]), maya.reject(second["id"])
    assert warning not in slack.message(ask(visto, 3)).text


def test_an_outside_agent_is_named_and_its_note_is_marked_as_a_claim(visto, slack, as_maya, omar, shop):
    bot = visto.mcp("support", name="Ticket agent", member=omar)
    filed = bot.call("refund", order_id="48213", amount=12.5, visto_note=MARKUP)
    message = slack.message(filed["request"])
    for shown in "Outside agent: Ticket agent", f"not checked\n{MARKUP}", "a token of omar@example.com.":
        assert shown in message.text
    assert "Filed by" not in message.text
    assert "isitor" not in message.text and "<!channel>" not in repr(message.body)
    as_maya.approve(message)
    assert bot.outcome(filed)["state"] == "succeeded"

    visto.reload({f"{REFUND}.params.iban": {"type": "string", "sensitive": True}})
    secret = bot.call("refund", order_id="48213", amount=1, iban="ES9121000418", visto_note="ES91 then 2100")
    assert "ES91" not in slack.message(secret["request"]).text

    visto.clock.advance("25h")
    again = omar.post(f"/approvals/{secret['request']}/file-again").json()
    assert "Filed by omar@example.com." in slack.message(again["id"]).text


@pytest.mark.visto({f"{REFUND}.facts": {"action": "order_status", "pick": "response"}})
@pytest.mark.parametrize(
    ("count", "value", "is_whole"),
    [(30, "é" * 80, True), (100, "&" * 15, False), (1, "\u202e005", False)],
    ids=["large", "huge", "reversed"],
)
def test_a_large_record_stays_within_slacks_limits(visto, slack, shop, count, value, is_whole):
    shop.orders["48213"] |= {f"note_{number}": value for number in range(count)}

    assert bool(slack.message(ask(visto)).buttons) is is_whole


@pytest.mark.parametrize("language", ["es", "de", "fr", "it"])
def test_no_translation_is_cut(visto, slack, as_maya, maya, shop, language):
    visto.reload({"agents.support.languages": [language]})
    slack.message(refund := ask(visto))
    maya.edit(refund, order_id="48213", amount="400")
    dialog = as_maya.dialog(as_maya.press(message := slack.message(refund, "400,00"), "reject"))

    assert "…" not in repr([dialog, message.body])
    assert "Approv" not in message.body["text"].replace("Approvazione", "")


@pytest.mark.visto(WEBHOOK, SLACK)
def test_an_edit_is_no_webhook_event_and_keeps_the_reminder(visto, slack, maya, refund):
    message = slack.message(refund)
    maya.edit(refund, order_id="48213", amount="5")
    slack.message(refund, "€5.00")
    visto.clock.advance("21h")

    assert replies(slack, message) == ["About to expire: Refund"]
    slack.wait_for("POST /support", 2)
    assert [call.body["type"] for call in visto.webhooks.calls] == ["action_approval.requested"]
    visto.clock.advance("4h")
    assert not slack.message(refund, "Expired: Refund").buttons


def test_it_follows_a_withdrawal_a_refusal_and_a_pause(visto, slack, maya, visitor, refund, shop):
    refused, paused = ask(visto, 2), ask(visto, 3)
    slack.message(paused)
    visitor.withdraw(refund)
    assert not slack.message(refund, "Withdrawn: Refund").buttons

    shop.fail("POST /refunds", 422)
    maya.approve(refused)
    assert replies(slack, slack.message(refused, "The target refused it.")) == ["Failed: Refund"]

    shop.hang_up("POST /refunds")
    maya.approve(paused)
    assert replies(slack, slack.message(paused, "may or may not")) == ["Needs attention: Refund"]
    maya.resolve(paused, "succeeded")
    assert slack.message(paused, "Carried out")


def test_it_catches_up_after_an_outage_a_restart_and_a_429(database, visto, slack, maya, refund):
    slack.message(refund)
    settle(visto)
    slack.down()
    maya.edit(refund, order_id="48213", amount="5")
    failed(maya, cause="unreachable", about="changed")
    maya.wait_for(maya.approve(refund["id"]), "succeeded")
    settle(visto)
    visto.restart()
    slack.rate_limit("chat.update", 600)
    slack.up()
    visto.clock.advance("1m")
    failed(maya, detail="HTTP 429")
    assert len(slack.calls_to("/api/chat.update")) == 1

    visto.clock.advance("11m")
    settle(visto)
    assert {call.body["text"] for call in slack.calls_to("/api/chat.update")} == {"Carried out: Refund"}
    assert "€5.00" in slack.message(refund, "Carried out").text
    assert (len(slack.messages), maya.get("/deliveries").json()["items"]) == (1, [])


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_two_nodes_post_once_and_decide_once(database, visto, other, slack, as_maya, refund, shop):  # noqa: F811
    posting = slack.stall("/api/chat.update")
    press = as_maya.press(slack.message(refund), "approve")
    slack.request_url = f"{other.url}/slack/actions"
    slack.deliver(press)
    posting.wait_until_reached()
    shop.wait_for("POST /refunds")
    posting.release()

    slack.message(refund, "Carried out")
    settle(visto)
    assert ["Carried out" in message.text for message in slack.messages] == [True]
    assert (len(shop.refunds), as_maya.told) == (1, [])


def test_a_post_whose_answer_was_lost_is_updated_once_it_is_pressed(visto, slack, as_maya, maya, shop):
    slack.hang_up("/api/chat.postMessage")
    failed(maya, approval=ask(visto)["id"])
    visto.clock.advance("10s")
    settle(visto)
    lost, _ = slack.messages
    as_maya.approve(lost)

    wait_until(lambda: ["Carried out" in message.text for message in slack.messages] == [True, True])


def test_a_message_that_someone_deleted_raises_no_alarm(visto, slack, maya, refund):
    slack.delete(slack.message(refund))
    maya.reject(refund)
    settle(visto)

    assert slack.messages == maya.get("/deliveries").json()["items"] == []


def test_a_visitor_who_needs_a_person_is_posted_and_an_erasure_clears_all(
    database, visto, slack, maya, lucia
):
    lucia.submit("refund", order_id="48213", amount="12.50")
    lucia.say("I want to talk to a person")
    assert "Lucía" in slack.message(saying="needs a person").text
    ask(visto, 7)
    kept = slack.message(saying="€7.00")

    assert maya.http.delete(f"/conversations/{lucia.conversation}").status_code == 204
    erased = "This conversation has been erased in Visto."
    wait_until(lambda: [message.text for message in slack.messages] == [erased, erased, kept.text])
    settle(visto)
    assert [row.ts for row in rows(visto, SlackMessage)] == [kept.ts]


def test_a_message_that_is_on_its_way_during_an_erasure_is_cleared_too(database, slack, maya, visitor):
    posting = slack.stall("/api/chat.postMessage")
    visitor.submit("refund", order_id="48213", amount="12.50")
    posting.wait_until_reached()
    maya.http.delete(f"/conversations/{visitor.conversation}")
    posting.release()

    assert slack.message(saying="has been erased")


def test_what_could_not_be_cleared_is_listed_with_its_address(visto, slack, maya, visitor, refund):
    message = slack.message(refund)
    slack.workspace.archived.add(CHANNEL)
    maya.http.delete(f"/conversations/{visitor.conversation}")
    left = failed(maya, about="erased", state="failed", detail="is_archived")
    assert left["slack_message"] == f"https://slack.com/archives/{CHANNEL}/p{message.ts.replace('.', '')}"
    page = Pages(visto.url).sign_in(maya).get("/deliveries").text
    assert left["slack_message"] in page and "The channel is archived." in page

    slack.workspace.archived.clear()
    maya.post(f"/deliveries/{left['id']}/retry")
    assert slack.message(saying="has been erased")


def test_requests_arrive_once_the_app_is_invited(visto, slack, maya, shop):
    slack.workspace.left.add(CHANNEL)
    refund = ask(visto)
    failed(maya, state="retrying", detail="not_in_channel", recipient=CHANNEL)
    slack.workspace.left.clear()
    visto.clock.advance("10s")

    assert slack.message(refund).buttons
