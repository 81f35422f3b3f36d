"""Why an agent's model last failed, kept for the inbox until it answers again."""

import json
from datetime import datetime
from typing import NamedTuple

from sqlmodel import col

from visto.db import Tx
from visto.db.tables import Setting


class Failure(NamedTuple):
    agent: str
    reason: str
    at: datetime


def record(tx: Tx, agent: str, reason: str) -> None:
    value = json.dumps([reason, tx.now.isoformat()])
    while not tx.update_if(Setting, _name(agent), {}, value=value):
        tx.insert_if_new(Setting, name=_name(agent), value=value)


def of(tx: Tx, agent: str) -> Failure | None:
    if not (row := tx.get(Setting, _name(agent))):
        return None
    reason, at = json.loads(row.value)
    return Failure(agent, reason, datetime.fromisoformat(at))


def clear(tx: Tx, agent: str) -> None:
    tx.delete(Setting, col(Setting.name) == _name(agent))


def _name(agent: str) -> str:
    return f"model failure of {agent}"
