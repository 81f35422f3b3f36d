"""Looks actions up. Callers ask each time, because actions can change while serving."""

from collections.abc import Mapping
from typing import NamedTuple

from visto.actions import stored
from visto.actions.entries import Entry, assemble
from visto.actions.refusals import NoSuchAction
from visto.config import Action, Config, Connection
from visto.store import Tx


class NamedAction(Action):
    """An action together with its place in the catalog."""

    agent: str
    name: str
    facts_from: "NamedAction | None" = None
    """The read that its facts come from; None if that is disabled."""
    address: str | None = None
    """Its connection's address."""

    @classmethod
    def among(
        cls, siblings: Mapping[str, Action], agent: str, name: str, connections: Mapping[str, Connection]
    ) -> "NamedAction":
        action = siblings[name]
        source = action.facts.action if action.facts else ""
        read = (
            cls.among(siblings, agent, source, connections)
            if source in siblings and siblings[source].enabled
            else None
        )
        keys = {key: getattr(action, key) for key in Action.model_fields}
        if connection := connections.get(action.connection or ""):
            keys["address"] = connection.url
            keys["params"] = {
                key: param.sent_with(connection.minor_digits) for key, param in action.params.items()
            }
        return cls.model_construct(**keys, agent=agent, name=name, facts_from=read)


class _Assembled(NamedTuple):
    stamp: str
    entries: Mapping[str, Entry]
    actions: Mapping[str, NamedAction]


class Catalog:
    """visto.toml with what members have saved over it.

    Each look-up reads one row by its key in the caller's own transaction, so no node is ever behind.
    """

    def __init__(self, config: Config) -> None:
        self.config = config
        self._assembled: dict[str, _Assembled] = {}

    def actions(self, tx: Tx, agent: str) -> Mapping[str, NamedAction]:
        """All of an agent's actions, disabled ones too. It is the same object until one of them changes."""
        return self._current(tx, agent).actions if agent in self.config.agents else {}

    def entries(self, tx: Tx, agent: str) -> Mapping[str, Entry]:
        """Where each action comes from, and whether it is broken."""
        return self._current(tx, agent).entries

    def enabled(self, tx: Tx, agent: str, name: str) -> NamedAction | None:
        action = self.actions(tx, agent).get(name)
        return action if action and action.enabled else None

    def offered(self, tx: Tx, agent: str) -> dict[str, NamedAction]:
        return {name: action for name, action in self.actions(tx, agent).items() if action.is_offered}

    def offer(self, tx: Tx, agent: str, name: str) -> NamedAction:
        """An action that a visitor, a model or a member may ask for by name."""
        if not (action := self.offered(tx, agent).get(name)):
            raise NoSuchAction
        return action

    def _current(self, tx: Tx, agent: str) -> _Assembled:
        stamp, known = stored.stamp(tx, agent), self._assembled.get(agent)
        if known and known.stamp == stamp:
            return known
        entries = assemble(self.config, agent, stored.latest(tx, agent))
        usable = {name: action for name, entry in entries.items() if (action := entry.usable)}
        actions = {name: NamedAction.among(usable, agent, name, self.config.connections) for name in usable}
        self._assembled[agent] = fresh = _Assembled(stamp, entries, actions)
        return fresh
