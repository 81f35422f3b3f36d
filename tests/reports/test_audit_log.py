import csv
import io
from datetime import timedelta

import pytest
import sqlalchemy as sa

from tests.cast.pages import Pages
from visto.db import audit
from visto.reports import audit_log


def events(member, **query):
    return [entry["event"] for entry in member.get("/audit", **query).json()["items"]]


def rows(response):
    return [*csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline=""))]


def test_filters_narrow_the_log_and_its_export_alike(database, visto, omar, refund):
    visto.clock.advance("2h")
    omar.reject(refund)
    between = (visto.clock() - timedelta(hours=1)).isoformat()
    for query, expected in [
        ({"approval": refund["id"]}, ["requested", "rejected"]),
        ({"approval": refund["id"][:8]}, ["requested", "rejected"]),
        ({"actor": "Omar@Example.com"}, ["rejected"]),
        ({"event": "requested"}, ["requested"]),
        ({"agent": "helper"}, []),
        ({"since": between}, ["rejected"]),
        ({"before": between, "agent": "support"}, ["requested"]),
    ]:
        assert (
            events(omar, **query)
            == [row["event"] for row in rows(omar.get("/audit.csv", **query))]
            == expected
        )
    assert omar.get("/audit", since="yesterday").status_code == 422


def test_the_page_filters_by_whole_days_and_by_the_names_that_it_shows(visto, omar, refund):
    pages, today = Pages(visto.url).sign_in(omar), visto.clock().date()

    def found(**query):
        return pages.get("/audit", **query).text.count('data-testid="entry"')

    assert found(actor="Visitor", **{"from": today - timedelta(days=1), "to": today}) == 1
    assert (found(**{"from": today + timedelta(days=1)}), found(to="0001-01-01")) == (0, 0)
    assert found(actor="visitor", to="9999-12-31") == 1
    assert pages.get("/audit", to="soon").status_code == 422
    assert [row["approval"] for row in rows(pages.get("/audit.csv", actor="Visitor"))] == [refund["id"]]


def test_a_limited_member_gets_only_their_agents_entries(visto, maya, refund):
    maya.http.patch("/agents/helper/actions/refund", json={"enabled": False})
    limited = visto.member("lim@example.com", "editor", ["helper"])
    assert events(limited) == [row["event"] for row in rows(limited.get("/audit.csv"))] == ["action_switched"]
    assert events(limited, approval=refund["id"]) == []


def test_a_long_export_has_every_entry_once_and_in_order(database, visto, omar):
    count = audit_log.BATCH * 2 + 1
    visto.store.write_now(lambda tx: [audit.record(tx, "system", "tick", version=n) for n in range(count)])
    export = omar.get("/audit.csv", event="tick")
    assert [int(row["version"]) for row in rows(export)] == [*range(count)]
    assert export.headers["transfer-encoding"] == "chunked"


def test_a_note_is_inert_in_a_spreadsheet_and_hides_credentials(omar, refund, shop):
    shop.hang_up("POST /refunds")
    omar.wait_for(omar.approve(refund), "paused")
    omar.resolve(refund, "succeeded", '=1+1;@SUM(A1)\n-2, "Müller", password: hunter22')
    [row] = rows(omar.get("/audit.csv", event="resolved_as_succeeded"))
    assert row["note"] == "'=1+1;'@SUM(A1)\n'-2, \"Müller\", password: Hidden"


@pytest.mark.parametrize("text", ["=1", "+1", "-1", "@a", " =1", "\t=1", "\r=1", "\uff1d1", '"=1'])
def test_no_cell_starts_like_a_formula(text):
    assert audit_log.cell(text).startswith("'")
    assert audit_log.cell("ana-maria@example.com") == "ana-maria@example.com"


def test_the_database_refuses_to_change_or_delete_an_entry(database, visto, omar):
    before = omar.get("/audit").json()
    for statement in ("UPDATE audit_entry SET actor = 'nobody'", "DELETE FROM audit_entry"):
        with pytest.raises(sa.exc.DBAPIError, match="append-only"):
            visto.store.write_now(lambda tx, statement=statement: tx.execute(sa.text(statement)))
    assert omar.get("/audit").json() == before
