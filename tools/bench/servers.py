"""The processes under measurement."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from visto.config import load
from visto.db import Store, Tx
from visto.team import auth_tokens, members
from visto.testing.http import HOST, Port

CONFIG = Path(__file__).with_name("visto.toml")


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    started_in: float

    @property
    def cpu(self) -> float:
        """Seconds so far, of all its threads."""
        user, system = Path(f"/proc/{self.pid}/stat").read_text().split()[13:15]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    @property
    def kib(self) -> float:
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1024


@contextmanager
def running(*arguments: str, environment: dict[str, str] | None = None) -> Iterator[Server]:
    """Python with these arguments and then a free port, once it listens there."""
    with closing(Port()) as port:
        began, command = time.perf_counter(), [sys.executable, *arguments, str(port.number)]
        with subprocess.Popen(
            command, env=os.environ | (environment or {}), stdout=subprocess.DEVNULL
        ) as process:
            try:
                while not _listens(port.number):
                    if process.poll() is not None:
                        raise RuntimeError(f"{command} stopped.")
                    time.sleep(0.01)
                yield Server(port.number, process.pid, time.perf_counter() - began)
            finally:
                process.kill()


@dataclass(frozen=True)
class Installation:
    database: str
    outside: Server
    config: Path = CONFIG
    settings: Mapping[str, str] = field(default_factory=dict)
    """More of the environment."""

    @property
    def environment(self) -> dict[str, str]:
        return {
            "VISTO_DATABASE": self.database,
            "MATCHING": "meaning",
            "BENCH_OUTSIDE": f"http://{HOST}:{self.outside.port}",
            **self.settings,
        }

    @contextmanager
    def serving(self) -> Iterator[Server]:
        serve = ("-m", "visto", "serve", "-c", str(self.config), "--log-level", "warning", "--port")
        with running(*serve, environment=self.environment) as server:
            yield server

    def store(self) -> Store:
        return Store(load(self.config, self.environment).database_url)

    def token(self) -> str:
        def hire(tx: Tx) -> str:
            config, email = load(self.config, self.environment), "maya@example.com"
            member = members.find(tx, email) or members.add(tx, config, email, "owner")
            return auth_tokens.issue(tx, member, auth_tokens.TokenKind.TOKEN)

        with self.store() as store:
            return store.write_now(hire)


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
