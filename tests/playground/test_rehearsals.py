"""The playground's requests are filed and decided, and nothing is sent."""

from datetime import timedelta

import pytest
import sqlalchemy as sa
from alembic import command

from tests.cast.playground import ALLOWANCE, LUCIA, OWNERS_REFUND, REFUND, ask, play, ticket, writes
from tests.notify.setting import MAIL, SLACK, WEBHOOK, settle
from visto import backup
from visto.db import Store
from visto.db.engines import alembic_config, writing_engine
from visto.db.tables import Approval, Conversation

ORDER = {"order_id": {"type": "string"}}
KINDS = {
    "http": {"connection": "shop", "method": "POST", "path": "/notes", "idempotent": True},
    "graphql": {"connection": "shop", "graphql": "mutation ($order_id: ID!) { wrap(id: $order_id) { id } }"},
    "handler": {"handler": "shop.never_imported:wrap"},
    "manual": {"manual": True},
}


@pytest.mark.visto({f"agents.support.actions.{name}": one | {"params": ORDER} for name, one in KINDS.items()})
def test_no_kind_of_target_is_called(database, visto, omar, shop):
    me = play(visto, omar)
    for name in KINDS:
        ended = omar.wait_for(omar.approve(me.submit(name, order_id="48213").approval), "rehearsed")
        assert (ended["rehearsal"], ended["attempts"], ended["result"]) == (True, [], None)
        assert "would now be sent" in me.outcome()["text"]
    assert me.submit("add_note", order_id="48213", text="Needs no approval").approval["state"] == "approved"
    assert me.outcome()["approval"]["state"] == "rehearsed"
    assert (shop.calls, visto.handler().calls) == ([], [])
    assert not any("carried out" in message["text"] for message in me.messages)


@pytest.mark.visto(
    OWNERS_REFUND,
    ALLOWANCE,
    {
        f"{REFUND}.second_approval": "params.amount > `50`",
        f"{REFUND}.verify": "response.refunded == params.amount",
        f"{REFUND}.reconcile": {"path": "/refunds?key={idempotency_key}", "find": "response.items[0]"},
    },
)
def test_rules_and_two_approvers_decide_as_in_a_real_chat(visto, maya, shop):
    me, ada = play(visto, maya, customer=LUCIA), visto.member("ada@example.com", "admin")
    visto.member("omar@example.com", "editor")
    assert maya.wait_for(ask(me, "15").approval, "rehearsed")["decided_by"] == "rule"
    assert ask(me, "6").approval["state"] == "pending"
    assert ask(me, "15").approval["state"] == "unconfirmed"
    first = maya.approve(ask(me, "55").approval)
    assert (first["state"], first["awaited"]) == ("pending", [ada.email])
    ended = ada.wait_for(ada.approve(first), "rehearsed")
    assert ended["call"]["body"] == {"order_id": "48213", "amount": 55}
    assert {(call.method, call.path) for call in shop.calls} == {("GET", "/orders/48213")}


def test_what_staff_file_there_is_a_rehearsal_too_even_after_a_restart(visto, omar, shop):
    me = play(visto, omar)
    expired = ask(me).approval
    visto.clock.advance(timedelta(days=30))
    omar.wait_for(expired, "expired")
    again = omar.post(f"/approvals/{expired['id']}/file-again", {}).json()
    given = {"action": "refund", "payload": {"order_id": "48214", "amount": "1"}}
    filed = omar.post(f"/conversations/{me.conversation}/approvals", given).json()
    visto.restart()
    for request in (again, omar.edit(filed, amount="2")):
        omar.wait_for(omar.approve(request), "rehearsed")
    assert shop.calls == []


