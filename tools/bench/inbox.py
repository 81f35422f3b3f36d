"""Times the inbox's lists and search over HTTP, on a large history: `python -m tools.bench.inbox`."""

import argparse
import os
import re
import sys
import time
from pathlib import Path
from statistics import median

import httpx2
import sqlalchemy as sa
from sqlmodel import select

from tools.bench.history import MESSAGES_EACH, History
from visto.db import Tx
from visto.db.engines import writing_engine
from visto.db.tables import Conversation
from visto.team import members
from visto.testing import Member, Visto

CONFIG = Path(__file__).parents[2] / "tests" / "cast" / "visto.toml"
ROUNDS = 15
READER = "bench@example.com"
PAGES = {
    "all conversations": "/inbox/conversations",
    "open ones": "/inbox/conversations?status=open",
    "those that need a person": "/inbox/conversations?needs_person=true",
    "unread ones": "/inbox/conversations?only=unread",
    "a rare agent's": "/inbox/conversations?agent=helper",
    "search: a common word": "/inbox/conversations?q=order",
    "search: three words": "/inbox/conversations?q=SARTEN+arrived+broken",
    "search: the oldest order number": "/inbox/conversations?q=100000",
    "search: a word that is nowhere": "/inbox/conversations?q=zeppelin",
    "search: a common word, mistyped": "/inbox/conversations?q=refunf",
    "search: among the open": "/inbox/conversations?q=order&status=open",
    "search: a rare agent's": "/inbox/conversations?q=order&agent=helper",
    "search: among mine": "/inbox/conversations?q=order&only=mine",
    "approvals": "/inbox/approvals",
    "approvals: needs attention": "/inbox/approvals?view=attention",
    "approvals: history": "/inbox/approvals?view=history",
    "approvals: one action": "/inbox/approvals?action=refund",
    "approvals: an unused action": "/inbox/approvals?action=cancel_subscription",
    "approvals: one member's": "/inbox/approvals?decided_by=maya@example.com",
    "approvals: a rare agent's": "/inbox/approvals?agent=helper",
    "approvals: the oldest order": "/inbox/approvals?q=100000",
    "approvals: a common amount": "/inbox/approvals?q=12,50",
    "approvals: common words": "/inbox/approvals?q=the+refund",
    "approvals: an order's first digits": "/inbox/approvals?q=100",
    "approvals: a word that is nowhere": "/inbox/approvals?q=zeppelin",
    "approvals: among the failed": "/inbox/approvals?q=refund&state=failed",
    "approvals: history, a common word": "/inbox/approvals?view=history&q=refund",
    "approvals: history, by rule": "/inbox/approvals?decided_by=rule",
    "approvals: the expired": "/inbox/approvals?state=expired",
    "approvals: the oldest, opened": "/inbox/approvals/{oldest}",
    "approvals: a waiting one, opened": "/inbox/approvals/{waiting}",
    "approvals: the second page": "/inbox/approvals?view=history&cursor={cursor}",
    "insights: 30 days": "/inbox/insights?days=30",
    "insights: 90 days": "/inbox/insights?days=90",
    "knowledge: missed questions": "/inbox/knowledge",
    "audit log": "/inbox/audit",
    "audit log: a rare event": "/inbox/audit?event=paused",
    "API: conversations": "/api/conversations",
    "API: search": "/api/conversations?q=refund",
    "API: approvals": "/api/approvals",
    "API: search of approvals": "/api/approvals?q=refund",
    "API: approvals by one member": "/api/approvals?decided_by=maya@example.com",
    "API: approvals that need attention": "/api/approvals?needs_attention=true",
    "API: expired approvals": "/api/approvals?state=expired",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--database", help="an empty one, or one that this filled before; default: a new file"
    )
    parser.add_argument("--conversations", type=int, default=100_000)
    options = parser.parse_args()
    with Visto(CONFIG, database=options.database) as visto:
        if not (stored := visto.store.read_now(count)):
            fill(visto, options.conversations)
        elif not visto.store.read_now(members.find, READER):
            sys.exit("This database holds other data. Give an empty one.")
        stored = visto.store.read_now(count)
        print(f"{stored:,} conversations of {MESSAGES_EACH} messages; medians of {ROUNDS}, in ms")
        print(f"{'':34}{'wall':>6}{'best':>6}{'CPU':>6}")
        with signed_in(visto, visto.member(READER)) as http:
            blanks = blanks_of(http)
            slowest = max(report(visto, http, name, path.format(**blanks)) for name, path in PAGES.items())
    print(f"The slowest took {slowest:.0f} ms. Load: {os.getloadavg()[0]:.1f}")


def fill(visto: Visto, conversations: int) -> None:
    visto.member(READER)
    request = visto.visitor().submit("refund", order_id="48213", amount="12.50").approval["id"]
    history = History(conversations, visto.store.read_now(members.named, READER).id)
    for start in range(0, conversations, 1000):
        visto.store.write_now(history.add, range(start, min(start + 1000, conversations)), request)
        print(f"\rStoring {start:,} of {conversations:,}", end="", file=sys.stderr)
    print(file=sys.stderr)
    if visto.database.startswith("postgres"):  # What autovacuum would have done during that year.
        engine = writing_engine(visto.config.database_url)
        with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM ANALYZE")
        engine.dispose()


def count(tx: Tx) -> int:
    return int(tx.execute(select(sa.func.count()).select_from(Conversation)).scalar_one())


def signed_in(visto: Visto, member: Member) -> httpx2.Client:
    with httpx2.Client(base_url=visto.url, trust_env=False, timeout=60) as http:
        [csrf, *_] = re.findall(r'name="csrf" value="([^"]+)"', http.get("/inbox/sign-in").text)
        http.post("/inbox/sign-in", data={"csrf": csrf, "email": member.email, "password": member.password})
    headers = {"Authorization": f"Bearer {member.token}"}
    return httpx2.Client(
        base_url=visto.url, cookies=http.cookies, headers=headers, trust_env=False, timeout=60
    )


def blanks_of(http: httpx2.Client) -> dict[str, str]:
    """What the addresses in `PAGES` leave open."""
    oldest, waiting = (
        http.get("/api/approvals", params=query).json()["items"][-1]["id"]
        for query in ({"q": "100000"}, {"state": "pending"})
    )
    cursor = http.get("/api/approvals", params={"limit": 1}).json()["next"]
    return {"oldest": oldest, "waiting": waiting, "cursor": cursor}


def report(visto: Visto, http: httpx2.Client, name: str, path: str) -> float:
    http.get(path).raise_for_status()
    walls, cpus, backends = [], [], visto.store.read_now(backends_of)
    for _ in range(ROUNDS):
        cpu, start = cpu_time(backends), time.perf_counter()
        http.get(path).raise_for_status()
        walls.append((time.perf_counter() - start) * 1000)
        cpus.append((cpu_time(backends) - cpu) * 1000)
    print(f"{name:34}{median(walls):6.0f}{min(walls):6.0f}{median(cpus):6.0f}", flush=True)
    return median(walls)


def backends_of(tx: Tx) -> list[Path]:
    """Where Linux counts the CPU time of our connections to a PostgreSQL on a unix socket."""
    if tx.dialect != "postgresql":
        return []
    ours = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND client_port = -1"
    return [Path(f"/proc/{pid}/schedstat") for pid in tx.execute(sa.text(ours)).scalars()]


def cpu_time(backends: list[Path]) -> float:
    """Of the client, the server with its workers, and the database."""
    return (
        time.process_time()
        + sum(int(file.read_text().split()[0]) for file in backends if file.exists()) / 1e9
    )


if __name__ == "__main__":
    main()
