"""Lets one run find every fault, by leaving out each part that has one."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from visto.config.values import Fault

_NAMED = ("connections", "roles", "actions", "procedures")
"""Tables whose entries are checked as a whole, and which other settings refer to by name."""


class Remainder:
    """The settings without their faulty keys, so that the rest can be checked in the same run."""

    def __init__(self, given: dict[str, Any]) -> None:
        self.given = given
        self.faults: list[Fault] = []
        self._gone: list[str] = []
        self._meant: list[str] = []
        """The keys that misspelt ones stood for."""

    def leave_out(self, faults: Sequence[Fault]) -> bool:
        """Note the faults and remove their keys. False if there was nothing to remove."""
        self.faults += [fault for fault in faults if not self._follows(fault.key)]
        places = dict.fromkeys(self._place(fault.key) for fault in faults)
        for key, message in faults:
            if meant := re.match(r'unknown key. Did you mean "(.*)"', message):
                self._meant.append(".".join([*key.split(".")[:-1], meant[1]]))
        for *steps, last in sorted(filter(None, places), key=len, reverse=True):
            table = self.given
            for step in steps:
                table = table[step]
            del table[last]
            self._gone.append(".".join([*steps, last]))
        return any(places)

    def add(self, faults: Iterable[Fault]) -> None:
        """Note faults across sections, except those caused by a key that was left out."""
        entries = [entry for key in self._gone if (entry := _entry_of(key))]
        names = [f'"{entry.rpartition(".")[2]}"' for entry in entries]
        for fault in faults:
            is_about_one = any(name in fault.message for name in names) or _entry_of(fault.key) in entries
            if not (is_about_one or self._follows(fault.key)):
                self.faults.append(fault)

    def _follows(self, key: str) -> bool:
        return key in self._meant or any(
            f"{gone}.".startswith(f"{key}.") or key.startswith(f"{gone}.") or not key for gone in self._gone
        )

    def _place(self, key: str) -> tuple[str, ...]:
        """The longest part of the key's path that exists. A list counts as one value."""
        place: list[str] = []
        table: object = self.given
        while isinstance(table, dict):
            names = [name for name in table if f"{key}.".startswith(f"{name}.")]
            if not names:
                break
            place.append(name := max(names, key=len))  # A name may hold a dot.
            table, key = table[name], key[len(name) + 1 :]
        return tuple(place)


def _entry_of(key: str) -> str | None:
    steps = key.split(".")
    at = 2 if steps[0] == "agents" else 0
    return ".".join(steps[: at + 2]) if len(steps) > at + 1 and steps[at] in _NAMED else None
