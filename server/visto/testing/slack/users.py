"""A person in the stand-in's workspace, who presses buttons."""

from secrets import token_hex
from time import monotonic, time
from typing import TYPE_CHECKING

from visto.testing.slack.limits import Json
from visto.testing.slack.web_api import TEAM, SlackMessage
from visto.testing.waiting import TIMEOUT, listing, wait_until

if TYPE_CHECKING:
    from visto.testing.slack.workspace import Slack


class SlackUser:
    def __init__(self, slack: "Slack", id: str) -> None:
        self._slack, self.id = slack, id
        self.told = slack.workspace.private[id]
        """The messages that only they see."""

    def approve(self, message: SlackMessage) -> None:
        self.press(message, "approve")

    def reject(self, message: SlackMessage, reason: str | None = None) -> None:
        """Press Reject, and send the dialog."""
        __tracebackhide__ = True
        if refusal := self.submit(self.dialog(self.press(message, "reject")), reason):
            raise AssertionError(f"The dialog stays open, and says: {refusal}")

    def press(self, message: SlackMessage, action_id: str) -> Json:
        """Returns what Slack sent, which `Slack.deliver` can send again."""
        __tracebackhide__ = True
        if not (button := message.buttons.get(action_id)):
            raise AssertionError(f'No button "{action_id}" in {message}')
        self._slack.workspace.triggers[trigger := token_hex(8)] = monotonic()
        payload = {
            "type": "block_actions",
            "trigger_id": trigger,
            "response_url": f"{self._slack.url}/actions/{self.id}",
            "container": {"type": "message", "message_ts": message.ts, "channel_id": message.channel},
            "channel": {"id": message.channel},
            "message": {"ts": message.ts, "text": message.body["text"], "blocks": message.body["blocks"]},
            "actions": [button | {"action_ts": f"{time():.6f}"}],
        } | self._sender
        self._slack.deliver(payload)
        return payload

    def dialog(self, press: Json, timeout: float = TIMEOUT) -> Json:
        """Wait for the dialog that the press opens."""
        __tracebackhide__ = True
        views = self._slack.workspace.views
        return wait_until(
            lambda: views.get(press["trigger_id"]), lambda: f"a dialog.{listing('Told', self.told)}", timeout
        )

    def submit(self, dialog: Json, text: str | None = None, *, option: str | None = None) -> str | None:
        """Type the text and choose the option with that label. Returns the dialog's error, if any."""
        inputs = [block for block in dialog["blocks"] if block["type"] == "input"]
        values = {
            block["block_id"]: {block["element"]["action_id"]: _filled(block["element"], text, option)}
            for block in inputs
        }
        payload = {"type": "view_submission", "view": dialog | {"state": {"values": values}}}
        errors: dict[str, str] = (self._slack.deliver(payload | self._sender) or {}).get("errors", {})
        if not errors.keys() <= values.keys():
            raise AssertionError(f"The dialog has no field for {errors}.")
        return next(iter(errors.values()), None)

    def wait_until_told(self, count: int = 1, timeout: float = TIMEOUT) -> str:
        """Return their `count`-th private message."""
        __tracebackhide__ = True
        return wait_until(
            lambda: self.told[count - 1 :],
            lambda: f"private message {count}.{listing('Told', self.told)}",
            timeout,
        )[0]

    @property
    def _sender(self) -> Json:
        team = self._slack.workspace.users[self.id]["team_id"]
        return {"user": {"id": self.id, "team_id": team}, "team": {"id": TEAM}}


def _filled(element: Json, text: str | None, label: str | None) -> Json:
    if element["type"] == "plain_text_input":
        if len(text or "") > element.get("max_length", 3000):
            raise ValueError("Slack would not send a text of that length.")
        return {"type": element["type"], "value": text}
    options = {option["text"]["text"]: option for option in element["options"]}
    if label and label not in options:
        raise LookupError(f'No option "{label}".{listing("There are", [*options])}')
    return {"type": element["type"], "selected_option": options.get(label)}
