"""What people type into the sample shop's chat. The sentences are model-written."""

import pytest

from visto.demo.shop.pages import TEXTS

REFUNDS = {
    "es": [
        "El pedido 48213 llegó roto, quiero que me devolváis 12,50 €",
        "Hola, una taza del pedido 48213 ha llegado rota. ¿Me podéis reembolsar 12,50 euros?",
        "quiero un reembolso de 12,50€ del pedido 48213",
        "Mi pedido 48213 vino dañado y quiero que me devuelvan 12,50 €",
    ],
    "en": [
        "Order 48213 arrived broken, I want you to refund me €12.50",
        "My order 48213 arrived broken, I want 12.50 € back",
        "Hi, a mug in order 48213 came cracked. Could you refund 12.50 euros?",
        "refund 12.50 for order 48213 please",
    ],
    "de": [
        "Meine Bestellung 48213 ist kaputt angekommen, ich möchte 12,50 € zurück",
        "Bestellung 48213 kam kaputt an, ich will, dass ihr mir 12,50 € erstattet",
        "Die Bestellung 48213 ist beschädigt angekommen, ich möchte 12,50 € zurückbekommen",
        "Hallo, ich hätte gern eine Rückerstattung von 12,50 Euro für Bestellung 48213",
    ],
    "fr": [
        "La commande 48213 est arrivée cassée, je veux que vous me remboursiez 12,50 €",
        "Ma commande 48213 est arrivée endommagée, je souhaite être remboursé de 12,50 €",
        "Bonjour, pouvez-vous me rembourser 12,50 euros sur la commande 48213 ?",
    ],
    "it": [
        "L'ordine 48213 è arrivato rotto, voglio che mi restituiate 12,50 €",
        "Il mio ordine 48213 è arrivato danneggiato, vorrei il rimborso di 12,50 €",
        "Salve, potete rimborsarmi 12,50 euro per l’ordine 48213?",
    ],
}
SHIPPING = {
    "es": ["¿Cuánto tardan los envíos?", "cuanto tarda en llegar un envio", "¿Cuál es el plazo de envío?"],
    "en": ["How long is delivery?", "what are your shipping times", "How long will shipping take?"],
    "de": [
        "Wie lange dauert die Lieferung?",
        "wie lang ist die lieferzeit",
        "Wie lange braucht der Versand?",
    ],
    "fr": ["Quel est le délai de livraison ?", "Combien de temps dure la livraison ?"],
    "it": ["Quanto tempo impiega la spedizione?", "Quali sono i tempi di spedizione?"],
}
DAYS = {"es": "de 2 a 4 días", "en": "2 to 4", "de": "2 bis 4", "fr": "2 à 4", "it": "da 2 a 4 giorni"}


@pytest.mark.parametrize("language", TEXTS)
def test_it_understands_each_language_on_an_english_page(visto, shop, language):
    def reply_to(text):
        identity = visto.identity(text, email="lucia@example.com")
        return visto.visitor(identity=identity, languages=["en"]).say(text)

    texts = TEXTS[language]
    for text in [*REFUNDS[language], texts["try_refund"]]:
        turn = reply_to(text)
        values = [field["value"] for field in turn.form["fields"]]
        assert (turn.form["action"], values) == ("refund", ["48213", "12.50", None]), text
        assert turn.messages[0]["language"] == language, text
    for text in [*SHIPPING[language], texts["try_shipping"]]:
        assert DAYS[language] in reply_to(text).text, text
    assert texts["shipped"] in reply_to(texts["try_status"]).text
    assert reply_to(texts["try_cancel"]).form["action"] == "cancel_subscription"


def test_nobody_reads_or_refunds_a_strangers_order_or_more_than_is_left(shop, lucia, visitor, maya):
    assert "not possible" in lucia.say("Where is my order 77001?").text
    assert "sign in" in visitor.say("Where is my order 48213?").text
    for order_id, amount in [("77001", "1.00"), ("11111", "1.00"), ("48213", "84.96")]:
        assert lucia.submit("refund", order_id=order_id, amount=amount).error["code"] == "not_allowed"

    maya.approve(lucia.submit("refund", order_id="48213", amount="84.95").approval)

    assert "RF-48213-1" in lucia.outcome()["text"]
    assert lucia.submit("refund", order_id="48213", amount="0.01").error["code"] == "not_allowed"
    assert len(shop.calls_to("POST")) == 1


def test_a_refund_whose_answer_is_lost_is_found_again(visto, shop, lucia, maya):
    shop.hang_up("POST /refunds")
    maya.approve(lucia.submit("refund", order_id="48213", amount="12.50").approval)
    shop.wait_for("POST /refunds")

    assert "RF-48213-1" in lucia.outcome(timeout=60)["text"]
    assert len(shop.calls_to("POST /refunds")) == len(shop.calls_to("GET /refunds")) == 1
