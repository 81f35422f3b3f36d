"""An agent's token never decides, and sees only that agent's requests."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from visto.testing import McpAgent, McpError, Member, wait_until
from visto.web.api.routes import every_operation

ORDER = {"order_id": "48213", "amount": 12.5}


def holding(visto, token, agent="support"):
    return McpAgent(f"{visto.url}/mcp/{agent}", token)


def allowed(member, request):
    """The operations of the staff API that do not answer 403."""
    return {
        f"{one.method} {one.path}"
        for one in every_operation()
        if not one.is_public
        and member.http.request(
            one.method, one.path.format_map(dict.fromkeys(one.path_params, request))
        ).status_code
        != 403
    }


def test_a_token_made_for_an_agent_does_not_open_the_staff_api(visto, shop, maya):
    bot = visto.mcp("support", member=maya)
    filed = bot.call("refund", **ORDER)

    with closing(Member(visto.url, maya.email, bot.token)) as as_staff:
        assert allowed(as_staff, filed["request"]) == set()
    assert maya.approve(filed["request"])["decided_by"] == maya.email


def test_an_owners_token_can_only_file_once_an_agent_has_filed_with_it(visto, maya, omar, refund):
    filed = holding(visto, maya.token).call("refund", **ORDER)["request"]

    refused = maya.post(f"/approvals/{filed}/approve", {"version": 1})

    assert (refused.status_code, "called a tool over MCP" in refused.text) == (403, True)
    assert allowed(maya, filed) == {
        "GET /approvals",
        "GET /approvals/{id}",
        "GET /agents",
        "GET /me",
        "GET /tokens",
    }
    omar.edit(filed, amount="5")
    assert [(one["id"], one["payload"]["amount"]) for one in maya.approvals()] == [(filed, "12.50")]
    assert "token_limited" in omar.get("/audit").text
    assert visto.member(maya.email).approve(filed)["decided_by"] == maya.email


@pytest.mark.visto({"roles.bot.permissions": ["file"]})
def test_the_token_of_a_member_who_may_file_is_enough(visto, shop, vera):
    member = visto.member("bot@example.com", "bot", ["support"])

    filed = holding(visto, member.token).call("refund", **ORDER)

    assert member.approval(filed["request"])["outside_agent"] == {"name": "bot@example.com", "note": None}
    for agent, error in [
        (holding(visto, member.token, "helper"), "No such agent. This token opens: support"),
        (holding(visto, vera.token), 'lacks the permission "file"'),
        (holding(visto, "visto_wrong"), "unknown, or was revoked"),
    ]:
        with pytest.raises(McpError, match=error):
            agent.tools()


def test_an_agent_sees_only_its_own_requests(visto, bot, maya, omar, refund):
    filed = bot.call("refund", **ORDER, visto_thread="T-1")
    strangers = [
        visto.mcp("support", name="Ticket agent", member=maya),
        visto.mcp("support", name="Another agent", member=omar),
        holding(visto, bot.token, "helper"),
        holding(visto, maya.token),
    ]

    for stranger, request in [(bot, refund["id"]), *((one, filed) for one in strangers)]:
        for ask in (stranger.status, stranger.withdraw):
            with pytest.raises(McpError, match="You have no such request"):
                ask(request)
    assert strangers[1].call("refund", **ORDER, visto_thread="T-1") != filed


def test_a_new_token_of_the_same_name_takes_over(visto, bot, omar):
    filed = bot.call("refund", **ORDER)

    successor = visto.mcp("support", name="Ticket agent", member=omar)

    assert successor.call("refund", **ORDER) == filed
    assert successor.status(filed)["state"] == "pending"


@pytest.mark.parametrize("ended", ["token", "member"])
def test_a_revoked_token_and_a_removed_member_stop_even_in_a_wait(visto, bot, maya, omar, ended):
    filed = bot.call("refund", **ORDER)
    [token] = [one for one in omar.get("/tokens").json()["items"] if one["mcp"]]
    path = f"/tokens/{token['id']}" if ended == "token" else f"/members/{omar.get('/me').json()['id']}"

    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(bot.status, filed, 50)
        wait_until(lambda: ("approval", filed["request"]) in visto.store.signals._listeners, "the wait")
        assert maya.http.delete(path).is_success

        with pytest.raises(McpError, match="revoked"):
            waiting.result(20)
    with pytest.raises(McpError, match="revoked"):
        bot.call("order_status", order_id="48213")


def test_the_api_makes_a_token_for_an_agent_of_a_member_who_may_file(visto, shop, omar, vera):
    made = omar.post("/tokens", {"name": "Ticket agent", "mcp": True}).json()

    assert made["mcp"] and "refund" in holding(visto, made["token"]).tools()
    assert vera.post("/tokens", {"name": "Ticket agent", "mcp": True}).status_code == 403


def test_the_staff_api_shows_an_agents_token_no_other_request_of_its_member(visto, bot, omar):
    item = {"agent": "support", "source_id": "1", "action": "refund", "payload": ORDER}
    others = [bot.call("refund", **ORDER)["request"], omar.post("/intake", item).json()["approval"]]

    own = holding(visto, omar.token).call("refund", **ORDER)["request"]

    assert [one["id"] for one in omar.approvals()] == [own]
    assert [one["id"] for one in omar.get("/approvals?q=48213").json()["items"]] == [own]
    assert [omar.get(f"/approvals/{id}").status_code for id in others] == [404, 404]


@pytest.mark.parametrize("tool", ["refund", "request_status"])
def test_a_token_that_takes_over_a_request_cannot_approve_it(visto, shop, maya, tool):
    filed = holding(visto, maya.token).call("refund", **ORDER)
    successor = visto.member(maya.email)

    arguments = ORDER if tool == "refund" else {"request": filed["request"]}
    assert holding(visto, successor.token).call(tool, **arguments)["request"] == filed["request"]

    assert successor.post(f"/approvals/{filed['request']}/approve", {"version": 1}).status_code == 403
