import re

import httpx2
import pytest
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

from tests.cast.demo import ENVIRONMENT
from visto import i18n
from visto.assets import WIDGET
from visto.config import Config
from visto.demo import CONFIG
from visto.testing import Visto
from visto.web.widget import widget_routes

LANGUAGES = ["en", "es", "de", "fr", "it"]
MODEL = {"provider": "openai", "name": "a-private-name", "api_key": "a-private-key"}
AGENTS = {
    "ventas": {
        "name": {"es": "Ventas", "de": "Verkauf"},
        "greeting": {"es": "¡Buenas!", "de": "Guten Tag!"},
        "languages": ["es", "de"],
        "instructions": "Some private instructions.",
        "model": MODEL,
    },
    "intake": {"chat": False},
}


@pytest.fixture(scope="module")
def client():
    with (
        Visto(CONFIG, {"agents": AGENTS}, environment=ENVIRONMENT) as visto,
        httpx2.Client(base_url=visto.url, trust_env=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def folder(client):
    return f"/widget/{client.get('/widget/agents/support').json()['version']}"


def weight(client, path):
    response = client.get(path)
    assert (response.status_code, response.headers["content-encoding"]) == (200, "gzip")
    return int(response.headers["content-length"])


def test_it_weighs_at_most_5_kb_until_opened_and_25_kb_in_all(client, folder):
    settings = [f"/widget/agents/support?languages={language}" for language in LANGUAGES]
    closed = weight(client, "/widget.js") + max(weight(client, f"{path}&launcher") for path in settings)
    files = [f"{folder}/{name}" for name in ["chat.js", "chat.css"]]
    whole = (
        closed + sum(weight(client, path) for path in files) + max(weight(client, path) for path in settings)
    )
    print(f"\nBefore the chat is opened: {closed} bytes. In all: {whole} bytes.")
    assert closed <= 5_000
    assert whole <= 25_000


def modules(name="chat.js"):
    imported = re.findall(r'^import .* from "\./(.+?)"', (WIDGET / name).read_text(), re.MULTILINE)
    return {name}.union(*map(modules, imported))


def test_every_module_is_used():
    assert modules() == {path.name for path in WIDGET.glob("*.js")} - {"loader.js", "parts.js"}


def test_the_modules_are_served_as_one_in_which_no_name_is_declared_twice(client, folder):
    assert not re.search(r"^import ", client.get(f"{folder}/chat.js").text, re.MULTILINE)
    source = "".join((WIDGET / name).read_text() for name in modules())
    names = re.findall(r"^(?:export )?(?:async )?(?:const|let|class|function) (\w+)", source, re.MULTILINE)
    assert "start" in names
    assert sorted(names) == sorted(set(names))


def test_no_string_spans_lines_since_the_server_drops_indentation_and_comments():
    lines = [line for path in WIDGET.rglob("*.js") for line in path.read_text().splitlines()]
    assert [line for line in lines if line.count("`") % 2] == []


def test_any_site_may_load_it_and_none_gets_a_cookie(client, folder):
    for path in ["/widget.js", "/widget/agents/support", f"{folder}/chat.js", f"{folder}/chat.css"]:
        headers = client.get(path, headers={"Origin": "https://elsewhere.example"}).headers
        assert headers["access-control-allow-origin"] == "*"
        assert headers["cross-origin-resource-policy"] == "cross-origin"
        assert "set-cookie" not in headers


def test_only_the_current_version_is_kept_for_ever(client, folder):
    assert "immutable" in client.get(f"{folder}/chat.js").headers["cache-control"]
    assert client.get("/widget.js").headers["cache-control"] == "public, max-age=300"
    outdated = client.get("/widget/before-the-upgrade/chat.js")
    assert (outdated.status_code, outdated.headers["cache-control"]) == (200, "no-cache")


@pytest.mark.parametrize("path", ["/widget.js", "/widget/agents/support"])
def test_what_is_unchanged_is_not_sent_again(client, path):
    assert client.get(path, headers={"If-None-Match": client.get(path).headers["etag"]}).status_code == 304
    assert client.get(path, headers={"If-None-Match": '"another"'}).status_code == 200


def test_a_client_without_gzip_gets_plain_text(client):
    plain = client.get("/widget.js", headers={"Accept-Encoding": "identity"})
    assert "content-encoding" not in plain.headers
    assert plain.text == client.get("/widget.js").text


def test_a_mount_prefix_changes_nothing(client, folder):
    routes = widget_routes(Config.model_validate({"agents": AGENTS}))
    mounted = TestClient(Starlette(routes=[Mount("/help/chat", routes=routes)]))
    for path in ["/widget.js", "/widget/agents/ventas?launcher", f"{folder}/chat.js"]:
        assert mounted.get(f"/help/chat{path}").text == client.get(path).text


def test_settings_are_in_the_visitors_language_and_hold_nothing_private(client):
    response = client.get("/widget/agents/ventas?languages=pt-BR,de-AT")
    settings = response.json()
    assert (settings["name"], settings["greeting"], settings["language"]) == ("Verkauf", "Guten Tag!", "de")
    assert settings["sentences"]["Open chat"] == "Chat öffnen"
    assert settings["ai"] is True
    assert "private" not in response.text
    assert client.get("/widget/agents/ventas?languages=pt-BR").json()["language"] == "es"
    assert client.get("/widget/agents/support").json()["ai"] is False


def test_the_launcher_gets_only_its_own_sentences(client):
    sentences = client.get("/widget/agents/support?languages=es&launcher").json()["sentences"]
    assert set(sentences) == {"Open chat", "Hide chat", "Unread messages: {count}"}


@pytest.mark.parametrize("path", ["agents/nobody", "agents/intake", "v/visto.d.ts", "v/..%2Fpyproject.toml"])
def test_nothing_else_is_served(client, path):
    assert client.get(f"/widget/{path}").status_code == 404


@pytest.mark.parametrize(("domain", "files"), [("widget", "*.js"), ("widget-files", "files/*.js")])
def test_the_catalog_holds_exactly_the_sentences_in_the_source(domain, files):
    source = "".join(path.read_text() for path in WIDGET.glob(files))
    assert set(re.findall(r'\bt\("(.+?)"[,)]', source)) == set(i18n.sentences(domain))
