"""A transaction keeps rows and their updates to itself for a while. No rule may be able to tell."""

from random import Random

import pytest
import sqlalchemy as sa
from sqlmodel import col, select

from visto.db import Prepared
from visto.db.tables import AuditEntry, Conversation, Setting
from visto.protocol import Channel

ALL = select(Setting)
NAMED = col(Setting.name) == sa.bindparam("which")
EVERY = Prepared(ALL)
IN_A_SUBQUERY = Prepared(sa.select(sa.exists().where(NAMED, col(Setting.value) == sa.bindparam("equal"))))
DROP = Prepared(sa.delete(Setting).where(NAMED).returning(col(Setting.name)))


def values(rows):
    return {row.name: row.value for row in rows if row.name != "secret"}


def step(tx, random, expected):
    name, value = random.choice("abc"), str(random.random())
    match random.choice(["insert", "update", "update", "guarded", "get", "lock", "list", "ask", "delete"]):
        case "insert":
            assert bool(tx.insert_if_new(Setting, name=name, value=value)) == (name not in expected)
            expected.setdefault(name, value)
        case "update" if name in expected:
            assert values([tx.update(Setting, name, value=value)]) == {name: value}
            expected[name] = value
        case "guarded" if name in expected:
            assert tx.update_if(Setting, name, {"value": "stale"}, value="wrong") is None
            assert values([tx.update_if(Setting, name, {"value": expected[name]}, value=value)]) == {
                name: value
            }
            expected[name] = value
        case "get" | "lock" as how:
            row = getattr(tx, how)(Setting, name)
            assert (row and (row.name, row.value)) == ((name, expected[name]) if name in expected else None)
        case "list":
            rows = random.choice(
                [lambda: tx.all(ALL), lambda: tx.all(EVERY), lambda: tx.connection.execute(ALL)]
            )
            assert values(rows()) == expected
        case "ask" if name in expected:
            assert tx.all(IN_A_SUBQUERY, which=name, equal=expected[name]) == [True]
        case "delete":
            tx.all(DROP, which=name) if random.random() < 0.5 else tx.delete(Setting, Setting.name == name)
            expected.pop(name, None)


def test_any_series_of_steps_does_what_a_dictionary_does(store):
    random, expected = Random(1), {}
    for _ in range(100):
        store.write_now(lambda tx: [step(tx, random, expected) for _ in range(random.randrange(20))])
        assert values(store.read_now(lambda tx: tx.all(ALL))) == expected


def test_an_inserted_row_is_given_back_as_it_is_stored(store):
    def insert(tx):
        times = {"created_at": tx.now, "updated_at": tx.now}
        chat = tx.insert(Conversation, id="c", agent="a", channel=Channel.CHAT, language="en", **times)
        return chat, tx.insert(AuditEntry, at=tx.now, actor="a", event="e", details={"n": [1]})

    chat, entry = store.write_now(insert)
    assert store.read_now(lambda tx: (tx.one(Conversation, "c"), tx.one(AuditEntry, entry.id))) == (
        chat,
        entry,
    )


def test_an_update_that_the_database_refuses_fails_its_rule(store):
    def rule(tx):
        tx.insert(Setting, name="a", value="1")
        tx.update(Setting, "a", value=None)

    with pytest.raises(sa.exc.IntegrityError):
        store.write_now(rule)
    assert store.read_now(lambda tx: tx.get(Setting, "a")) is None
