"""The endpoint as HTTP: old clients, bad input, limits, and Visto inside another app."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import httpx2
import pytest
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.applications import Starlette

import visto as package
from tests.app.conftest import CONFIG, Endpoint, installation  # noqa: F401
from visto.testing import McpAgent, McpError, Reply, Tool
from visto.testing.http import Port
from visto.testing.serving import Serving

EXAMPLE = Path(__file__).parents[3] / "docs" / "examples" / "pydantic_ai_mcp.py"


def post(bot, body, **headers):
    usual = {"Authorization": f"Bearer {bot.token}", "Accept": "application/json, text/event-stream"}
    return httpx2.post(
        bot.url, content=body, headers=usual | {"Content-Type": "application/json"} | headers, verify=False
    )


def message(method, params):
    return f'{{"jsonrpc": "2.0", "id": 1, "method": "{method}", "params": {params}}}'


def refund(arguments):
    return message("tools/call", f'{{"name": "refund", "arguments": {{"order_id": "48213", {arguments}}}}}')


def test_each_older_protocol_version_files_without_a_session_and_through_a_proxy(bot):
    for number, version in enumerate(HANDSHAKE_PROTOCOL_VERSIONS, 1):
        hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "x", "version": "1"}}
        welcome = post(bot, message("initialize", json.dumps(hello)))
        assert welcome.json()["result"]["protocolVersion"] == version
        assert "mcp-session-id" not in welcome.headers

        headers = {"MCP-Protocol-Version": version, "Host": "chat.example.com"}
        result = post(bot, refund(f'"amount": {number}'), **headers).json()["result"]
        assert json.loads(result["content"][0]["text"])["state"] == "pending"


def test_what_can_be_read_in_two_ways_is_refused(bot, maya):
    for arguments, error in [('"amount": 1.200', "two ways"), ('"amount": 1, "amount": 400', "given twice")]:
        result = post(bot, refund(arguments)).json()["result"]
        assert result["isError"] and error in result["content"][0]["text"]

    assert maya.approvals() == []


def test_bad_requests_are_refused_with_their_cause(bot, maya):
    anonymous = post(bot, refund('"amount": 1'), Authorization="")
    assert (anonymous.status_code, anonymous.headers["WWW-Authenticate"]) == (401, "Bearer")
    large = post(bot, refund(f'"amount": 1, "reason": "{"x" * 1_000_000}"'))
    assert (large.status_code, large.json()["error"]["data"]) == (413, {"code": "too_large"})
    assert [post(bot, body).status_code for body in ("", "{", "[]", b"\xff")] == [400] * 4
    assert httpx2.get(bot.url, headers={"Authorization": f"Bearer {bot.token}"}).status_code == 405
    with pytest.raises(McpError, match="You have no such request"):
        bot.status("' OR 1=1 --")
    assert maya.approvals() == []


@pytest.mark.visto({"limits.mcp_calls_per_minute": 2})
def test_an_agent_has_a_rate_of_its_own(visto, bot):
    def ask(agent):
        return post(agent, message("tools/list", "{}")).status_code

    assert [ask(bot) for _ in range(3)] == [200, 200, 429]
    assert ask(visto.mcp("support", name="Another")) == 200
    visto.clock.advance("61s")
    assert ask(bot) == 200


def test_it_works_when_mounted_with_a_token_from_the_command_line(installation, command, monkeypatch):  # noqa: F811
    for name in ("VISTO_DATABASE", "SHOP_URL"):
        monkeypatch.setenv(name, installation.environment[name])
    chat = package.create_app(str(CONFIG))
    host = Starlette(lifespan=chat.lifespan)
    host.mount("/chat", chat)

    with ExitStack() as opened:
        port = opened.enter_context(closing(Port()))
        opened.callback(Serving(host, port.number).stop)
        owner = Endpoint(f"{port.url}/chat", opened).member(installation.token(command))
        email = owner.get("/me").json()["email"]
        token = command("token", "create", email, "--mcp", "Ticket agent", "--config", CONFIG).stdout.strip()
        bot = McpAgent(f"{port.url}/chat/mcp/support", token)

        filed = bot.call("refund", order_id="48213", amount=12.5)
        assert owner.approve(filed["request"])["outside_agent"]["name"] == "Ticket agent"

        assert bot.outcome(filed)["state"] == "succeeded"
        assert "Ticket agent\tonly MCP" in command("token", "list", "--config", CONFIG).stdout


def test_the_library_is_not_loaded_at_the_start():
    check = "import sys, visto.app, visto.cli; sys.exit('mcp' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_the_pydantic_ai_example_gets_a_refund_approved(bot, maya, model, shop):
    def wait_for_it(_):
        return Reply(
            tools=[Tool("request_status", {"request": maya.approvals()[0]["id"], "wait_seconds": 50})]
        )

    model.call("refund", order_id="48213", amount=12.5, visto_note="It came broken.")
    model.then(wait_for_it).say("You have been refunded.")
    settings = {"VISTO_MCP_URL": bot.url, "VISTO_TOKEN": bot.token}
    settings |= {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "unused"}
    ticket = [sys.executable, EXAMPLE, "T-1042", "Order 48213 came broken. Please refund 12.50."]

    with subprocess.Popen(ticket, env=os.environ | settings, stdout=subprocess.PIPE, text=True) as agent:
        assert agent.stdout.readline().startswith("refund: ")
        approved = maya.approve(maya.pending())
        status, answer = agent.stdout.read().splitlines()

    assert (agent.returncode, "'succeeded'" in status, answer) == (0, True, "You have been refunded.")
    assert approved["outside_agent"] == {"name": "Ticket agent", "note": "It came broken."}
    assert bot.call("refund", order_id="48213", amount=12.5, visto_thread="T-1042")["state"] == "succeeded"
    assert len(shop.refunds) == 1
    assert len(EXAMPLE.read_text().splitlines()) < 60
