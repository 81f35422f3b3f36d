import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Thread

import pytest

from tests.cast.shop import stock
from visto.app import App
from visto.testing import Api, Member, Visitor
from visto.testing.http import Port
from visto.testing.serving import Serving

CONFIG = Path(__file__).with_name("visto.toml")


class Endpoint:
    """A way in to one server."""

    def __init__(self, url, opened):
        self.url, self._opened = url, opened

    def visitor(self, agent="support", **hello):
        visitor = self._opened.enter_context(closing(Visitor(f"ws{self.url[4:]}/ws/{agent}")))
        visitor.hello(**hello)
        return visitor

    def member(self, token):
        return self._opened.enter_context(closing(Member(self.url, "maya@example.com", token)))


class Process(Endpoint):
    """A real `visto serve`. Its log goes through a pipe, which no limit on files can stop."""

    def __init__(self, environment, opened, config=CONFIG):
        command = [sys.executable, "-m", "visto", "serve", "-c", config, "--port", "0"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.process = opened.enter_context(subprocess.Popen(command, env=environment, **pipes))
        self.lines, self._opened = [], opened
        self._reader = Thread(target=lambda: [self.lines.append(line) for line in self.process.stderr])
        self._reader.start()
        opened.callback(self.kill)

    def ready(self):
        found = re.search(r"http://[\d.]+:\d+", self.process.stdout.readline())
        assert found, self.ended() and "".join(self.lines)
        self.url = found[0]
        return self

    def kill(self):
        self.process.kill()
        self.ended()

    def ended(self):
        self._reader.join(60)
        return self.process.wait(60)

    @property
    def log(self):
        return [json.loads(line) for line in self.lines]


class Installation:
    def __init__(self, database, opened):
        self._opened, self.shop = opened, stock(opened.enter_context(closing(Api())))
        self.environment = {**os.environ, "VISTO_DATABASE": database, "SHOP_URL": self.shop.url}

    def start(self):
        return Process(self.environment, self._opened)

    def token(self, command):
        def run(*arguments):
            result = command(*arguments, "-c", CONFIG, env=self.environment)
            assert result.exit_code == 0, result.output
            return result.output.strip()

        run("member", "add", "maya@example.com", "--role", "owner")
        return run("token", "create", "maya@example.com")


@pytest.fixture
def installation(request, tmp_path):
    is_given = "database" in request.fixturenames
    database = request.getfixturevalue("database") if is_given else f"sqlite:///{tmp_path / 'visto.db'}"
    with ExitStack() as opened:
        yield Installation(database, opened)


@pytest.fixture
def other(visto):
    """A second node, which shares nothing with `visto` but its database, its settings and the time."""
    with ExitStack() as opened:
        port = opened.enter_context(closing(Port()))
        opened.callback(Serving(App(visto.config, visto.clock), port.number).stop)
        yield Endpoint(port.url, opened)
