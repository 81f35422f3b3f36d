import json
import re
from pathlib import Path

import pytest

from tests.notify.setting import fetch
from tests.notify.slack_app.setting import CHANNEL

MANUAL = Path(__file__).parents[3] / "docs" / "slack.md"


@pytest.fixture
def check(slack, command, tmp_path):
    def run(channel=CHANNEL, **settings):
        own = {"bot_token": slack.workspace.bot_token, "app_token": slack.workspace.app_token}
        keys = own | {"api_url": f"{slack.url}/api/"} | settings
        lines = [f'slack.{key} = "{value}"' for key, value in keys.items() if value is not None]
        lines.append(f'agents.support.notify.slack_channel = "{channel}"')
        (file := tmp_path / "visto.toml").write_text("\n".join(lines))
        return command("check", "--live", "-c", file)

    return run


def test_a_working_app_passes_and_nothing_is_posted(check, slack):
    result = check()

    assert (result.exit_code, result.output.count(" works.")) == (0, 3)
    assert slack.messages == [] and slack.sockets.opened == 0


def test_each_fault_of_the_app_is_named(check, slack):
    wrong = check(bot_token="xoxb-wrong", app_token="xapp-wrong")
    assert (wrong.exit_code, wrong.output.count("does not accept the token")) == (1, 2)
    assert "-wrong" not in wrong.output

    slack.workspace.scopes.remove("users:read.email")
    slack.workspace.left.add(CHANNEL)
    said = check().output
    assert "slack.bot_token: the app lacks users:read.email" in said
    assert f"slack_channel: the app is not in the channel {CHANNEL}" in said

    slack.down()
    assert "Nothing answers at that address" in check().output


def test_slips_in_the_settings_are_named(check):
    assert "the channel's ID" in check(channel="#support").output
    assert "add signing_secret" in check(app_token=None).output
    assert "is the app_token" in check(bot_token="xapp-1").output
    assert "not empty" in check(signing_secret=" ").output
    assert "Add a [slack] section" in check(bot_token=None, app_token=None, api_url=None).output


def test_the_manifest_is_the_manuals_and_has_the_scopes_that_are_used(command, slack):
    printed = json.loads(command("slack-manifest").output)
    assert printed == json.loads(re.search(r"```json\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1])
    assert set(printed["oauth_config"]["scopes"]["bot"]) == slack.workspace.scopes

    settings = json.loads(command("slack-manifest", "--url", "https://example.com/chat/").output)["settings"]
    assert settings["interactivity"]["request_url"] == "https://example.com/chat/slack/actions"
    assert settings["socket_mode_enabled"] is False
    assert "HTTPS" in command("slack-manifest", "--url", "example.com").output


def test_the_stand_in_refuses_what_slack_refuses(slack):
    def error(method, token=slack.workspace.bot_token, **body):
        headers, body = {"Authorization": f"Bearer {token}"}, {"channel": CHANNEL} | body
        return fetch("POST", f"{slack.url}/api/{method}", json=body, headers=headers).json().get("error")

    def section(length):
        return {"type": "section", "text": {"type": "plain_text", "text": "x" * length}}

    assert error("chat.postMessage", blocks=[section(3000)]) is None
    for blocks in ([section(3001)], [section(0)], [section(1)] * 51, [{"type": "context", "elements": []}]):
        assert error("chat.postMessage", blocks=blocks) == "invalid_blocks"
    assert error("chat.postMessage", blocks=[section(3000)] * 5) == "msg_blocks_too_long"
    assert error("chat.postMessage", slack.workspace.app_token, text="Hi") == "not_allowed_token_type"
    assert error("chat.update", ts="1.2", text="Hi") == "message_not_found"
    assert error("views.open", trigger_id="none") == "invalid_trigger_id"
    assert (
        error("users.info", user=slack.user("maya@example.com").id) == "user_not_found"
    )  # It takes no JSON.
