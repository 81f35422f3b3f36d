"""Rehearse the playground's requests"""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    for table, name in (
        ("approval", "is_rehearsal"),
        ("approval", "of_test_customer"),
        ("conversation", "sends_for_real"),
    ):
        op.add_column(table, sa.Column(name, sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("conversation", sa.Column("opened_by", sa.String()))
    # One that is already approved was approved as a real one, and may have reached its target.
    op.execute(
        "UPDATE approval SET is_rehearsal = true WHERE state IN ('unconfirmed', 'pending') "
        "AND conversation_id IN (SELECT id FROM conversation WHERE channel = 'playground')"
    )
