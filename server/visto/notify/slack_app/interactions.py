"""What Slack sends when someone presses a button or gives a reason, and the dialog that asks for it."""

import re
from dataclasses import dataclass
from typing import NamedTuple, Self

from visto.approvals import decisions, visitor_messages
from visto.config.expressions import look_up
from visto.i18n import Words
from visto.notify import slack
from visto.protocol import Json, storable

APPROVE, REJECT = "approve", "reject"
REASON, PRESET = "reason", "preset"


class Seen(NamedTuple):
    """What a button covers. It travels as the button's value."""

    approval_id: str
    version: int
    as_first: bool
    """Whether it was offered as the first of two approvals."""

    @property
    def text(self) -> str:
        return f"{self.approval_id}:{self.version}{':first' if self.as_first else ''}"

    @classmethod
    def read(cls, text: str) -> Self | None:
        match = re.fullmatch(r"([0-9a-f]{32}):([0-9]{1,9})(:first)?", text)
        return cls(match[1], int(match[2]), bool(match[3])) if match else None


@dataclass(frozen=True)
class Press:
    choice: str
    seen: Seen
    user: str
    channel: str
    key: str
    """The same in each delivery of one press."""
    ts: str = ""
    """Of the message."""
    trigger_id: str = ""
    response_url: str = ""
    is_dialog: bool = False
    reason: str | None = None


def read(payload: Json) -> Press | None:
    """None for anything but Visto's own buttons and dialog."""
    user = _text(payload, "user", "id")
    if _text(payload, "type") == "view_submission" and _text(payload, "view", "callback_id") == REJECT:
        value, _, channel = _text(payload, "view", "private_metadata").partition(" ")
        given = look_up(payload, ("view", "state", "values"))
        own, preset = (
            _text(given, REASON, REASON, "value"),
            _text(given, PRESET, PRESET, "selected_option", "value"),
        )
        reason = own.strip() or (preset if preset in visitor_messages.PRESET_REASONS else None)
        seen, key = Seen.read(value), _text(payload, "view", "id")
        return (
            Press(REJECT, seen, user, channel, key, is_dialog=True, reason=reason) if seen and user else None
        )
    actions = look_up(payload, ("actions",)) if _text(payload, "type") == "block_actions" else None
    action = actions[0] if isinstance(actions, list) and actions else None
    choice, seen = _text(action, "action_id"), Seen.read(_text(action, "value"))
    if not (seen and user and choice in (APPROVE, REJECT)):
        return None
    trigger_id = _text(payload, "trigger_id")
    return Press(
        choice,
        seen,
        user,
        channel=_text(payload, "container", "channel_id") or _text(payload, "channel", "id"),
        key=f"{trigger_id} {_text(action, 'action_ts')}",
        ts=_text(payload, "container", "message_ts"),
        trigger_id=trigger_id,
        response_url=_text(payload, "response_url"),
    )


def dialog(press: Press, title: str, words: Words) -> Json:
    _ = words.gettext
    options = [{"text": slack.plain(_(one), 75), "value": one} for one in visitor_messages.PRESET_REASONS]
    own = {"type": "plain_text_input", "multiline": True, "max_length": decisions.MAX_REASON_CHARS}

    def field(name: str, label: str, hint: str, element: dict[str, Json]) -> Json:
        texts = {"label": slack.plain(label, 150), "hint": slack.plain(hint, 150)}
        element = element | {"action_id": name}
        return {"type": "input", "block_id": name, "optional": True, "element": element, **texts}

    return {
        "type": "modal",
        "callback_id": REJECT,
        "private_metadata": f"{press.seen.text} {press.channel}",
        "title": slack.plain(_("Reject the request"), 24),
        "submit": slack.plain(_("Reject"), 24),
        "close": slack.plain(_("Cancel"), 24),
        "blocks": [
            slack.header(title),
            field(REASON, _("Your reason"), _("The visitor reads it as you write it."), own),
            field(
                PRESET,
                _("Or a ready reason"),
                _("The visitor reads it in their own language."),
                {"type": "static_select", "options": options},
            ),
        ],
    }


def refusal_in_dialog(sentence: str) -> Json:
    """It keeps the dialog open, with what was typed."""
    return {"response_action": "errors", "errors": {REASON: sentence}}


def _text(data: Json, *path: str) -> str:
    return storable(found) if isinstance(found := look_up(data, path), str) else ""
