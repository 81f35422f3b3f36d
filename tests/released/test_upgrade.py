"""What the first release stored opens whole, and its unfinished work is finished. make.py made the data."""

import gzip
import json
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa

from tests.cast.pages import Pages
from visto.config.root import with_driver
from visto.db import Paging, Store, Tx
from visto.db.engines import file_of
from visto.db.ids import digest
from visto.db.tables import Conversation
from visto.helpdesk import search
from visto.protocol import State
from visto.testing import Member, wait_until

HERE = Path(__file__).parent
ACTIONS = "/agents/support/actions"
WORKERS_MARKS = {"conversation": {"indexed", "status"}, "approval": {"due_at"}}
"""A migration may set these, to have a worker look at a row again. `status` has a test of its own."""
DROPPED = {
    "conversation": {"last_step"},
    "search_entry": {"at", "words", *(f"bits{number}" for number in range(29))},
}
"""These were derived from other columns, and are gone or have another form."""


@pytest.fixture
def visto_config():
    return HERE / "visto.toml"


@pytest.fixture
def visto_options(database):
    """Asks for the database so that it outlasts the server, which may still have a reply to store."""
    return {}


@pytest.fixture
def known(database):
    """Fills the database, and gives what make.py noted of it."""
    if file := file_of(database):
        file.write_bytes(gzip.decompress((HERE / "sqlite.db.gz").read_bytes()))
    else:
        with psycopg.connect(database) as connection:
            connection.execute(gzip.decompress((HERE / "postgresql.sql.gz").read_bytes()))
    return json.loads((HERE / ("sqlite.json" if file else "postgresql.json")).read_text())


@pytest.fixture
def shop(visto):
    shop = visto.api()
    shop.on("GET /orders/{id}", {"total": 80})
    shop.on("GET /parcels/{id}", {"where": "in Köln"})
    shop.on("POST", {"code": "L-1"})
    return shop


@pytest.fixture
def maya(visto, shop, database, known):
    """Today's Visto serves the data, two minutes after it was made, and the owner has her old token."""
    paid = known["requests"]["uncertain"]
    shop.on("GET /refunds", lambda call: {"items": [{"id": "re_1"}] if call.query["key"] == paid else []})
    visto.stop()
    # The stand-ins have other ports than they had then, which Visto would take for a move.
    lanes = {"old": digest(known["webhook"])[:32], "new": digest(f"{visto.webhooks.url}/support/0")[:32]}
    with engine_of(database).begin() as connection:
        connection.execute(sa.text("UPDATE attempt SET address = :url"), {"url": shop.url})
        connection.execute(sa.text("UPDATE delivery SET lane = :new WHERE lane = :old"), lanes)
    visto.clock.advance(datetime.fromisoformat(known["at"]) + timedelta(minutes=2) - visto.clock())
    visto.database = database
    visto.start()
    with closing(Member(visto.url, "maya@example.com", known["api_tokens"]["maya@example.com"])) as maya:
        yield maya


def engine_of(database):
    return sa.create_engine(database if file_of(database) else with_driver(database), poolclass=sa.NullPool)


def rows_of(database, columns):
    with engine_of(database).connect() as connection:
        tables = [sa.table(table, *map(sa.column, names)) for table, names in columns.items()]
        return {table.name: sorted(map(repr, connection.execute(sa.select(table)))) for table in tables}


def sent(shop):
    """Each write's path, by its request."""
    writes = [(call.headers["idempotency-key"], call.path) for call in shop.calls_to("POST")]
    assert len(writes) == len(dict(writes)), f"One was sent twice: {writes}"
    return dict(writes)


def announcements(visto, order):
    """How many mails and webhooks have said that the request for this order waits."""
    hooks = [
        call.content.decode() for call in visto.webhooks.calls if call.body["type"].endswith("requested")
    ]
    mails = [mail.text for mail in visto.mail.to("maya@example.com")]
    return sum(order in text for text in mails), sum(order in text for text in hooks)


def test_the_migrations_keep_every_row_and_value(database, known):
    released = sa.inspect(engine_of(database))
    columns = {
        table: [
            one["name"]
            for one in released.get_columns(table)
            if one["name"] not in {*WORKERS_MARKS.get(table, ()), *DROPPED.get(table, ())}
        ]
        for table in set(released.get_table_names()) - {"visto_version"}
    }
    before = rows_of(database, columns)
    assert rows_of(database, {"visto_version": ["version_num"]}) == {"visto_version": ["('0003',)"]}
    assert set(rows_of(database, {"approval": ["state"]})["approval"]) == {
        repr((one.value,)) for one in State if one is not State.REHEARSED
    }

    with Store(database if file_of(database) else with_driver(database)):
        pass

    assert rows_of(database, columns) == before


