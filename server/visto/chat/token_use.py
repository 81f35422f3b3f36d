"""Counts the tokens of each agent's model, by the hour."""

from dataclasses import dataclass

from sqlalchemy.dialects import postgresql, sqlite

from visto.db import Tx
from visto.db.rows import table_of
from visto.db.tables import TokenUse


@dataclass
class Tokens:
    input: int = 0
    output: int = 0


def record(tx: Tx, agent: str, used: Tokens) -> None:
    """Call it last: all of the agent's turns share the row, and wait for each other's commit."""
    if not (used.input or used.output):
        return
    table, hour = table_of(TokenUse), tx.now.replace(minute=0, second=0, microsecond=0)
    insert = sqlite.insert(table) if tx.dialect == "sqlite" else postgresql.insert(table)
    sums = {"input": table.c.input + used.input, "output": table.c.output + used.output}
    tx.execute(
        insert.values(agent=agent, hour=hour, input=used.input, output=used.output).on_conflict_do_update(
            index_elements=["agent", "hour"], set_=sums
        )
    )
