"""Let guests prove an address"""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "guest_code",
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("email", sa.String(), nullable=False),
        sa.Column("salt", sa.String(), nullable=False),
        sa.Column("sent_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("proved_at", sa.DateTime(timezone=True), nullable=True),
        _part_of_a_conversation("guest_code"),
        sa.PrimaryKeyConstraint("conversation_id", "number", name=op.f("pk_guest_code")),
    )
    op.create_index("ix_guest_code_email", "guest_code", ["email"])
    op.create_table(
        "awaited_proof",
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("offer", sa.Integer(), nullable=True),
        sa.Column("question", sa.Integer(), nullable=True),
        sa.Column("by_model", sa.Boolean(), nullable=False),
        _part_of_a_conversation("awaited_proof"),
        sa.PrimaryKeyConstraint("conversation_id", name=op.f("pk_awaited_proof")),
    )


def _part_of_a_conversation(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["conversation_id"], ["conversation.id"], name=op.f(f"fk_{table}_conversation_id"), ondelete="CASCADE"
    )
