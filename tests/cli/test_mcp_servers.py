"""`visto import`, `visto check --live` and `visto try`, with a real MCP server."""

from contextlib import closing

import pytest
from starlette.requests import Request
from starlette.responses import Response

from tests.cast.mcp_shop import McpShop, served
from visto.testing import Api, Visto

SIGNED_IN = ("--header", "Authorization: Bearer open-sesame")


@pytest.fixture(scope="module")
def url():
    app = McpShop().server.streamable_http_app(stateless_http=True)

    async def guarded(scope, receive, send):
        is_open = (
            scope["type"] != "http" or Request(scope).headers.get("authorization") == "Bearer open-sesame"
        )
        await (app if is_open else Response(status_code=401))(scope, receive, send)

    with served(guarded) as url:
        yield url


@pytest.fixture
def file(url, command, tmp_path, monkeypatch):
    monkeypatch.setenv("IMPORTED_TOOLS_TOKEN", "open-sesame")
    imported = command("import", url, *SIGNED_IN)
    assert imported.exit_code == 0, imported.output
    (file := tmp_path / "visto.toml").write_text(f'server.matching = "spelling"\n{imported.stdout}')
    return file


def test_imported_tools_pass_the_check_and_run_once_approved(file, command):
    checked = command("check", "--live", "-c", file)
    assert (checked.exit_code, "connections.tools.mcp works." in checked.output) == (0, True), checked.output
    assert "open-sesame" not in file.read_text()
    tried = command("try", "support", "refunds_create", "order_id=1", "amount=2", "-c", file)
    assert tried.output.startswith("tools/call refunds.create at http://127.0.0.1")

    with Visto(file, real=["connections.tools"]) as visto:
        assert all(
            one.writes and one.needs_approval for one in visto.config.agents["support"].actions.values()
        )
        filed = visto.mcp().call("take_back", lines=[{"sku": "mug", "quantity": 2}], body_contact="mail")
        owner = visto.member()
        done = owner.wait_for(owner.approve(filed["request"]), "succeeded")
    assert done["result"] == {"result": "1 taken back, by mail"}


def test_the_live_check_names_what_the_server_lacks(file, command, monkeypatch):
    changed = (
        file.read_text().replace('"get_order"', '"get_orders"').replace("params.amount", "params.amonut")
    )
    file.write_text(changed)

    output = command("check", "--live", "-c", file).output
    assert 'get_order.tool: the server has no tool "get_orders". Did you mean "get_order"?' in output
    assert 'the tool needs "amount"' in output and 'takes no "amonut"' in output

    monkeypatch.setenv("IMPORTED_TOOLS_TOKEN", "wrong")
    assert "status 401. Check the credentials" in command("check", "--live", "-c", file).output


def test_import_says_why_it_found_nothing(url, command):
    assert "--header" in command("import", url).output
    assert 'No tool "refund"' in command("import", url, *SIGNED_IN, "--only", "refund").output
    assert "the server redirects (307)" in command("import", f"{url}/", *SIGNED_IN).output
    with closing(Api()) as site:
        assert "Is this the address of an MCP server?" in command("import", site.url).output


def test_every_page_of_tools_is_imported(command):
    pages = {None: {"tools": [{"name": "first"}], "nextCursor": "p2"}, "p2": {"tools": [{"name": "second"}]}}

    def answer(call):
        is_list = call.body["method"] == "tools/list"
        result = pages[call.body["params"].get("cursor")] if is_list else {"protocolVersion": "2025-03-26"}
        return {"jsonrpc": "2.0", "id": call.body.get("id"), "result": result}

    with closing(Api()) as server:
        server.on("POST /mcp", answer)
        imported = command("import", f"{server.url}/mcp")

    assert 'tool = "first"' in imported.stdout and 'tool = "second"' in imported.stdout, imported.output
