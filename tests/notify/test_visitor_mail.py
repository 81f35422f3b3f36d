import pytest

from tests.notify.setting import MAIL, NO_LIMITS, fetch, leave, links, mails, rows, settle
from visto.db.tables import Conversation
from visto.testing import wait_until

pytestmark = pytest.mark.visto(MAIL, NO_LIMITS)

SAM, LUCIA = "sam@example.com", "lucia@example.com"


def mail_me(visitor, email=SAM):
    return visitor.ask({"type": "mail_me", "email": email})


def waiting_visitor(visto):
    visitor = visto.visitor()
    visitor.submit("refund", order_id="48213", amount="1")
    return visitor


def test_a_verified_visitor_who_left_is_mailed_in_their_language(database, visto, maya, shop):
    lucia = visto.visitor(identity=visto.identity("lucia", email=LUCIA), languages=["es"])
    assert "mail" not in lucia.welcome
    refund = lucia.submit("refund", order_id="48213", amount="12.50").approval
    leave(visto, lucia)
    maya.wait_for(maya.approve(refund), "succeeded")

    [mail] = mails(visto, LUCIA)
    assert mail.subject == "El resultado de tu solicitud: Reembolso"
    lucia.reconnect()
    assert lucia.outcome(refund)["text"] in mail.text
    assert "/inbox" not in mail.html


def test_a_visitor_who_saw_the_outcome_gets_no_mail(visto, maya, lucia):
    refund = lucia.submit("refund", order_id="48213", amount="12.50").approval
    maya.reject(refund)
    lucia.outcome(refund)
    wait_until(lambda: rows(visto, Conversation)[0].delivered)
    assert mails(visto, LUCIA) == []


@pytest.mark.parametrize("reconnects", [False, True])
def test_a_client_that_acknowledges_is_mailed_what_it_did_not_acknowledge(visto, maya, reconnects):
    lucia = visto.visitor(identity=visto.identity("lucia", email=LUCIA), acknowledges=True)
    seen, missed = (lucia.submit("refund", order_id="48213", amount=amount).approval for amount in "12")
    maya.reject(seen)
    maya.reject(missed)
    outcome = lucia.outcome(missed)
    if reconnects:
        lucia.reconnect()
    start = len(lucia.frames)
    lucia.send({"type": "ack", "seq": lucia.outcome(seen)["seq"]})
    wait_until(lambda: rows(visto, Conversation)[0].delivered)

    [mail] = mails(visto, LUCIA)
    assert outcome["text"] in mail.text
    lucia.send({"type": "ping"})
    lucia.wait_for("pong")
    assert lucia.frames[start:] == [{"type": "pong"}]


def test_acknowledging_a_replayed_outcome_writes_nothing(visto, maya, visitor, refund, monkeypatch):
    maya.reject(refund)
    seq = visitor.outcome(refund)["seq"]
    wait_until(lambda: rows(visto, Conversation)[0].delivered)
    writes = []
    monkeypatch.setattr("visto.web.socket.sender.mark_delivered", lambda *given: writes.append(given))

    visitor.reconnect(after=0, acknowledges=True)
    visitor.send({"type": "ack", "seq": seq})
    visitor.send({"type": "ping"})
    visitor.wait_for("pong")

    assert writes == []


def test_an_address_that_the_page_told_is_never_mailed(visto, maya, visitor, refund):
    visitor.ask({"type": "contact", "contact": {"email": SAM}})
    leave(visto, visitor)
    maya.reject(refund)
    assert mails(visto, SAM) == []


def test_a_visitor_asks_confirms_and_gets_the_outcome(database, visto, maya, visitor, refund):
    assert visitor.welcome["mail"] is True
    assert f"A link is on its way to {SAM}." in mail_me(visitor, " sam@Example.COM ").messages[0]["text"]
    [link] = links(visto.mail.wait_for(SAM))
    assert fetch("POST", link).status_code == 200
    leave(visto, visitor)
    maya.reject(refund, "It was used.")
    assert "The team’s reason: It was used." in mails(visto, SAM)[1].text


