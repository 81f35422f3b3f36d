from datetime import datetime

import sqlalchemy as sa
from sqlmodel import Field

from visto.db.tables.base import Table, part_of


class Passkey(Table, table=True):
    """The public half of a member's passkey. Binary values are in base64url."""

    id: str = Field(primary_key=True)
    member_id: str = part_of("member.id", index=True)
    name: str | None = None
    host: str
    """WebAuthn's relying party id. A browser offers the passkey only to this host."""
    credential_id: str = Field(unique=True)
    public_key: str
    sign_count: int = Field(sa_type=sa.BigInteger)
    created_at: datetime
    used_at: datetime | None = None
