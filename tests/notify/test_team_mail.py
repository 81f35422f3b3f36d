import re

import pytest

from tests.notify.setting import MAIL, NO_LIMITS, REFUND, ask, change, failed, fetch, links, rows, settle
from visto.db.tables import Reminder
from visto.testing import wait_until

pytestmark = pytest.mark.visto(MAIL, NO_LIMITS)


def subjects(visto, member):
    settle(visto)
    return [mail.subject for mail in visto.mail.to(member.email)]


def test_each_decider_is_mailed_in_their_language(database, visto, maya, omar, vera, lucia):
    change(visto, omar, language="de")
    visto.member("elsewhere@example.com", "owner", agents=["helper"])
    refund = lucia.submit("refund", order_id="48213", amount="12.50").approval

    settle(visto)
    assert sorted(mail.to for mail in visto.mail.messages) == [[maya.email], [omar.email]]
    english, german = visto.mail.wait_for(maya.email), visto.mail.wait_for(omar.email)
    assert english.subject == "Approval needed: Refund (Order number: 48213 · Amount: €12.50)"
    assert german.subject == "Genehmigung nötig: Erstattung (Bestellnummer: 48213 · Betrag: 12,50\xa0€)"
    assert "Visitor: Verified: Lucía · lucia@example.com" in english.text
    assert links(english)[0] == f"{visto.url}/inbox/approvals/{refund['id']}"
    assert links(english)[0] in english.html
    assert english.message["Auto-Submitted"] == "auto-generated"
    assert english.message["Date"] and english.message["Message-ID"] != german.message["Message-ID"]


@pytest.mark.visto({f"{REFUND}.approvers": ["owner"]})
def test_only_the_actions_approvers_are_mailed(visto, maya, omar, refund):
    assert (len(subjects(visto, maya)), len(subjects(visto, omar))) == (1, 0)


@pytest.mark.visto({f"{REFUND}.confirm": True, "agents.helper.actions.refund.confirm": True})
def test_the_team_hears_nothing_before_the_visitor_confirms(visto, maya, model):
    model.call("refund", order_id="48213", amount=5).say("Please confirm.")
    visitor = visto.visitor("helper")
    refund = visitor.say("Refund 5 of 48213").approval
    assert subjects(visto, maya) == []
    visitor.confirm(refund)
    assert len(subjects(visto, maya)) == 1


def test_opening_every_link_changes_nothing(visto, maya, refund, shop):
    mail = visto.mail.wait_for(maya.email)
    found = {*links(mail), *re.findall(r'href="([^"]+)"', mail.html), mail.message["List-Unsubscribe"][1:-1]}
    assert len(found) == 2
    for url in found:
        assert [fetch(method, url).status_code for method in ("GET", "HEAD")] == [200, 200]
    assert "/sign-in" in fetch("POST", f"{links(mail)[0]}/approve", data={"version": 1}).url.path

    assert maya.approval(refund)["state"] == "pending"
    assert shop.refunds == []
    ask(visto, 1)
    assert len(subjects(visto, maya)) == 2


def test_one_click_stops_one_members_mail(visto, maya, omar, refund):
    headers = visto.mail.wait_for(maya.email).message
    url, (name, value) = headers["List-Unsubscribe"][1:-1], headers["List-Unsubscribe-Post"].split("=")
    assert dict(headers.raw_items())["List-Unsubscribe"] == f"<{url}>"
    assert fetch("POST", url[:-1], data={name: value}).status_code == 404
    assert fetch("POST", url, data={name: value}).status_code == 200

    ask(visto, 1)
    assert (len(subjects(visto, maya)), len(subjects(visto, omar))) == (1, 2)


def test_thirty_mails_an_hour_then_one_summary(visto, maya, shop):
    refunds = [ask(visto, amount) for amount in range(1, 36)]
    ask(visto, agent="helper")
    seen = subjects(visto, maya)
    assert [subject.split(":")[0] for subject in seen] == [
        *["Approval needed"] * 30,
        "Many requests for Ana",
        "Approval needed",
    ]
    assert re.search(r"Waiting for a decision: 3[1-5]", visto.mail.messages[30].text)

    shop.hang_up("POST /refunds")
    maya.wait_for(maya.approve(refunds[0]), "paused")
    assert subjects(visto, maya)[32].startswith("Needs attention")

    visto.clock.advance("61m")
    ask(visto, 99)
    assert "€99.00" in subjects(visto, maya)[33]


def test_a_pause_is_mailed_with_its_cause(visto, maya, shop, refund):
    visto.mail.wait_for()
    shop.hang_up("POST /refunds")
    maya.approve(refund)
    mail = visto.mail.wait_for(count=2)
    assert mail.subject.startswith("Needs attention: Refund")
    assert "no clear answer came back" in mail.text


def test_one_reminder_comes_before_a_request_expires(database, visto, maya, refund):
    decided = ask(visto, 1)
    settle(visto)
    maya.reject(decided)
    maya.edit(refund, amount="10")
    visto.clock.advance("19h")
    assert len(subjects(visto, maya)) == 2
    assert [row.due_at > visto.clock() for row in rows(visto, Reminder)] == [True]

    visto.clock.advance("61m")
    wait_until(lambda: not rows(visto, Reminder))
    assert subjects(visto, maya)[2:] == ["About to expire: Refund (Order number: 48213 · Amount: €10.00)"]


@pytest.mark.parametrize("since", ["decided", "demoted", "turned off", "removed"])
def test_a_late_mail_is_dropped_once_it_no_longer_applies(visto, maya, omar, since):
    visto.mail.down()
    refund = ask(visto)
    failed(maya, recipient=omar.email, cause="unreachable")
    settle(visto)
    if since == "decided":
        maya.reject(refund)
    else:
        changes = {"demoted": {"role": "viewer"}, "turned off": {"wants_mail": False}}
        change(visto, omar, **changes.get(since, {"removed_at": visto.clock()}))
    visto.mail.up()
    visto.clock.advance("10m")
    assert subjects(visto, omar) == []
    assert len(subjects(visto, maya)) == (since != "decided")
    assert maya.get("/deliveries").json()["items"] == []


def test_one_refused_address_holds_up_no_other(visto, maya, omar):
    async def only_omar(server, session, envelope, address, options):
        if address != omar.email:
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    visto.mail.handle_RCPT = only_omar
    ask(visto)
    visto.mail.wait_for(omar.email)
    failed(omar, recipient=maya.email, state="failed", cause="refused", detail="550 No such mailbox", tries=1)


def test_addresses_outside_ascii_are_reached(visto):
    visto.member("jürgen@bücher.example")
    ask(visto)
    assert visto.mail.wait_for().to == ["jürgen@xn--bcher-kva.example"]
