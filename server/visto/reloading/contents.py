"""Reads visto.toml with its catalogs and knowledge files. For each faulty one, the last good one stays."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib import invalidate_caches
from pathlib import Path
from typing import Any

from visto.config import Config, ConfigError
from visto.config.agents import is_site
from visto.config.checks import missing_knowledge
from visto.config.loading import examine_with, locales_folder, read, unexpanded
from visto.config.values import Fault
from visto.i18n.catalogs import Catalogs, read_locales
from visto.knowledge.answers import Files
from visto.knowledge.files import read_sources
from visto.reloading.faults import Effect, FileFault


@dataclass(frozen=True)
class Contents:
    """What is in force. Two are equal if serving with one is the same as with the other."""

    file: Path
    folder: Path
    order: str = field(repr=False)
    """The settings as text, since tables are equal in any order."""
    catalogs: Catalogs
    knowledge: Files
    settings: dict[str, Any] = field(repr=False)
    config: Config = field(compare=False, repr=False)


class Reading:
    """One pass over the files. Without `last`, any fault raises a ConfigError."""

    def __init__(self, file: Path, last: Contents | None = None) -> None:
        self._file, self._last = file, last
        self.paths = {file}
        """Also those that only a faulty visto.toml names, since a change there may mend it."""
        self._faults: dict[FileFault, None] = {}
        invalidate_caches()  # A handler may be in a new module.
        settings: dict[str, Any] = {}
        try:
            self.contents = self._read(settings := read(file), file)
        except ConfigError as error:
            if not last:
                raise
            self._faults |= dict.fromkeys(self._of_settings(fault, settings) for fault in error.faults)
            self.contents = self._with_last_settings(last)
        self._faults |= dict.fromkeys(_knowledge_faults(self.contents))

    @property
    def faults(self) -> list[FileFault]:
        return [*self._faults]

    def _with_last_settings(self, last: Contents) -> Contents:
        # It fails too if a catalog is gone that these settings need.
        with suppress(ConfigError):
            return self._read(
                last.settings, self._file if self._file.exists() else last.folder / last.file.name
            )
        return replace(last, knowledge=self._knowledge(last.config))

    def _read(self, settings: dict[str, Any], file: Path) -> Contents:
        catalogs, faults = self._catalogs(settings, file)
        config, found = examine_with(catalogs, faults, settings, file, os.environ)
        knowledge = self._knowledge(config) if config else {}
        found = [fault for fault in found if not self._is_lost_knowledge(fault)]
        if not config or (found := found or [*self._new_and_unreadable(knowledge)]):
            raise ConfigError(self._file, found)
        config = self._as_started(config)
        return Contents(self._file, config.folder, repr(settings), catalogs, knowledge, settings, config)

    def _catalogs(self, settings: dict[str, Any], file: Path) -> tuple[Catalogs, list[str]]:
        """With the faults that count against the settings: those of a folder that was not in use."""
        if not (folder := locales_folder(settings, file, os.environ)):
            return {}, []
        self.paths.add(folder)
        last = self._last
        is_same_folder = last and folder == locales_folder(last.settings, file, os.environ)
        catalogs, faults = read_locales(folder, last.catalogs if last and is_same_folder else {})
        if not is_same_folder:
            return catalogs, faults
        for fault in faults:
            shown = fault.replace(f"{folder.parent}{os.sep}", "")
            self._faults[FileFault(Effect.NOT_IN_USE, shown, fault)] = None
        return catalogs, []

    def _knowledge(self, config: Config) -> Files:
        earlier, found = self._last.knowledge if self._last else {}, {}
        for name, agent in config.agents.items():
            self.paths |= {config.folder / entry for entry in agent.knowledge if not is_site(entry)}
            found[name] = read_sources(config.folder, agent.knowledge, earlier.get(name, ()))
        return found

    def _entries_in_use(self) -> list[tuple[str, str]]:
        agents = self._last.config.agents if self._last else {}
        return [(name, entry) for name, agent in agents.items() for entry in agent.knowledge]

    def _is_lost_knowledge(self, fault: Fault) -> bool:
        """That is a fault of the knowledge, and must not hold up a change to the settings."""
        return any(
            fault == (f"agents.{name}.knowledge", missing_knowledge(entry))
            for name, entry in self._entries_in_use()
        )

    def _new_and_unreadable(self, knowledge: Files) -> Iterator[Fault]:
        """Settings that name such a file would leave their agent without the answers that they meant."""
        for name, sources in knowledge.items():
            entries = [entry for agent, entry in self._entries_in_use() if agent == name]
            for source in sources:
                if source.is_error and not any(map(Path(source.name).is_relative_to, entries)):
                    yield Fault(f"agents.{name}.knowledge", source.faults[0])

    def _as_started(self, config: Config) -> Config:
        if not self._last:
            return config
        if config.database_url != (running := self._last.config).database_url:
            logged = f"{self._file}: server.database has changed, which takes effect at the next start"
            self._faults[FileFault(Effect.NEEDS_RESTART, "server.database", logged)] = None
        return config.in_place_of(running)

    def _of_settings(self, fault: Fault, settings: dict[str, Any]) -> FileFault:
        line = re.search(r"\(at line (\d+), column \d+\)$", fault.message)
        place = f": {fault.key}" if fault.key else f":{line[1]}" if line else ""
        agent = fault.key.split(".")[1] if fault.key.startswith("agents.") else None
        logged = str(
            ConfigError(self._file, [Fault(fault.key, unexpanded(fault.message, settings, os.environ))])
        )
        return FileFault(Effect.NOT_IN_USE, f"{self._file.name}{place}", logged, agent)


def _knowledge_faults(contents: Contents) -> Iterator[FileFault]:
    for agent, sources in contents.knowledge.items():
        for fault in (source.faults[0] for source in sources if source.is_error):
            yield FileFault(Effect.NOT_IN_USE, fault, f"agents.{agent}.knowledge: {fault}", agent)
