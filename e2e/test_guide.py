"""docs/getting-started.md, followed with its own commands and code. Only the two ports differ."""

import os
import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx2
from playwright.sync_api import expect

from tests.cast.commands import PYTHON
from visto.testing import Inbox, Widget, wait_until

GUIDE = (Path(__file__).parents[1] / "docs" / "getting-started.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


def edited(text, diff):
    for old, new in re.findall(r"^-(.*)\n\+(.*)", diff, re.MULTILINE):
        text, count = re.subn(re.escape(old).replace("…", ".*"), new, text)
        assert count == 1, old
    return text


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        return one.getsockname()[1], other.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def terminal(commands, folder, port):
    """Runs the commands, of which the last serves. Gives a function that reads what they have printed."""
    *first, last = commands.splitlines()
    script = "\n".join([*first, f"exec {last.partition(' --port')[0]} --port {port}"])
    output = folder / f"{port}.log"
    with (
        output.open("w") as file,
        subprocess.Popen(["sh", "-ec", script], cwd=folder, stdout=file, stderr=file) as process,
    ):
        try:
            wait_until(lambda: is_listening(port) or process.poll() is not None, f"`{last}` to listen", 60)
            assert process.poll() is None, output.read_text()
            yield output.read_text
        finally:
            process.terminate()


def test_the_guide_leads_from_init_to_an_approved_refund(page, new_context, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(PYTHON).parent), prepend=os.pathsep)
    _install, make_project, start_visto, start_shop = blocks("sh")
    [diff], [shop], [refunded] = blocks("diff"), blocks("python"), blocks("text")
    own_order, strangers_order, refund = re.findall(r"^\| `([A-Z].*?)` \|", GUIDE, re.MULTILINE)
    visto_port, shop_port = free_ports()

    def moved(text):
        return re.sub(r":([38])000\b", lambda port: f":{shop_port if port[1] == '3' else visto_port}", text)

    subprocess.run(["sh", "-ec", make_project], cwd=tmp_path, check=True)
    folder = tmp_path / "my-shop"
    config = folder / "visto.toml"
    config.write_text(moved(edited(config.read_text("utf-8"), diff)), "utf-8")
    (folder / "shop.py").write_text(moved(shop), "utf-8")

    with (
        terminal(start_visto, folder, visto_port) as visto_printed,
        terminal(start_shop, folder, shop_port) as shop_printed,
    ):
        inbox = Inbox(new_context().new_page(), f"http://127.0.0.1:{visto_port}")
        inbox.page.goto(moved(re.search(r"^http://\S+", visto_printed(), re.MULTILINE)[0]))
        inbox.page.get_by_test_id("password").fill("a long enough password")
        inbox.page.get_by_test_id("sign-in").click()
        expect(inbox.pending_count).to_be_attached()

        page.goto(f"http://127.0.0.1:{shop_port}")
        chat = Widget(page).say(own_order)
        expect(chat.messages("agent").last).to_contain_text("Order 48213 is delivered.")
        chat.say(strangers_order)
        expect(chat.messages("agent").last).not_to_contain_text("delivered")
        expect(chat.say(refund).field("amount")).to_be_visible()  # Until then, the look-up's form is open.
        chat.submit().wait_for("pending")
        expect(chat.transcript).not_to_contain_text("on its way")
        for shown in ("lucia@example.com", "59.9", "/refunds"):
            expect(inbox.request("refund")).to_contain_text(shown)
        assert "POST" not in shop_printed()

        inbox.approve("refund")

        expect(chat.outcome).to_contain_text("carried out")
        assert shop_printed().count(refunded) == 1
        assert httpx2.get(f"http://127.0.0.1:{shop_port}/api/orders/48213").status_code == 401
