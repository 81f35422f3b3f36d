"""What tests need of the machine. Without it they are skipped, but not in CI."""

import os
import secrets
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import psycopg
import pytest

from visto.testing import wait_until


def missing(what):
    if os.environ.get("CI") == "true":
        pytest.fail(f"{what} is not installed, and CI must run every test.")
    pytest.skip(f"{what} is not installed.")


def with_browser(launch_args, browser_type):
    if not (
        "channel" in launch_args
        or Path(launch_args.get("executable_path", browser_type.executable_path)).exists()
    ):
        missing(browser_type.name)
    return launch_args


class PostgreSQL:
    """A cluster that listens on a unix socket only."""

    def __init__(self, folder, program, options):
        self.folder, self._program, self._options = folder, program, options

    def start(self, durable=False):
        self._is_durable = durable
        serve = [
            "-D",
            "data",
            "-k",
            self.folder,
            "-c",
            f"fsync={durable}",
            "-c",
            "listen_addresses=",
            "-c",
            "max_connections=200",
        ]
        self._server = subprocess.Popen([self._program, *serve], **self._options)
        wait_until(self.answers, "PostgreSQL to start", 60)

    def stop(self, how=signal.SIGINT):
        """SIGQUIT is a crash, from which it recovers at its next start."""
        self._server.send_signal(how)
        self._server.wait()

    def crash(self):
        """`kill -9` for each of its processes. Returns once it has started again and recovered."""
        self._server.send_signal(signal.SIGSTOP)  # Or it would shut the others down, or start new ones.
        children = psutil.Process(self._server.pid).children(recursive=True)
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()
        self.stop(signal.SIGKILL)
        wait_until(lambda: all(map(_is_dead, children)), "PostgreSQL's processes to die", 60)
        self.start(self._is_durable)

    def url(self, database):
        return f"postgresql://postgres@/{database}?host={self.folder}"

    def run(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def answers(self):
        try:
            self.run("SELECT 1")
        except psycopg.OperationalError:
            return False
        return True

    @contextmanager
    def database(self, template="template1"):
        name = f"test_{secrets.token_hex(6)}"
        self.run(f"CREATE DATABASE {name} TEMPLATE {template}")
        yield self.url(name)
        self.run(f"DROP DATABASE {name} WITH (FORCE)")


def _is_dead(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def postgresql_cluster(durable=False):
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), *filter(None, [shutil.which("initdb")])]
    if not found:
        missing("PostgreSQL")
    programs = Path(found[0]).resolve().parent
    with TemporaryDirectory(prefix="visto-pg-") as folder:
        options = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, "postgres")
            options |= {"user": "postgres", "group": "postgres", "extra_groups": []}
        create = ["-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([programs / "initdb", *create], check=True, **options | {"stderr": None})
        cluster = PostgreSQL(folder, programs / "postgres", options)
        try:
            cluster.start(durable)
            yield cluster
        finally:
            cluster.stop()
