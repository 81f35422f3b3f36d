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
        ({"actor": "OMAR"}, ["rejected"]),
        ({"actor": "%"}, []),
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


def test_a_whole_address_does_not_find_a_longer_one(visto, omar, refund):
    visto.member("romar@example.com", "editor").reject(refund)
    assert (events(omar, actor="omar@example.com"), events(omar, actor="omar@")) == ([], ["rejected"])


def test_the_action_amount_edit_and_reason_show_until_they_are_erased(database, visto, maya, refund):
    rejected = maya.reject(maya.edit(refund, amount="8"), "Only the mug was broken")
    pages = Pages(visto.url).sign_in(maya)

    def exported():
        found = rows(maya.get("/audit.csv", approval=refund["id"]))
        return [[row[name] for name in ("action", "amount", "currency", "edit", "reason")] for row in found]

    assert exported() == [
        ["refund", "12.50", "EUR", "", ""],
        ["refund", "8.00", "EUR", '{"amount": {"before": "12.50", "after": "8.00"}}', ""],
        ["refund", "8.00", "EUR", "", "Only the mug was broken"],
    ]
    assert "from €12.50 to €8.00" in (page := pages.get("/audit").text)
    assert "Reason: Only the mug was broken" in page

    assert maya.http.delete(f"/conversations/{rejected['conversation']}").is_success
    assert exported() == [[""] * 5] * 3
    assert "An erased request" in (page := pages.get("/audit").text)
    assert "€" not in page


@pytest.mark.visto({"agents.support.actions.refund.params.order_id.sensitive": True})
def test_a_sensitive_value_is_hidden_in_the_log_even_from_a_decider(maya, refund):
    maya.reject(maya.edit(refund, order_id="48214"), "48214 was refunded already")
    export = maya.get("/audit.csv", approval=refund["id"])
    assert rows(export)[1]["edit"] == '{"order_id": {"before": "Hidden", "after": "Hidden"}}'
    assert rows(export)[2]["reason"] == "Hidden was refunded already"
    assert rows(export)[2]["data"] == '{"order_id": "Hidden", "amount": "12.50"}'


@pytest.mark.visto({"roles.auditor.permissions": ["audit"]})
def test_an_auditor_sees_the_amount_but_not_the_rest_of_the_data(visto, refund):
    auditor = visto.member("books@example.com", "auditor")
    [entry] = auditor.get("/audit", approval=refund["id"]).json()["items"]
    assert (entry["amount"], entry["data"]) == ("12.50", None)
    page = Pages(visto.url).sign_in(auditor).get("/audit").text
    assert ("€12.50" in page, ": 48213" in page) == (True, False)


def test_causes_and_switches_are_given_in_words(visto, omar, refund, shop):
    shop.hang_up("POST /refunds")
    omar.wait_for(omar.approve(refund), "paused")
    omar.http.patch("/agents/support/actions/refund", json={"approval": False, "decide_within": "90m"})
    page = Pages(visto.url).sign_in(omar).get("/audit").text
    assert "no_clear_answer" not in page
    for text in ("no clear answer came back", "Needs approval: No", "Expires after: 1 hr 30 min"):
        assert text in page


def test_an_evening_in_los_angeles_belongs_to_that_day_everywhere(visto, omar, shop):
    now = visto.clock()
    visto.clock.advance((now + timedelta(days=1)).replace(hour=3, minute=0) - now)
    evening = visto.clock().date() - timedelta(days=1)
    visto.visitor("support").submit("refund", order_id="48213", amount="5")
    pages = Pages(visto.url).sign_in(omar)
    zone = "; ".join(f"{name}={value}" for name, value in pages.cookies.items())
    pages.headers["Cookie"] = f"{zone}; visto_time_zone=America%2FLos_Angeles"

    days = {"from": evening, "to": evening}
    assert pages.get("/audit", actor="visitor", **days).text.count('data-testid="entry"') == 1
    [row] = rows(pages.get("/audit.csv", actor="visitor", **days))
    assert row["local_time"].startswith(f"{evening} ")
    assert "America/Los_Angeles" in pages.get("/insights").text
    last = omar.get("/insights", time_zone="America/Los_Angeles").json()["days"][-1]
    assert (last["day"], last["outcomes"]["unfinished"]) == (evening.isoformat(), 1)
    assert rows(omar.get("/audit.csv", actor="visitor")) == [row], "The member's zone is remembered."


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
