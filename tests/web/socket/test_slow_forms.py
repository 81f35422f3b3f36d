"""While a form waits for the record that it is about."""

import pytest

from tests.approvals.execution.cast import FACTS, refund_with
from tests.notify.setting import rows
from visto.db.tables import Conversation
from visto.testing import wait_until
from visto.web.socket.connection import MAX_CHARS, MAX_FRAMES

pytestmark = refund_with(facts=FACTS)
FORM = {"type": "submit", "id": "form", "action": "refund", "payload": {"order_id": "48213", "amount": "5"}}


def wait_on_a_form(visitor, shop):
    stall = shop.stall("GET /orders/{id}")
    visitor.send(FORM)
    stall.wait_until_reached()
    return stall


def test_a_ping_is_answered_and_the_rest_keeps_its_order(visitor, shop):
    stall = wait_on_a_form(visitor, shop)
    visitor.send({"type": "message", "id": "first", "text": "How long does shipping take?"})
    visitor.send("not JSON")
    visitor.send({"type": "message", "id": "second", "text": "What are your opening hours?"})
    visitor.send({"type": "ping"})

    visitor.wait_for("pong")
    assert [frame["type"] for frame in visitor.frames] == ["welcome", "pong"]

    stall.release()
    visitor.wait_for("error", code="bad_frame")
    visitor.wait_for("message", id="second")
    assert [one["id"] for one in visitor.messages if one["role"] == "visitor"] == ["form", "first", "second"]


def test_an_outcome_counts_as_seen(visto, shop, maya):
    visitor = visto.visitor(acknowledges=True)
    refund = visitor.submit("refund", order_id="48213", amount="1").approval
    wait_on_a_form(visitor, shop)
    maya.reject(refund)
    seq = visitor.outcome(refund)["seq"]

    visitor.send({"type": "ack", "seq": seq})

    wait_until(lambda: rows(visto, Conversation)[0].delivered == seq)


def test_all_that_was_sent_before_leaving_is_stored(visto, visitor, shop, maya, refund):
    stall = wait_on_a_form(visitor, shop)
    visitor.send("not JSON")  # Neither its error nor the outcome below can be sent any more.
    for id in "123":
        visitor.send({"type": "message", "id": id, "text": "How long does shipping take?"})
    visitor.close()
    maya.reject(refund)
    stall.release()

    assert maya.pending()["payload"]["amount"] == "5.00"
    visitor.reconnect()
    visitor.wait_for("message", id="3")
    assert [one["id"] for one in visitor.messages if one["role"] == "visitor"][1:] == ["form", *"123"]


@pytest.mark.parametrize("flood", [["x"] * MAX_FRAMES, ["x" * MAX_CHARS]], ids=["many", "long"])
def test_only_so_much_is_read_ahead(visitor, shop, flood):
    stall = wait_on_a_form(visitor, shop)
    for frame in [*flood, {"type": "ping"}]:
        visitor.send(frame)
    stall.release()

    visitor.wait_for("pong")
    kinds = [frame["type"] for frame in visitor.frames]
    assert kinds[: kinds.index("pong")].count("error") == len(flood)
