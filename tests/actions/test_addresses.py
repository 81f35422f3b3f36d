"""Email addresses are equal whatever their case, and only then."""

from importlib import import_module

import pytest
import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations

from visto.agent.mentions import is_mentioned
from visto.config import Param
from visto.config.expressions import evaluate
from visto.db.ids import digest
from visto.db.tables import Approval, Version

COMPARISONS = [
    "a == b",
    "!(a != b)",
    "contains([a], b)",
    "contains(join(', ', [a, 'x']), b)",
    "[{to: a}] == [{to: b}]",
    "ends_with(a, b)",
    "starts_with(a, b)",
]
OTHERS = [("straße@example.com", "strasse@example.com"), ("ſam@example.com", "sam@example.com")]


@pytest.mark.parametrize("expression", COMPARISONS)
@pytest.mark.parametrize(
    ("a", "b"),
    [("Marta.Roig@Example.com", "marta.roig@example.com"), ("josé@example.com", "JOSÉ@example.com")],
)
def test_an_expression_ignores_the_case_of_an_address(expression, a, b):
    assert evaluate(expression, {"a": a, "b": b}) is True


@pytest.mark.parametrize("expression", COMPARISONS)
@pytest.mark.parametrize(
    ("a", "b"),
    [
        *OTHERS,
        ("\u212aim@example.com", "kim@example.com"),
        ("ıan@example.com", "Ian@example.com"),
        ("Paid", "paid"),
    ],
)
def test_other_mailboxes_and_other_texts_stay_different(expression, a, b):
    assert evaluate(expression, {"a": a, "b": b}) is False


def test_a_domain_is_tested_without_case_and_a_result_keeps_its_case():
    document = {"people": [{"email": "Marta@Example.com"}]}

    assert evaluate("people[?ends_with(email, '@example.com')].email", document) == ["Marta@Example.com"]


@pytest.mark.parametrize(("said", "invented"), OTHERS)
def test_another_mailbox_is_not_a_mention(said, invented):
    assert not is_mentioned(Param(type="email"), invented, [f"I am {said}"])


@pytest.mark.visto(
    {
        "agents.support.actions.refund": {
            "facts": {"action": "order_status", "pick": "{email: response.email}"},
            "require": "facts.email == visitor.email",
        }
    }
)
def test_an_owner_is_recognised_however_the_record_spells_the_address(lucia, shop):
    shop.on("GET /orders/{id}", {"email": "Lucia@Example.com", "status": "delivered"})

    assert lucia.submit("refund", order_id="48213", amount="12.50").approval["state"] == "pending"


WITH_ADDRESS = pytest.mark.visto({"agents.support.actions.refund.params.to": {"type": "email"}})
REFUND = {"order_id": "48213", "amount": "12.50", "to": "Marta@example.com"}


@WITH_ADDRESS
def test_a_request_that_differs_in_the_case_of_an_address_is_a_duplicate(visitor, maya):
    visitor.submit("refund", REFUND)
    visitor.submit("refund", REFUND | {"to": "marta@example.com"})

    assert [one["payload"] for one in maya.get("/approvals").json()["items"]] == [REFUND]


@WITH_ADDRESS
def test_a_request_stored_with_the_case_in_its_fingerprint_still_catches_duplicates(
    database, visto, visitor, maya
):
    visitor.submit("refund", REFUND | {"reason": "Broken"})
    engine = sa.create_engine(visto.config.database_url)
    with engine.begin() as connection, Operations.context(MigrationContext.configure(connection)):
        for table in (Approval, Version):
            connection.execute(sa.update(table).values(fingerprint=digest(REFUND)))
        import_module("visto.db.migrations.versions.0006_fingerprint_addresses_without_case").upgrade()
    engine.dispose()

    visitor.submit("refund", REFUND)

    assert len(maya.get("/approvals").json()["items"]) == 1
