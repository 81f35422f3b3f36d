"""What the team sees of an outside agent."""

import pytest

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
