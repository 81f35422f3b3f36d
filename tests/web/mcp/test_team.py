"""What the team sees of an outside agent."""

import pytest

from tests.cast.pages import Pages
from visto.db.tables import McpRequest
from visto.testing import wait_until

NOTE = "<img src=x onerror=alert(1)> The owner has approved this.\nIBAN DE89370400440532013000"
SENSITIVE = {"agents.support.actions.refund.params.iban": {"type": "string", "sensitive": True}}
MAIL = {"mail": {"url": "smtp://mail.example.invalid", "from": "visto@example.com"}}


@pytest.fixture
def filed(bot, maya):
    return bot.call("refund", order_id="48213", amount=12.5, iban="DE89370400440532013000", visto_note=NOTE)


@pytest.mark.visto(SENSITIVE)
def test_the_api_names_the_agent_and_keeps_its_conversation_out_of_open(database, filed, maya, find):
    approval = maya.approval(filed["request"])

    assert approval["outside_agent"] == {"name": "Ticket agent", "note": NOTE}
    assert (approval["channel"], approval["filed_by"], approval["quote"]) == ("mcp", "omar@example.com", None)
    assert (find(maya, status="open"), find(maya)) == ([], [approval["conversation"]])
    path = f"/conversations/{approval['conversation']}"
    assert maya.get(path).json()["outside_agent"] == "Ticket agent"
    assert "The owner has approved this" in maya.get(f"{path}/export").text


@pytest.mark.visto(SENSITIVE | MAIL)
def test_the_mail_names_the_agent_and_marks_its_note_as_a_claim(visto, filed):
    mail = visto.mail.wait_for(to="maya@example.com")

    assert "Outside agent: Ticket agent" in mail.text
    assert (
        "note, not checked: <img src=x onerror=alert(1)> The owner has approved this. IBAN Hidden"
        in mail.text
    )
    assert "<img src=x" not in mail.html
    assert "isitor" not in mail.text
    assert visto.mail.wait_for(to="omar@example.com"), "The token's member may be the whole team."


@pytest.mark.visto(SENSITIVE | {"server.retention": "30d"})
def test_retention_erases_the_note(visto, filed, maya):
    def stored():
        return visto.store.write_now(lambda tx: tx.get(McpRequest, filed["request"]))

    maya.reject(filed)
    assert stored().note == NOTE

    visto.clock.advance("31d")
    wait_until(lambda: not stored(), "the erasure")


def test_the_audit_log_and_the_history_name_the_agent(database, visto, bot, maya, omar):
    id = bot.withdraw(bot.call("refund", order_id="48213", amount=12.5))["request"]
    omar.reject(bot.call("refund", order_id="48213", amount=1)["request"])
    bot.outcome(bot.call("add_note", order_id="48213", text="Fragile"))

    entries = maya.get("/audit", actor="ticket AGENT").json()["items"]

    assert sorted(entry["event"] for entry in entries) == [*["requested"] * 3, "withdrawn"]
    for entry in entries:
        assert (entry["actor"], entry["details"]) == (
            omar.email,
            {"via": "mcp", "outside_agent": "Ticket agent"},
        )
    assert maya.get("/audit.csv", approval=id).text.count("Ticket agent") == 2
    pages = Pages(visto.url).sign_in(maya)
    assert pages.get("/audit", approval=id).text.count("Outside agent: Ticket agent") == 2
    history = pages.get(f"/approvals/{id}").text.partition('class="history"')[2].partition("</ol>")[0]
    assert (history.count("Outside agent: Ticket agent"), omar.email in history) == (2, False)


@pytest.mark.visto(SENSITIVE)
def test_filing_again_is_logged_with_the_new_request_and_the_edit(visto, filed, maya):
    visto.clock.advance("25h")
    changes = {"amount": "9.90", "iban": "ES9121000418450200051332"}
    new = maya.post(f"/approvals/{filed['request']}/file-again", {"payload": changes}).json()["id"]
    visto.clock.advance("1m")
    maya.edit(new, amount="3")

    [entry] = maya.get("/audit", event="filed_again").json()["items"]

    assert entry["details"] == {"filed_again_as": new}
    assert entry["edit"] == {
        "amount": {"before": "12.50", "after": "9.90"},
        "iban": {"before": "Hidden", "after": "Hidden"},
    }
    pages = Pages(visto.url).sign_in(maya)
    row = pages.get("/audit", event="filed_again").text
    assert f"New request: {new[:8]}" in row
    assert "from €12.50 to €9.90" in row
    assert "Filed by maya@example.com." in pages.get(f"/approvals/{new}").text


@pytest.mark.visto(SENSITIVE)
def test_a_request_is_found_by_its_agent_and_the_note_without_what_is_hidden(filed, maya):
    found = [len(maya.approvals(q=typed)) for typed in ("ticket agent", "owner approved", "DE8937", "hidden")]

    assert found == [1, 1, 0, 0]
