"""The main job on the sample shop, with a visitor's browser and a member's."""

import re
from contextlib import closing
from typing import NamedTuple

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.cast.commands import running_demo
from tests.cast.demo import ENVIRONMENT, sample_shop
from visto.demo import CONFIG
from visto.testing import Inbox, Model, Widget


class Lines(NamedTuple):
    complaint: str
    question: str
    answer: str
    amount: str
    passed_on: str
    succeeded: str
    rejected: str
    expired: str


STORIES = {
    "es": Lines(
        "El pedido 48213 llegó roto, quiero que me devolváis 12,50 €",
        "¿Y cuánto suele tardar el envío?",
        "de 2 a 4 días laborables",
        "12,50 €",
        "se ha enviado al equipo",
        "se ha aprobado",
        "ha rechazado",
        "ha caducado",
    ),
    "en": Lines(
        "Order 48213 arrived broken, I would like €12.50 back",
        "And how long does shipping usually take?",
        "2 to 4 working days",
        "€12.50",
        "passed to the team",
        "has been carried out",
        "has declined",
        "has expired",
    ),
    "de": Lines(
        "Meine Bestellung 48213 ist kaputt angekommen, bitte erstatten Sie mir 12,50 €",
        "Und wie lange dauert der Versand normalerweise?",
        "2 bis 4 Werktage",
        "12,50 €",
        "an das Team weitergeleitet",
        "genehmigt und ausgeführt",
        "abgelehnt",
        "abgelaufen",
    ),
    "fr": Lines(
        "La commande 48213 est arrivée cassée, je veux être remboursée de 12,50 €",
        "Et combien de temps prend la livraison en général ?",
        "2 à 4 jours ouvrés",
        "12,50 €",
        "transmise à l’équipe",
        "approuvée et exécutée",
        "a refusé",
        "expiré",
    ),
    "it": Lines(
        "L'ordine 48213 è arrivato rotto, voglio che mi rimborsiate 12,50 €",
        "E quanto tempo ci vuole di solito per la spedizione?",
        "da 2 a 4 giorni lavorativi",
        "12,50 €",
        "inoltrata al team",
        "approvata ed eseguita",
        "ha rifiutato",
        "è scaduta",
    ),
}

pytestmark = pytest.mark.visto(environment=ENVIRONMENT)


@pytest.fixture
def visto_config():
    return CONFIG


@pytest.fixture
def site(visto):
    with sample_shop(visto) as url:
        visto.allow(url)
        yield url


def ask_for_the_refund(page, lines):
    chat = Widget(page).say(lines.complaint)
    expect(chat.field("order_id")).to_have_value("48213")
    expect(chat.field("amount")).to_have_value(re.compile(r"^12[.,]50$"))
    expect(chat.submit().wait_for("pending")).to_contain_text(lines.amount)
    expect(chat.messages(kind="receipt")).to_contain_text(lines.passed_on)
    return chat


def follow(link, page, url):
    page.goto(link)
    page.get_by_test_id("sign-in").click()
    expect((inbox := Inbox(page, url)).pending_count).to_be_attached()
    return inbox


@pytest.mark.parametrize("ending", ["succeeded", "rejected", "expired"])
@pytest.mark.parametrize("language", STORIES)
def test_a_visitor_asks_and_is_told_in_their_language(visto, site, page, new_context, language, ending):
    lines, shop = STORIES[language], visto.api("shop")
    inbox = visto.inbox(new_context(locale="de" if language == "en" else "en").new_page())
    page.goto(f"{site}/orders/48213?language={language}")

    chat = ask_for_the_refund(page, lines).say(lines.question)
    expect(chat.messages("agent").last).to_contain_text(lines.answer)
    expect(inbox.pending_count).to_have_text("1")
    expect(inbox.request("refund")).to_contain_text("48213")
    assert shop.calls_to("POST") == []

    if ending == "succeeded":
        inbox.approve("refund")
    elif ending == "rejected":
        inbox.reject("refund", reason="<b>30 days</b>")
        expect(chat.outcome).to_contain_text("<b>30 days</b>")
    else:
        visto.clock.advance("24h")

    chat.wait_for(ending)
    for words in (getattr(lines, ending), "48213", lines.amount):
        expect(chat.messages(kind="outcome")).to_contain_text(words)
    expect(inbox.expired if ending == "expired" else inbox.decision(state=ending)).to_be_visible()
    # A card that the member did not decide stays in its place, and says what became of it.
    expect(inbox.request(state="expired")).to_have_count(int(ending == "expired"))
    expect(inbox.request()).to_have_count(int(ending == "expired"))
    is_paid = ending == "succeeded"
    expect(page.get_by_test_id("refund")).to_contain_text([lines.amount] if is_paid else [])
    sent = [(call.path, call.body) for call in shop.calls_to("POST")]
    assert sent == ([("/refunds", {"order_id": "48213", "amount": 12.5})] if is_paid else [])


def test_the_command_serves_it_all_and_follows_spanish_on_an_english_page(page, new_context):
    with running_demo() as (url, link):
        inbox = follow(link, new_context().new_page(), url)
        page.goto(url)
        expect(page.locator("html")).to_have_attribute("lang", "en")
        chat = ask_for_the_refund(page, STORIES["es"])
        page.goto(f"{url}/orders/48213")
        chat.open().wait_for("pending")

        inbox.approve("refund")

        expect(chat.outcome).to_contain_text(STORIES["es"].succeeded)
        expect(page.get_by_test_id("refund")).to_contain_text(["€12.50"])
        assert page.goto(link).status == 404


def test_the_same_demo_works_with_a_model(page, new_context):
    with (
        closing(Model()) as model,
        running_demo("--model", "scripted", "--provider", "anthropic", "--base-url", model.url) as (
            url,
            link,
        ),
    ):
        model.call("refund", order_id="48213", amount=12.5).say("Se lo he pasado al equipo.")
        page.goto(f"{url}/orders/48213")
        (chat := Widget(page)).say(STORIES["es"].complaint).wait_for("pending")

        follow(link, new_context().new_page(), url).approve("refund")

        expect(chat.outcome).to_contain_text(STORIES["es"].succeeded)
        expect(page.get_by_test_id("refund")).to_contain_text(["€12.50"])
        assert model.prompts[0].protocol == "anthropic"


def test_a_suggestion_on_the_shop_leads_to_a_cancelled_subscription(visto, site, page, maya):
    page.goto(site)
    page.get_by_role("button", name="cancel my subscription").click()
    expect((chat := Widget(page)).composer).to_have_value("I want to cancel my subscription")
    chat.send.click()
    chat.submit().wait_for("pending")
    page.get_by_role("link", name="My orders").click()
    chat.open().wait_for("pending")

    maya.approve(maya.pending())

    expect(page.get_by_test_id("subscription")).to_have_attribute("data-status", "cancelled")


@pytest.mark.parametrize("language", STORIES)
def test_asking_about_an_order_names_that_order(site, page, language):
    page.goto(f"{site}/orders/48213?language={language}")
    page.locator("main").get_by_role("button").click()
    expect((chat := Widget(page)).composer).to_have_value(re.compile("48213"))
    chat.send.click()
    expect(chat.messages("agent")).to_contain_text("48213")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_shop_is_accessible_and_fits_a_phone(site, new_context, scheme):
    page = new_context(locale="de-AT", color_scheme=scheme, viewport={"width": 320, "height": 640}).new_page()
    for path in ("/", "/orders", "/orders/48213"):
        page.goto(site + path)
        expect(page.get_by_role("link", name="Meine Bestellungen")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert Axe().run(page).generate_snapshot() == ""