def test_open_conversations_are_sorted_by_what_they_wait_for(database, known):
    """make.py has no hand-over, so these are written as the release did."""
    said = "Diese Unterhaltung wurde an das Team weitergeleitet. Eine Person wird hier antworten."
    later = datetime.fromisoformat(known["at"]) + timedelta(minutes=1)
    with engine_of(database).begin() as connection:
        of = dict(connection.execute(sa.text("SELECT id, conversation_id FROM approval")).all())
        ids = {name: of[id] for name, id in known["requests"].items()}
        audit = sa.Table("audit_entry", sa.MetaData(), autoload_with=connection)
        hand_over = "UPDATE message SET role = 'system', text = :said WHERE conversation_id = :id AND seq = 1"
        for name in "rejected", "withdrawn":
            connection.execute(sa.text(hand_over), {"said": said, "id": ids[name]})
        for name, event in ("withdrawn", "conversation_handed_back"), ("expired", "conversation_reopened"):
            entry = {"at": later, "actor": "maya@example.com", "event": event, "conversation_id": ids[name]}
            connection.execute(audit.insert(), entry)

    with Store(database if file_of(database) else with_driver(database)) as store:
        rows = {name: store.read_now(Tx.one, Conversation, id) for name, id in ids.items()}

    assert {name for name, row in rows.items() if row.needs_person_since} == {"rejected"}
    with_the_agent = {"succeeded", "failed", "withdrawn", "spent", "unconfirmed"}
    assert {name for name, row in rows.items() if row.status != "open"} == with_the_agent


def test_what_was_findable_is_found_at_once_and_in_the_same_order(database, known):
    """make.py left no conversation quiet for long enough, so these entries are written as the release did."""
    stored = [
        ("2026-01-01 10:00:00.000100", " kettle sarten 壊れた "),
        ("2026-01-01 10:00:00.000200", " kettles "),
        ("2026-01-01 10:00:00.001000", " 48213 kettle "),
        ("2026-02-01 09:00:00.999999", " kettle "),
        ("2026-03-01 09:00:00.000000", "  "),
    ]
    with engine_of(database).begin() as connection:
        entries = sa.Table("search_entry", sa.MetaData(), autoload_with=connection)
        ids = connection.scalars(sa.text("SELECT id FROM conversation ORDER BY id DESC LIMIT 5")).all()
        for id, (at, words) in zip(ids, stored, strict=True):
            row = {
                "conversation_id": id,
                "agent": "support",
                "at": datetime.fromisoformat(at),
                "words": words,
            }
            connection.execute(entries.insert(), dict.fromkeys(entries.c.keys(), 0) | row)

    with Store(database if file_of(database) else with_driver(database)) as store:
        for text, wanted in {"kett": [3, 2, 1, 0], "sartén 壊れた": [0], "48213": [2], "48": []}.items():
            found = store.read_now(search.find, text, Paging()).items
            assert [ids.index(entry.conversation_id) for entry in found] == wanted


def test_members_and_visitors_get_in_as_before_and_every_page_opens(visto, maya, known):
    requests, pages = known["requests"], Pages(visto.url).sign_in(maya)
    chat = visto.visitor(token=known["visitors"]["pending"])
    assert {"Ist jemand da?", "Ja, **gleich**."} <= {message["text"] for message in chat.messages}
    assert Pages(visto.url, Cookie=f"visto_session={known['session']}").get("/profile").status_code == 200
    assert Pages(visto.url).get(known["invitation"]).status_code == 200
    with closing(Member(visto.url, "omar@example.com", known["api_tokens"]["omar@example.com"])) as omar:
        assert omar.get("/me").json()["name"] == "Omar Ñúñez"
        notes = omar.get(f"/conversations/{chat.conversation}/notes").json()["items"]
        assert [note["text"] for note in notes] == ["Stammkundin."]

    assert maya.approval(requests["succeeded"])["payload"]["reason"] == "Zerbrochen – 壊れた 🍽"
    assert maya.post("/intake", known["intake"]).json()["approval"] == requests["intake"]
    wait_until(lambda: maya.get("/conversations", q="jemand").json()["items"])
    paths = ["/approvals", "/conversations", "/actions", "/audit", "/insights", "/deliveries", "/team"]
    for request in maya.approvals():
        paths += [f"/approvals/{request['id']}", f"/conversations/{request['conversation']}"]
    assert {path: pages.get(path).status_code for path in paths} == dict.fromkeys(paths, 200)


