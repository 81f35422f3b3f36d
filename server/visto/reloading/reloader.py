"""Looks at the files while Visto serves, and puts their changes into force."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from visto.config import Config
from visto.db import Store, new_id
from visto.i18n import caches
from visto.i18n.catalogs import use_locales
from visto.knowledge.answers import Files
from visto.knowledge.files import Stamp
from visto.reloading import changes, faults
from visto.reloading.contents import Contents, Reading
from visto.reloading.faults import Effect, FileFault

POLL_SECONDS = 2.0
QUIET_SECONDS = 1.0
"""A file that has not changed for this long is taken to be complete."""

Use = Callable[[Config, Files], Awaitable[None]]

log = logging.getLogger("visto")


class Reloader:
    def __init__(self, file: Path) -> None:
        """Reads the files for the first time, and raises a ConfigError for any fault."""
        # The path is made absolute, since a host may change its directory.
        self.contents = replace(Reading(file).contents, file=file.absolute())
        use_locales(self.contents.file, self.contents.catalogs)
        self._paths = {self.contents.file}
        self._seen: dict[Path, Stamp] | None = None
        self._faults: list[FileFault] = []
        self._reported: tuple[list[FileFault], datetime] | None = None
        self._node, self._is_asked, self._has_new_catalogs = new_id(), False, False
        self._wake_soon: Callable[[], object] = lambda: None
        self._watching: asyncio.Task[None] | None = None

    def served_at(self, url: str) -> None:
        self.contents = replace(self.contents, config=self.contents.config.served_at(url))

    def ask(self) -> None:
        """Reload at once, changed or not. A signal handler may call this."""
        self._is_asked = True
        with suppress(RuntimeError):  # The loop has closed.
            self._wake_soon()

    @asynccontextmanager
    async def running(self, store: Store, use: Use) -> AsyncIterator[None]:
        loop, self._wake = asyncio.get_running_loop(), asyncio.Event()
        self._wake_soon = lambda: loop.call_soon_threadsafe(self._wake.set)
        looking = asyncio.create_task(self._keep_looking(store, use))
        try:
            yield
        finally:
            for task in (tasks := [looking, *filter(None, [self._watching])]):
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            self._seen, self._faults = None, []
            await self._report(store)

    async def _keep_looking(self, store: Store, use: Use) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._wake.wait()
            self._wake.clear()
            if self._has_new_catalogs:  # A thread may have been filling a cache from the old ones.
                self._has_new_catalogs = False
                caches.clear()
            try:
                await self._look(use)
            except Exception as error:  # Such as a database that is away. The next look tries again.
                self._seen = None
                logged = "The changed files could not be put into force, and will be tried again"
                self._note([FileFault(Effect.NOT_IN_USE, self.contents.file.name, logged)], error)
            await self._report(store)

    async def _look(self, use: Use) -> None:
        file, stamps = self.contents.file, await self._stamps()
        if stamps == self._seen and not self._is_asked:
            return
        before = stamps
        for _ in range(0 if self._is_asked else 3):
            await asyncio.sleep(QUIET_SECONDS)
            before, stamps = stamps, await self._stamps()
            if stamps == before:
                break
        is_asked, self._is_asked = self._is_asked, False
        reading = await asyncio.to_thread(Reading, file, self.contents)
        after = await self._stamps()
        # Knowledge that is written to all the time must not hold everything up.
        if not before[file] == stamps[file] == after[file] or before == stamps != after:
            return
        if is_asked or reading.contents != self.contents:
            await self._switch(reading.contents, use)
        self.contents = reading.contents
        self._note(reading.faults)
        self._seen, self._paths = stamps, reading.paths
        self._watch_again()

    async def _stamps(self) -> dict[Path, Stamp]:
        return await asyncio.to_thread(changes.stamps_of, self._paths)

    async def _switch(self, new: Contents, use: Use) -> None:
        self._has_new_catalogs = use_locales(new.file, new.catalogs)
        try:
            await use(new.config, new.knowledge)
        except Exception:
            use_locales(new.file, self.contents.catalogs)
            raise
        log.info("Reloaded %s, with its knowledge and catalogs", new.file)

    def _watch_again(self) -> None:
        """A file that was saved by renaming is a new one, which the old watch does not see."""
        if self._watching:
            self._watching.cancel()
        self._watching = asyncio.create_task(changes.watch(self._paths, self._wake.set))

    def _note(self, found: list[FileFault], error: Exception | None = None) -> None:
        for fault in (fault for fault in found if fault not in self._faults):
            if fault.effect is Effect.NEEDS_RESTART:
                log.warning("A restart is needed. %s", fault.logged)
            else:
                log.error(
                    "A file is faulty, so its last good version stays. %s", fault.logged, exc_info=error
                )
        if self._faults and not found:
            log.info("The files have no faults any more")
        self._faults = found

    async def _report(self, store: Store) -> None:
        reported, at = self._reported or ([], store.clock())
        if self._faults != reported or (reported and store.clock() > at + faults.SHOWN_FOR / 3):
            with suppress(DBAPIError):
                await store.write(faults.report, self._node, self._faults)
                self._reported = self._faults, store.clock()
