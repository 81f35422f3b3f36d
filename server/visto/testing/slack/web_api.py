"""The methods of Slack's Web API that Visto calls, and what they keep."""

import html
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from threading import Lock
from time import monotonic

from visto.testing.http import Call, Response
from visto.testing.slack import limits
from visto.testing.slack.limits import Json
from visto.testing.slack.sockets import Sockets

TEAM = "T0STANDIN"
TRIGGER_SECONDS = 3


@dataclass(frozen=True)
class SlackMessage:
    """A message as it was when it was read. A press on it covers what it showed then."""

    channel: str
    ts: str
    body: Json
    thread_ts: str | None = None

    @property
    def text(self) -> str:
        """All that it shows, apart from its buttons."""
        shown = [text["text"] for text in limits.texts(self.body.get("blocks"))] or [self.body["text"]]
        return html.unescape("\n".join(shown))

    @property
    def buttons(self) -> dict[str, Json]:
        """By `action_id`."""
        rows = [block for block in self.body.get("blocks", ()) if block["type"] == "actions"]
        return {button["action_id"]: button for row in rows for button in row["elements"]}

    def __repr__(self) -> str:
        return f"SlackMessage({self.text!r}, buttons={[*self.buttons]})"


class Refusal(Exception):
    """Its argument is Slack's word for the error."""


class WebApi:
    bot_token, app_token = "xoxb-stand-in", "xapp-stand-in"

    def __init__(self) -> None:
        self.scopes = {"chat:write", "users:read", "users:read.email", "channels:read", "groups:read"}
        self.left: set[str] = set()
        """The channels that the app is not in."""
        self.archived: set[str] = set()
        self.posted: dict[str, SlackMessage] = {}
        self.users: dict[str, Json] = {}
        self.private: defaultdict[str, list[str]] = defaultdict(list)
        self.triggers: dict[str, float] = {}
        self.views: dict[str, Json] = {}
        """By the trigger that opened them."""
        self.sockets = Sockets()
        self._numbers, self._lock = count(1), Lock()
        self._methods: dict[str, tuple[str | None, Callable[[Json], Json]]] = {
            "auth.test": (None, lambda _: {"team_id": TEAM, "user_id": "U0VISTO", "bot_id": "B0VISTO"}),
            "apps.connections.open": (None, lambda _: {"url": self.sockets.address()}),
            "chat.postMessage": ("chat:write", self._post),
            "chat.update": ("chat:write", self._update),
            "chat.postEphemeral": ("chat:write", self._post_privately),
            "conversations.info": ("channels:read", self._channel),
            "users.info": ("users:read", self._user),
            "views.open": (None, self._open_view),
        }

    def answer(self, call: Call) -> Response:
        """Like Slack, it refuses with a 200."""
        try:
            with self._lock:
                fields = {"ok": True} | self._run(call.params["method"], call)
        except Refusal as refusal:
            fields = {"ok": False, "error": str(refusal)}
        return Response(200, fields, {"x-oauth-scopes": ",".join(sorted(self.scopes))})

    def _run(self, method: str, call: Call) -> Json:
        token = call.headers.get("Authorization", "").removeprefix("Bearer ")
        _require(method in self._methods, "unknown_method")
        _require(token, "not_authed")
        _require(token in (self.bot_token, self.app_token), "invalid_auth")
        _require((token == self.app_token) == method.startswith("apps."), "not_allowed_token_type")
        scope, run = self._methods[method]
        _require(not scope or scope in self.scopes, "missing_scope")
        is_ignored = method.endswith(".info") and "json" in call.headers.get_content_type()
        return run(call.query | ({} if is_ignored else call.body or {}))

    def _post(self, given: Json) -> Json:
        channel, ts = self._joined(given), f"1700000000.{next(self._numbers):06}"
        _require(not (error := limits.message_error(given)), error)
        self.posted[ts] = SlackMessage(channel, ts, given, given.get("thread_ts"))
        return {"channel": channel, "ts": ts}

    def _update(self, given: Json) -> Json:
        channel, old = self._joined(given), self.posted.get(given.get("ts", ""))
        if not old or old.channel != channel:
            raise Refusal("message_not_found")
        _require(not (error := limits.message_error(given, 4000)), error)
        self.posted[old.ts] = replace(old, body=old.body | given)
        return {"channel": channel, "ts": old.ts}

    def _post_privately(self, given: Json) -> Json:
        channel = self._joined(given)
        _require(given.get("user") in self.users, "user_not_in_channel")
        _require(not (error := limits.message_error(given)), error)
        self.private[given["user"]].append(SlackMessage(channel, "", given).text)
        return {}

    def _channel(self, given: Json) -> Json:
        id = _channel_id(given)
        return {"channel": {"id": id, "is_member": id not in self.left, "is_archived": id in self.archived}}

    def _user(self, given: Json) -> Json:
        _require(given.get("user") in self.users, "user_not_found")
        return {
            "user": self.users[given["user"]] | ({} if "users:read.email" in self.scopes else {"profile": {}})
        }

    def _open_view(self, given: Json) -> Json:
        trigger = given.get("trigger_id", "")
        _require(trigger in self.triggers, "invalid_trigger_id")
        _require(trigger not in self.views, "exchanged_trigger_id")
        _require(monotonic() - self.triggers[trigger] <= TRIGGER_SECONDS, "expired_trigger_id")
        _require(limits.is_valid_view(given.get("view") or {}), "invalid_arguments")
        self.views[trigger] = given["view"] | {"id": f"V{next(self._numbers):08}"}
        return {"view": self.views[trigger]}

    def _joined(self, given: Json) -> str:
        channel = _channel_id(given)
        _require(channel not in self.archived, "is_archived")
        _require(channel not in self.left, "not_in_channel")
        return channel


def _channel_id(given: Json) -> str:
    _require(re.fullmatch(r"[CG][A-Z0-9]+", channel := str(given.get("channel"))), "channel_not_found")
    return channel


def _require(holds: object, error: str | None) -> None:
    if not holds:
        raise Refusal(error)
