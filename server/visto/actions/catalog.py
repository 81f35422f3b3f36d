"""Looks actions up: visto.toml, with what members have saved over it. They can change while serving."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import sqlalchemy as sa
from pydantic import Field, InstanceOf, ValidationError
from sqlmodel import col, select

from visto.actions.refusals import NoSuchAction
from visto.actions.restrictions import restriction_faults
from visto.config import Action, Agent, Config, Connection, Procedure
from visto.config.action_checks import action_faults
from visto.config.loading import faults_in
from visto.config.params import Param
from visto.config.schedule import Schedule
from visto.config.values import Fault, read_duration
from visto.db import SignalKind, Tx, new_id
from visto.db.tables import ActionVersion, Setting
from visto.db.tables.agent import Change
from visto.protocol import Json

SWITCHES = ("enabled", "approval", "decide_within")


def current_stamp(tx: Tx, agent: str) -> str:
    """A value that differs after every change.

    It is random, since a counter would repeat after a rollback.
    """
    row = tx.get(Setting, _stamp_of(agent))
    return row.value if row else ""


def lock_actions(tx: Tx, agent: str) -> None:
    """An agent's actions depend on each other, so they change one at a time."""
    tx.insert_if_new(Setting, name=_stamp_of(agent), value="")
    tx.lock(Setting, _stamp_of(agent))


def knowledge_changed(tx: Tx, agent: str) -> None:
    """It shares the actions' stamp, which every turn reads anyway, so no node answers from old knowledge."""
    lock_actions(tx, agent)
    tx.update(Setting, _stamp_of(agent), value=new_id())
    tx.signal(SignalKind.KNOWLEDGE, agent)


def saved_versions(tx: Tx, agent: str) -> dict[str, ActionVersion]:
    name, number, theirs = (
        col(ActionVersion.name),
        col(ActionVersion.number),
        col(ActionVersion.agent) == agent,
    )
    highest = select(name, sa.func.max(number)).where(theirs).group_by(name)
    query = select(ActionVersion).where(theirs, sa.tuple_(name, number).in_(highest)).order_by(name)
    return {version.name: version for version in tx.all(query)}


def save_version(
    tx: Tx, agent: str, name: str, change: Change, settings: dict[str, Json], author: str
) -> ActionVersion:
    """The caller must hold `lock_actions`."""
    last = saved_versions(tx, agent).get(name)
    tx.update(Setting, _stamp_of(agent), value=new_id())
    tx.signal(SignalKind.ACTIONS, agent)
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


@dataclass(frozen=True)
class Entry:
    agent: str
    name: str
    original: Action | None
    """As visto.toml has it; None if it was made in the inbox."""
    saved: ActionVersion | None
    action: Action | None
    """None if what was saved cannot even be read."""
    faults: tuple[Fault, ...] = ()

    @property
    def version(self) -> int:
        return self.saved.number if self.saved else 0

    @property
    def settings(self) -> dict[str, Json]:
        """What members have set: the switches of an action from the file, or all of one that they made."""
        in_force = Change.SWITCHED if self.original else Change.DEFINED
        return self.saved.settings if self.saved and self.saved.change is in_force else {}

    @property
    def is_shadowing(self) -> bool:
        """Whether visto.toml has taken the name of an action that was made in the inbox."""
        return bool(self.original and self.saved and self.saved.change is Change.DEFINED)

    @property
    def usable(self) -> Action | None:
        """A broken action stays, switched off, so that its `approvers` still guard its requests."""
        return (
            self.action.model_copy(update={"enabled": False}) if self.action and self.faults else self.action
        )


def assemble(config: Config, agent: str, saved: Mapping[str, ActionVersion]) -> dict[str, Entry]:
    originals = config.agents[agent].actions
    made = [name for name, version in saved.items() if version.change is Change.DEFINED]
    entries = {
        name: _read(Entry(agent, name, originals.get(name), saved.get(name), None))
        for name in (*originals, *made)
    }
    siblings = {name: entry.action for name, entry in entries.items() if entry.action}
    return {
        name: replace(entry, faults=(*entry.faults, *_faults(config, entry, siblings)))
        for name, entry in entries.items()
    }


