"""Add hand-overs, joining, the makers of links, and disabled webhooks"""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_AUDIT = sa.table(
    "audit_entry", *map(sa.column, ("id", "at", "actor", "event")), sa.column("details", sa.JSON)
)
_MEMBER = sa.table(
    "member", *map(sa.column, ("email", "password_hash", "created_at", "joined_at", "removed_at"))
)
_PASS = sa.table("pass", *map(sa.column, ("id", "made_by")))


def upgrade() -> None:
    op.create_table(
        "hand_over",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["conversation_id"],
            ["conversation.id"],
            name=op.f("fk_hand_over_conversation_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_hand_over")),
    )
    op.create_index("ix_hand_over_conversation_id", "hand_over", ["conversation_id"])
    op.add_column("conversation", sa.Column("needs_person_since", sa.DateTime(timezone=True)))
    op.create_index(
        "ix_conversation_needs_person",
        "conversation",
        ["updated_at", "id"],
        sqlite_where=sa.text("needs_person_since IS NOT NULL"),
        postgresql_where=sa.text("needs_person_since IS NOT NULL"),
    )
    op.add_column("lane", sa.Column("disabled_at", sa.DateTime(timezone=True)))
    op.add_column("member", sa.Column("joined_at", sa.DateTime(timezone=True)))
    op.add_column("pass", sa.Column("made_by", sa.String()))
    _note_who_has_joined()
    _note_who_made_each_link()


def _note_who_has_joined() -> None:
    """All but those who were added together with a link, and have had no password or token since."""
    added_at, invited = {}, set()
    events = (
        "member_added",
        "password_link_created",
        "password_set",
        "sign_in_link_created",
        "token_created",
    )
    for entry in _entries(*events):
        email = entry.details["member"]
        if entry.event == "member_added":
            added_at[email] = entry.at
        if entry.event != "password_link_created":
            invited.discard(email)
        elif entry.at == added_at.get(email):
            invited.add(email)
    has_joined = _MEMBER.c.password_hash.is_not(None) | _MEMBER.c.email.not_in(invited)
    joined = _MEMBER.update().where(_MEMBER.c.removed_at.is_(None), has_joined)
    op.execute(joined.values(joined_at=_MEMBER.c.created_at))


def _note_who_made_each_link() -> None:
    for entry in _entries("password_link_created"):
        if entry.actor != "system":
            op.execute(_PASS.update().where(_PASS.c.id == entry.details["id"]).values(made_by=entry.actor))


def _entries(*events: str) -> Sequence[Any]:
    return (
        op.get_bind().execute(_AUDIT.select().where(_AUDIT.c.event.in_(events)).order_by(_AUDIT.c.id)).all()
    )
