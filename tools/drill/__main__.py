"""`python -m tools.drill`: runs the drill on each database, prints its figures, and fails on any fault."""

import shutil
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

import click

from tests.cast.machine import postgresql_cluster
from tools.drill.checks import Evidence
from tools.drill.running import run

NODES = {"sqlite": 1, "postgresql": 2}
COUNTED_EVENTS = ("first_approval", "returned", "resending", "reconciled", "verified", "paused")


@click.command()
@click.option("--on", "kinds", type=click.Choice([*NODES]), multiple=True, help="Default: both.")
@click.option("--requests", type=click.IntRange(1), default=1200, show_default=True)
@click.option("--kills", type=click.IntRange(0), default=60, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(kinds: tuple[str, ...], requests: int, kills: int, seed: int) -> None:
    """Kill real servers, and PostgreSQL, while they carry out requests, then check the books."""
    if kills >= requests:
        raise click.UsageError("Give more requests than kills.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Or its servers would outlive it.
    for kind in kinds or NODES:
        folder, began = Path(mkdtemp(prefix="visto-drill-")), time.monotonic()
        print(f"{kind}, {NODES[kind]} node(s), seed {seed}. This takes minutes; logs: {folder}", flush=True)
        with _database(kind, folder) as (url, crash):
            evidence = run(
                url,
                folder,
                nodes=NODES[kind],
                requests=requests,
                kills=kills,
                seed=seed,
                crash_database=crash,
            )
        for name, figure in {**figures(evidence), "seconds": round(time.monotonic() - began)}.items():
            print(f"  {name:<44}{figure:>6}")
        for check, faults in (found := evidence.faults()).items():
            print(f"  {check:<44}{f'{len(faults)} FAULTS' if faults else 'ok':>6}", *faults[:5], sep="\n    ")
        if any(found.values()):
            sys.exit(1)
        shutil.rmtree(folder)


def figures(evidence: Evidence) -> dict[str, int]:
    stories = evidence.stories.values()
    approvals = [approval for story in stories for approval in story.approvals]
    calls = [call for story in stories for call in story.arrivals]
    clicks = [click for story in stories for click in story.clicks]
    events = Counter(entry["event"] for story in stories for entry in story.audit)
    return {
        "requests": len(stories),
        "kills": evidence.kills,
        "of them, kills of PostgreSQL": evidence.database_kills,
        "attempts cut off by a kill": sum(
            not one["ended_at"] for each in approvals for one in each["attempts"]
        ),
        "decisions sent": len(clicks),
        "decisions that lost a race": sum(click.status == 409 for click in clicks),
        "decisions left without an answer": sum(click.status is None for click in clicks),
        "edits refused for unreadable facts": sum(click.status == 503 for click in clicks),
        "calls that reached the shop": len(calls),
        "of them, over MCP": sum(call.path.endswith("tool") for call in calls),
        "calls that it mistreated": sum(call.fate not in ("answers", "answers slowly") for call in calls),
        "effects": sum(len(story.effects) for story in stories),
        "messages": sum(len(chat.transcript) for chat in evidence.chats),
        **{f"audited: {event}": events[event] for event in COUNTED_EVENTS},
        **Counter(sorted(f"in the end: {approval['state']}" for approval in approvals)),
    }


@contextmanager
def _database(kind: str, folder: Path) -> Iterator[tuple[str, Callable[[], None] | None]]:
    if kind == "sqlite":
        yield f"sqlite:///{folder / 'visto.db'}", None
    else:
        with postgresql_cluster(durable=True) as cluster, cluster.database() as url:
            yield url, cluster.crash


if __name__ == "__main__":
    main()
