"""A `sensitive` value is for deciders. Other members neither read it nor find it."""

import re

import pytest

from tests.approvals.execution.cast import REFUND
from tests.cast.pages import Pages

IBAN, TYPED = "DE89370400440532013000", "DE89 3704 0044 0532 0130 00"
PARAM = {"type": "string", "sensitive": True, "required": False}
READ = "agents.support.actions.order_status"


def read_by(visto, member, visitor):
    path = f"/conversations/{visitor.conversation}"
    through_the_api = (
        member.get(one).text for one in ("/conversations", f"{path}/messages", f"{path}/notes")
    )
    return Pages(visto.url).sign_in(member).get(path).text + "".join(through_the_api)


@pytest.mark.visto({f"{REFUND}.params.iban": PARAM, f"{READ}.params.iban": PARAM})
@pytest.mark.parametrize(("action", "more"), [("refund", {"amount": "5"}), ("order_status", {})])
def test_a_viewer_neither_reads_nor_finds_it(action, more, database, visto, visitor, maya, vera):
    visitor.say(f"Zebra, my account is {TYPED}")
    assert vera.get("/conversations", q="zebra").json()["items"]
    visitor.submit(action, more, order_id="48213", iban=IBAN)
    maya.post(f"/conversations/{visitor.conversation}/notes", {"text": f"Pay to {IBAN}"})

    shown = read_by(visto, vera, visitor)

    assert "my account is Hidden" in shown and "0532013000" not in shown and "0532 0130" not in shown
    assert vera.get("/conversations", q="DE8937").json()["items"] == []
    assert TYPED in read_by(visto, maya, visitor)


@pytest.mark.visto({f"{REFUND}.params.iban": PARAM | {"sensitive": False}})
def test_it_holds_for_what_was_stored_before_and_after_its_action_is_gone(visto, visitor, vera):
    visitor.submit("refund", order_id="48213", amount="5", iban=IBAN)
    assert vera.get("/conversations", q=IBAN).json()["items"]

    visto.restart({f"{REFUND}.params.iban.sensitive": True})
    visto.restart({REFUND: None})

    assert IBAN not in read_by(visto, vera, visitor)
    assert vera.get("/conversations", q=IBAN).json()["items"] == []


@pytest.mark.visto({f"{REFUND}.params.born": PARAM | {"type": "date"}})
def test_it_is_hidden_as_a_receipt_words_it(visto, visitor, vera):
    assert "March 3, 1990" in visitor.submit("refund", order_id="48213", amount="5", born="1990-03-03").text

    assert not re.search(r"\b1990\b", read_by(visto, vera, visitor))  # A random id may hold the digits.
