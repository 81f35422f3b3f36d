"""An invited address may be a stranger's, so it gets only the invitation until its member has joined."""

from datetime import UTC, datetime

import pytest
import sqlalchemy as sa
from alembic import command

from tests.cast.pages import Pages
from tests.notify.setting import MAIL, ask, settle
from visto.db import Store
from visto.db.engines import alembic_config, writing_engine
from visto.db.tables import AuthToken
from visto.team import members


def invite(maya, email):
    return maya.post("/members", {"email": email, "role": "editor"}).json()


@pytest.mark.visto(MAIL)
def test_mail_starts_when_they_join_survives_a_reset_and_waits_for_a_second_invitation(visto, maya):
    def mails_after_a_request(amount):
        ask(visto, amount)
        settle(visto)
        return sum("/inbox/link/" not in mail.text for mail in visto.mail.to("noor@example.com"))

    noor, pages = invite(maya, "noor@example.com"), Pages(visto.url)
    visto.visitor("support").say("I want to talk to a person")
    assert mails_after_a_request(1) == 0
    pages.get(link := noor["link"].partition("/inbox")[2])
    pages.post(link, password="a new password")
    assert mails_after_a_request(2) == 1
    maya.post(f"/members/{noor['id']}/reset-password")
    assert mails_after_a_request(3) == 2
    maya.http.delete(f"/members/{noor['id']}")
    invite(maya, "noor@example.com")
    assert mails_after_a_request(4) == 2


INVITED = "member_added+password_link_created"
# What the audit log held of each before there was a `joined_at`. A plus joins the entries of one transaction.
EARLIER = {
    "invited": (INVITED, False),
    "invited-twice": (f"{INVITED} password_link_created", False),
    "invited-again": (f"{INVITED} password_set member_removed {INVITED}", False),
    "joined-then-reset": (f"{INVITED} password_set password_link_created", True),
    "added-with-a-password-then-reset": ("member_added password_link_created", True),
    "given-a-token": (f"{INVITED} token_created", True),
    "signed-in-by-link": ("member_added+sign_in_link_created", True),
}


def test_an_upgrade_tells_who_has_joined_and_who_made_a_link(database):
    engine = writing_engine(database.replace("postgresql://", "postgresql+psycopg://"))
    with engine.begin() as connection:
        command.upgrade(alembic_config(connection), "0003")
        (old := sa.MetaData()).reflect(connection)
        day = datetime(2026, 1, 1, tzinfo=UTC)

        def insert(table, **row):
            connection.execute(old.tables[table].insert().values(row))

        for name, (history, _) in EARLIER.items():
            insert("member", id=name, email=name, role="editor", wants_mail=True, created_at=day)
            for number, step in enumerate(history.split(), 1):
                for event in step.split("+"):
                    details = {"member": name, "id": name}
                    insert(
                        "audit_entry", at=day.replace(day=number), actor="ada", event=event, details=details
                    )
        insert("pass", id="invited", digest="", kind="password_link", member_id="invited", created_at=day)
    engine.dispose()

    with Store(engine.url.render_as_string(hide_password=False)) as store:
        mailed = {member.email: members.takes_mail(member) for member in store.read_now(members.everyone)}
        assert mailed == {name: has_joined for name, (_, has_joined) in EARLIER.items()}
        assert store.read_now(lambda tx: tx.one(AuthToken, "invited")).made_by == "ada"
