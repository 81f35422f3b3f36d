"""Files change under a running server."""

import asyncio
import os
import re
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import timedelta

import httpx2
import pytest
from starlette.applications import Starlette
from starlette.routing import Mount

import visto as package
from tests.app.conftest import CONFIG, Endpoint, Process
from tests.cast.pages import Pages
from tests.cast.shop import stock
from tests.reloading.conftest import SORRY, Folder, entry
from visto.app import App
from visto.i18n.catalogs import use_locales
from visto.i18n.phrases import GREETINGS
from visto.reloading import changes, faults, reloader
from visto.reloading.faults import Effect, FileFault
from visto.testing import Api, wait_until
from visto.testing.http import Port
from visto.testing.serving import Serving

pytestmark = pytest.mark.slow

DELIVERY = "How long does delivery take?"


@pytest.fixture
def serve(monkeypatch):
    """Mounts the app of a file at /chat."""
    monkeypatch.setattr(reloader, "POLL_SECONDS", 0.1)
    monkeypatch.setattr(reloader, "QUIET_SECONDS", 0.05)
    with ExitStack() as opened:

        def start(file):
            chat, port = package.create_app(file), opened.enter_context(closing(Port()))
            opened.callback(use_locales, file, {})
            host = Starlette(routes=[Mount("/chat", chat)], lifespan=chat.lifespan)
            opened.callback(Serving(host, port.number).stop)
            return Endpoint(f"{port.url}/chat", opened)

        yield start


def name_at(server):
    return httpx2.get(f"{server.url}/widget/agents/support").json()["name"]


def reloads(caplog):
    return caplog.text.count("Reloaded")


@pytest.fixture(autouse=True)
def whole_log(caplog):
    caplog.set_level("INFO", "visto")


def test_a_real_server_with_an_open_socket_and_a_waiting_request(folder, command):
    folder.write("visto.toml", CONFIG.read_text() + '\n[agents.support]\nknowledge = ["faq"]\n')
    with ExitStack() as opened:
        shop = stock(opened.enter_context(closing(Api())))
        environment = {**os.environ, "SHOP_URL": shop.url}
        command("member", "add", "maya@example.com", "--role", "owner", "-c", folder.file, env=environment)
        token = command("token", "create", "maya@example.com", "-c", folder.file, env=environment).output
        node = Process(environment, opened, folder.file).ready()
        visitor = node.visitor()
        refund = visitor.submit("refund", order_id="48213", amount="12.50").approval

        def logged(start):
            return [line["message"] for line in node.log if line["message"].startswith(start)]

        folder.change('path = "/refunds"', 'paht = "/refunds"')
        assert 'Did you mean "path"' in wait_until(lambda: logged("A file is faulty"))[0]
        folder.write("faq/delivery.md", f"## {DELIVERY}\n\nOne day.\n")
        wait_until(lambda: logged("Reloaded"))
        assert visitor.say(DELIVERY).text == "One day."

        folder.write(
            "visto.toml", CONFIG.read_text().replace("headers = {", 'headers = { X-Shop = "second",')
        )
        wait_until(lambda: logged("The files have no faults"))
        node.process.send_signal(signal.SIGHUP)
        wait_until(lambda: len(logged("Reloaded")) == 3)
        node.member(token.strip()).approve(refund)

        assert visitor.outcome(refund)["approval"]["state"] == "succeeded"
        assert [call.headers["x-shop"] for call in shop.calls_to("POST /refunds")] == ["second"]
        node.process.terminate()
        assert node.ended() in (0, -signal.SIGTERM)
        assert [line["level"] for line in node.log].count("error") == 1


def test_a_mount_without_events_is_followed_too(folder, serve, monkeypatch):
    monkeypatch.setattr(changes, "watch", lambda *_: asyncio.sleep(0))
    server = serve(folder.file)

    for name in ("Eva", "Ida"):
        folder.file.write_text(re.sub('name = ".*"', f'name = "{name}"', folder.file.read_text()))
        wait_until(lambda name=name: name_at(server) == name)


def test_an_event_prompts_a_look(folder):
    async def watch():
        woken = asyncio.Event()
        watching = asyncio.create_task(changes.watch({folder.path / "faq", folder.path / "gone"}, woken.set))
        async with asyncio.timeout(30):
            while not woken.is_set():
                folder.write("faq/new.md", "## New?\n\nYes.")
                await asyncio.wait([watching], timeout=0.5)
        watching.cancel()

    with ThreadPoolExecutor(1) as pool:  # Playwright may hold this thread's loop.
        pool.submit(asyncio.run, watch()).result()


