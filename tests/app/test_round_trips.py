"""What the common paths cost in transactions and statements, so that neither creeps back."""

import time
from contextlib import contextmanager

import pytest
import sqlalchemy as sa

import visto.app  # noqa: F401  # It imports every worker.
from visto.db import prepared
from visto.db.transaction import Tx
from visto.db.workers import Worker

BEGINNINGS = ("BEGIN", "SAVEPOINT", "RELEASE")


def subclasses(cls):
    return [cls, *(below for direct in cls.__subclasses__() for below in subclasses(direct))]


@pytest.fixture
def visto_options(visto_options, monkeypatch):
    """No worker polls, so that whatever is counted was caused by the test."""
    for worker in subclasses(Worker):
        monkeypatch.setattr(worker, "poll", 3600)
    return visto_options


@pytest.fixture
def counting(monkeypatch):
    """Gives the statements of each transaction that begins in the block. Every `Tx` is one."""
    transactions, statements = [], []
    begin, run = Tx.__init__, prepared._Plan.run
    monkeypatch.setattr(Tx, "__init__", lambda tx, *rest: (transactions.append(tx), begin(tx, *rest))[1])
    monkeypatch.setattr(
        prepared._Plan, "run", lambda plan, *rest: (statements.append(plan.sql), run(plan, *rest))[1]
    )

    def note(_connection, _cursor, sql, *_):
        if not sql.startswith(BEGINNINGS):
            statements.append(sql)

    def settle():
        seen = None
        while seen != len(transactions):
            seen = len(transactions)
            time.sleep(0.3)

    @contextmanager
    def count():
        settle()
        transactions.clear()
        statements.clear()
        yield transactions, statements
        settle()

    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    yield count
    sa.event.remove(sa.Engine, "before_cursor_execute", note)


def check(counted, transactions, statements):
    listing = "\n".join(counted[1])
    assert 0 < len(counted[0]) <= transactions, listing
    assert len(counted[1]) <= statements, listing


@pytest.mark.parametrize(
    ("text", "transactions", "statements"),
    [("how long does shipping take", 2, 12), ("And how long does the shipping take?", 3, 14)],
    ids=["a heading", "newly worded"],
)
def test_a_written_answer(database, visitor, counting, text, transactions, statements):
    visitor.say("Hello")

    with counting() as counted:
        assert "2 to 4" in visitor.say(text).text

    check(counted, transactions=transactions, statements=statements)


def test_a_turn_of_a_model(database, visto, shop, model, counting):
    model.say("Hello.").say("Two days.")
    visitor = visto.visitor("helper")
    visitor.say("Hello")

    with counting() as counted:
        assert visitor.say("How long does shipping take?").text == "Two days."

    check(counted, transactions=5, statements=22)


def test_an_approval_from_its_form_to_its_outcome(database, visitor, maya, counting):
    def cycle(amount):
        request = visitor.submit("refund", order_id="48213", amount=amount).approval
        maya.post(f"/approvals/{request['id']}/approve", {"version": 1}).raise_for_status()
        assert visitor.outcome()["approval"]["state"] == "succeeded"

    cycle("1")

    with counting() as counted:
        cycle("2")

    check(counted, transactions=5, statements=57)
