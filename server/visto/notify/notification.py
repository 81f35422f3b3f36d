"""What a notification says and links to, before it is laid out as a mail or a Slack message."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from visto.db.ids import Signer
from visto.errors import NotFound
from visto.i18n import Words

Row = tuple[str, str]

# Line breaks, other control characters, and the marks that reverse the direction of text.
_CONTROLS = re.compile(r"[\x00-\x20\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


class Link(NamedTuple):
    label: str
    url: str


@dataclass(frozen=True)
class Notification:
    words: Words
    subject: str
    heading: str
    lines: Sequence[str]
    warnings: Sequence[str] = ()
    data: Sequence[Row] = ()
    context: Sequence[Row] = ()
    link: Link | None = None
    footer: str | None = None
    stop: Link | None = None

    def pair(self, label: str, value: str) -> str:
        return self.words.gettext("{label}: {value}", label=label, value=value)


def one_line(text: str, limit: int) -> str:
    """Put someone's words on one line, so that they cannot pass for a line that Visto wrote."""
    text = _CONTROLS.sub(" ", text).strip()
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


class Purpose(StrEnum):
    """What a signed link lets its holder do without signing in."""

    UNSUBSCRIBE = "unsubscribe"
    """For a member."""
    CONFIRM = "confirm"
    STOP = "stop"
    """For a visitor."""


@dataclass(frozen=True)
class Links:
    base: str
    signer: Signer

    def request(self, approval_id: str) -> str:
        return f"{self.requests()}/{approval_id}"

    def requests(self) -> str:
        return f"{self.base}/inbox/approvals"

    def conversation(self, conversation_id: str) -> str:
        return f"{self.base}/inbox/conversations/{conversation_id}"

    def open_conversations(self) -> str:
        return f"{self.base}/inbox/conversations?needs_person=true"

    def signed(self, purpose: Purpose, id: str, *terms: str) -> str:
        """A signed link. It stops working when its `terms` change."""
        return f"{self.base}/mail/{purpose}/{id}/{self.signer.sign('mail link', purpose, id, *terms)}"

    def check(self, signature: str, purpose: Purpose, id: str, *terms: str) -> None:
        if not self.signer.verify(signature, "mail link", purpose, id, *terms):
            raise dead_link()


def dead_link() -> NotFound:
    return NotFound("No such link.")