def test_a_config_map_is_swapped_by_its_link(tmp_path, serve, monkeypatch, caplog):
    monkeypatch.setenv("VISTO_DATABASE", f"sqlite:///{tmp_path / 'visto.db'}")
    mount = tmp_path / "mount"
    old, new = Folder(mount / "..first"), Folder(mount / "..second")
    new.change("Ana", "Eva")
    new.write("faq/delivery.md", f"## {DELIVERY}\n\nOne day.\n")
    (mount / "..data").symlink_to("..first")
    for name in ("visto.toml", "faq", "locales"):
        (mount / name).symlink_to(f"..data/{name}")
    server = serve(mount / "visto.toml")
    visitor = server.visitor()

    (mount / "..next").symlink_to("..second")
    (mount / "..next").replace(mount / "..data")
    shutil.rmtree(old.path)

    wait_until(lambda: name_at(server) == "Eva")
    assert visitor.say(DELIVERY).text == "One day."
    assert "faulty" not in caplog.text
    assert "restart is needed" not in caplog.text


def test_a_file_that_is_still_being_written_is_not_used(folder, serve, monkeypatch, caplog):
    """Each time that the server looks, another line has arrived. Most beginnings are valid."""
    lines = ["[agents.support]\n", *(f"[agents.other{n}]\n" for n in range(12)), "[agents.last]\n"]
    folder.write("visto.toml", lines.pop(0))

    def slowly(paths):
        if lines:
            with folder.file.open("a") as file:
                file.write(lines.pop(0))
        return stamps_of(paths)

    stamps_of = changes.stamps_of
    monkeypatch.setattr(changes, "stamps_of", slowly)
    server = serve(folder.file)

    wait_until(lambda: reloads(caplog))
    assert server.visitor("last").say("Hello").messages
    assert reloads(caplog) == 1


def test_catalogs_change_sentences_phrases_and_languages(folder, serve, caplog):
    folder.change("knowledge", 'languages = ["de"]\nknowledge')
    server = serve(folder.file)
    assert server.visitor().say("Ahoihoi").text.startswith("Keine Ahnung.")
    greeting = server.visitor().say("Hallo").text

    folder.write("locales/de/mine.po", entry(SORRY, "Weiß nicht.") + entry(GREETINGS, "ahoihoi"))
    wait_until(lambda: reloads(caplog))
    assert server.visitor().say("Ahoihoi").text == greeting
    assert server.visitor().say("Xylophon").text.startswith("Weiß nicht.")

    assert "Nederlands" not in httpx2.get(f"{server.url}/inbox/sign-in").text
    folder.write("locales/nl/mine.po", entry("Close chat", "Chat sluiten"))
    folder.change('["de"]', '["nl"]')
    wait_until(lambda: "Chat sluiten" in httpx2.get(f"{server.url}/widget/agents/support").text)
    assert "Nederlands" in httpx2.get(f"{server.url}/inbox/sign-in").text


def test_a_reload_that_fails_is_tried_again(folder, serve, monkeypatch, caplog):
    server = serve(folder.file)

    with monkeypatch.context() as broken:
        broken.setattr(App, "_build", None)
        folder.change("Ana", "Eva")
        wait_until(lambda: "will be tried again" in caplog.text)
        assert name_at(server) == "Ana"

    wait_until(lambda: name_at(server) == "Eva")


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_every_node_shows_a_fault_to_those_who_could_mend_it(
    database, visto, maya, vera, folder, serve, monkeypatch, caplog
):
    monkeypatch.setenv("VISTO_DATABASE", database)
    monkeypatch.setenv("SHOP_KEY", "the-key-of-the-shop")
    serve(folder.file)
    others = visto.member("hal@example.com", "editor", ["helper"])
    owner, viewer, stranger = (Pages(visto.url).sign_in(member) for member in (maya, vera, others))

    folder.change("knowledge", 'languages = ["${SHOP_KEY}"]\nknowledge')

    wait_until(lambda: "visto.toml: agents.support.languages" in owner.get("/profile").text)
    assert "the-key" not in owner.get("/profile").text + caplog.text
    assert 'no catalog for the language "${SHOP_KEY}"' in caplog.text
    assert not any("has a fault" in pages.get("/profile").text for pages in (viewer, stranger))
    folder.change("${SHOP_KEY}", "en")
    wait_until(lambda: "has a fault" not in owner.get("/profile").text)


def test_the_faults_of_a_node_that_has_died_disappear(visto, maya):
    pages = Pages(visto.url).sign_in(maya)
    visto.store.write_now(faults.report, "dead", [FileFault(Effect.NEEDS_RESTART, "server.database")])
    assert "when Visto is restarted" in pages.get("/profile").text

    visto.clock.advance(faults.SHOWN_FOR + timedelta(seconds=1))

    assert "when Visto is restarted" not in pages.get("/profile").text
