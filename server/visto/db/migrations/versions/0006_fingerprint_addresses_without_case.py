"""Fingerprint addresses without case"""

from itertools import combinations

import sqlalchemy as sa
from alembic import op

from visto.db.ids import digest
from visto.i18n.spelling import comparable
from visto.protocol import Payload

revision = "0006"
down_revision = "0005"

approval = sa.table("approval", sa.column("id"), sa.column("fingerprint"))
version = sa.table(
    "version", sa.column("approval_id"), sa.column("fingerprint"), sa.column("payload", sa.JSON)
)


def upgrade() -> None:
    with_addresses = sa.select(version).where(sa.cast(version.c.payload, sa.Text).contains("@"))
    for id, old, payload in op.get_bind().execute(with_addresses).all():
        if comparable(payload) != payload and (new := _renewed(old, payload)):
            for table, key in ((approval, approval.c.id), (version, version.c.approval_id)):
                op.execute(
                    table.update().where(key == id, table.c.fingerprint == old).values(fingerprint=new)
                )


def _renewed(old: str, payload: Payload) -> str | None:
    """Which fields had `dedupe = false` is not stored, so they are found by trying, up to four of them."""
    for count in range(5):
        for left_out in combinations(payload, count):
            counted = {name: value for name, value in payload.items() if name not in left_out}
            if digest(counted) == old:
                return digest(comparable(counted))
    return None
