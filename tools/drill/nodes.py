"""A `visto serve` process that can be killed and started again."""

import asyncio
import multiprocessing
import os
from pathlib import Path

from visto import cli
from visto.testing.http import HOST, Port

CONFIG = Path(__file__).with_name("visto.toml")

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["tools.drill.preload"])


class Node:
    def __init__(self, environment: dict[str, str], log: Path, config: Path = CONFIG) -> None:
        self._config = config
        self._environment, self._log, self._port = {**os.environ, **environment}, log, Port()
        self.url, self.is_up = self._port.url, False
        self._start()

    async def ready(self) -> None:
        while not self.is_up:
            self.check()
            try:
                _, connection = await asyncio.open_connection(HOST, self._port.number)
            except OSError:
                await asyncio.sleep(0.02)
            else:
                connection.close()
                self.is_up = True

    def check(self) -> None:
        if not self._process.is_alive():
            raise RuntimeError(f"A server stopped by itself:\n{self._log.read_text()[-3000:]}")

    def crash(self) -> None:
        self.check()
        self._kill()
        self._start()

    def close(self) -> None:
        self._kill()
        self._port.close()

    def _start(self) -> None:
        arguments = ["serve", "-c", str(self._config), "--port", str(self._port.number)]
        self._process = _PROCESSES.Process(target=_serve, args=(arguments, self._environment, self._log))
        self._process.start()

    def _kill(self) -> None:
        self.is_up = False
        self._process.kill()
        self._process.join()
        self._process.close()


def _serve(arguments: list[str], environment: dict[str, str], log: Path) -> None:
    os.environ.clear()
    os.environ.update(environment)
    with log.open("ab") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    cli.main(arguments, prog_name="visto")
