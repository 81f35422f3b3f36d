"""`make bench`: drives real servers through their sockets, and prints each figure."""

import json
import resource
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
from uvloop import run

from tests.cast.machine import postgresql_cluster
from tools.bench import help_centre, trials
from tools.bench.clients import Visitor
from tools.bench.history import History
from tools.bench.servers import CONFIG, Installation, Server, running
from visto.db.tables import Member
from visto.team import members

RIVAL = [".venv/rival/bin/python", str(Path(__file__).with_name("rival.py"))]
MODEL = '[agents.helper.model]\nprovider = "openai"\nname = "m"\nbase_url = "${BENCH_OUTSIDE}"\n'
TURNS = {"heading turns": Visitor.heading, "newly worded turns": Visitor.turn}
Row = tuple[str, str]


@dataclass
class Bench:
    outside: Server
    seconds: float

    @cached_property
    def rival(self) -> list[float]:
        return [*json.loads(subprocess.check_output([*RIVAL, str(self.seconds)]))]

    @contextmanager
    def on_sqlite(self) -> Iterator[Installation]:
        with TemporaryDirectory() as folder:
            yield Installation(f"sqlite:///{folder}/visto.db", self.outside)

    @contextmanager
    def on_postgresql(self) -> Iterator[Installation]:
        with postgresql_cluster() as cluster, cluster.database() as url:
            cluster.stop()
            cluster.start(durable=True)
            yield Installation(url, self.outside)

    def beside_rival(self, name: str, figure: float, which: int) -> Row:
        return name, f"{figure:,.0f} = {figure / self.rival[which]:.1f} × LangGraph"


def baselines(bench: Bench) -> Iterator[Row]:
    echoes = run(trials.rate(bench.outside, Visitor.echo, bench.seconds, "/echo"))
    yield "bare Starlette echo, frames/s", f"{echoes:,.0f}"
    yield "LangGraph, turns/s and cycles/s", "{:,.0f} and {:,.0f}".format(*bench.rival)


def sqlite(bench: Bench) -> Iterator[Row]:
    with bench.on_sqlite() as site, site.serving() as server:
        for kind, turn in TURNS.items():
            yield bench.beside_rival(f"{kind}/s, SQLite", run(trials.rate(server, turn, bench.seconds)), 0)
        token = site.token()
        yield bench.beside_rival("cycles/s, SQLite", run(trials.cycles(server, token, bench.seconds)), 1)
        yield "decision to outcome, p99", f"{run(trials.decisions(server, server, token))[1]:.0f} ms"


def postgresql(bench: Bench) -> Iterator[Row]:
    with bench.on_postgresql() as site, site.serving() as server:
        for kind, turn in TURNS.items():
            yield bench.beside_rival(
                f"{kind}/s, PostgreSQL", run(trials.rate(server, turn, bench.seconds)), 0
            )
        with site.serving() as other:
            _, across = run(trials.decisions(server, other, site.token()))
        yield "decision to outcome, p99, across nodes", f"{across:.0f} ms"


def sockets(bench: Bench) -> Iterator[Row]:
    with bench.on_postgresql() as site, site.serving() as server, site.store() as store:
        each, without, among = run(trials.idle_sockets(server, store, 10_000))
    yield "10,000 idle sockets, each", f"{each:.0f} KiB"
    yield "transactions/s without and with them", f"{without:.0f} and {among:.0f}"


def streaming(bench: Bench) -> Iterator[Row]:
    with bench.on_sqlite() as site, TemporaryDirectory() as folder:
        (config := Path(folder, "visto.toml")).write_text(
            CONFIG.read_text().replace("knowledge", "#") + MODEL
        )
        with replace(site, config=config).serving() as server:
            answer, shown = run(trials.while_streaming(server, site.token()))
    yield "a decision's p99, 50 replies streaming", f"{answer:.0f} ms at {shown:,.0f} chunks/s"


def growth(bench: Bench) -> Iterator[Row]:
    costs = []
    for stored in (5_000, 50_000):
        with bench.on_sqlite() as site:
            _fill(site, stored)
            with site.serving() as server:
                costs.append(run(trials.cost_of_a_turn(server, Visitor.heading, bench.seconds / 2)))
    yield "a turn's CPU, 10 × the data", f"{costs[1] / costs[0]:.2f} × {costs[0]:.2f} ms"
    with bench.on_sqlite() as site, site.serving() as server:
        short, long = (run(trials.cost_of_a_turn(server, Visitor.turn, 0, turns)) for turns in (1, 55))
    yield "a turn's CPU, 10 × as long a chat", f"{long / short:.2f} × {short:.2f} ms"


def meaning(bench: Bench) -> Iterator[Row]:
    costs, sizes = [], []
    for matching in ("spelling", "meaning"):
        with bench.on_sqlite() as site, replace(site, settings={"MATCHING": matching}).serving() as server:
            costs.append(run(trials.cost_of_a_turn(server, Visitor.turn, bench.seconds)))
            sizes.append(server.kib * 1024 / 1e6)
    yield "a newly worded turn's CPU", "{:.1f} ms by spelling, {:.1f} ms by meaning".format(*costs)
    yield "memory", "{:.0f} MB by spelling, {:.0f} MB by meaning".format(*sizes)


def knowledge(bench: Bench) -> Iterator[Row]:
    costs = []
    for size in (500, 5000):
        with bench.on_sqlite() as site, help_centre.in_a_file(site, size) as its, its.serving() as server:
            run(help_centre.until_answered(server, size))
            costs.append(run(trials.cost_of_a_turn(server, help_centre.asking(size), bench.seconds)))
    yield "a turn's CPU, 10 × 500 answers", f"{costs[1] / costs[0]:.2f} × {costs[0]:.2f} ms"
    with bench.on_sqlite() as site, help_centre.as_a_site(site, 500) as its, its.serving() as server:
        seconds, slowest = run(help_centre.until_answered(server, 500 * help_centre.ANSWERS_A_PAGE))
    yield "a site of 500 pages answers after", f"{seconds:.0f} s; the slowest turn meanwhile {slowest:.1f} s"


def start(bench: Bench) -> Iterator[Row]:
    def once() -> float:
        with bench.on_sqlite() as site:
            return again(site)

    def again(site: Installation) -> float:
        with site.serving() as server:
            return server.started_in

    yield "start to ready, new database", f"{median(once() for _ in range(5)):.2f} s"
    with bench.on_sqlite() as site:
        site.token()
        yield "start to ready, existing database", f"{median(again(site) for _ in range(5)):.2f} s"


def _fill(site: Installation, conversations: int) -> None:
    async def one_request(server: Server) -> str:
        return await (await Visitor.at(server)).request()

    site.token()
    with site.serving() as server:
        request = run(one_request(server))
    with site.store() as store:
        member: Member = store.read_now(members.everyone)[0]
        history = History(conversations, member.id)
        for first in range(0, conversations, 1000):
            store.write_now(history.add, range(first, first + 1000), request)


PARTS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    part.__name__: part
    for part in (baselines, sqlite, postgresql, sockets, streaming, growth, meaning, knowledge, start)
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice([*PARTS]))
@click.option("--seconds", default=10.0, show_default=True, help="How long each rate is measured.")
def main(parts: tuple[str, ...], seconds: float) -> None:
    """Measure these parts, or all. It needs Linux, and a machine that does nothing else."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with running("-m", "tools.bench.outside") as outside:
        bench = Bench(outside, seconds)
        for name, figure in (row for part in parts or PARTS for row in PARTS[part](bench)):
            print(f"{name:42}{figure}", flush=True)


if __name__ == "__main__":
    main()
