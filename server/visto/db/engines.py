"""How each database is connected to, kept to one server if it is SQLite, and migrated."""

import selectors
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError, DisconnectionError

from visto.errors import Conflict, Unavailable

if TYPE_CHECKING:
    from alembic.config import Config

POOL = 8
OLDEST_SQLITE = (3, 35)  # The first with RETURNING.
POSTGRESQL_OPTIONS: dict[str, Any] = {
    "application_name": "visto",
    "client_encoding": "utf8",
    # Without these, each thread waits a quarter of an hour for a server that has vanished.
    "connect_timeout": 5,
    "tcp_user_timeout": 10_000,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
}

_LOCK = int.from_bytes(b"visto")
_MIGRATIONS = Path(__file__).with_name("migrations")


def file_of(url: str) -> Path | None:
    """The path is taken as it is written, since a folder's name may hold "?" or "%"."""
    return Path(url.removeprefix("sqlite:///")) if url.startswith("sqlite:///") else None


def writing_engine(url: str) -> sa.Engine:
    if not (file := file_of(url)):
        return _postgresql(url, "READ COMMITTED")
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise Unavailable(
            f"Visto needs SQLite 3.35 or newer, and this Python has {sqlite3.sqlite_version}. "
            "Use a Python with a newer SQLite, or set server.database to PostgreSQL."
        )
    file.touch(mode=0o600)  # It holds transcripts and a signing secret.
    # IMMEDIATE, because a transaction that reads first and writes later fails at once when it loses a race.
    pragmas = ["journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"]
    pragmas += ["temp_store=MEMORY"]  # Or a batch's savepoints are kept in a file.
    return _sqlite(file, "BEGIN IMMEDIATE", pragmas)


def reading_engine(url: str) -> sa.Engine:
    """Each of its transactions sees one snapshot and cannot write."""
    if not (file := file_of(url)):
        return _postgresql(url, "REPEATABLE READ").execution_options(postgresql_readonly=True)
    return _sqlite(file, "BEGIN", ["query_only=ON"])


def cause_of(error: DBAPIError) -> str:
    """The error's first line, for a log. Later lines may quote a row."""
    return str(error.orig).partition("\n")[0]


def _postgresql(url: str, isolation: str) -> sa.Engine:
    if not find_spec("psycopg"):
        raise Unavailable('PostgreSQL needs its driver. Install Visto with the extra "postgresql".')
    options = {
        name: value for name, value in POSTGRESQL_OPTIONS.items() if name not in sa.make_url(url).query
    }
    engine = sa.create_engine(
        url, connect_args=options, isolation_level=isolation, pool_size=POOL + 1, hide_parameters=True
    )

    @sa.event.listens_for(engine, "connect")
    def require_utf8(connection: Any, _: Any) -> None:
        if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
            connection.close()
            raise Unavailable(
                f"Visto needs a PostgreSQL database in UTF-8, and this one is in {encoding}. "
                "Make one with `createdb --encoding UTF8 --template template0 NAME`, "
                "and move any data into it with pg_dump."
            )

    @sa.event.listens_for(engine, "checkout")
    def replace_if_cut(connection: Any, *_: Any) -> None:
        # An idle connection has nothing to read unless it was closed. Seeing that costs no round trip.
        with selectors.SelectSelector() if sys.platform == "win32" else selectors.PollSelector() as selector:
            selector.register(connection.fileno(), selectors.EVENT_READ)
            if selector.select(0):
                raise DisconnectionError

    return engine


def _sqlite(file: Path, begin: str, pragmas: list[str]) -> sa.Engine:
    options = {"isolation_level": None, "timeout": 30, "cached_statements": 512}
    url = sa.URL.create("sqlite", database=str(file))
    engine = sa.create_engine(url, connect_args=options, pool_size=POOL, hide_parameters=True)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        for pragma in pragmas:
            connection.execute(f"PRAGMA {pragma}")

    @sa.event.listens_for(engine, "begin")
    def start(connection: sa.Connection) -> None:
        connection.exec_driver_sql(begin)

    return engine


@contextmanager
def only_server(url: str) -> Iterator[None]:
    """Keep a second server off a SQLite file, by a file lock that the system releases if the process dies."""
    if not (file := file_of(url)):
        yield
        return
    lock_file = Path(f"{file.resolve()}-lock")
    lock_file.touch(mode=0o600)
    with closing(sqlite3.connect(lock_file, timeout=0, isolation_level=None)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise Conflict(
                f"Another Visto is serving from {file}. Stop it first. Several servers or workers need "
                "PostgreSQL: `visto copy` moves the data there."
            ) from None
        yield


def alembic_config(connection: sa.Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    return config


def migrate(engine: sa.Engine) -> None:
    """One transaction under a lock, so that nodes can start together and a crash changes nothing."""
    with engine.begin() as connection:
        if engine.dialect.name == "postgresql":
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))
        if not _is_current(connection):
            _upgrade(connection)


def _is_current(connection: sa.Connection) -> bool:
    """Most starts have nothing to migrate, and importing Alembic would take a tenth of their time."""
    newest = max(file.name for file in (_MIGRATIONS / "versions").glob("[0-9]*.py")).partition("_")[0]
    stored = sa.text("SELECT version_num FROM visto_version")
    return sa.inspect(connection).has_table("visto_version") and connection.scalar(stored) == newest


def _upgrade(connection: sa.Connection) -> None:
    from alembic import command
    from alembic.util import CommandError

    try:
        command.upgrade(alembic_config(connection), "heads")
    except CommandError as error:
        raise Unavailable(f"The database was written by a newer Visto. Upgrade Visto. ({error})") from None
