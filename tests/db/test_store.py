import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from visto.db import SignalKind, Store, rates
from visto.db.tables import Setting, Table, Tally
from visto.db.tables.helpdesk import is_declared
from visto.errors import Unavailable


def in_a_loop(work):
    """On a thread of its own, since Playwright may hold this one's loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, work).result()


def test_the_migrations_make_the_declared_tables(store):
    def differences(tx):
        context = MigrationContext.configure(
            tx.connection, opts={"version_table": "visto_version", "include_name": is_declared}
        )
        return compare_metadata(context, Table.metadata)

    assert store.read_now(differences) == []


def test_a_write_that_fails_leaves_nothing_and_spares_its_neighbours(store):
    def put(tx, n):
        tx.insert(Setting, name=str(n), value="")
        tx.signal(SignalKind.MEMBER, str(n))
        if n % 3 == 1:
            raise ValueError
        if n % 3 == 2:
            tx.insert(Setting, name=str(n), value="again")

    async def write_all():
        heard = set()
        with store.signals.overhear(
            lambda signals: heard.update(k for t, k in signals if t is SignalKind.MEMBER)
        ):
            await asyncio.gather(*(store.write(put, n) for n in range(60)), return_exceptions=True)
            await store.write(lambda tx: None)
        return heard

    heard = in_a_loop(write_all())

    kept = {str(n) for n in range(60) if store.read_now(lambda tx, n=n: tx.get(Setting, str(n)))}
    assert kept == heard == {str(n) for n in range(0, 60, 3)}


def test_a_read_cannot_write(store):
    with pytest.raises(sa.exc.DBAPIError):
        store.read_now(lambda tx: tx.insert(Setting, name="x", value=""))


def test_a_rate_is_not_beaten_by_a_race(store):
    def allow(_):
        return store.write_now(rates.allow, "key", limit=5, per=timedelta(hours=1))

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(allow, range(40))) == 5


def test_a_time_comes_back_exact_and_in_utc(store):
    moment = datetime.fromisoformat("2027-03-28T02:30:00.000001+02:00")
    store.write_now(lambda tx: tx.insert(Tally, key="k", used=0, ends_at=moment))

    stored = store.read_now(lambda tx: tx.one(Tally, "k")).ends_at

    assert (stored, stored.tzinfo) == (moment, UTC)


def test_a_database_of_a_newer_visto_is_refused(url):
    with Store(url) as store:
        store.write_now(lambda tx: tx.execute(sa.text("UPDATE visto_version SET version_num = '9999'")))

    with pytest.raises(Unavailable, match="Upgrade Visto"), Store(url):
        pass
