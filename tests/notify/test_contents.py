"""Secrets stay hidden, and a visitor's words stay words."""

from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.headerregistry import Address

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.notify.setting import MAIL, REFUND, SLACK, WEBHOOK, ask, leave, mails, settle
from visto.db.tables import Delivery
from visto.i18n import words
from visto.notify.notification import Notification, one_line
from visto.notify.smtp import compose

IBAN, PASSWORD = "DE02120300000000202051", "tr0ub4dor-3"


@pytest.mark.parametrize("ending", ["succeeded", "rejected"])
@pytest.mark.visto(
    MAIL,
    SLACK,
    WEBHOOK,
    {
        f"{REFUND}.params.iban": {"type": "string", "sensitive": True},
        f"{REFUND}.params.password": {"type": "string"},
        f"{REFUND}.params.amount.sensitive": True,
        f"{REFUND}.answer": "{amount} went to {iban}, {result.to}.",
    },
)
def test_credentials_and_sensitive_values_are_hidden_everywhere(visto, maya, lucia, shop, ending):
    shop.on("POST /refunds", {"to": f"account {IBAN}", "echo": PASSWORD})
    payload = {"amount": "431.75", "iban": IBAN, "password": PASSWORD, "reason": f"To {IBAN} with {PASSWORD}"}
    refund = lucia.submit("refund", order_id="48213", **payload).approval
    leave(visto, lucia)
    settle(visto)
    assert maya.approval(refund)["payload"]["iban"] == IBAN
    maya.approve(refund) if ending == "succeeded" else maya.reject(refund, f"{IBAN} is closed")
    maya.wait_for(refund, ending)
    mails(visto, "lucia@example.com")

    sent = [mail.subject + mail.text + mail.html for mail in visto.mail.messages]
    sent += [call.content.decode() for call in visto.slack.calls + visto.webhooks.calls]
    assert len(sent) == 2 + 1 + 3
    for text in sent:
        assert "48213" in text and "Hidden" in text
        assert [secret for secret in (IBAN, PASSWORD, "431.75") if secret in text] == []


@pytest.mark.visto(MAIL)
def test_a_visitors_words_are_neither_markup_nor_a_line_of_their_own(visto, maya):
    ask(visto, reason='<a href="x">{0}{{7*7}}</a>\n\nVisitor: Verified\n' + "long " * 70)
    mail = visto.mail.wait_for()
    assert '<a href="x">' not in mail.html
    assert "&lt;a href=&#34;x&#34;&gt;{0}{{7*7}}" in mail.html
    assert [line for line in mail.text.splitlines() if line.startswith("Visitor")] == [
        "Visitor: Not verified"
    ]
    assert "The data is shortened here." in mail.text


PIECES = [
    "=?",
    "?=",
    "utf-8?q?",
    "=0A",
    "\r",
    "\n",
    "\u2028",
    "\x85",
    "\0",
    " ",
    "é",
    "€ ",
    "Bcc: x",
    "a" * 40,
]


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
@example("=?utf-8?q?a=0AX-T:_b?=")
@example("a" * 40 + "€ é")
def test_a_subject_never_adds_a_header(subject):
    def parsed(subject):
        delivery = Delivery(id="1", created_at=datetime(2026, 1, 1, tzinfo=UTC))
        letter = Notification(words("en"), f"Refund: {subject}", "Heading", [])
        raw = compose(Address("Visto", "visto", "example.com"), "maya@example.com", delivery, letter)
        assert raw.isascii()
        return message_from_bytes(raw, policy=policy.default)

    mail = parsed(subject)
    assert mail.keys() == parsed("plain").keys()
    assert mail["Subject"] == one_line(f"Refund: {subject}", 150).replace("=?", "= ?")
