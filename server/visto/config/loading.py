"""Reads visto.toml, and reports every fault with its file, key and fix."""

import os
import re
import sys
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from visto import i18n
from visto.config.checks import config_faults
from visto.config.root import Config
from visto.config.values import NO_CATALOG, Fault, UnknownKeys

_NAMED = ("connections", "roles", "actions", "procedures")
"""Tables whose entries are checked as a whole, and which other settings refer to by name."""

_VARIABLE = re.compile(r"\$(\$?)\{([A-Za-z_][A-Za-z0-9_]*)\}")
_MESSAGES = {
    "missing": "missing. Add it",
    "too_short": "empty. Give at least one",
    "dict_type": "write a table",
    "model_type": "write a table",
    "list_type": "write a list, in square brackets",
    "string_type": "write a string, in quotes",
}


class ConfigError(Exception):
    def __init__(self, file: Path | str, faults: Iterable[Fault]) -> None:
        self.faults = list(faults)
        super().__init__("\n".join(": ".join(filter(None, (str(file), *fault))) for fault in self.faults))


def load(file: Path, environment: Mapping[str, str] = os.environ) -> Config:
    return build(read(file), file, environment)


def read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise ConfigError(file, [Fault("", "no such file. Write one with `visto init`")]) from None
    except UnicodeDecodeError:
        raise ConfigError(file, [Fault("", "not UTF-8. Save it with that encoding")]) from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise ConfigError(file, [Fault("", str(error))]) from None


def build(given: dict[str, Any], file: Path, environment: Mapping[str, str]) -> Config:
    """Validate settings as if they had been read from `file`."""
    config, faults = examine(given, file, environment)
    if faults or not config:
        raise ConfigError(file, faults)
    return config


def examine(
    given: dict[str, Any], file: Path, environment: Mapping[str, str]
) -> tuple[Config | None, list[Fault]]:
    """Every fault, and the configuration without the parts that could not be read."""
    folder = file.resolve().parent
    if (database := environment.get("VISTO_DATABASE")) and isinstance(given.get("server", {}), dict):
        given = {**given, "server": {**given.get("server", {}), "database": database}}
    unset: list[Fault] = []
    remainder = _Remainder(expand(given, (), environment, unset))
    remainder.leave_out(unset)
    catalogs = [Fault("server.locales", fault) for fault in _add_search_paths(remainder.given, folder)]
    config = _validate(remainder)
    if config:
        config._folder = folder
        remainder.add(config_faults(config))
    # Do not also report a language as missing when its catalog is faulty.
    faults = [one for one in remainder.faults if not (catalogs and one.message.startswith(NO_CATALOG))]
    return config, [*catalogs, *faults]


class _Remainder:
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


def _validate(remainder: _Remainder) -> Config | None:
    while True:
        try:
            return Config.model_validate(remainder.given)
        except ValidationError as error:
            if not remainder.leave_out([*faults_in(error)]):
                return None


def faults_in(error: ValidationError) -> Iterator[Fault]:
    for found in error.errors():
        key = [str(step) for step in found["loc"] if step != "[key]"]
        cause = found.get("ctx", {}).get("error")
        if isinstance(cause, UnknownKeys):
            yield from (Fault(".".join([*key, fault.key]), fault.message) for fault in cause.faults)
        else:
            yield Fault(".".join(key), str(cause or _MESSAGES.get(found["type"], found["msg"])))


def _add_search_paths(given: dict[str, Any], folder: Path) -> list[str]:
    """Let catalogs and handlers that lie beside the file be found. Returns the catalogs' faults."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    if isinstance(server := given.get("server"), dict) and isinstance(server.get("locales"), str):
        return i18n.add_locales(folder / server["locales"])
    return []


def expand(value: Any, key: tuple[str, ...], environment: Mapping[str, str], unset: list[Fault]) -> Any:
    def variable(match: re.Match[str]) -> str:
        escaped, name = match.groups()
        if escaped:
            return match[0][1:]
        if name not in environment:
            fix = f"Set it, or write $${{{name}}} for the text itself"
            unset.append(Fault(".".join(key), f"the environment variable {name} is not set. {fix}"))
        return environment.get(name, "")

    if isinstance(value, dict):
        return {name: expand(item, (*key, name), environment, unset) for name, item in value.items()}
    if isinstance(value, list):
        return [expand(item, key, environment, unset) for item in value]
    return _VARIABLE.sub(variable, value) if isinstance(value, str) else value
