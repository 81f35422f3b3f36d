"""What keeps a file from taking effect. It is stored, so that the inbox shows it on every node."""

import json
from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from visto.db import SignalKind, Tx
from visto.db.tables import Setting
from visto.protocol import Json
from visto.team import Access, Permission

SHOWN_FOR = timedelta(minutes=1)
"""A node reports again within this time, so the faults of one that has died disappear."""

_SETTING = "faults in files"


class Effect(StrEnum):
    NOT_IN_USE = "not_in_use"
    NEEDS_RESTART = "needs_restart"


class FileFault(NamedTuple):
    effect: Effect
    shown: str
    """For the inbox. Of visto.toml it names only the key or the line, since a reason may quote a secret."""
    logged: str = ""
    agent: str | None = None


def report(tx: Tx, node: str, faults: Sequence[FileFault]) -> None:
    """Replaces what that node has reported."""
    tx.insert_if_new(Setting, name=_SETTING, value="{}")
    tx.lock(Setting, _SETTING)
    by_node, own = _by_node(tx), [[fault.effect, fault.shown, fault.agent] for fault in faults]
    if own != by_node.pop(node, {"faults": []})["faults"]:
        tx.signal(SignalKind.CONFIG)
    if own:
        by_node[node] = {"until": (tx.now + SHOWN_FOR).isoformat(), "faults": own}
    tx.update(Setting, _SETTING, value=json.dumps(by_node))


def seen_by(tx: Tx, access: Access) -> dict[Effect, list[str]]:
    """For those who set Visto up. A member of some agents sees only the faults of these."""
    shown: dict[Effect, dict[str, None]] = {}
    if access.may(Permission.EDIT_ACTIONS) or access.may(Permission.MANAGE_MEMBERS):
        for effect, text, agent in (fault for node in _by_node(tx).values() for fault in node["faults"]):
            if access.sees(agent or ""):
                shown.setdefault(Effect(effect), {})[text] = None
    return {effect: [*texts] for effect, texts in shown.items()}


def _by_node(tx: Tx) -> dict[str, Json]:
    stored = json.loads(row.value) if (row := tx.get(Setting, _SETTING)) else {}
    return {node: one for node, one in stored.items() if datetime.fromisoformat(one["until"]) > tx.now}
