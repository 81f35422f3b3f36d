"""Number each conversation's events"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    # Sockets reconnect after an upgrade, so the earlier events need no numbers.
    op.add_column("conversation", sa.Column("events", sa.Integer(), server_default="0", nullable=False))
    op.execute("ALTER TABLE conversation DROP COLUMN last_step")
    op.create_table(
        "request_change",
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("approval_id", sa.String(), nullable=False),
        sa.Column("state", sa.String(32), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conversation_id"],
            ["conversation.id"],
            name=op.f("fk_request_change_conversation_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conversation_id", "number", name=op.f("pk_request_change")),
        sqlite_with_rowid=False,
    )
