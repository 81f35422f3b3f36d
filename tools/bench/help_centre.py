"""Generated knowledge: five questions about each of many products, in a file or on a site."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from tools.bench.clients import Visitor
from tools.bench.servers import Installation, Server
from visto.knowledge.meaning import model_files
from visto.testing.http import HOST

_NAMES = [
    "".join(parts).title()
    for parts in product(
        ["ar", "bel", "cor", "dun", "es", "fin", "gal", "hol", "iv", "jun"],
        ["ado", "emi", "ika", "ona", "usa", "yra", "ello", "anti", "orvo", "umbi"],
    )
]
_THINGS = [
    "kettle",
    "toaster",
    "blender",
    "skillet",
    "teapot",
    "grinder",
    "steamer",
    "juicer",
    "scale",
    "grater",
]
PRODUCTS = [f"{name} {thing}" for name in _NAMES for thing in _THINGS]
_SECTIONS = {
    "How do I clean the {}?": "Wipe the {} with a damp cloth and some soap, and dry it well.",
    "What warranty does the {} have?": "We repair or replace the {} for three years from delivery.",
    "Can I buy spare parts for the {}?": "Lids, seals and handles for the {} are in stock, and ship at once.",
    "What is the {} made of?": "The {} has a body of brushed steel, and a handle of oiled beech wood.",
    "How big is the {}?": "The {} is about thirty centimetres tall, and weighs a little over a kilogram.",
}
ANSWERS_A_PAGE = len(_SECTIONS)


@contextmanager
def in_a_file(site: Installation, answers: int) -> Iterator[Installation]:
    with TemporaryDirectory() as folder:
        things = PRODUCTS[: answers // ANSWERS_A_PAGE]
        text = "".join(f"## {q}\n\n{a}\n\n".format(one, one) for one in things for q, a in _SECTIONS.items())
        Path(folder, "faq.en.md").write_text(text)
        yield _with_knowledge(site, Path(folder), "faq.en.md")


@contextmanager
def as_a_site(site: Installation, pages: int) -> Iterator[Installation]:
    with TemporaryDirectory() as folder:
        (root := Path(folder, "help")).mkdir()
        for number, one in enumerate(PRODUCTS[:pages]):
            body = "".join(f"<h2>{q}</h2><p>{a}</p>".format(one, one) for q, a in _SECTIONS.items())
            (root / f"{number}.html").write_text(f'<html lang="en"><title>{one}</title><h1>{one}</h1>{body}')
        links = "".join(f'<a href="{number}.html">{number}</a> ' for number in range(pages))
        (root / "index.html").write_text(f"<html><nav>{links}</nav>")
        with ThreadingHTTPServer((HOST, 0), partial(_Quiet, directory=folder)) as pages_server:
            Thread(target=pages_server.serve_forever, daemon=True).start()
            yield _with_knowledge(site, Path(folder), f"http://{HOST}:{pages_server.server_port}/help/")
            pages_server.shutdown()


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def _with_knowledge(site: Installation, folder: Path, source: str) -> Installation:
    """With an empty cache, so that every vector is computed."""
    settings = site.config.read_text().replace("../../server/visto/demo/faq", source)
    (folder / "visto.toml").write_text(settings)
    cache = {"MATCHING": str(model_files.cache_folder()), "XDG_CACHE_HOME": str(folder / "cache")}
    return replace(site, config=folder / "visto.toml", settings=cache)


def asking(answers: int) -> Callable[[Visitor], Awaitable[object]]:
    things, numbers = PRODUCTS[: answers // ANSWERS_A_PAGE], count()
    return lambda visitor: visitor.ask(f"is my {things[next(numbers) % len(things)]} still under guarantee?")


async def until_answered(server: Server, answers: int) -> tuple[float, float]:
    """Seconds until it knows the last product and matches by meaning, and the slowest turn until then."""
    last, began, slowest = PRODUCTS[answers // ANSWERS_A_PAGE - 1], time.perf_counter(), 0.0
    while time.perf_counter() < began + 600:
        visitor, asked = await Visitor.at(server), time.perf_counter()
        reply = await visitor.ask("Wie reinige ich den Wasserkocher?")  # No word is alike.
        slowest = max(slowest, time.perf_counter() - asked)
        found = reply.get("source", {}).get("title") or reply.get("choices", [""])[0]
        is_ready = "clean" in found and "source" in await visitor.ask(f"How big is the {last}?")
        await visitor.socket.close()
        if is_ready:
            return time.perf_counter() - began, slowest
        await asyncio.sleep(0.5)
    raise RuntimeError(f"It still answers: {reply}")
