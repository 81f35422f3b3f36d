"""The official MCP client asks, a member approves in a browser, and a real MCP server pays once."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.cast.mcp_shop import McpShop, served
from tools.drill.nodes import Node
from visto.testing import Inbox, McpAgent, McpError, Visto, wait_until
from visto.testing.http import Port
from visto.testing.staff import PASSWORD, Member

EXAMPLE = Path(__file__).parents[1] / "docs" / "examples" / "mcp_gate.toml"


@pytest.fixture
def port():
    with closing(Port()) as port:
        yield port


@pytest.fixture
def gate(port, tmp_path):
    """`visto serve` with the manual's example, an outside agent, and a member."""
    config = tmp_path / "visto.toml"
    config.write_text(f'server.matching = "spelling"\n{EXAMPLE.read_text()}timeout = "8s"\n')
    database = f"sqlite:///{tmp_path / 'visto.db'}"
    with Visto(config, database=database) as before:
        token, owner = before.mcp().token, before.member()
    environment = {"VISTO_DATABASE": database, "BILLING_MCP_URL": f"{port.url}/mcp", "BILLING_TOKEN": "t"}
    with closing(Node(environment, tmp_path / "node.log", config)) as node:
        wait_for(node)
        with closing(Member(node.url, owner.email, owner.token)) as member:
            yield node, McpAgent(f"{node.url}/mcp/billing", token), member


def wait_for(node):
    with ThreadPoolExecutor(1) as thread:  # Playwright runs a loop of its own on the test's thread.
        thread.submit(lambda: asyncio.run(node.ready())).result()


def test_a_request_runs_once_across_kills(gate, port, page):
    (node, agent, member), shop, arguments = gate, McpShop(), {"order_id": "48213", "amount": 12.5}
    inbox = Inbox(page, node.url).sign_in(member.email, PASSWORD)

    def serving():
        return served(shop.server.streamable_http_app(), port)

    def kill():
        node.crash()
        wait_for(node)

    with serving():
        first = agent.call("refund", **arguments)
    kill()  # While it waits for a decision.
    assert agent.call("refund", **arguments) == first
    card = inbox.open_approvals().request("refund")
    expect(card.get_by_test_id("call")).to_contain_text("tools/call refunds.create · billing")
    inbox.approve("refund")
    expect(inbox.flash).to_have_text("Approved. It came from outside the chat, so no visitor will be told.")
    wait_until(lambda: member.approval(first["request"])["why"] == "facts_unreadable")
    kill()  # After the approval and before the call, which waits for the MCP server.
    assert shop.refunds == []

    with serving():
        assert agent.status(first, 50)["result"] == {"refund": "re_1"}

        second = agent.call("refund", order_id="48213", amount=7)
        shop.may_answer.clear()
        inbox.open_approvals().approve("refund")
        wait_until(lambda: len(shop.refunds) == 2)
        kill()  # During the call: the shop has paid, and has not said so.
        shop.may_answer.set()
        assert agent.status(second, 50)["state"] == "succeeded"
        assert agent.call("order", order_id="48213") == {"refunded": 19.5}
        with pytest.raises(McpError, match="not possible with these details"):
            agent.call("refund", order_id="1", amount=5)

    assert [(one["amount"], one["note"]) for one in shop.refunds] == [
        (12.5, first["request"]),
        (7, second["request"]),
    ]
    assert [one["verdict"] for one in member.approval(second["request"])["attempts"]] == ["unknown"]
    page.goto(f"{node.url}/inbox/actions/billing/refund")
    expect(page.get_by_role("heading", level=1)).to_have_text("refund")


def test_the_manuals_page_shows_that_file_and_a_test_that_passes():
    page = (EXAMPLE.parents[1] / "mcp-tools.md").read_text(encoding="utf-8")
    config, test = (re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("toml", "python"))
    assert EXAMPLE.read_text().endswith(config)

    exec(test, names := {})
    with Visto(EXAMPLE) as visto:
        names["test_a_tool_that_breaks_pauses_the_refund"](visto)
