"""Who may decide a request. Removing an action does not open its requests to everyone."""

import json

from sqlmodel import col, select

from visto.actions import Catalog
from visto.config import Config
from visto.db import Tx
from visto.db.tables import ActionVersion, Approval, Setting
from visto.db.tables.agent import Change
from visto.protocol import UNFINISHED

_OWNERS = ["owner"]


def of(tx: Tx, catalog: Catalog, agent: str, name: str) -> list[str] | None:
    """The roles that may decide the action's requests. None means every role with the permission `decide`."""
    if action := catalog.actions(tx, agent).get(name):
        return action.approvers
    last = _last_known(tx, agent, name)
    return last and ([role for role in last if role in catalog.config.deciding_roles] or _OWNERS)


def has_requests_open(tx: Tx, agent: str, action: str) -> bool:
    its = select(Approval).where(col(Approval.agent) == agent, col(Approval.action) == action)
    return bool(tx.first(its.where(col(Approval.state).in_(sorted(UNFINISHED))).limit(1)))


def remember(tx: Tx, config: Config) -> None:
    """Store the approvers at each start, since the next visto.toml may no longer have the action."""
    for agent in sorted(config.agents):
        for name, action in sorted(config.agents[agent].actions.items()):
            key, value = _key(agent, name), json.dumps(action.approvers)
            if not tx.insert_if_new(Setting, name=key, value=value):
                tx.update(Setting, key, value=value)


def forget(tx: Tx, agent: str, name: str) -> None:
    """Forget the stored approvers: an action from the inbox has taken the name, and keeps its own."""
    tx.delete(Setting, col(Setting.name) == _key(agent, name))


def _last_known(tx: Tx, agent: str, name: str) -> list[str] | None:
    made = select(ActionVersion).where(
        col(ActionVersion.agent) == agent,
        col(ActionVersion.name) == name,
        col(ActionVersion.change) == Change.DEFINED,
    )
    roles: list[str] | None = _OWNERS
    if from_the_file := tx.get(Setting, _key(agent, name)):
        roles = json.loads(from_the_file.value)
    elif last := tx.first(made.order_by(col(ActionVersion.number).desc()).limit(1)):
        roles = last.settings.get("approvers")
    return roles


def _key(agent: str, name: str) -> str:
    return f"approvers of {agent}.{name}"
