"""The signed ticket that marks a conversation as the playground's."""

from datetime import datetime, timedelta
from enum import StrEnum

from visto.db.ids import Signer

_LIFETIME = timedelta(hours=12)


class Move(StrEnum):
    """What an agent did about a message."""

    TOOL = "tool"
    ANSWER = "answer"
    FORM = "form"
    READ = "read"
    REFUSED = "refused"
    UNSURE = "unsure"


def ticket(signer: Signer, agent: str, now: datetime) -> str:
    until = str(int((now + _LIFETIME).timestamp()))
    return f"{until}.{signer.sign('playground', agent, until)}"


def is_valid(signer: Signer, agent: str, ticket: str, now: datetime) -> bool:
    until, _, signature = ticket.partition(".")
    return signer.verify(signature, "playground", agent, until) and now.timestamp() < int(until)
