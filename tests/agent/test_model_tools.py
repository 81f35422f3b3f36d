"""Visto's own tools, and what a model remembers."""

import re

import pytest

from visto.testing import Reply, Tool

OWN = {"offer_person", "search_knowledge", "show_request", "withdraw_request", "close_form"}
CLAUSES = [f"Clause {n}. {'Goods travel at our risk. ' * 12}" for n in range(100)]


@pytest.fixture
def visitor(visto, shop):
    return visto.visitor("helper")


@pytest.fixture
def terms(visto, tmp_path):
    text = "\n\n".join([*CLAUSES[:80], "Zirconium blades: https://blades.example/care", *CLAUSES[80:]])
    (tmp_path / "faq.en.md").write_text(f"# Terms of sale\n{text}\n\n# Do you wrap gifts?\nYes, in paper.")
    visto.restart({"agents.helper.knowledge": [str(tmp_path / "faq.en.md")]})


def test_words_deep_in_an_article_are_found_and_may_be_linked_to(terms, visitor, model):
    model.call("search_knowledge", query="zirconium blade").say("See https://blades.example/care")

    [reply] = visitor.say("Hello").messages

    assert "Zirconium" not in model.prompts[0].text
    assert re.match(r"Title: Terms of sale \(part \d+ of \d+\)", model.prompts[1].results[0])
    assert 'href="https://blades.example/care"' in reply["html"]


def test_an_article_can_be_read_to_its_end(terms, visitor, model):
    def read_on(prompt):
        read = re.findall(r"\(part (\d+) of", "".join(prompt.results))
        if prompt.results and prompt.results[-1].startswith("Nothing was found"):
            return Reply("That is all.")
        return Reply(tools=[Tool("search_knowledge", {"query": "Terms of sale", "part": len(read) + 1})])

    model.otherwise = read_on

    assert visitor.say("Hello").text == "That is all."

    results = model.prompts[-1].results
    assert [clause for clause in CLAUSES if clause.strip() not in "".join(results)] == []
    assert max(map(len, results)) < 6100


def test_a_turn_starts_with_the_part_of_an_article_that_is_asked_about(terms, visitor, model):
    visitor.say("What do the terms of sale say about zirconium?")
    assert "Zirconium blades" in model.prompts[0].text


def test_a_search_without_a_query_is_explained(visitor, model):
    model.call("search_knowledge")
    visitor.say("Hello")
    assert model.prompts[1].results[0].startswith("Invalid: query")


def test_an_action_keeps_its_name_and_vistos_tool_takes_another(visto, shop, model):
    read = {
        "connection": "shop",
        "method": "GET",
        "path": "/orders/48213",
        "public": True,
        "result": "response",
    }
    visto.restart({"agents.helper.actions.search_knowledge": read})
    model.call_all(Tool("search_knowledge"), Tool("search_knowledge_", {"query": "shipping"}))

    visto.visitor("helper").say("Hello")

    order, answer = model.prompts[1].results
    assert "delivered" in order and "2 to 4 working days" in answer


@pytest.mark.visto({"agents.helper.knowledge": []})
def test_a_tool_is_offered_only_when_it_can_apply(visitor, model, maya):
    model.call_all(Tool("withdraw_request", made_up=True))
    visitor.say("Hello")
    refund = visitor.submit("refund", order_id="48213", amount="20").approval
    visitor.say("Hello")
    maya.reject(refund)
    visitor.outcome()
    visitor.say("Hello")

    assert model.prompts[1].results == ["Invalid: there is no such tool."]
    assert [prompt.tools.keys() & OWN - {"offer_person"} for prompt in model.prompts[1:]] == [
        set(),
        {"show_request", "withdraw_request"},
        {"show_request"},
    ]


@pytest.mark.visto({"agents.helper.actions.refund.confirm": True})
def test_an_unconfirmed_request_is_withdrawn(visitor, model):
    model.call("refund", order_id="48213", amount=20).say("Please confirm.")
    visitor.say("Refund 20 of 48213")
    model.call("withdraw_request").say("I have withdrawn your request.")

    outcome, reply = visitor.say("Never mind").messages

    assert (outcome["approval"]["state"], reply["text"]) == ("withdrawn", "I have withdrawn your request.")
    assert model.prompts[-1].results[0].startswith("It is withdrawn")


def test_only_the_visitor_can_withdraw_what_the_team_has(visitor, model, maya):
    refund = visitor.submit("refund", order_id="48213", amount="20").approval
    model.call("withdraw_request").call("withdraw_request").say("I have withdrawn your request.")

    [notice] = visitor.say("Hello").messages

    assert "press Withdraw" in notice["text"]
    assert model.prompts[-1].results[0].startswith("Not withdrawn yet")
    assert maya.approval(refund)["state"] == "pending"


def test_the_model_is_told_when_the_team_was_quicker(visitor, model, maya):
    refund = visitor.submit("refund", order_id="48213", amount="20").approval
    stall = model.stall()
    model.call("withdraw_request")
    visitor.send({"type": "message", "id": "m2", "text": "Take it back"})
    stall.wait_until_reached()

    maya.approve(refund)
    visitor.outcome()
    stall.release()

    assert 'too late. Its state is "succeeded"' in model.wait_for(2).results[0]


def test_one_of_several_requests_must_be_named_and_be_the_visitors(visto, visitor, model):
    other = visto.visitor("helper").submit("refund", order_id="48213", amount="9").approval
    first, _ = (visitor.submit("refund", order_id="48213", amount=amount).approval for amount in "12")
    model.call_all(*(Tool("show_request", {"request": one}) for one in (None, other["id"], first["id"])))

    turn = visitor.say("What about my first refund?")

    assert [result[:7] for result in model.prompts[1].results] == ["Invalid", "Invalid", "Its sta"]
    assert first["id"] in model.prompts[0].text
    assert turn.messages[0]["approval"]["id"] == first["id"] and len(turn.messages) == 2


@pytest.mark.visto({"agents.helper.actions.order_status.result": "response", "limits.messages_per_minute": 0})
@pytest.mark.parametrize(
    ("count", "size", "first_is_kept"), [(4, 10, True), (4, 7000, True), (26, 7000, False)]
)
def test_reads_are_remembered_within_a_budget(visto, visitor, model, shop, count, size, first_is_kept):
    for number in range(count):
        shop.orders[str(10000 + number)] = {"history": "x" * size, "status": f"at depot {number}!"}
        model.call("order_status", order_id=str(10000 + number)).say("I see.")
        visitor.say("And this one?")

    visitor.say("Where was the first?")
    told = model.prompts[-1].text
    visto.visitor("helper").say("Where was the first?")

    assert ("at depot 0!" in told, "Older ones are left out" in told) == (first_is_kept, not first_is_kept)
    assert told.index(f"at depot {count - 1}!") < told.index(f"at depot {count - 2}!")
    assert len(told) < 21_000
    assert "at depot" not in model.prompts[-1].text


@pytest.mark.visto({"agents.helper.model.max_steps": 3})
@pytest.mark.parametrize("last", [Reply(), Reply(tools=[Tool("refund", {"order_id": "48213", "amount": 5})])])
def test_a_last_step_without_words_ends_in_the_servers_own(visitor, model, maya, last):
    model.call("order_status", order_id="48213").call("order_status", order_id="48213").then(last)

    [reply] = visitor.say("Check them all").messages

    assert reply["text"].startswith("I could not finish this in one go.") and reply["choices"]
    assert (len(model.prompts), maya.approvals()) == (3, [])
