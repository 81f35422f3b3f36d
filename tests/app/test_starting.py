"""What `visto serve` refuses to start on, and the address that it starts with."""

import os
import re
import sqlite3
from contextlib import ExitStack

import httpx2
import pytest

from tests.app.conftest import CONFIG, Process
from tests.cast.commands import refusal_of
from visto.app import App
from visto.testing.serving import Serving


def test_a_second_server_on_one_file_is_refused_and_commands_are_not(installation, command, tmp_path):
    first = installation.start().ready()
    (tmp_path / "alias.db").symlink_to(tmp_path / "visto.db")

    for name in ("visto.db", "alias.db"):
        environment = installation.environment | {"VISTO_DATABASE": f"sqlite:///{tmp_path / name}"}
        assert "PostgreSQL" in refusal_of("serve", "-c", CONFIG, "--port", 0, **environment)

    assert first.member(installation.token(command)).get("/approvals").status_code == 200
    assert command("backup", tmp_path / "copy.db", "-c", CONFIG, env=installation.environment).exit_code == 0
    first.kill()
    assert installation.start().ready().visitor().say("Hello").messages


def test_a_mounted_app_is_a_server_too(visto, caplog):
    with pytest.raises(RuntimeError, match="did not start"):
        Serving(App(visto.config), 0).stop()

    assert "need PostgreSQL" in caplog.text


def test_an_old_sqlite_is_refused_before_its_file_is_made(installation, command, monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))

    result = command("member", "list", "-c", CONFIG, env=installation.environment)

    assert (result.exit_code, "SQLite 3.35 or newer" in result.output) == (1, True)
    assert not (tmp_path / "visto.db").exists()


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_postgresql_that_is_not_utf8_is_refused(postgresql, installation, encoding):
    postgresql.run(f"CREATE DATABASE {encoding} ENCODING {encoding} TEMPLATE template0")
    environment = installation.environment | {"VISTO_DATABASE": postgresql.url(encoding.lower())}

    refusal = refusal_of("serve", "-c", CONFIG, "--port", 0, **environment)

    assert f"in UTF-8, and this one is in {encoding}" in refusal


def test_without_a_public_url_links_name_the_port_that_is_served(visto, command, tmp_path):
    (file := tmp_path / "visto.toml").write_text(
        f"""
        connections.shop.url = "{visto.api("shop").url}"
        [agents.support]
        notify.slack = "{visto.slack.url}"
        actions.cancel = {{ connection = "shop", method = "POST", path = "/cancellations" }}
        """
    )
    with ExitStack() as opened:
        node = Process(dict(os.environ), opened, file).ready()
        node.visitor().submit("cancel")

        added = command("member", "add", "maya@example.com", "--role", "owner", "-c", file).output
        again = command("member", "link", "maya@example.com", "-c", file).output

        assert added.split()[-1].startswith(f"{node.url}/inbox/link/")
        assert httpx2.get(again.split()[-1]).status_code == 200
        call = visto.slack.wait_for()
        assert set(re.findall(r"http://[\d.:]+", call.content.decode())) == {node.url}
