import pytest

from visto.db.engines import file_of
from visto.db.tables import Approval
from visto.helpdesk import request_search
from visto.testing import wait_until

REFUND = "agents.support.actions.refund"


def found(member, q="", **filters):
    return [approval["id"] for approval in member.approvals(q=q, **filters)]


@pytest.mark.visto({f"{REFUND}.params.amount.max": "5000"})
def test_a_request_is_found_by_what_a_member_knows_of_it(database, lucia, visitor, maya):
    lucia.say("La sartén llegó rota")
    hers = lucia.submit("refund", order_id="48213", amount="12.50").approval["id"]
    large = visitor.submit("refund", order_id="77001", amount="1250").approval["id"]

    amounts = "12.50", "12,5", "€12.50", "12,50 €", "EUR 12.50", "12,50eur", "12 euros", "12"
    for typed in (
        "48213",
        "#482",
        "lucia",
        "LUCÍA@example.com",
        "sarten rota",
        "erstattung 48213",
        hers,
        *amounts,
    ):
        assert found(maya, typed) == [hers], typed
    for typed in "1250", "1.250", "1,250.00", "1.250,00 €", "1 250,00", "CHF 1'250.-", "77001 1250":
        assert found(maya, typed) == [large], typed
    for typed in "12.51", "50", "48213 1250", "zeppelin", '"*) OR (', "':* | !", "€", "9" * 200:
        assert found(maya, typed) == [], typed
    assert maya.get("/approvals", q="x" * 201).json()["code"] == "too_long"


@pytest.mark.parametrize("few", [1500, 1])
def test_search_and_filters_narrow_each_other_and_come_in_pages(
    database, visitor, maya, omar, monkeypatch, few
):
    monkeypatch.setattr(request_search, "_FEW", few)
    first, second, third = (
        visitor.submit("refund", order_id="48213", amount=n).approval["id"] for n in "123"
    )
    omar.reject(first)
    cancel = visitor.submit("cancel_subscription", subscription_id="48213").approval["id"]
    maya.reject(cancel)

    assert found(maya, action="cancel_subscription") == [cancel]
    assert (
        found(maya, decided_by="Omar@example.com") == found(maya, "48213", decided_by=omar.email) == [first]
    )
    assert found(maya, "48213", state="pending", action="refund") == [third, second]
    page = maya.get("/approvals", q="48213", limit=3).json()
    assert [one["id"] for one in page["items"]] == [cancel, third, second]
    assert found(maya, "48213", cursor=page["next"]) == [first]


def test_an_edited_request_is_found_by_both_amounts(maya, refund):
    assert found(maya, "9,90") == []
    maya.edit(refund["id"], amount="9.90")
    assert found(maya, "9,90") == found(maya, "12,50") == [refund["id"]]


@pytest.mark.visto({"roles.decider.permissions": ["decide"], "roles.filer.permissions": ["file"]})
def test_nobody_finds_what_they_may_not_see(database, visto, visitor, maya):
    visitor.say("The lid is cracked")
    id = visitor.submit("refund", order_id="48213", amount="1").approval["id"]
    decider = visto.member("noor@example.com", "decider")

    assert (found(maya, "cracked"), found(decider, "cracked"), found(decider, "48213")) == ([id], [], [id])
    assert found(visto.member("hal@example.com", "editor", ["helper"]), "48213") == []
    assert found(visto.member("form@example.com", "filer"), "48213") == []


@pytest.mark.visto({f"{REFUND}.params.api_key": {"type": "string", "required": False}})
def test_a_value_finds_nothing_from_the_moment_it_is_masked(database, visto, visitor, maya):
    visitor.say("Use hunter2hunter2 and pay to ES9121000418")
    first = visitor.submit("refund", order_id="48213", amount="1", reason="ES9121000418").approval["id"]
    assert found(maya, "hunter2") == found(maya, "ES912") == [first]

    visitor.submit("refund", order_id="48214", amount="2", api_key="hunter2hunter2")
    assert found(maya, "hunter2") == found(maya, "hidden") == []
    visto.restart({f"{REFUND}.params.reason.sensitive": True})
    assert (found(maya, "ES912"), found(maya, "pay")) == ([], [first])


def test_erasure_takes_a_requests_words_out_of_the_database(database, visitor, maya):
    visitor.say("It is about the zeppelin")
    visitor.submit("refund", order_id="48213", amount="1")
    assert found(maya, "zeppelin")

    maya.http.delete(f"/conversations/{visitor.conversation}").raise_for_status()

    assert found(maya, "zeppelin") == []
    if file := file_of(database):
        wait_until(lambda: all(b"zeppelin" not in one.read_bytes() for one in file.parent.glob("visto.db*")))


def test_a_request_is_indexed_without_a_search(visto, refund):
    visto.clock.advance("1m")
    wait_until(lambda: visto.store.read_now(lambda tx: tx.one(Approval, refund["id"]).is_indexed))


@pytest.mark.visto({f"{REFUND}.params.order_id.label": {"en": "Parcel", "de": "Sendung"}})
def test_what_a_number_is_called_does_not_spoil_the_search(visitor, maya):
    id, _ = (visitor.submit("refund", order_id=n, amount="1").approval["id"] for n in ("48220", "77001"))

    kinds = "order", "Bestellung", "Bestell-Nr.", "order no.", "numéro de commande", "pedido n.º", "Sendung"
    for typed in *(f"{kind} 48220" for kind in kinds), "48220 ordine", "order#48220", "refund order # 48220":
        assert found(maya, typed) == [id], typed
    for typed in "order 48221", "zeppelin 48220", "Rechnung", "Rechnung refund":
        assert found(maya, typed) == [], typed
