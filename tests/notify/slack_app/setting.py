"""What the tests of the Slack app share."""

import pytest

CHANNEL = "C0123456789"
APP = {"slack.bot_token": "${SLACK_BOT_TOKEN}", "agents.support.notify.slack_channel": CHANNEL}
SIGNED = APP | {"slack.signing_secret": "${SLACK_SIGNING_SECRET}"}
SOCKET = APP | {"slack.app_token": "${SLACK_APP_TOKEN}"}
FACTS = {"action": "order_status", "pick": "{total: response.total, refunded: response.refunded}"}

on_both_transports = pytest.mark.parametrize(
    (),
    [
        pytest.param(id="signed", marks=pytest.mark.visto(SIGNED)),
        pytest.param(id="socket", marks=pytest.mark.visto(SOCKET)),
    ],
)


def trail(member, approval):
    entries = member.get("/audit", approval=approval["id"]).json()["items"]
    return [(entry["actor"], entry["event"], (entry["details"] or {}).get("via")) for entry in entries]
