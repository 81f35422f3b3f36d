"""A call whose answer was lost is sent again, and is not filed twice."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.approvals.execution.cast import FACTS, refund_with
from visto.testing import McpAgent

ORDER = {"order_id": "48213", "amount": 12.5}

with_or_without_a_thread = pytest.mark.parametrize(
    "call", [ORDER, ORDER | {"visto_thread": "T-1"}], ids=["alone", "thread"]
)


@with_or_without_a_thread
def test_copies_at_the_same_moment_file_one_request(database, request, bot, maya, call):
    nodes = [bot]
    if database.startswith("postgresql"):
        nodes.append(McpAgent(f"{request.getfixturevalue('other').url}/mcp/support", bot.token))

    with ThreadPoolExecutor(6) as threads:
        answers = [*threads.map(lambda n: nodes[n % len(nodes)].call("refund", **call), range(6))]

    [approval] = maya.approvals()
    assert answers == [{"request": approval["id"], "state": "pending"}] * 6


@with_or_without_a_thread
@refund_with(facts=FACTS, require="facts.refunded == `0`")
def test_a_repeat_after_the_payment_and_a_restart_is_told_that_it_succeeded(visto, bot, maya, shop, call):
    first = bot.call("refund", **call)
    maya.approve(first["request"])
    bot.outcome(first)
    visto.restart()

    again = bot.result("refund", **call | {"amount": "12.50", "reason": "In other words"})

    assert again.structured_content == {"request": first["request"], "state": "succeeded"}
    assert f'visto_again = "{first["request"]}"' in again.content[1].text
    assert (len(maya.approvals()), len(shop.refunds)) == (1, 1)


def test_a_write_without_approval_runs_once(database, bot, shop):
    with ThreadPoolExecutor(6) as threads:
        answers = [*threads.map(lambda _: bot.call("add_note", order_id="48213", text="Fragile"), range(6))]

    [id] = {answer["request"] for answer in answers}
    assert bot.outcome(id)["state"] == "succeeded"
    assert len(shop.notes) == 1


@with_or_without_a_thread
def test_a_deliberate_second_request_is_filed_once_too(bot, maya, shop, call):
    first = bot.call("refund", **call)["request"]
    assert bot.call("refund", **call, visto_again=first)["request"] == first
    maya.wait_for(maya.approve(first), "succeeded")

    second = bot.call("refund", **call, visto_again=first)["request"]

    assert maya.approval(second)["repeats"] == [first]
    maya.wait_for(maya.approve(second), "succeeded")
    assert bot.call("refund", **call, visto_again=first) == {"request": second, "state": "succeeded"}
    assert len(shop.refunds) == 2
    assert bot.call("refund", **call | {"visto_thread": "T-2"})["state"] == "pending"


def test_what_was_not_done_can_be_asked_again_once_the_agent_knows(bot, maya):
    first = bot.call("refund", **ORDER)
    maya.reject(first["request"])
    assert bot.call("refund", **ORDER) == first | {"state": "rejected"}

    bot.status(first)
    second = bot.call("refund", **ORDER)
    bot.withdraw(second)
    third = bot.call("refund", **ORDER)

    assert len({one["request"] for one in (first, second, third)}) == 3
    assert third["state"] == "pending"


def test_a_repeat_finds_the_request_that_a_member_has_changed(bot, maya, shop):
    first = bot.call("refund", **ORDER)["request"]
    maya.wait_for(maya.approve(maya.edit(first, amount="5")), "succeeded")

    assert bot.call("refund", **ORDER) == {"request": first, "state": "succeeded"}
    assert bot.call("refund", **ORDER | {"amount": 5}) == {"request": first, "state": "succeeded"}


def file_again(member, request, amount):
    return member.post(f"/approvals/{request}/file-again", {"payload": {"amount": amount}}).json()["id"]


@with_or_without_a_thread
@pytest.mark.parametrize("end", ["failed", "expired"])
def test_a_replacement_answers_for_its_own_data_and_the_first(database, visto, bot, maya, shop, call, end):
    first = bot.call("refund", **call, visto_note="It came broken.")["request"]
    if end == "failed":
        shop.fail("POST /refunds", 422)
        maya.approve(first)
    else:
        visto.clock.advance("25h")
    assert (bot.outcome(first)["state"], bot.status(first)["filed_again_as"]) == (end, None)
    calls = call, call | {"amount": 9.9}

    second = file_again(maya, first, "9.90")

    assert (bot.status(first)["state"], bot.status(first)["filed_again_as"]) == (end, second)
    assert second in bot.result("request_status", request=first).content[1].text
    assert second in bot.result("withdraw_request", request=first).content[0].text
    assert maya.approval(second)["outside_agent"] == {"name": "Ticket agent", "note": "It came broken."}
    assert [bot.call("refund", **one) for one in calls] == [{"request": second, "state": "pending"}] * 2
    maya.approve(second)
    assert bot.outcome(second)["payload"]["amount"] == "9.90"
    assert [bot.call("refund", **one) for one in calls] == [{"request": second, "state": "succeeded"}] * 2
    assert (len(maya.approvals()), shop.refunds) == (2, [ORDER | {"amount": 9.9}])

    third = bot.call("refund", **calls[1], visto_again=second)["request"]
    maya.wait_for(maya.approve(third), "succeeded")
    assert bot.call("refund", **calls[1], visto_again=second)["request"] == third != second
    assert bot.call("refund", **calls[1], visto_again=third)["state"] == "pending"


def test_the_last_replacement_answers_for_all_before_it_until_the_agent_knows_its_end(visto, bot, maya):
    last = bot.call("refund", **ORDER)["request"]
    for amount in "9", "8":
        visto.clock.advance("25h")
        last = file_again(maya, last, amount)
    maya.reject(maya.edit(last, amount="7"))

    for amount in 12.5, 9, 8, 7:
        assert bot.call("refund", **ORDER | {"amount": amount}) == {"request": last, "state": "rejected"}
    bot.status(last)
    assert bot.call("refund", **ORDER | {"amount": 8})["state"] == "pending"


def test_changed_data_does_not_answer_another_thread_or_agent(visto, bot, maya, omar):
    other = visto.mcp("support", name="Mail agent", member=omar)
    for filed in bot.call("refund", **ORDER, visto_thread="T-1"), other.call("refund", **ORDER):
        maya.edit(filed["request"], amount="5")

    bot.call("refund", **ORDER | {"amount": 5})

    assert len(maya.approvals()) == 3


def test_a_repeat_finds_the_request_that_a_member_has_filed_again(visto, bot, maya):
    first = bot.call("refund", **ORDER)["request"]
    visto.clock.advance("25h")
    second = maya.post(f"/approvals/{first}/file-again").json()
    maya.wait_for(maya.approve(second), "succeeded")

    assert bot.call("refund", **ORDER, visto_again=first) == {"request": second["id"], "state": "succeeded"}


def test_an_erased_or_old_request_does_not_bar_its_data_for_ever(visto, bot, maya):
    first = maya.approval(bot.call("refund", **ORDER)["request"])
    assert maya.http.delete(f"/conversations/{first['conversation']}").status_code == 204

    second = bot.call("refund", **ORDER)
    assert second == bot.call("refund", **ORDER)
    maya.wait_for(maya.approve(second["request"]), "succeeded")
    visto.clock.advance("31d")

    assert bot.call("refund", **ORDER)["state"] == "pending"
