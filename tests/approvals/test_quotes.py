import pytest

from visto import approvals
from visto.db.tables import Approval

REFUND = "agents.support.actions.refund"


def test_a_request_quotes_what_the_visitor_typed_since_their_last_one(database, visitor, maya):
    visitor.say("My order arrived broken")
    visitor.say("The lid is in two pieces")
    first = visitor.submit("refund", order_id="48213", amount="12.50").approval
    visitor.say("And the pan is bent")
    second = visitor.submit("refund", order_id="48214", amount="3").approval
    silent = visitor.submit("refund", order_id="48214", amount="4").approval

    assert maya.approval(first)["quote"] == "My order arrived broken\nThe lid is in two pieces"
    assert [one["quote"] for one in maya.approvals()[:2]] == [None, "And the pan is bent"]
    assert (maya.approve(second)["quote"], maya.reject(silent)["quote"]) == ("And the pan is bent", None)


def test_a_long_message_gives_way_to_a_short_one(visitor, maya):
    visitor.say("It broke. " * 150)
    visitor.say("Please hurry")
    quote = maya.approval(visitor.submit("refund", order_id="48213", amount="1").approval)["quote"]
    assert len(quote) == 1000 and quote.endswith("…\nPlease hurry")


@pytest.mark.visto(
    {
        f"{REFUND}.params.api_key": {"type": "string"},
        f"{REFUND}.params.iban": {"type": "string", "sensitive": True},
    }
)
def test_a_quote_is_masked_as_the_chat_is(visto, visitor, maya):
    visitor.say("Use hunter2hunter2 and pay to ES9121000418")
    data = {"order_id": "48213", "amount": "1", "api_key": "hunter2hunter2", "iban": "ES9121000418"}
    id = visitor.submit("refund", **data).approval["id"]

    outward = visto.store.read_now(lambda tx: approvals.view(tx, tx.one(Approval, id), outward=True))

    assert maya.approval(id)["quote"] == "Use Hidden and pay to ES9121000418"
    assert outward.quote == "Use Hidden and pay to Hidden"


@pytest.mark.visto({"roles.decider.permissions": ["decide"]})
def test_a_quote_is_only_for_those_who_may_read_the_chat(visto, visitor):
    visitor.say("My order arrived broken")
    refund = visitor.submit("refund", order_id="48213", amount="1").approval
    noor = visto.member("noor@example.com", "decider")
    assert (noor.approval(refund)["quote"], noor.approve(refund)["quote"]) == (None, None)


def test_an_intakes_data_is_nobodys_words(maya):
    body = {"agent": "support", "source_id": "1", "action": "cancel_subscription"}
    filed = maya.post("/intake", body | {"payload": {"subscription_id": "7"}}).json()
    assert maya.approval(filed["approval"])["quote"] is None
