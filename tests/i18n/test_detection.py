from concurrent.futures import ThreadPoolExecutor

import pytest

from visto.i18n.detection import detect

FIVE = ["en", "es", "de", "fr", "it"]
SENTENCES = {
    "en": "Order 48213 arrived broken, I want €12.50 back",
    "es": "El pedido 48213 llegó roto, quiero que me devolváis 12,50 €",
    "de": "Bestellung 48213 ist kaputt angekommen, ich möchte 12,50 € zurück",
    "fr": "La commande 48213 est arrivée cassée, je veux être remboursé de 12,50 €",
    "it": "L'ordine 48213 è arrivato rotto, voglio che mi rimborsiate 12,50 €",
}
DUTCH = "Mijn bestelling is nog steeds niet aangekomen, waar blijft het pakket?"


@pytest.mark.parametrize("language", FIVE)
def test_a_sentence_shows_its_language(language):
    assert detect(SENTENCES[language], FIVE) == language
    assert detect(SENTENCES[language].upper(), FIVE) == language


@pytest.mark.parametrize(
    "text",
    [
        "",
        "ok",
        "OK!",
        "ok ok",
        "48213",
        "👍 👍",
        "the.shipping.team@example.com",
        "https://example.com/where-is-my-order",
        "Refund 48213 12,50",
        "48213 12,50 euros",
        "María García López",
        "Calle Mayor 5, Madrid",
        "Jean de la Fontaine",
        "Calle de Alcalá 14, 3º izquierda, 28014 Madrid",
        "calle de alcalá 14, 3º izquierda, 28014 madrid",
        "CALLE DE ALCALÁ 14, TERCERO IZQUIERDA, MADRID, ES",
        "Avenida de Buenos Aires 12, bajo derecha",
        "4 avenue de la gare de l'est, 3ème étage, 75010 Paris",
        "Via dei Condotti 12, scala B, interno 4, 20121 Milano MI",
        "Unter den Linden 5, Hinterhaus links, 10117 Berlin",
        "Flat 2, 14 High Street, near the old church, London",
        "maría del carmen garcía lópez",
        "tarta de queso con frutos rojos y nata",
        "cast iron skillet with wooden handle",
        "Gusseiserne Pfanne mit Holzgriff",
        "la vida es sueño",
    ],
)
def test_data_changes_nothing(text):
    assert detect(text, FIVE) is None


@pytest.mark.parametrize(
    "text",
    [SENTENCES["it"], DUTCH, "A minha encomenda ainda não chegou, onde está?", "Где мой заказ, он не пришёл"],
)
def test_a_language_that_is_not_offered_changes_nothing(text):
    assert detect(text, ["en", "es", "de"]) is None


@pytest.mark.parametrize(
    "text",
    [
        "My address is Calle de Alcalá 14, 3º izquierda, 28014 Madrid",
        "I want the sartén de hierro fundido con mango de madera",
    ],
)
def test_a_foreign_name_does_not_outweigh_the_sentence_around_it(text):
    assert detect(text, FIVE) in ("en", None)


def test_any_language_can_be_offered():
    assert detect(DUTCH, [*FIVE, "nl"]) == "nl"
    assert detect("A minha encomenda ainda não chegou", ["en", "pt-BR"]) == "pt-BR"
    assert detect("我的订单还没有到", ["en", "zh"]) == "zh"
    assert detect(SENTENCES["en"], ["tlh", "en"]) == "en"


def test_agents_with_different_languages_share_the_model():
    with ThreadPoolExecutor(4) as threads:
        found = threads.map(detect, [DUTCH] * 100, [["en", "nl"], ["en", "es"]] * 50)
    assert list(found) == ["nl", None] * 50
