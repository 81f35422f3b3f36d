"""An agent that Visto did not write, and that calls over MCP with a member's token."""

from dataclasses import dataclass, field

import sqlalchemy as sa
from sqlmodel import col

from visto.config import Config
from visto.db import Tx
from visto.db.tables import AuthToken, Conversation
from visto.errors import NotFound
from visto.protocol import Channel
from visto.team import Access, Permission, api_tokens


@dataclass(frozen=True)
class OutsideAgent:
    """It is known by its member and its token's name, so a new token of that name keeps its requests."""

    access: Access
    token: AuthToken
    agent: str
    """The configured agent whose actions it uses."""
    secret: str = field(repr=False)

    @property
    def name(self) -> str:
        return self.token.name or ""

    @property
    def key(self) -> tuple[str, ...]:
        return self.agent, self.access.member.id, self.name

    @property
    def via(self) -> dict[str, str]:
        """What tells its steps from its member's in the audit log."""
        return {"via": "mcp", "outside_agent": self.name or self.access.email}

    @property
    def scope(self) -> sa.ColumnElement[bool]:
        """A condition that limits a query to its own conversations."""
        return sa.and_(
            col(Conversation.channel) == Channel.MCP,
            col(Conversation.agent) == self.agent,
            col(Conversation.opened_by) == self.access.member.id,
            col(Conversation.outside_agent) == self.name,
        )

    def fresh(self, tx: Tx) -> "OutsideAgent":
        """Check the token again, so that nothing is done or shown once it is revoked."""
        return authenticate(tx, self.access.config, self.secret, self.agent)


def authenticate(tx: Tx, config: Config, secret: str, agent: str) -> OutsideAgent:
    token, access = api_tokens.bearer(tx, config, secret)
    access.require(Permission.FILE)
    if agent not in access.agents:
        raise NotFound(f"No such agent. This token opens: {', '.join(access.agents) or 'none'}.")
    return OutsideAgent(access, token, agent, secret)
