"""The versions of actions that members have saved."""

import sqlalchemy as sa
from sqlmodel import col, select

from visto.protocol import Json
from visto.store import Topic, Tx, new_id
from visto.store.tables import ActionVersion, Setting
from visto.store.tables.actions import Change


def stamp(tx: Tx, agent: str) -> str:
    """Differs after every change. Random, since a count would come round again after a rollback."""
    row = tx.get(Setting, _stamp_of(agent))
    return row.value if row else ""


def lock(tx: Tx, agent: str) -> None:
    """An agent's actions depend on each other, so they change one at a time."""
    tx.insert_if_new(Setting, name=_stamp_of(agent), value="")
    tx.lock(Setting, _stamp_of(agent))


def latest(tx: Tx, agent: str) -> dict[str, ActionVersion]:
    name, number, theirs = (
        col(ActionVersion.name),
        col(ActionVersion.number),
        col(ActionVersion.agent) == agent,
    )
    highest = select(name, sa.func.max(number)).where(theirs).group_by(name)
    query = select(ActionVersion).where(theirs, sa.tuple_(name, number).in_(highest)).order_by(name)
    return {version.name: version for version in tx.all(query)}


def add(
    tx: Tx, agent: str, name: str, change: Change, settings: dict[str, Json], author: str
) -> ActionVersion:
    """The caller holds the `lock`."""
    last = latest(tx, agent).get(name)
    tx.update(Setting, _stamp_of(agent), value=new_id())
    tx.signal(Topic.ACTIONS, agent)
    return tx.insert(
        ActionVersion,
        agent=agent,
        name=name,
        number=last.number + 1 if last else 1,
        change=change,
        settings=settings,
        author=author,
        at=tx.now,
    )


def _stamp_of(agent: str) -> str:
    return f"actions of {agent}"
