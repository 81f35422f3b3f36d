"""A member's reply reaches a visitor who has left."""

import pytest

from tests.cast.guests import GUESTS, LUCIA, SAM, steps_in
from tests.cast.pages import Pages
from tests.notify.setting import MAIL, NO_LIMITS, fetch, leave, links, mails, rows, settle
from visto.db.tables import Conversation
from visto.testing import wait_until

pytestmark = pytest.mark.visto(MAIL, NO_LIMITS)

PERSON = "I want to talk to a person"


def reply(member, visitor, text, **more):
    sent = member.post(f"/conversations/{visitor.conversation}/messages", {"text": text, **more})
    return sent.raise_for_status().json()


@pytest.fixture
def page(visto, omar):
    pages = Pages(visto.url).sign_in(omar)
    return lambda visitor: pages.get(f"/conversations/{visitor.conversation}").text


@pytest.fixture
def gone(visto, lucia):
    lucia.say(PERSON)
    leave(visto, lucia)
    return lucia


def test_a_reply_is_mailed_in_the_visitors_language_and_as_text(database, visto, omar, page):
    lucia = visto.visitor(identity=visto.identity("lucia", email=LUCIA), languages=["es"])
    lucia.say("Hola")
    leave(visto, lucia)
    assert f"your reply is mailed to {LUCIA}" in page(lucia)
    reply(omar, lucia, "Sale **mañana** <b>x</b>\n\n1. [Mira](https://example.com/a?b=1&c=2)\n2. Espera")
    assert "so it will be mailed" in page(lucia)

    [mail] = mails(visto, LUCIA)
    assert mail.subject.startswith("El equipo te ha respondido")
    lines = ["Sale mañana <b>x</b>", "1. Mira (https://example.com/a?b=1&c=2)", "2. Espera"]
    assert [line for line in mail.text.splitlines() if line in lines] == lines
    assert "<b>x" not in mail.html
    assert omar.email not in mail.text
    assert ">Mailed<" in page(lucia)


def test_many_replies_make_few_mails_and_each_is_mailed_once(database, visto, omar, gone):
    for text in "Alpha", "Bravo", "Bravo":
        reply(omar, gone, text, id=text)
    [first] = mails(visto, LUCIA)
    for text in "Charlie", "Delta":
        reply(omar, gone, text)
        assert len(mails(visto, LUCIA)) == 1
    visto.clock.advance("10m")

    _, second = mails(visto, LUCIA)
    counts = [
        [mail.text.count(word) for word in ("Alpha", "Bravo", "Charlie", "Delta")] for mail in (first, second)
    ]
    assert counts == [[1, 1, 0, 0], [0, 0, 1, 1]]


def test_a_reply_that_was_seen_is_not_mailed(visto, omar, gone, page):
    reply(omar, gone, "Alpha")
    gone.reconnect()
    wait_until(lambda: rows(visto, Conversation)[0].delivered)
    assert mails(visto, LUCIA) == []
    assert ">Seen<" in page(gone)

    leave(visto, gone)
    reply(omar, gone, "Bravo")
    [mail] = mails(visto, LUCIA)
    assert ("Alpha" in mail.text, "Bravo" in mail.text) == (False, True)


def test_a_client_that_acknowledges_is_mailed_only_the_rest(visto, omar):
    lucia = visto.visitor(identity=visto.identity("lucia", email=LUCIA), acknowledges=True)
    lucia.say("Hello")
    seen = reply(omar, lucia, "Alpha")
    lucia.wait_for("message", seq=reply(omar, lucia, "Bravo")["seq"])
    lucia.send({"type": "ack", "seq": seen["seq"]})
    wait_until(lambda: rows(visto, Conversation)[0].delivered)
    [mail] = mails(visto, LUCIA)
    assert ("Alpha" in mail.text, "Bravo" in mail.text) == (False, True)


def test_a_mail_server_that_was_down_gets_every_reply_later(visto, omar, gone):
    visto.mail.down()
    reply(omar, gone, "Alpha")
    assert mails(visto, LUCIA) == []
    reply(omar, gone, "Bravo")
    visto.mail.up()
    visto.clock.advance("1m")
    [mail] = mails(visto, LUCIA)
    assert "Alpha" in mail.text
    assert "Bravo" in mail.text


def test_the_stop_link_ends_them_and_a_note_is_never_mailed(visto, omar, gone, page):
    omar.post(f"/conversations/{gone.conversation}/notes", {"text": "Difficult"}).raise_for_status()
    reply(omar, gone, "Alpha")
    [mail] = mails(visto, LUCIA)
    assert "Difficult" not in mail.text
    reply(omar, gone, "Bravo")
    fetch("POST", links(mail)[-1]).raise_for_status()
    visto.clock.advance("10m")
    assert len(mails(visto, LUCIA)) == 1
    assert "the visitor has stopped these emails" in page(gone)


@pytest.mark.visto({"agents.support.actions.refund.params.reason.sensitive": True})
@pytest.mark.parametrize(
    ("value", "written"),
    [
        ("DE44500105175407324931", "DE4450010517**5407324931**"),
        ("DE44500105175407324931", "**DE44** **5001** `0517` 5407\n324931"),
        ("lucia.marin@bank.example", "lucia.ma**rin**@bank.example"),
        ("lucia_marin@bank.example", "lucia\\_marin@bank.example"),
    ],
)
def test_a_sensitive_value_stays_out_of_the_mail(visto, omar, lucia, value, written):
    lucia.submit("refund", order_id="48213", amount="1", reason=value)
    leave(visto, lucia)
    reply(omar, lucia, f"It goes to {written}, that is {value}.")
    [mail] = mails(visto, LUCIA)
    assert "It goes to Hidden, that is Hidden." in mail.text.replace("*", "")
    assert "It goes to Hidden, that is Hidden." in mail.html.replace("*", "")


@pytest.mark.visto(GUESTS)
def test_a_guest_is_offered_it_once_and_proves_an_address(visto, omar, visitor, page):
    assert steps_in(visitor.say(PERSON)) == ["email"]
    assert steps_in(visitor.say(PERSON)) == []
    assert steps_in(visitor.say(SAM)) == ["code"]
    assert "has confirmed no address" in page(visitor)
    [code] = mails(visto, SAM)
    assert steps_in(visitor.enter_code(code.subject[-6:])) == ["proved"]
    leave(visto, visitor)
    reply(omar, visitor, "Alpha")
    assert "Alpha" in mails(visto, SAM)[-1].text


@pytest.mark.visto(GUESTS)
def test_an_address_that_was_only_typed_gets_no_reply(visto, omar, visitor):
    visitor.ask({"type": "contact", "contact": {"email": SAM}})
    visitor.say(PERSON)
    visitor.send_code(SAM)
    leave(visto, visitor)
    reply(omar, visitor, "Alpha")
    assert [mail.subject[:12] for mail in mails(visto, SAM)] == ["Your code is"]


def test_without_guests_a_link_confirms_the_address_even_after_the_reply(visto, omar, visitor):
    assert visitor.say(PERSON).messages[0]["offers_mail"]
    assert "to get the reply by email" in visitor.ask({"type": "mail_me", "email": SAM}).text
    leave(visto, visitor)
    reply(omar, visitor, "Alpha")
    [confirmation] = mails(visto, SAM)
    fetch("POST", links(confirmation)[0]).raise_for_status()
    settle(visto)
    assert "Alpha" in mails(visto, SAM)[1].text
