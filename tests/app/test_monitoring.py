import resource
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import httpx2
import psycopg
import pytest
from prometheus_client.parser import text_string_to_metric_families

from visto.db.engines import file_of
from visto.testing import wait_until


def scrape(visto, member):
    return httpx2.get(f"{visto.url}/metrics", headers={"Authorization": f"Bearer {member.token}"})


def samples(response):
    families = text_string_to_metric_families(response.text)
    return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}


def test_metrics_count_what_waits_and_what_happened(database, visto, maya, visitor, refund):
    visto.clock.advance("1h")
    before = samples(scrape(visto, maya))
    maya.approve(refund)
    visitor.outcome(refund)
    after = samples(scrape(visto, maya))

    assert [now["visto_approvals", "support", "pending"] for now in (before, after)] == [1, 0]
    assert 3600 <= before["visto_oldest_approval_seconds", "support", "pending"] < 3700
    assert after["visto_sockets", "support"] == 1
    for counter in (
        ("visto_call_seconds_count", "support"),
        ("visto_approval_steps_total", "support", "approved"),
    ):
        assert after[counter] == before.get(counter, 0) + 1


def test_metrics_need_a_token_that_may_audit_and_keep_to_its_agents(visto, vera, refund):
    limited = visto.member("hal@example.com", "editor", ["helper"])

    assert httpx2.get(f"{visto.url}/metrics").status_code == 401
    assert scrape(visto, vera).status_code == 403
    assert 'agent="helper"' in scrape(visto, limited).text
    assert 'agent="support"' not in scrape(visto, limited).text


def test_the_health_check_needs_no_token(visto):
    assert httpx2.get(f"{visto.url}/healthz").json() == {"status": "ok"}


def health(server):
    return httpx2.get(f"{server.url}/healthz", timeout=20).status_code


@contextmanager
def lock_on(database):
    if file := file_of(database):
        with closing(sqlite3.connect(file, isolation_level=None)) as connection:
            yield connection.execute("BEGIN IMMEDIATE")
    else:
        with psycopg.connect(database) as connection:
            yield connection.execute("LOCK TABLE message IN EXCLUSIVE MODE")


def test_the_health_check_fails_without_waiting_for_a_held_lock(database, visto):
    assert health(visto) == 200

    with lock_on(database), ThreadPoolExecutor(20) as pool:
        assert set(pool.map(health, [visto] * 20)) == {503}

    wait_until(lambda: health(visto) == 200)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Only Linux can limit another process.")
def test_the_health_check_fails_as_soon_as_a_message_cannot_be_stored(installation, tmp_path):
    node = installation.start().ready()
    visitor = node.visitor()
    room = (tmp_path / "visto.db-wal").stat().st_size + 300_000
    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    for n in range(60):
        visitor.send({"type": "message", "id": str(n), "text": "word " * 700})
    visitor.wait_for("error", id="59")

    assert health(node) == 503

    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    wait_until(lambda: health(node) == 200)


def test_the_health_check_fails_on_a_full_disk_even_while_sqlite_has_room(visto, monkeypatch):
    usage = shutil.disk_usage
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage(path)._replace(free=0))

    assert httpx2.get(f"{visto.url}/healthz").json() == {"status": "the disk is full"}