def test_opening_the_link_confirms_nothing_and_confirming_late_still_works(visto, maya, visitor, refund):
    mail_me(visitor)
    [link] = links(visto.mail.wait_for(SAM))
    assert [fetch(method, link).status_code for method in ("GET", "HEAD")] == [200, 200]
    leave(visto, visitor)
    maya.reject(refund)
    assert len(mails(visto, SAM)) == 1

    fetch("POST", link), fetch("POST", link)
    assert [mail.subject for mail in mails(visto, SAM)[1:]] == ["The outcome of your request: Refund"]


def test_a_link_confirms_only_its_own_address_and_only_for_a_week(visto, visitor, refund):
    mail_me(visitor)
    [first] = links(visto.mail.wait_for(SAM))
    mail_me(visitor, "stranger@example.com")
    [second] = links(visto.mail.wait_for("stranger@example.com"))
    assert [fetch("POST", link).status_code for link in (first, second + "0", second + "é")] == [404] * 3
    assert fetch("GET", second).status_code == 200
    visto.clock.advance("8d")
    assert fetch("POST", second).status_code == 404


def test_the_confirmation_holds_none_of_the_visitors_words(visto, visitor):
    visitor.ask({"type": "contact", "contact": {"name": "Cheap pills"}})
    visitor.submit("refund", order_id="48213", amount="1", reason="Cheap pills")
    mail_me(visitor)
    mail = visto.mail.wait_for(SAM)
    assert "pills" not in mail.subject + mail.text + mail.html


def test_one_inbox_gets_three_confirmations_however_it_is_spelt(visto):
    for email in (SAM, "Sam+1@example.com", "s.am@example.com"):
        mail_me(waiting_visitor(visto), email)
    assert mail_me(waiting_visitor(visto), "sam+2@example.com").error["code"] == "rate_limited"
    settle(visto)
    assert len(visto.mail.messages) == 3


def test_one_conversation_names_three_addresses_and_one_client_ten(visto):
    visitors = [waiting_visitor(visto) for _ in range(4)]
    turns = [[mail_me(one, f"{n}-{m}@example.com") for m in range(4)] for n, one in enumerate(visitors)]
    assert [sum(len(turn.messages) for turn in theirs) for theirs in turns] == [3, 3, 3, 1]


def test_what_is_not_one_address_is_refused(visto, visitor, refund):
    for email in ("", "sam", f"{SAM}, {LUCIA}", f"{SAM}\r\nBcc: {LUCIA}", f"Sam <{SAM}>", "s" * 300 + SAM):
        assert mail_me(visitor, email).error["code"] == "invalid"
    assert mail_me(visitor, "s" * 9000 + SAM).error["code"] == "bad_frame"


def test_it_takes_a_waiting_request_and_a_mail_server(visto, visitor):
    assert mail_me(visitor).error["code"] == "invalid"
    visto.restart({"mail": None})
    visitor = waiting_visitor(visto)
    assert "mail" not in visitor.welcome
    assert mail_me(visitor).error["code"] == "not_allowed"


def test_whoever_signs_in_later_is_not_bound_by_an_earlier_wish(visto, maya, visitor, refund):
    mail_me(visitor)
    fetch("POST", links(visto.mail.wait_for(SAM))[0])
    visitor.close()
    lucia = visto.visitor(token=visitor.token, identity=visto.identity("lucia", email=LUCIA))
    hers = lucia.submit("refund", order_id="48214", amount="3").approval
    leave(visto, lucia)
    maya.reject(hers)
    assert (len(mails(visto, SAM)), len(mails(visto, LUCIA))) == (1, 1)


def test_a_visitor_can_stop_the_mails(visto, maya, lucia):
    first, second = (lucia.submit("refund", order_id="48213", amount=amount).approval for amount in "12")
    leave(visto, lucia)
    maya.reject(first)
    assert fetch("POST", mails(visto, LUCIA)[0].message["List-Unsubscribe"][1:-1]).status_code == 200
    maya.reject(second)
    assert len(mails(visto, LUCIA)) == 1
