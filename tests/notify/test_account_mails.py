import logging
import re

import pytest

from tests.cast.pages import Pages
from tests.notify.setting import MAIL, change, failed, rows, settle
from visto.db.tables import AuditEntry, AuthToken, Delivery

pytestmark = pytest.mark.visto(MAIL)

NOOR = {"email": "noor@example.com", "role": "editor"}


def link_in(mail):
    return re.search(r"/link/\S+", mail.text)[0]


def use(visto, link, password="a new password"):
    (pages := Pages(visto.url)).get("/sign-in")
    return pages.post(link, password=password).status_code


def forget(visto, email, **headers):
    (pages := Pages(visto.url, **headers)).get("/sign-in/forgot")
    return pages.post("/sign-in/forgot", email=email)


def test_an_invitation_is_mailed_and_using_it_ends_the_link_that_the_admin_saw(database, visto, maya):
    invited = maya.post("/members", NOOR | {"language": "de"}).json()
    mail = visto.mail.wait_for(NOOR["email"])
    assert (invited["mailed"], mail.subject) == (True, "Sie sind zu Visto eingeladen")
    assert maya.email in mail.text
    links = link_in(mail), link_in(mail), invited["link"].partition("/inbox")[2]
    assert [use(visto, link) for link in links] == [303, 404, 404]


def test_an_admins_reset_is_mailed_in_the_members_language(visto, maya, omar):
    change(visto, omar, language="es")
    page = Pages(visto.url).sign_in(maya).post(f"/team/{omar.get('/me').json()['id']}/reset-password")
    assert "The email is on its way" in page.text
    assert (mail := visto.mail.wait_for(omar.email)).subject == "Vuelve a configurar tu acceso a Visto"
    assert use(visto, link_in(mail)) == 303


def test_a_mail_that_fails_is_listed_and_retried_and_no_record_holds_its_link(visto, maya, caplog):
    caplog.set_level(logging.DEBUG, "visto")
    visto.mail.down()
    shown = maya.post("/members", NOOR).json()["link"]
    delivery = failed(maya, about="invitation")
    page = Pages(visto.url).sign_in(maya).get("/deliveries").text
    assert "An invitation to the team" in page
    stored = [rows(visto, table) for table in (Delivery, AuthToken, AuditEntry)]
    visto.mail.up()
    maya.post(f"/deliveries/{delivery['id']}/retry")
    link = link_in(visto.mail.wait_for(NOOR["email"]))
    records = f"{stored} {rows(visto, AuthToken)} {delivery} {page} {caplog.text}"
    assert [one for one in (shown, link) if one.rpartition("/")[2] in records] == []
    assert use(visto, link) == 303


def test_an_invitation_that_is_withdrawn_before_it_leaves_is_never_sent(visto, maya):
    visto.mail.down()
    id = maya.post("/members", NOOR).json()["id"]
    failed(maya, about="invitation")
    maya.http.delete(f"/members/{id}")
    visto.mail.up()
    visto.clock.advance("1m")
    settle(visto)
    assert visto.mail.messages == []


def test_a_mailed_link_ends_with_its_makers_rights_and_no_later_than_the_shown_one(visto, maya):
    adam = visto.member("adam@example.com", "admin")
    adam.post("/members", NOOR)
    maya.post("/members", NOOR | {"email": "ines@example.com"})
    noor, ines = (link_in(visto.mail.wait_for(f"{name}@example.com")) for name in ("noor", "ines"))
    maya.http.delete(f"/members/{adam.get('/me').json()['id']}")
    assert use(visto, noor) == 404
    visto.clock.advance("3d")
    assert use(visto, ines) == 404


def test_a_forgotten_password_is_replaced_by_mail_and_nothing_changes_until_then(database, visto, maya):
    older = Pages(visto.url).sign_in(maya)
    assert 'href="/inbox/sign-in/forgot"' in Pages(visto.url).get("/sign-in").text
    forget(visto, " Maya@Example.com", host="elsewhere.invalid", **{"accept-language": "it"})
    forget(visto, maya.email)
    first, second = (visto.mail.wait_for(maya.email, count) for count in (1, 2))
    assert first.subject == "Scegli una nuova password per Visto"
    assert f"{visto.url}/inbox/link/" in first.text
    assert "elsewhere" not in first.text + first.html
    assert older.get("/profile").status_code == maya.get("/me").status_code == 200

    assert [use(visto, link_in(mail)) for mail in (first, first, second)] == [303, 404, 404]
    assert (older.get("/profile").status_code, maya.get("/me").status_code) == (303, 401)
    assert older.try_password(maya.email, "a new password").status_code == 303


def test_the_reply_is_the_same_for_everyone_and_only_a_member_gets_mail_three_times_an_hour(
    visto, maya, omar
):
    maya.post("/members", NOOR)
    maya.http.delete(f"/members/{omar.get('/me').json()['id']}")
    asked = [maya.email] * 4 + ["stranger@example.com"] * 4 + [omar.email, NOOR["email"]]
    replies = [forget(visto, email) for email in asked]
    assert {(reply.status_code, reply.headers["location"]) for reply in replies} == {
        (303, "/inbox/sign-in/forgot?sent=1")
    }
    assert forget(visto, maya.email).status_code == forget(visto, "x@example.com").status_code == 429
    assert forget(visto, "maya").status_code == 422
    settle(visto)
    assert sorted(mail.to[0] for mail in visto.mail.messages) == [maya.email] * 3 + [NOOR["email"]]
    visto.clock.advance("1h")
    assert use(visto, link_in(visto.mail.wait_for(maya.email))) == 404
