"""The sample shop's returns procedure, with a visitor's browser and a member's."""

from playwright.sync_api import expect

from tests.cast.demo import ENVIRONMENT, sample_shop
from visto.demo import CONFIG
from visto.testing import Visto, Widget


def test_a_return_goes_on_by_itself_once_the_team_has_approved(page, new_context):
    with Visto(CONFIG, environment=ENVIRONMENT) as visto, sample_shop(visto) as site:
        visto.allow(site)
        inbox = visto.inbox(new_context().new_page())
        page.goto(f"{site}/orders/48213?language=de")
        chat = Widget(page).say("Ich möchte die Bestellung 48213 zurückschicken")
        expect(chat.field("order_id")).to_have_value("48213")
        chat.submit(reason="Die Pfanne ist zu schwer").wait_for("unconfirmed")
        expect(inbox.request()).to_have_count(0)
        assert chat.transcript.inner_text().count("zu schwer") == 1

        chat.confirm().wait_for("pending")
        inbox.approve("create_return")

        expect(chat.messages("agent").last).to_contain_text("RT-48213 auf das Paket")
        expect(page.get_by_test_id("return")).to_contain_text("Die Pfanne ist zu schwer")
