"""The app's manifest, and what `visto check --live` asks Slack. Neither posts anything."""

from visto.config import Config
from visto.notify import reasons
from visto.notify.queue import Undelivered
from visto.notify.slack_app.api import Api
from visto.protocol import Json

PATH = "/slack/actions"
NEEDED = ("chat:write", "users:read", "users:read.email")
FOR_CHECKING = ("channels:read", "groups:read")

_ADD_SCOPES = "Add that under OAuth & Permissions, and install the app again"
_INVITE = "Open the channel in Slack, and invite the app with /invite"


def manifest(public_url: str | None) -> Json:
    """For signed requests to that address, or else for Socket Mode."""
    address = {"request_url": public_url + PATH} if public_url else {}
    return {
        "display_information": {"name": "Visto", "description": "Approve or reject what customers ask for."},
        "features": {"bot_user": {"display_name": "Visto"}},
        "oauth_config": {"scopes": {"bot": [*NEEDED, *FOR_CHECKING]}},
        "settings": {
            "interactivity": {"is_enabled": True, **address},
            "socket_mode_enabled": not public_url,
            "token_rotation_enabled": False,
        },
    }


async def faults(config: Config, api: Api) -> dict[str, str | None]:
    """The fault, or None, of each key in visto.toml that was tried."""
    found: dict[str, str | None] = {}
    if api.settings.app_token:
        found["slack.app_token"] = await _app_token_fault(api)
    try:
        scopes = (await api.ask("auth.test")).scopes
    except Undelivered as failure:
        return found | {"slack.bot_token": reasons.in_english(failure)}
    missing = [scope for scope in NEEDED if scopes is not None and scope not in scopes]
    found["slack.bot_token"] = f"the app lacks {', '.join(missing)}. {_ADD_SCOPES}" if missing else None
    for name, agent in config.agents.items():
        if channel := agent.notify.slack_channel:
            found[f"agents.{name}.notify.slack_channel"] = await _channel_fault(api, channel)
    return found


async def _app_token_fault(api: Api) -> str | None:
    try:
        await api.socket_address()
    except Undelivered as failure:
        if failure.detail == "missing_scope":
            return "it lacks connections:write. Make an app-level token with that scope"
        return reasons.in_english(failure)
    return None


async def _channel_fault(api: Api, id: str) -> str | None:
    try:
        channel = (await api.ask("conversations.info", channel=id)).fields.get("channel") or {}
    except Undelivered as failure:
        return {
            "missing_scope": f"to check it, the app needs {' and '.join(FOR_CHECKING)}. {_ADD_SCOPES}",
            "channel_not_found": f"no channel {id}, or a private one that the app is not in. {_INVITE}",
        }.get(failure.detail or "") or reasons.in_english(failure)
    if channel.get("is_archived"):
        return f"the channel {id} is archived"
    return None if channel.get("is_member") else f"the app is not in the channel {id}. {_INVITE}"