@pytest.mark.visto(
    {
        "agents.support.procedures.make_good": {
            "examples": {"en": ["Make it good"]},
            "params": {"order_id": {"type": "string"}, "text": {"type": "string"}},
            "steps": [{"action": "add_note"}, {"say": "Your note is saved."}],
        }
    }
)
def test_a_procedure_goes_on_and_claims_nothing(visto, omar, shop):
    me = play(visto, omar)
    me.submit("make_good", order_id="48213", text="Hello")
    said = "Nothing was sent. After a real call, the agent would say: “Your note is saved.”"
    assert me.wait_for("message", text=said)["role"] == "system"
    assert shop.calls == []


def test_a_model_cannot_say_that_a_rehearsal_was_done(visto, omar, model, shop):
    model.call("refund", order_id="48213", amount="5").say("I have passed it on.")
    me = play(visto, omar, "helper")
    omar.wait_for(omar.approve(me.say("Refund 5 euros of 48213").approval), "rehearsed")
    model.say("Your refund has been issued.")
    assert "has been issued" not in me.say("Is it done?").text


@pytest.mark.visto(MAIL, SLACK, WEBHOOK)
def test_nobody_is_notified_and_the_audit_log_marks_it(visto, maya, visitor):
    rehearsal = maya.wait_for(maya.approve(ask(me := play(visto, maya)).approval), "rehearsed")
    ask(me, "6")
    settle(visto)
    assert (visto.mail.messages, visto.slack.calls, visto.webhooks.calls) == ([], [], [])
    assert maya.get("/insights").json()["requests"] == 0
    steps = maya.get("/audit", approval=rehearsal["id"]).json()["items"]
    assert [(one["event"], one["details"]["rehearsal"]) for one in steps] == [
        ("requested", True),
        ("approved", True),
        ("rehearsed", True),
    ]
    assert maya.approval(ask(visitor, "6").approval)["repeats"] == []


def test_a_backup_does_not_pause_a_rehearsal(visto, omar, shop, refund, tmp_path):
    ask(play(visto, omar))
    assert backup.back_up(visto.store.url, tmp_path / "copy.db") == 1


def test_sending_for_real_is_audited_and_holds_for_one_chat(visto, omar, shop):
    me = play(visto, omar, send_for_real=True)
    assert omar.wait_for(omar.approve(ask(me).approval), "succeeded")["rehearsal"] is False
    [entry] = omar.get("/audit", event="real_sending_chosen").json()["items"]
    assert (entry["actor"], entry["conversation"]) == (omar.email, me.conversation)

    later = visto.visitor("support", playground=ticket(omar), token=me.token)
    assert later.conversation != me.conversation
    omar.wait_for(omar.approve(ask(later, "7").approval), "rehearsed")
    assert [call.body["amount"] for call in writes(shop)] == [5]


def test_an_upgrade_makes_rehearsals_of_what_nobody_has_approved(database):
    engine = writing_engine(database.replace("postgresql://", "postgresql+psycopg://"))
    states = ("unconfirmed", "pending", "approved", "paused", "succeeded")
    with engine.begin() as connection:
        command.upgrade(alembic_config(connection), "0003")
        (old := sa.MetaData()).reflect(connection)

        def insert(name, **row):
            blank = {"str": "", "int": 0, "float": 0, "bool": False, "dict": {}, "datetime": sa.func.now()}
            needed = (column for column in old.tables[name].columns if not column.nullable)
            rest = {column.name: blank.get(column.type.python_type.__name__, {}) for column in needed}
            connection.execute(old.tables[name].insert().values(rest | row))

        for channel in ("chat", "playground"):
            insert("conversation", id=channel, channel=channel, status="open")
            for state in states:
                insert("approval", id=f"{channel} {state}", conversation_id=channel, state=state)
    engine.dispose()

    with Store(engine.url.render_as_string(hide_password=False)) as store:
        rehearsals = sa.select(Approval.id).where(Approval.is_rehearsal).order_by(Approval.id)
        found = store.read_now(lambda tx: tx.execute(rehearsals).scalars().all())
        assert found == ["playground pending", "playground unconfirmed"]
        assert store.read_now(lambda tx: tx.one(Conversation, "playground")).is_rehearsal
