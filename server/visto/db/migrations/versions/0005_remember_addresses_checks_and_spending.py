"""Remember addresses, checks and spending"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "spending",
        sa.Column("approval_id", sa.String(), nullable=False),
        sa.Column("visitor_id", sa.String(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("amount", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("approval_id", name=op.f("pk_spending")),
    )
    op.create_index("ix_spending_at", "spending", ["at"])
    op.create_index("ix_spending_visitor_id", "spending", ["visitor_id"])
    op.execute(
        "INSERT INTO spending SELECT id, visitor_id, action, rule_amount, ended_at FROM approval "
        "WHERE state = 'succeeded' AND rule_amount IS NOT NULL AND visitor_id IS NOT NULL"
    )

    op.add_column("approval", sa.Column("checked_at", sa.DateTime(timezone=True)))
    op.add_column("approval", sa.Column("shown_result", sa.JSON(none_as_null=True)))
    op.add_column("version", sa.Column("address", sa.String()))
    op.drop_index("ix_approval_fingerprint", "approval")
    may_repeat = sa.text("state NOT IN ('rejected', 'withdrawn', 'expired', 'failed')")
    op.create_index(
        "ix_approval_fingerprint_created_at",
        "approval",
        ["fingerprint", "created_at"],
        sqlite_where=may_repeat,
        postgresql_where=may_repeat,
    )
    op.execute("UPDATE approval SET due_at = created_at WHERE state = 'paused'")
