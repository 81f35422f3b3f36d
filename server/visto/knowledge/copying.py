"""Copies the knowledge that a database holds into another one, for a simulation."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from visto.db import Tx
from visto.db.rows import table_of
from visto.db.tables import SavedAnswer, Site, SitePage, Wording

Rows = Mapping[sa.Table, Sequence[dict[str, Any]]]


def read(tx: Tx) -> Rows:
    tables = (table_of(SavedAnswer), table_of(Wording), table_of(Site), table_of(SitePage))
    return {table: [dict(row) for row in tx.execute(sa.select(table)).mappings()] for table in tables}


def write(tx: Tx, rows: Rows) -> None:
    for table in (table for table in rows if rows[table]):
        tx.connection.execute(sa.insert(table), rows[table])
