from datetime import datetime

from sqlmodel import Field

from visto.store.tables.base import Table, json_column, part_of


class Member(Table, table=True):
    id: str = Field(primary_key=True)
    email: str = Field(unique=True)
    name: str | None = None
    role: str
    agents: list[str] | None = json_column()
    """The agents that they are limited to; None is all."""
    language: str | None = None
    wants_mail: bool = True
    password_hash: str | None = None
    created_at: datetime
    joined_at: datetime | None = None
    """When they first had a password, a session or a token. Until then, their address may be a stranger's."""
    removed_at: datetime | None = None


class Pass(Table, table=True):
    """A session, an API token or a one-time link. Only its digest is stored."""

    id: str = Field(primary_key=True)
    digest: str = Field(unique=True)
    kind: str
    member_id: str = part_of("member.id", index=True)
    name: str | None = None
    made_by: str | None = None
    """For a link: the email of the member who was shown it. None if it came from the command line."""
    created_at: datetime
    expires_at: datetime | None = None
