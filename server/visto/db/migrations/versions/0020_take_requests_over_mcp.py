"""Take requests over MCP"""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.create_table(
        "mcp_request",
        sa.Column("approval_id", sa.String(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("note", sa.String(), nullable=True),
        sa.Column("has_seen_end", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["approval_id"], ["approval.id"], name=op.f("fk_mcp_request_approval_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("approval_id", name=op.f("pk_mcp_request")),
    )
    op.add_column("conversation", sa.Column("outside_agent", sa.String()))
    for name in ("for_mcp", "only_files"):
        op.add_column("pass", sa.Column(name, sa.Boolean(), server_default=sa.false(), nullable=False))
