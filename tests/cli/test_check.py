"""`visto check`, and what it shares with `try` and `simulate`."""

import re
from contextlib import closing

import pytest

from visto.actions import catalog
from visto.db import Store
from visto.db.tables.agent import Change
from visto.testing import Response
from visto.testing.api import Api
from visto.testing.mail import Mailbox
from visto.testing.model import Model

SHOP = """
[connections.shop]
url = "https://shop.example.invalid"

[agents.support]
identity_secret = "a secret that is long enough for a test"

[agents.support.actions.order]
connection = "shop"
method = "GET"
path = "/orders/{id}"
params.id = { type = "string" }
require = "response.email == visitor.email"
answer = "It is {result.status}."
"""
NOTE = {"examples": ["Leave a note"], "connection": "shop", "method": "POST", "path": "/notes"}


@pytest.fixture
def run(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(config, *arguments):
        (tmp_path / "visto.toml").write_text(config)
        return command(*arguments)

    return run


def keys(result):
    return sorted(re.findall(r"visto.toml: ([^:]+):", result.output))


def test_all_faults_are_named_at_once_and_none_twice(run, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.md").write_bytes(b"\xff\x00\xfe")
    config = """
        colour = "red"
        limits.message_chars = 0
        connections.shop.url = "${NOT_SET_ANYWHERE}"
        [agents.support]
        greting = "Hello"
        knowledge = ["a.md", "b.md", "gone.md"]
        model = { provider = "openai", nmae = "m", api_key = "k" }
        actions.fine = { connection = "shop", method = "POST", path = "/a" }
        actions.lost = { connection = "shpo", method = "POST", path = "/a" }
        actions.slow = { connection = "shop", method = "POST", path = "/a", decide_within = "soon" }
        [agents.sales]
        model = { provider = "openai", name = "m", api_key = "k", settings = { temprature = 0, top_p = 1 } }
    """

    assert keys(run(config, "check")) == [
        "agents.sales.model.settings.temprature",
        "agents.support.actions.lost.connection",
        "agents.support.actions.slow.decide_within",
        "agents.support.greting",
        *["agents.support.knowledge"] * 3,
        "agents.support.model.nmae",
        "colour",
        "connections.shop.url",
        "limits.message_chars",
    ]


def test_live_tries_each_service_and_sends_nothing(run):
    with closing(Model()) as model, closing(Api()) as api, closing(Mailbox()) as mail:
        mail.up()
        config = f"""
            mail = {{ url = "{mail.url}", from = "visto@example.com" }}
            server.public_url = "https://visto.example.com"
            connections.shop.url = "{api.url}"
            agents.support.model = {{ provider = "openai", name = "m", base_url = "{model.url}/v1" }}
            [connections.shop.auth]
            type = "oauth2"
            token_url = "{api.url}/token"
            client_id = "a"
            client_secret = "b"
        """
        assert (run(config, "check").exit_code, model.prompts, api.calls) == (0, [], [])

        model.call("order_status", order_id="48213")
        api.on("POST /token", {"access_token": "t"})
        working = run(config, "check", "--live")
        assert (working.exit_code, working.output.count("works.")) == (0, 3)
        assert (len(model.prompts), [call.path for call in api.calls], mail.messages) == (1, ["/token"], [])

        model.fail(401)
        api.on("POST /token", Response(401, {"error": "invalid_client"}))
        mail.down()
        broken = run(config, "check", "--live")
        assert keys(broken) == ["agents.support.model", "connections.shop.auth", "mail"]
        assert "401: the script says to fail" in broken.output and "invalid_client" in broken.output

        assert "made no tool call" in run(config, "check", "--live").output


def test_what_was_saved_in_the_inbox_counts_while_the_database_is_in_use(run, database, tmp_path):
    config = f'server.database = "{database}"\n{SHOP}'
    assert "actions 1," in run(config, "check").output
    assert not (tmp_path / "visto.db").exists()

    def save(tx, name, change, settings):
        catalog.lock_actions(tx, "support")
        catalog.save_version(tx, "support", name, change, settings, "maya@example.com")

    with Store(database.replace("postgresql://", "postgresql+psycopg://")) as store:
        store.write_now(save, "note", Change.DEFINED, NOTE | {"params": {"text": {"type": "string"}}})
        store.write_now(save, "order", Change.SWITCHED, {"enabled": False})
        assert "actions 2," in run(config, "check").output
        assert (
            "POST https://shop.example.invalid/notes"
            in run(config, "try", "support", "note", "text=a").output
        )
        assert "switched off" in run(config, "try", "support", "order", "id=1").output
        (tmp_path / "script.toml").write_text(
            '[[conversations]]\nname = "A"\nexpect = { action = "note" }\n'
            'turns = [{ say = "Leave a note" }, { submit = { text = "Hi" } }]'
        )
        assert "1 passed" in run(config, "simulate", "script.toml").output

        store.write_now(save, "note", Change.DEFINED, NOTE | {"connection": "gone"})
        assert keys(run(config, "check")) == ["agents.support.actions.note.connection"]


@pytest.mark.parametrize(
    ("owner", "said"),
    [(None, "is not checked"), ("a@example.com", "holds."), ("b@example.com", "does not hold")],
)
def test_try_checks_a_reads_require_only_against_a_response(run, tmp_path, owner, said):
    (tmp_path / "order.json").write_text(f'{{"email": "{owner}", "status": "sent"}}')
    response = ["--response", "order.json"] if owner else []

    output = run(SHOP, "try", "support", "order", "id=1", "visitor.email=a@example.com", *response).output

    assert (output.count("require "), f"require {said}" in output) == (1, True)
