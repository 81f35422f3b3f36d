"""Keep an outside agent's ids"""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.add_column("message", sa.Column("outside_id", sa.String(), nullable=True))