def _read(entry: Entry) -> Entry:
    if entry.original:
        switches = {
            key: read_duration(value) if key == "decide_within" else value
            for key, value in entry.settings.items()
        }
        return replace(entry, action=entry.original.model_copy(update=switches))
    try:
        return replace(entry, action=Action.model_validate(entry.settings))
    except ValidationError as error:
        return replace(entry, faults=tuple(faults_in(error)))


def _faults(config: Config, entry: Entry, siblings: Mapping[str, Action]) -> Iterator[Fault]:
    if not entry.action:
        return
    restricted = (
        [] if entry.original else [*restriction_faults(config, entry.agent, entry.name, entry.action)]
    )
    yield from restricted
    for fault in action_faults(entry.action, siblings, config.connections, config.deciding_roles):
        if all(fault.key != other.key for other in restricted):
            yield fault


class NamedAction(Action):
    """An action together with its place in the catalog."""

    agent: str
    name: str
    facts_from: "NamedAction | None" = None
    """The read that its facts come from; None if that is disabled."""
    reconcile_with: "NamedAction | None" = None
    """Likewise, the read that `reconcile` names."""
    minor_digits: Mapping[str, int] = {}
    address: str | None = None
    """Its connection's address."""
    choice_reads: "dict[str, NamedAction]" = Field(default_factory=dict)
    """The reads that give its choices, without those that are disabled."""
    schedule: InstanceOf[Schedule] = Field(default_factory=Schedule, exclude=True)
    """When its agent's team is in to decide."""

    def with_params(self, params: Mapping[str, Param]) -> "NamedAction":
        return self.model_copy(update={"params": dict(params)})

    def for_facts(self, facts: Json) -> "NamedAction":
        """With the currency of this record."""
        if not self.takes_currency_from_facts:
            return self
        return self.with_params({name: param.for_facts(facts) for name, param in self.params.items()})

    @classmethod
    def among(
        cls,
        siblings: Mapping[str, Action],
        agent: str,
        name: str,
        connections: Mapping[str, Connection],
        *,
        is_source: bool = False,
    ) -> "NamedAction":
        """A read that `is_source` of another's facts or choices is given its data, and picks none."""
        action = siblings[name]
        source = action.facts.action if action.facts else ""
        read = (
            cls.among(siblings, agent, source, connections, is_source=True)
            if source in siblings and siblings[source].enabled
            else None
        )
        keys = {key: getattr(action, key) for key in Action.model_fields}
        keys["choice_reads"] = {
            other: cls.among(siblings, agent, other, connections, is_source=True)
            for other in action.choice_sources(*action.params)
            if not is_source and other in siblings and siblings[other].enabled
        }
        asked = (action.reconcile and action.writes and action.reconcile.action) or ""
        if not is_source and asked in siblings and siblings[asked].enabled:
            keys["reconcile_with"] = cls.among(siblings, agent, asked, connections, is_source=True)
        if connection := connections.get(action.connection or ""):
            keys["address"], keys["minor_digits"] = connection.address, connection.minor_digits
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
        stamp, known = current_stamp(tx, agent), self._assembled.get(agent)
        if known and known.stamp == stamp:
            return known
        entries = assemble(self.config, agent, saved_versions(tx, agent))
        usable = {name: action for name, entry in entries.items() if (action := entry.usable)}
        team = {"schedule": Schedule.of(self.config, agent)}
        actions = {
            name: NamedAction.among(usable, agent, name, self.config.connections).model_copy(update=team)
            for name in usable
        }
        self._assembled[agent] = fresh = _Assembled(stamp, entries, actions)
        return fresh


def procedures_on_offer(agent: Agent, actions: Mapping[str, NamedAction]) -> dict[str, Procedure]:
    """A procedure is not offered once it has lost the action of a step that is always taken."""
    enabled = {name for name, action in actions.items() if action.enabled}
    return {
        name: procedure
        for name, procedure in agent.procedures.items()
        if name not in actions
        and all(step.action in enabled for step in procedure.steps if step.action and not step.when)
    }


def on_offer(agent: Agent, actions: Mapping[str, NamedAction]) -> dict[str, NamedAction | Procedure]:
    """All that a visitor may ask for."""
    return {
        **{name: one for name, one in actions.items() if one.is_offered},
        **procedures_on_offer(agent, actions),
    }
