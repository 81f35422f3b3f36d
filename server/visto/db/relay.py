"""Carries signals between the processes that share a PostgreSQL, with NOTIFY and LISTEN."""

import json
import logging
from threading import Event, Thread
from time import monotonic

import psycopg
import sqlalchemy as sa

from visto.db.engines import POSTGRESQL_OPTIONS
from visto.db.ids import new_id
from visto.db.prepared import Prepared
from visto.db.signals import SignalKind, Signals
from visto.db.transaction import Tx

_CHANNEL = "visto"
_PER_NOTIFICATION = 50  # A payload holds under 8,000 bytes.
_NOTIFY = Prepared(sa.select(sa.func.pg_notify(_CHANNEL, sa.bindparam("payload", type_=sa.Text))))
_CHECK_EVERY = 5

log = logging.getLogger("visto")


class Relay:
    def __init__(self, engine: sa.Engine, signals: Signals) -> None:
        self._engine, self._signals = engine, signals
        self._node, self._stopped = new_id(), Event()
        self._thread = Thread(target=self._run, name="visto-relay", daemon=True)
        self._thread.start()

    def send(self, tx: Tx) -> None:
        """Notify in the transaction, so that other nodes hear even if this one dies after the commit."""
        # A turn is best taken where its message came in, since only that socket gets its previews.
        shared = [signal for signal in tx.signals if signal[0] is not SignalKind.TURN]
        for start in range(0, len(shared), _PER_NOTIFICATION):
            payload = json.dumps([self._node, shared[start : start + _PER_NOTIFICATION]])
            tx.all(_NOTIFY, payload=payload)

    def close(self) -> None:
        self._stopped.set()
        self._thread.join(timeout=2)

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                self._listen()
            except psycopg.Error as error:
                log.warning("Not listening to PostgreSQL (%s); trying again", type(error).__name__)
                # No signals arrive meanwhile, so every listener must read for itself.
                self._signals.wake_all()
                self._stopped.wait(1)

    def _listen(self) -> None:
        _, options = self._engine.dialect.create_connect_args(self._engine.url)
        with psycopg.connect(**{**POSTGRESQL_OPTIONS, **options}, autocommit=True) as connection:
            connection.execute(f"LISTEN {_CHANNEL}")
            self._signals.wake_all()  # Signals sent while disconnected are lost.
            checked = monotonic()
            while not self._stopped.is_set():
                for notification in connection.notifies(timeout=0.1):
                    self._hear(notification.payload)
                if monotonic() - checked > _CHECK_EVERY:  # A dead connection looks like an idle one.
                    connection.execute("SELECT 1")
                    checked = monotonic()

    def _hear(self, payload: str) -> None:
        node, signals = json.loads(payload)
        if node != self._node:
            self._signals.from_another_node([(SignalKind(kind), key) for kind, key in signals])
