"""Browser actions and link buttons."""

import pytest

from tests.agent.procedures.returns import ORDER, for_both, steps
from visto.testing import Visto, wait_until

CART = {
    "title": "Show my cart",
    "browser": True,
    "timeout": "1h",
    "answer": "Your cart holds {result.items} items.",
}
TRACK = {"title": "Track my parcel", "link": "https://example.com/track/{order_id}", "params.order_id": ORDER}
IN_PAGE = for_both(
    {
        f"actions.{name}.{key}": value
        for name, keys in (("cart", CART), ("track", TRACK))
        for key, value in keys.items()
    }
)
pytestmark = pytest.mark.visto(IN_PAGE)


def ask(visitor, text="Show my cart"):
    visitor.send({"type": "message", "id": str(len(visitor.frames)), "text": text})
    return visitor.wait_for("run")


def reply(visitor, run, **answer):
    visitor.send({"type": "result", "id": run["id"], **answer})


def test_the_page_runs_it_and_the_agent_says_the_result(visitor, database):
    run = ask(visitor)
    assert (run["action"], run["payload"]) == ("cart", {})
    assert 0 < run["timeout_ms"] <= 3_600_000
    reply(visitor, run, result={"items": "[2](https://example.com)"})
    answer = visitor.wait_for("message", role="agent")
    assert answer["html"] == "<p>Your cart holds [2](https://example.com) items.</p>"


def test_a_page_that_fails_or_outlasts_the_time_limit_is_given_up_on(visto, visitor):
    failed = "That did not work on this page. Please reload it and try again."
    reply(visitor, ask(visitor), error="No cart.")
    visitor.wait_for("message", text=failed)
    late = ask(visitor)
    visto.clock.advance("61m")
    visitor.wait_for("message", text=failed)
    visitor.idle()
    reply(visitor, late, result={"items": 2})
    visitor.say("Thanks")
    assert not any("2 items" in message["text"] for message in visitor.messages)


def test_an_intake_has_no_page_to_wait_for(maya):
    taken = maya.post("/intake", {"agent": "support", "source_id": "1", "text": "Show my cart"}).json()
    messages = maya.get(f"/conversations/{taken['conversation']}/messages").json()["items"]
    assert "did not work on this page" in messages[-1]["text"]


def test_a_result_that_is_too_long_is_refused(visitor):
    reply(visitor, ask(visitor), result="x" * 16_001)
    assert visitor.wait_for("error")["code"] == "too_long"


def test_one_visitor_cannot_answer_anothers_call(visto, visitor):
    run, other = ask(visitor), visto.visitor("support")
    other.say("Hello")
    other.ask({"type": "result", "id": run["id"], "result": {"items": 9}})
    reply(visitor, run, result={"items": 2})
    assert visitor.wait_for("message", role="agent")["text"] == "Your cart holds 2 items."


def test_it_runs_in_one_tab_the_one_last_written_in(visto, visitor):
    visitor.say("Hello")
    tab = visto.visitor("support", token=visitor.token)
    reply(tab, ask(tab), result={"items": 2})
    visitor.wait_for("message", text="Your cart holds 2 items.")
    assert not any(frame["type"] == "run" for frame in visitor.frames)


@pytest.mark.visto(for_both({"actions.refund.params.order_id.must_be_mentioned": True}))
def test_its_result_never_counts_as_mentioned(guest, model, maya):
    model.call("cart").call("refund", order_id="77001", amount=5).say("Which order?")
    reply(guest, ask(guest, "Refund what is in my cart"), result={"order_id": "77001"})
    guest.wait_for("message", text="Which order?")
    assert "not verified" in model.prompts[1].results[0] and "77001" in model.prompts[1].results[0]
    model.call("refund", order_id="77001", amount=5).say("Which order?")
    guest.say("Go on")
    for prompt in model.prompts[2], model.prompts[4]:
        assert prompt.results[-1].startswith("Invalid: order_id: The visitor has not given")
    assert maya.approvals() == []


def test_a_model_is_told_why_the_page_failed_and_may_try_again(guest, model):
    model.call("cart").call("cart").say("Two items.")
    reply(guest, ask(guest), error="Still loading.")
    reply(guest, guest.wait_for("run"), result=2)
    guest.wait_for("message", text="Two items.")
    failed, worked = model.prompts[2].results
    assert "Still loading." in failed and worked.endswith(": 2")


def test_a_restart_does_not_run_it_again(visto, visitor):
    run = ask(visitor)
    visto.restart()
    visto.clock.advance("10s")
    visitor.reconnect()
    reply(visitor, run, result={"items": 2})
    visitor.wait_for("message", text="Your cart holds 2 items.")
    assert sum(frame["type"] == "run" for frame in visitor.frames) == 1


def test_it_reaches_a_socket_on_another_node(visto_config, postgresql):
    with (
        postgresql.database() as url,
        Visto(visto_config, IN_PAGE, database=url) as one,
        Visto(visto_config, IN_PAGE, database=url) as other,
    ):
        stalls = {}
        for node in one, other:  # Either may take the turn.
            stalls[node] = node.model.stall()
            node.model.call("cart").say("Two items.")
        guest = one.visitor("helper")
        guest.send({"type": "message", "id": "1", "text": "Show my cart"})
        wait_until(lambda: one.model.prompts or other.model.prompts)
        answering, elsewhere = (one, other) if one.model.prompts else (other, one)
        elsewhere.model.clear()
        guest.close()
        moved = elsewhere.visitor("helper", token=guest.token)
        stalls[answering].release()
        reply(moved, moved.wait_for("run"), result={"items": 2})
        moved.wait_for("message", text="Two items.")
        assert '"items": 2' in answering.model.prompts[-1].results[0]


def test_the_guided_agent_shows_a_link_as_a_button(visitor, shop):
    assert visitor.say("Track my parcel").form["action"] == "track"
    [message] = visitor.submit("track", order_id="../4 8?x#y").messages
    url = "https://example.com/track/..%2F4%208%3Fx%23y"
    assert message["links"] == [{"label": "Track my parcel", "url": url}]
    assert shop.calls == []


def test_a_models_reply_carries_each_link_once(guest, model):
    model.call("track", order_id="48213").call("track", order_id="48213").say("Follow it here.")
    [message] = guest.say("Where is parcel 48213?").messages
    assert message["text"] == "Follow it here."
    assert [link["url"] for link in message["links"]] == ["https://example.com/track/48213"]


@pytest.mark.visto(for_both({"actions.track.verified": True}))
def test_a_link_can_be_for_verified_visitors_only(visitor, lucia):
    assert visitor.submit("track", order_id="48213").error["code"] == "not_allowed"
    assert lucia.submit("track", order_id="48213").messages[0]["links"]


@steps({"action": "cart"}, {"say": "{response.items} items."}, {"action": "track"})
def test_both_can_be_steps(visitor):
    visitor.send({"type": "submit", "id": "1", "action": "returns", "payload": {"order_id": "48213"}})
    reply(visitor, visitor.wait_for("run"), result={"items": 2})
    visitor.wait_for("message", text="2 items.")
    assert visitor.wait_for("message", text="Here is the link.")["links"][0]["label"] == "Track my parcel"
