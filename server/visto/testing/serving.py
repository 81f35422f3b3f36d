"""Runs the app under uvicorn in a thread, with a movable clock and a throwaway database."""

import asyncio
import re
from concurrent.futures import Future
from datetime import UTC, datetime, time, timedelta, tzinfo
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from visto.app import App
from visto.clock import system_clock
from visto.config import Config
from visto.config.hours import DAYS
from visto.config.values import read_duration
from visto.db import Store
from visto.db.tables import Setting
from visto.testing.http import HOST
from visto.web.server import Server, uvicorn_config


class MovableClock:
    def __init__(self) -> None:
        self._ahead = timedelta()
        self.zone: tzinfo = UTC

    def __call__(self) -> datetime:
        return system_clock() + self._ahead

    def advance(self, span: str | timedelta) -> None:
        """Move by a duration such as "24h". The server's workers notice within a quarter of a second."""
        if (step := read_duration(span)) < timedelta():
            raise ValueError("The clock only moves forward.")
        self._ahead += step

    def advance_to(self, moment: str) -> datetime:
        """Move to the next "fri 20:00" in the server's time zone, and return it."""
        __tracebackhide__ = True
        found = re.fullmatch(rf"({'|'.join(DAYS)})[a-z]* ([01]?\d|2[0-3]):([0-5]\d)", moment.lower())
        if not found:
            raise ValueError(f'Write a day of the week and a time, such as "fri 20:00", not "{moment}".')
        now = self()
        today = now.astimezone(self.zone).date()
        day = today + timedelta(days=(DAYS.index(found[1]) - today.weekday()) % 7)
        if (then := datetime.combine(day, time(int(found[2]), int(found[3])), self.zone)) <= now:
            then += timedelta(days=7)
        self.advance(then - now)
        return then


class Serving(Server):
    def __init__(self, app: App, port: int) -> None:
        super().__init__(uvicorn_config(app, HOST, port))
        self._app = app
        self._ready: Future[asyncio.AbstractEventLoop] = Future()
        self._leave = asyncio.Event()
        self._thread = Thread(target=self._run, name="visto-server", daemon=True)
        self._thread.start()
        self._loop = self._ready.result()

    def use(self, config: Config) -> None:
        asyncio.run_coroutine_threadsafe(self._app.use(config), self._loop).result()

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._leave.set)
        self._thread.join()

    async def main_loop(self) -> None:
        # uvicorn's own loop checks only ten times a second whether to stop, and every test would wait.
        ticking = asyncio.create_task(super().main_loop())
        self._ready.set_result(asyncio.get_running_loop())
        await self._leave.wait()
        ticking.cancel()

    def _run(self) -> None:
        try:
            self.run()
        except BaseException as error:
            if self._ready.done():
                raise
            failure = RuntimeError("Visto did not start. The log says why.")
            self._ready.set_exception(failure if isinstance(error, SystemExit) else error)


def migrate(url: str) -> None:
    """Prepare a database to be copied."""
    with Store(url) as store:
        store.write_now(lambda tx: tx.delete(Setting))  # So that no two servers share a signing secret.


@cache
def empty_database() -> bytes:
    """A migrated SQLite file, since copying one is much quicker than migrating."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "visto.db")
        migrate(f"sqlite:///{file}")
        return file.read_bytes()
