"""Store signatures and verification"""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "signature",
        sa.Column("approval_id", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("member_id", sa.String(), nullable=False),
        sa.Column("email", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["approval_id"], ["approval.id"], name=op.f("fk_signature_approval_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name=op.f("fk_signature_member_id")),
        sa.PrimaryKeyConstraint("approval_id", "version", "member_id", name=op.f("pk_signature")),
    )
    # A pause makes a new version, so what was approved is then the version of the last attempt.
    op.execute(
        "INSERT INTO signature SELECT id, CASE WHEN attempts = 0 OR state = 'approved' THEN version ELSE "
        "(SELECT max(attempt.version) FROM attempt WHERE attempt.approval_id = approval.id) END, "
        "decider_id, decided_by, decided_at FROM approval WHERE decider_id IS NOT NULL "
        "AND state <> 'rejected' AND (state <> 'paused' OR attempts > 0)"
    )
    op.add_column("attempt", sa.Column("unmet_verify", sa.String()))
    op.add_column("attempt", sa.Column("verified", sa.Boolean()))
    op.create_index("ix_version_facts_key", "version", ["facts_key"])