def test_what_was_under_way_ends_and_nothing_is_sent_twice(visto, maya, known, shop):
    requests = known["requests"]

    for name, state in {"uncertain": "succeeded", "approved": "succeeded", "executing": "paused"}.items():
        maya.wait_for(requests[name], state)
    assert sent(shop) == {requests["approved"]: "/refunds"}
    wait_until(lambda: announcements(visto, "unannounced") == (1, 1))

    maya.resolve(requests["executing"], "succeeded")
    maya.resolve(requests["paused"], "failed")
    visto.visitor(token=known["visitors"]["unconfirmed"]).confirm(requests["unconfirmed"])
    waiting = ["pending", "gift", "intake", "unannounced", "procedure", "unconfirmed"]
    for name in waiting:
        maya.wait_for(maya.approve(requests[name]), "succeeded")

    for name in "procedure", "unconfirmed":
        visto.visitor(token=known["visitors"][name]).wait_for("message", text="Your label is L-1.")
    for name, state in {"pending": "succeeded", "executing": "succeeded", "paused": "failed"}.items():
        outcome = visto.visitor(token=known["visitors"][name]).outcome(requests[name])
        assert (outcome["approval"]["state"], outcome["language"]) == (state, "de")
    writes = {id for id, path in sent(shop).items() if path != "/labels"}
    assert writes == {requests[name] for name in ["approved", *waiting]}
    assert len(shop.calls_to("POST /labels")) == 2
    assert {"order_id": "pending", "amount": 8} in [call.body for call in shop.calls]
    assert announcements(visto, "unannounced") == (1, 1)
    assert announcements(visto, "gift") == (0, 0)


def test_forints_that_were_filed_a_hundredth_too_small_are_shown_again_and_paid_in_full(maya, known, shop):
    request = known["requests"]["forints"]
    assert maya.approval(request)["call"]["body"] == {"amount": 1500}

    maya.approve(request)
    shown = maya.wait_for(request, "pending", "failed", "succeeded")

    assert (shown["state"], shown["call"]["body"]) == ("pending", {"amount": 150000})
    maya.wait_for(maya.approve(shown), "succeeded")
    assert [call.body for call in shop.calls_to("POST /forints")] == [{"amount": 150000}]


def test_an_allowance_stays_spent(visto, maya):
    lucia = visto.visitor(identity=visto.identity("lucia"))

    assert lucia.submit("voucher", amount="6").approval["state"] == "pending"
    assert maya.wait_for(lucia.submit("voucher", amount="5").approval, "succeeded")["decided_by"] == "rule"


def test_what_was_made_in_the_inbox_is_whole_and_an_open_read_waits_for_its_rule(visto, maya):
    assert maya.get(f"{ACTIONS}/cancel").json()["decide_within"] == "3d"
    assert not maya.get(f"{ACTIONS}/gift").json()["faults"]
    read, visitor = maya.get(f"{ACTIONS}/tracking").json(), visto.visitor()
    assert "public" in str(read["faults"])
    assert visitor.submit("tracking", order_id="1").error["code"] == "not_found"

    mended = {"version": read["version"], "definition": read["definition"] | {"public": True}}
    maya.http.put(f"{ACTIONS}/tracking", json=mended).raise_for_status()

    assert visitor.submit("tracking", order_id="1").text == "It is in Köln."


def test_an_old_approval_is_listed_under_its_member(maya, known):
    done, rejected = (maya.approval(known["requests"][state]) for state in ("succeeded", "rejected"))

    assert (done["approved_by"], rejected["approved_by"]) == ([done["decided_by"]], [])


def test_old_requests_are_found_and_old_failures_raise_no_alarm(maya, known):
    assert known["requests"]["succeeded"] in [one["id"] for one in maya.approvals(q="zerbrochen")]
    assert maya.approvals(state="failed")
    assert {one["state"] for one in maya.approvals(needs_attention=True)} == {"paused"}
