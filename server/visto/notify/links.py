"""The addresses that notifications link to. Opening one changes nothing."""

from dataclasses import dataclass
from enum import StrEnum

from visto.errors import NotFound
from visto.store.ids import Signer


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
        return f"{self.base}/inbox/conversations?status=open"

    def signed(self, purpose: Purpose, id: str, *terms: str) -> str:
        """It works for as long as its `terms` stay as they are."""
        return f"{self.base}/mail/{purpose}/{id}/{self.signer.sign('mail link', purpose, id, *terms)}"

    def check(self, signature: str, purpose: Purpose, id: str, *terms: str) -> None:
        if not self.signer.verify(signature, "mail link", purpose, id, *terms):
            raise dead_link()


def dead_link() -> NotFound:
    return NotFound("No such link.")
