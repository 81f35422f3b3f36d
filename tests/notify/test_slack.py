import html
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.notify.setting import SLACK, ask, failed, rows, settle
from visto.db.tables import Delivery, Lane
from visto.i18n import words
from visto.notify import slack
from visto.notify.notification import Link, Notification
from visto.testing import Response

pytestmark = pytest.mark.visto(SLACK)


def texts(message):
    for block in message["blocks"]:
        yield from [block["text"]] if "text" in block else block.get("fields") or block["elements"]


def test_a_visitors_words_are_escaped_plain_text(visto):
    refund = ask(visto, reason="<!channel> & <https://example.invalid|*your bank*>")
    message = visto.slack.wait_for("POST /support").body

    assert message["text"] == "Approval needed: Refund"
    assert (message["unfurl_links"], message["unfurl_media"]) == (False, False)
    plain = [text["text"] for text in texts(message) if text["type"] == "plain_text"]
    assert "Reason\n&lt;!channel&gt; &amp; &lt;https://example.invalid|*your bank*&gt;" in plain
    assert [text["text"] for text in texts(message) if text["type"] == "mrkdwn"] == [
        f"*<{visto.url}/inbox/approvals/{refund['id']}|Open the request>*"
    ]


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.text("a&<>é", min_size=1, max_size=7), st.integers(1, 900), st.integers(0, 20))
def test_slacks_limits_hold_after_escaping(piece, times, fields):
    text = piece * times
    rows, link = [(text, text)], Link("Open", "https://example.invalid")
    message = slack.message(Notification(words("en"), text, text, [text], [text], rows * fields, rows, link))

    assert len(message["blocks"][0]["text"]["text"]) <= 150
    for block in message["blocks"]:
        assert len(block.get("fields", ())) <= 10
        assert all(len(field["text"]) <= 2000 for field in block.get("fields", ()))
    for shown in [*texts(message)][:-1]:
        assert len(shown["text"]) <= 3000
        assert html.escape(html.unescape(shown["text"]), quote=False) == shown["text"]


@pytest.mark.visto({"agents.support.languages": ["fr", "en"]})
def test_pauses_and_reminders_are_posted_in_the_agents_first_language(visto, maya, shop, refund):
    ask(visto, 1)
    settle(visto)
    shop.hang_up("POST /refunds")
    maya.wait_for(maya.approve(refund), "paused")
    visto.clock.advance("21h")
    visto.slack.wait_for(count=4)
    assert sorted(call.body["text"].split()[0] for call in visto.slack.calls[2:]) == ["Expire", "À"]


def test_messages_are_a_second_apart(visto):
    for amount in (1, 2, 3):
        ask(visto, amount)
    settle(visto)
    first, second, third = sorted(row.tried_at for row in rows(visto, Delivery))
    assert min(second - first, third - second) >= timedelta(seconds=1)


def test_retry_after_holds_the_whole_lane(visto, maya):
    visto.slack.on("*", Response(429, b"rate_limited", {"Retry-After": "600"}))
    ask(visto, 1)
    failed(maya, state="retrying", detail="HTTP 429 rate_limited")
    assert rows(visto, Lane)[0].free_at > visto.clock() + timedelta(minutes=8)
    visto.slack.on("*", Response(200, b"ok"))
    ask(visto, 2)
    visto.clock.advance("10m")
    settle(visto)
    assert len(visto.slack.calls) == 3


def test_a_revoked_hook_fails_at_once_and_its_path_is_never_shown(visto, maya, caplog):
    visto.slack.fail(status=404, body=b"no_service")
    ask(visto)
    item = failed(maya, state="failed", detail="HTTP 404 no_service")
    assert item["recipient"] == visto.slack.url.removeprefix("http://")
    assert "no_service" in caplog.text
    assert "/support" not in caplog.text + repr(rows(visto, Delivery))
