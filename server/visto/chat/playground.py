"""The signed ticket that marks a conversation as the playground's."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from visto.db.ids import Signer
from visto.errors import Problem

LIFETIME = timedelta(hours=12)
TEST_CUSTOMER = "test-"
"""How a test customer's `visitor_id` begins. A real visitor's is a digest, so the two never meet."""


@dataclass(frozen=True)
class Ticket:
    conversation: str | None
    """The one chat that it opens. Without it, it opens any number of anonymous rehearsals."""


def ticket(signer: Signer, agent: str, since: datetime, conversation: str | None = None) -> str:
    until, named = str(int((since + LIFETIME).timestamp())), [conversation] if conversation else []
    return ".".join([until, signer.sign("playground", agent, until, *named), *named])


def read(signer: Signer, agent: str, ticket: str, now: datetime) -> Ticket:
    until, _, rest = ticket.partition(".")
    signature, *named = rest.split(".", 1)
    if not (signer.verify(signature, "playground", agent, until, *named) and now.timestamp() < int(until)):
        raise Problem("The playground’s ticket has expired. Reload the page.", code="bad_identity")
    return Ticket(next(iter(named), None))
