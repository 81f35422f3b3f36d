"""What one member may do. Every staff query takes this."""

from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped
from sqlmodel import col

from visto.config import Config
from visto.config.root import Permission
from visto.db import Tx
from visto.db.tables import Approval, Conversation, Member
from visto.errors import Forbidden, Unauthorized
from visto.protocol import Channel

ONLY_FILES = (
    "This token has called a tool over MCP, so an agent holds it, and it can now only file there. "
    "Use the inbox, or make another token."
)


@dataclass(frozen=True)
class Access:
    member: Member
    config: Config
    outside_agent: str | None = None
    """If they came with a token that an outside agent holds: its name, which may be empty."""

    @property
    def only_files(self) -> bool:
        return self.outside_agent is not None

    @property
    def email(self) -> str:
        return self.member.email

    @property
    def permissions(self) -> frozenset[Permission]:
        granted = self.config.grants.get(self.member.role, frozenset())
        return granted & {Permission.FILE} if self.only_files else granted

    @property
    def agents(self) -> list[str]:
        """The configured agents that the member may see."""
        return [agent for agent in self.config.agents if self.sees(agent)]

    def may(self, permission: Permission | str) -> bool:
        return Permission(permission) in self.permissions

    def require(self, permission: Permission) -> None:
        if self.only_files and permission is not Permission.FILE:
            raise Forbidden(ONLY_FILES)
        if not self.may(permission):
            raise Forbidden(f'The role "{self.member.role}" lacks the permission "{permission}".')

    def sees(self, agent: str) -> bool:
        return self.member.agents is None or agent in self.member.agents

    def scope(self, agent: Mapped[Any]) -> sa.ColumnElement[bool]:
        """A condition that limits a query to the member's agents."""
        return sa.true() if self.member.agents is None else agent.in_(self.member.agents)

    def sees_conversation(self, conversation: Conversation) -> bool:
        """A test customer's chat shows a real customer's records, so reading it takes the same permission."""
        is_closed = conversation.has_test_customer and not self.may(Permission.TEST_AS_CUSTOMER)
        return (
            self.sees(conversation.agent) and conversation.channel is not Channel.TEMPORARY and not is_closed
        )

    def sees_request(self, approval: Approval) -> bool:
        is_closed = approval.of_test_customer and not self.may(Permission.TEST_AS_CUSTOMER)
        return self.sees(approval.agent) and not is_closed

    @property
    def playground_scope(self) -> sa.ColumnElement[bool]:
        """Leaves out the playground's chats that are still empty, and those that the member may not read."""
        is_open = col(Conversation.opened_by).is_(None) | col(Conversation.visitor_id).is_(None)
        return sa.or_(
            col(Conversation.channel) != Channel.PLAYGROUND,
            sa.and_(
                col(Conversation.seq) > 0, sa.true() if self.may(Permission.TEST_AS_CUSTOMER) else is_open
            ),
        )

    @property
    def request_scope(self) -> sa.ColumnElement[bool]:
        """`sees_request`, as a condition."""
        is_open = sa.true() if self.may(Permission.TEST_AS_CUSTOMER) else ~col(Approval.of_test_customer)
        return sa.and_(self.scope(col(Approval.agent)), is_open)

    def may_decide(self, agent: str, approvers: list[str] | None) -> bool:
        is_named = approvers is None or self.member.role in approvers
        return self.may(Permission.DECIDE) and self.sees(agent) and is_named

    def may_answer(self, agent: str) -> bool:
        """Whether they can help a visitor who asks for a person."""
        return self.may(Permission.READ) and self.may(Permission.REPLY) and self.sees(agent)

    def fresh(self, tx: Tx) -> "Access":
        """Read the member's rights again, so that a write cannot succeed after their removal."""
        if not (access := access_of(tx, self.config, self.member.id)):
            raise Unauthorized("You are no longer a member.")
        return replace(access, outside_agent=self.outside_agent)


def access_of(tx: Tx, config: Config, member_id: str) -> Access | None:
    member = tx.get(Member, member_id)
    return Access(member, config) if member and not member.removed_at else None
