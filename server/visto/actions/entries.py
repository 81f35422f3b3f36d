"""Lays what members have saved over visto.toml, and finds what does not fit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from pydantic import ValidationError

from visto.actions.fences import fence_faults
from visto.config import Action, Config
from visto.config.action_checks import action_faults
from visto.config.loading import faults_in
from visto.config.values import Fault, read_duration
from visto.protocol import Json
from visto.store.tables import ActionVersion
from visto.store.tables.actions import Change

SWITCHES = ("enabled", "approval", "decide_within")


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
        """The file has taken the name of an action that was made in the inbox."""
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
    fenced = [] if entry.original else [*fence_faults(config, entry.agent, entry.name, entry.action)]
    yield from fenced
    for fault in action_faults(entry.action, siblings, config.connections, config.deciding_roles):
        if all(fault.key != other.key for other in fenced):
            yield fault
