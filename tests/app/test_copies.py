"""Backups, restores, and the move to PostgreSQL."""

import pytest
import sqlalchemy as sa

from tests.app.conftest import CONFIG
from visto.config.root import with_driver
from visto.db import Store
from visto.db.tables import Table
from visto.testing import photo


@pytest.fixture
def run(visto, command):
    def run(*arguments, database=None):
        environment = {"VISTO_DATABASE": database or visto.database, "SHOP_URL": "http://127.0.0.1"}
        return command(*arguments, "-c", CONFIG, env=environment)

    return run


def serve_from(visto, database):
    visto.stop()
    visto.database = database
    visto.start()


def every_row(url):
    def read(tx):
        tables = Table.metadata.sorted_tables
        return {one.name: sorted(map(repr, tx.execute(sa.select(one)))) for one in tables}

    with Store(url) as store:
        return store.read_now(read)


def test_a_restored_backup_sends_nothing_by_itself(database, visto, run, visitor, maya, shop, tmp_path):
    done, waiting, under_way = (
        visitor.submit("refund", order_id="48213", amount=n).approval for n in (1, 2, 3)
    )
    maya.wait_for(maya.approve(done), "succeeded")
    paying = shop.stall("POST /refunds")
    maya.approve(under_way)
    paying.wait_until_reached()

    result = run("backup", file := tmp_path / "copy of monday.db")
    paying.release()
    maya.wait_for(maya.approve(waiting), "succeeded")
    serve_from(visto, f"sqlite:///{file}")

    assert "paused in the copy: 2" in result.output
    assert [maya.approval(one)["state"] for one in (done, waiting, under_way)] == [
        "succeeded",
        "paused",
        "paused",
    ]
    visitor.reconnect()
    for one in (waiting, under_way):
        maya.resolve(one, "succeeded", "It is in the shop.")
        assert visitor.outcome(one)["approval"]["state"] == "succeeded"
    assert len(shop.refunds) == 3


def test_a_backup_is_searched_like_its_original(database, visto, run, visitor, maya, find, tmp_path):
    visitor.say("Mi sartén llegó rota")
    assert find(maya, q="sart") == [visitor.conversation]

    run("backup", file := tmp_path / "copy.db")
    serve_from(visto, f"sqlite:///{file}")

    assert find(maya, q="sart rota") == [visitor.conversation]


def test_a_backup_is_one_private_file_and_replaces_none(run, refund, tmp_path):
    run("backup", file := tmp_path / "copy.db")
    content = file.read_bytes()

    again = run("backup", file)

    assert (again.exit_code, "already exists" in again.output, file.read_bytes()) == (1, True, content)
    assert ([*tmp_path.iterdir()], file.stat().st_mode & 0o777) == ([file], 0o600)
    assert "no folder" in run("backup", tmp_path / "missing" / "copy.db").output


@pytest.mark.visto({"agents.helper.actions.refund.confirm": True})
def test_after_a_restore_nothing_goes_on_until_a_member_says_so(
    database, visto, run, refund, maya, model, shop
):
    asker = visto.visitor("helper")
    model.call("refund", order_id="48213", amount=5).say("Please confirm.")
    unconfirmed = asker.say("Refund 5 of 48213").approval
    thinking = model.stall()
    asker.send({"type": "message", "id": "2", "text": "Add a note"})
    thinking.wait_until_reached()
    visto.stop()
    visto.clock.advance("3d")

    assert "now paused: 1" in run("restored").output

    visto.start()
    asker.reconnect()
    assert asker.outcome(unconfirmed)["approval"]["state"] == "withdrawn"
    assert (maya.approval(refund)["state"], shop.calls) == ("paused", [])
    maya.wait_for(maya.resolve(refund, "retry", "It is not in the shop."), "succeeded")
    assert (len(shop.refunds), len(model.prompts)) == (1, 3)


def test_an_installation_moves_to_postgresql_whole(
    visto, run, postgresql, lucia, visitor, refund, maya, shop, find
):
    lucia.say("¿Cuánto tarda el envío? 📦")
    maya.reject(lucia.submit("refund", order_id="48214", amount=1).approval, "No")
    lucia.say("Mira", files=[file := lucia.upload(photo())])
    picture = lucia.get_file(file).content
    assert find(maya, q="envio") == [lucia.conversation]
    assert [one["id"] for one in maya.approvals(q="48213")] == [refund["id"]]
    with postgresql.database() as target:
        assert "Stop Visto first" in run("copy", target).output
        visto.stop()

        result = run("copy", target)

        assert result.exit_code == 0, result.output
        assert every_row(with_driver(target)) == every_row(visto.database)
        assert "already holds data" in run("copy", target).output
        serve_from(visto, target)
        assert find(maya, q="cuanto env") == [lucia.conversation]
        assert [one["id"] for one in maya.approvals(q="48213")] == [refund["id"]]
        assert lucia.get_file(file).content == picture
        assert picture.startswith(b"\xff\xd8")
        visitor.reconnect()
        maya.approve(refund)
        assert visitor.outcome(refund)["approval"]["state"] == "succeeded"
        visto.stop()


def test_a_copy_names_what_is_wrong_with_its_ends(run, tmp_path):
    assert "postgresql://USER" in run("copy", "mysql://db").output
    assert (
        "no database at" in run("copy", "postgresql:///db", database=f"sqlite:///{tmp_path}/typo.db").output
    )
