"""An outside agent files, follows and withdraws requests, and reads."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.approvals.execution.cast import FACTS, REFUND, refund_with
from visto.approvals.over_mcp import following
from visto.testing import McpError, Response, wait_until

ORDER = {"order_id": "48213", "amount": 12.5}
NOTE = "agents.support.actions.add_note"


@pytest.mark.parametrize("legacy", [False, True])
def test_a_refund_is_answered_at_once_and_runs_when_approved(visto, shop, maya, legacy):
    bot = visto.mcp("support", legacy=legacy)

    filed = bot.call("refund", **ORDER, visto_thread="T-1", visto_note="It came broken.")

    assert filed == {"request": maya.pending()["id"], "state": "pending"}
    assert shop.calls == []
    maya.approve(filed["request"])
    assert bot.outcome(filed) == {
        "request": filed["request"],
        "state": "succeeded",
        "payload": {"order_id": "48213", "amount": "12.50"},
        "result": None,
        "reason": None,
        "filed_again_as": None,
    }
    assert shop.refunds == [ORDER]


def test_the_tools_are_the_offered_actions_with_their_params(bot, visto):
    visto.reload({"agents.support.actions.cancel_subscription.offered": False})

    tools = bot.tools()

    assert [*tools] == ["order_status", "refund", "add_note", "request_status", "withdraw_request"]
    schema = tools["refund"]["inputSchema"]
    assert schema["required"] == ["order_id", "amount"]
    assert (schema["properties"]["amount"]["maximum"], schema["additionalProperties"]) == (500, False)
    assert {"visto_thread", "visto_note"} < schema["properties"].keys()
    assert [tools[name]["annotations"]["readOnlyHint"] for name in ("order_status", "refund")] == [
        True,
        False,
    ]
    with pytest.raises(McpError, match="no such tool"):
        bot.call("cancel_subscription", subscription_id="1")


def test_a_read_gives_only_what_a_model_would_see(bot, maya):
    assert bot.call("order_status", order_id="48213", visto_thread="T-1") == {"status": "delivered"}
    with pytest.raises(McpError, match="not possible with these details"):
        bot.call("order_status", order_id="00000")
    assert maya.get("/conversations").json()["items"] == []


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"amount": 501}, "amount: The maximum is €500.00"),
        ({"amount": "12,50"}, "amount: This must be a plain number"),
        ({"order_id": None}, "order_id: This is required"),
        ({"approved": True}, "approved: There is no such field"),
        ({"visto_note": "x" * 1001}, "visto_note: "),
        ({"visto_thread": ["a"]}, "visto_thread: "),
        ({"amount": 60}, "At most 59.9 can be refunded"),
    ],
)
@refund_with(
    facts=FACTS,
    require=[{"that": "params.amount <= facts.total", "otherwise": "At most {facts.total} can be refunded."}],
)
def test_a_refusal_names_its_cause_and_stores_nothing(bot, maya, change, error):
    with pytest.raises(McpError, match=error):
        bot.call("refund", **ORDER | change)

    assert maya.get("/conversations").json()["items"] == []


@refund_with(
    params={"reason": {"choices_from": {"action": "order_status", "pick": "[{value: response.status}]"}}}
)
def test_a_wrong_choice_is_answered_with_the_right_ones(bot):
    with pytest.raises(McpError, match=r'possible: .*"value": "delivered"'):
        bot.call("refund", **ORDER, reason="lost")

    assert bot.call("refund", **ORDER, reason="delivered")["state"] == "pending"


@pytest.mark.visto({"limits.mcp_pending_requests": 5})
def test_a_thread_has_the_cap_and_an_agent_has_a_limit(database, bot):
    def ask(amount, **options):
        return bot.call("refund", order_id="48213", amount=amount, **options)

    first, *_ = [ask(amount, visto_thread="T-1") for amount in (1, 2, 3)]
    with pytest.raises(McpError, match="Three requests are already waiting"):
        ask(4, visto_thread="T-1")

    def try_to_ask(amount):
        return not bot.result("refund", order_id="48213", amount=amount).is_error

    with ThreadPoolExecutor(6) as threads:
        assert sum(threads.map(try_to_ask, range(10, 16))) == 2
    with pytest.raises(McpError, match="5 of your requests are already waiting"):
        ask(4, visto_thread="T-2")
    assert bot.withdraw(first)["state"] == "withdrawn"
    assert ask(4, visto_thread="T-1")["state"] == "pending"


def test_calls_without_a_thread_do_not_share_a_cap(bot):
    assert {bot.call("refund", order_id="48213", amount=n)["state"] for n in range(1, 6)} == {"pending"}


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_decision_on_another_node_ends_the_wait(database, visto, other, bot, maya, monkeypatch):
    monkeypatch.setattr(following, "_POLL", 3600)
    filed = bot.call("refund", **ORDER)

    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(bot.status, filed, 3600)
        wait_until(lambda: ("approval", filed["request"]) in visto.store.signals._listeners, "the wait")
        visto.reload({"agents.support.name": "Anna"})
        other.member(maya.token).reject(filed["request"], "Too late.")

        assert (waiting.result(20)["state"], waiting.result()["reason"]) == ("rejected", "Too late.")


def test_a_wait_is_bounded(bot, monkeypatch):
    monkeypatch.setattr(following, "LONGEST_WAIT", 0.05)

    assert bot.status(bot.call("refund", **ORDER), 86400)["state"] == "pending"


def test_an_edit_is_shown_once_it_is_approved(bot, maya):
    declined, paid = (bot.call("refund", order_id=id, amount=20) for id in ("48213", "48214"))
    maya.edit(declined["request"], amount="5")
    maya.edit(paid["request"], amount="5")
    assert bot.status(paid)["payload"]["amount"] == "20.00"

    maya.reject(declined["request"])
    maya.approve(paid["request"])

    assert [bot.outcome(one)["payload"]["amount"] for one in (declined, paid)] == ["20.00", "5.00"]
    with pytest.raises(McpError, match=r'too late to withdraw.*"succeeded"'):
        bot.withdraw(paid)


@refund_with(
    result="response", params={"api_key": {"type": "string"}, "iban": {"type": "string", "sensitive": True}}
)
def test_masked_values_stay_masked(bot, maya, vera, shop):
    secrets = {"api_key": "hunter2hunter2", "iban": "DE89370400440532013000"}
    shop.on("POST /refunds", lambda call: Response(201, {"id": "re_1", "echo": str(call.body)}))
    filed = bot.call("refund", **ORDER, **secrets, visto_note="Use hunter2hunter2.")

    seen = maya.approve(filed["request"])

    status = bot.outcome(filed)
    assert status["result"]["id"] == "re_1"
    assert seen["outside_agent"]["note"] == "Use Hidden."
    transcript = vera.get(f"/conversations/{seen['conversation']}/messages").text
    assert not [secret for secret in secrets.values() if secret in f"{status}{transcript}"]


@pytest.mark.parametrize(
    ("settings", "state"),
    [
        ({}, "approved"),
        ({f"{NOTE}.confirm": True}, "pending"),
        ({f"{NOTE}.params.order_id.must_be_mentioned": True}, "pending"),
    ],
)
def test_a_member_checks_what_a_visitor_would_have_checked(visto, bot, settings, state):
    visto.reload(settings)

    assert bot.call("add_note", order_id="48213", text="Fragile")["state"] == state


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({f"{REFUND}.verified": True}, "only for verified visitors"),
        (
            {f"{REFUND}.facts": FACTS, f"{REFUND}.require": "facts.email == visitor.email"},
            "verified visitors",
        ),
        ({f"{REFUND}.params.photo": {"type": "file"}}, "needs a file"),
    ],
)
def test_what_needs_a_visitor_is_neither_listed_nor_reached(visto, bot, shop, settings, error):
    page = {"description": "Open the basket.", "browser": True}
    visto.reload(settings | {"agents.support.actions.basket": page})

    assert not {"refund", "basket"} & bot.tools().keys()
    with pytest.raises(McpError, match=error):
        bot.call("refund", **ORDER)
    with pytest.raises(McpError, match="visitor's page"):
        bot.call("basket")
    assert shop.calls == []


@refund_with(params={"photo": {"type": "file", "required": False}})
def test_an_optional_file_is_left_out(bot):
    assert "photo" not in bot.tools()["refund"]["inputSchema"]["properties"]
    with pytest.raises(McpError, match="photo: There is no such field"):
        bot.call("refund", **ORDER, photo="abc")
    assert bot.call("refund", **ORDER)["state"] == "pending"
