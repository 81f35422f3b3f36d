"""What a test does with Slack: read the channel, add people, and make Slack misbehave."""

import hmac
import json
from typing import Any
from urllib.parse import urlencode

import httpx2

from visto.clock import Clock, system_clock
from visto.testing.api import Api
from visto.testing.http import Call, Response
from visto.testing.routes import ANY
from visto.testing.slack.limits import Json
from visto.testing.slack.sockets import ACK_SECONDS
from visto.testing.slack.users import SlackUser
from visto.testing.slack.web_api import TEAM, SlackMessage, WebApi
from visto.testing.visitor import id_of
from visto.testing.waiting import TIMEOUT, listing, wait_until

_NO_MESSAGE = (
    " There is none. It takes [slack] and the agent's notify.slack_channel. "
    "What goes to notify.slack is in visto.slack.calls."
)


class Slack(Api):
    """The Web API is at /api/METHOD. Any other path is an incoming webhook, which accepts everything."""

    signing_secret = "stand-in-signing-secret"

    def __init__(self) -> None:
        super().__init__()
        self.workspace = WebApi()
        self.sockets = self.workspace.sockets
        self.clock: Clock = system_clock
        self.request_url: str | None = None
        """Where presses go. None is Socket Mode."""
        self.on(ANY, Response(200, b"ok"))
        self.on("/api/{method}", self.workspace.answer)
        self.on("POST /actions/{user}", self._respond)

    @property
    def messages(self) -> list[SlackMessage]:
        """As they are now, oldest first, without replies."""
        return [message for message in [*self.workspace.posted.values()] if not message.thread_ts]

    def replies(self, message: SlackMessage) -> list[SlackMessage]:
        return [reply for reply in [*self.workspace.posted.values()] if reply.thread_ts == message.ts]

    def message(
        self, approval: Json | str | None = None, saying: str = "", timeout: float = TIMEOUT
    ) -> SlackMessage:
        """Wait until a message, or that request's, says this. Returns the newest that does."""
        __tracebackhide__ = True
        id = id_of(approval) if approval else ""
        wanted = "a Slack message" + f" about {id}" * bool(id) + f' that says "{saying}"' * bool(saying)
        return wait_until(
            lambda: [message for message in self.messages if id in message.text and saying in message.text],
            lambda: f"{wanted}.{listing('There are', self.messages) if self.messages else _NO_MESSAGE}",
            timeout,
        )[-1]

    def delete(self, message: SlackMessage) -> None:
        del self.workspace.posted[message.ts]

    def user(self, email: str, *, confirmed: bool = True, outsider: bool = False, **fields: Any) -> SlackUser:
        """An `outsider` is from another workspace. `fields` are those of `users.info`."""
        id = f"U{len(self.workspace.users) + 1:08}"
        self.workspace.users[id] = {
            "id": id,
            "team_id": "T0OUTSIDE" if outsider else TEAM,
            "deleted": False,
            "is_bot": False,
            "is_email_confirmed": confirmed,
            "profile": {"email": email},
        } | fields
        return SlackUser(self, id)

    def rate_limit(self, method: str, seconds: int, times: int = 1) -> None:
        body, headers = {"ok": False, "error": "ratelimited"}, {"Retry-After": str(seconds)}
        self.fail(f"/api/{method}", 429, body, headers=headers, times=times)

    def deliver(self, payload: Json) -> Any:
        """Send an interaction as Slack does, and return the body of the acknowledgement."""
        __tracebackhide__ = True
        if not self.request_url:
            return self.sockets.send(payload)
        body = urlencode({"payload": json.dumps(payload)}).encode()
        try:
            with httpx2.Client(trust_env=False, verify=False, timeout=ACK_SECONDS) as http:
                response = http.post(self.request_url, content=body, headers=self.signed(body))
        except httpx2.TimeoutException:
            raise AssertionError(f"Visto did not acknowledge within {ACK_SECONDS} s.") from None
        if response.status_code != 200:
            raise AssertionError(f"Visto answered {response.status_code}: {response.text}")
        return response.json() if response.content else None

    def signed(self, body: bytes) -> dict[str, str]:
        """The headers with which Slack would send this body now."""
        now = int(self.clock().timestamp())
        signature = hmac.new(self.signing_secret.encode(), b"v0:%d:%s" % (now, body), "sha256").hexdigest()
        return {
            "Content-Type": "application/x-www-form-urlencoded",
            "X-Slack-Request-Timestamp": str(now),
            "X-Slack-Signature": f"v0={signature}",
        }

    def close(self) -> None:
        self.sockets.close()
        super().close()

    def _respond(self, call: Call) -> Response:
        if call.body.get("response_type") == "ephemeral" and call.body.get("replace_original") is False:
            self.workspace.private[call.params["user"]].append(SlackMessage("", "", call.body).text)
            return Response(200, b"ok")
        raise AssertionError(f"This would be seen by the whole channel: {call.body}")
