"""A guest's code: who gets one, how long it lasts, and where it never shows."""

import json
import logging

import pytest
from sqlmodel import select

from tests.cast.guests import GUESTS, LUCIA, SAM, other_than, steps_in
from tests.notify.setting import mails, settle
from visto.config import ConfigError
from visto.db.tables import Table

pytestmark = pytest.mark.visto(GUESTS)

WHERE = "Where is my order 48213?"


def asked(visto, visitor, email=LUCIA):
    visitor.say(WHERE)
    visitor.send_code(email)
    return visto.mail.code(email)


def test_a_customer_and_a_stranger_read_the_same(visto, shop):
    def told(email):
        turn = visto.visitor().send_code(email)
        mail = visto.mail.wait_for(email)
        return turn.text.replace(email, ""), mail.text.replace(mail.code, "")

    assert told(LUCIA) == told("nobody@example.com")
    assert shop.calls == []


@pytest.mark.parametrize(("wrong", "steps"), [(4, ["proved"]), (5, [])])
def test_a_code_has_five_tries(database, visto, visitor, wrong, steps):
    code = asked(visto, visitor)
    assert visitor.enter_code("12").error["message"] == "The code has six digits."
    for _ in range(wrong):
        assert visitor.enter_code(other_than(code)).error["code"] == "invalid"
    assert steps_in(visitor.enter_code(code)) == steps


def test_numbers_in_a_sentence_use_up_tries_too(visto, visitor):
    code = asked(visto, visitor)
    visitor.say("Is it " + " or ".join(f"{(int(code) + n) % 10**6:06}" for n in range(1, 6)) + "?")
    assert "no longer valid" in visitor.enter_code(code).error["message"]


def test_a_mistyped_code_is_refused_and_another_number_is_the_agents(visto, visitor):
    wrong = other_than(asked(visto, visitor))
    assert "not the code" in visitor.say(f"Mi código es {wrong}").error["message"]
    assert visitor.say(f"Cancel my subscription {wrong}").form["action"] == "cancel_subscription"


def test_a_code_lasts_15_minutes_and_works_once_in_its_own_chat(visto, visitor):
    code = asked(visto, visitor)
    assert visto.visitor().enter_code(code).error["code"] == "invalid"
    visto.clock.advance("15m")
    assert "no longer valid" in visitor.enter_code(code).error["message"]
    visitor.send_code(LUCIA)
    assert steps_in(visitor.enter_code(new := visto.mail.code(LUCIA, 2))) == ["proved"]
    assert visitor.enter_code(new).error["code"] == "invalid"


def test_a_code_proves_only_the_address_that_it_went_to(visto, visitor):
    own = asked(visto, visitor, SAM)
    visitor.send_code(LUCIA)
    assert visitor.enter_code(own).error["code"] == "invalid"


def test_a_mailbox_gets_three_unanswered_codes(visto):
    visto.visitor().prove(SAM, visto.mail)
    for _ in range(3):
        assert steps_in(visto.visitor().send_code(SAM)) == ["code"]
    assert visto.visitor().send_code("S.am+x@example.com").error["code"] == "rate_limited"


def test_a_code_that_has_lapsed_is_not_sent_late(visto, visitor):
    visto.mail.down()
    visitor.send_code(LUCIA)
    settle(visto)
    visto.clock.advance("16m")
    visto.mail.up()
    assert mails(visto, LUCIA) == []


@pytest.mark.parametrize(
    "typed", ["{0}{1}", " {0} {1}.", "{0}-{1}", "my code is {0}\u00a0{1} thanks", "48213 {0}{1}, is that it?"]
)
def test_a_code_in_the_message_box_is_the_answer_and_is_kept_nowhere(visto, shop, model, maya, caplog, typed):
    caplog.set_level(logging.DEBUG, "visto")
    for _ in range(3):
        model.call("order_status", order_id="48213").say("One moment.")
    guest = visto.visitor("helper")
    guest.say(WHERE)
    assert steps_in(guest.say("It is Lucia@Example.com.")) == ["code"]
    code = visto.mail.code(LUCIA)
    assert guest.say(other_than(code)).error["code"] == "invalid"

    assert steps_in(guest.say(typed.format(code[:3], code[3:]))) == ["proved"]
    guest.say(f"I have entered {code} already, so what is the matter with my order now?")

    assert shop.calls_to("GET /orders/48213")
    maya.get("/conversations", q="order")
    tables = Table.metadata.tables.values()
    stored = visto.store.read_now(lambda tx: [tx.execute(select(table)).all() for table in tables])
    export = maya.get(f"/conversations/{guest.conversation}/export").json()
    texts = [
        json.dumps([guest.frames, export], ensure_ascii=False),
        caplog.text,
        *(one.text for one in model.prompts),
    ]
    texts += [value for rows in stored for row in rows for value in row if isinstance(value, str)]
    spellings = {code, *(f"{code[:3]}{gap}{code[3:]}" for gap in " -\u00a0")}
    # An id or a time may hold the same six digits by chance.
    found = [text for text in texts for one in spellings if f" {one}" in f" {text}".replace('"', " ")]
    assert found == []
    assert "entered •••••• already" in model.prompts[-1].text


def test_bad_frames_name_their_cause(visto, visitor, lucia):
    assert "name@example.com" in visitor.send_code("lucia@").error["message"]
    assert visitor.ask({"type": "prove"}).error["code"] == "bad_frame"
    assert lucia.send_code(SAM).error["code"] == "not_allowed"


@pytest.mark.visto({"agents.support.guests": None})
def test_an_agent_without_guests_sends_no_code(visto, visitor):
    assert "sign in" in visitor.say(WHERE).text
    assert visitor.send_code(LUCIA).error["code"] == "not_allowed"


def test_guests_need_mail_and_no_identity_secret(visto):
    visto.reload({"agents.support.identity_secret": None})
    with pytest.raises(ConfigError, match="identity_secret: missing"):
        visto.reload({"agents.support.actions.add_note.verified": True})
    with pytest.raises(ConfigError, match=r"guests: .*Add a \[mail\] section"):
        visto.reload({"mail": None})
