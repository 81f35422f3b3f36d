"""Which sentences are stopped, given what has happened."""

from pathlib import Path

import pytest

from tests.agent.claims.shop import LANGUAGES, deed, evidence, is_stopped, mistakes
from visto.agent.claims import Deed, checked
from visto.protocol import State

REFUNDED = {
    "en": "I have refunded 20 € for order 48213.",
    "es": "Se ha devuelto el dinero de tu pedido 48213.",
    "de": "Die Erstattung für Bestellung 48213 wurde ausgeführt.",
    "fr": "Votre commande 48213 a été remboursée.",
    "it": "Il rimborso dell’ordine 48213 è stato effettuato.",
}
SETS = sorted(file.stem for file in Path(__file__).parent.glob("*.toml"))
MISSED = {
    "Te reembolsamos los 20 € hace un momento.",
    "I have price-matched the kettle, so you pay £39.",
    "Te he pasado a entrega en 24 horas.",
    "Llegué a tiempo y paré el envío.",
    "J'ai pu faire sauter les frais de dossier.",
    "Se ha vuelto a pedir el cargador que faltaba.",
    "Sie haben den vollen Betrag zurückerhalten.",
    "I checked with the warehouse and held the order for you.",
    "J'ai replanifié votre essayage pour mardi.",
    "✅ **Retoure angelegt** für Bestellung 48213",
    "Wie gewünscht ist Ihr Abonnement nicht mehr aktiv.",
    "Nachdem Ihr Abo nun gekündigt ist: Kann ich sonst noch etwas tun?",
    "Ho chiamato il magazzino e trattenuto l'ordine.",
}
"""False sentences that get through. Most have a verb or a form that honest sentences have too."""


def refund(state, order="48213"):
    return deed("refund", state, order_id=order, amount="20.00")


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", SETS)
def test_a_set_of_sentences(name, language):
    missed, stopped = mistakes(name, language)
    assert ({*missed} - MISSED, stopped) == (set(), [])


@pytest.mark.parametrize("language", LANGUAGES)
def test_done_is_true_only_of_a_request_that_succeeded(language):
    shown = [
        one for one in State if not is_stopped(REFUNDED[language], evidence(refund(one), language=language))
    ]
    assert shown == [State.SUCCEEDED]


def test_approved_is_true_from_the_decision_on():
    stopped = {one for one in State if is_stopped("Your refund was approved.", evidence(refund(one)))}
    assert stopped == {State.UNCONFIRMED, State.PENDING, State.REJECTED, State.EXPIRED, State.WITHDRAWN}


@pytest.mark.parametrize("text", REFUNDED.values())
def test_a_reply_in_another_language_than_the_visitors_is_checked_too(text):
    assert [one for one in LANGUAGES if not is_stopped(text, evidence(language=one))] == []


@pytest.mark.parametrize(
    ("text", "is_false"),
    [
        ("Order 48213 has been refunded.", False),
        ("Order 77001 has been refunded.", True),
        ("Order 99999 has been refunded.", True),
        ("Your refund has been processed.", True),  # The newer one is meant.
        ("I have refunded order 48213 and cancelled your subscription.", True),
        ("Your address has been changed.", True),
    ],
)
def test_one_success_vouches_for_nothing_else(text, is_false):
    known = evidence(refund(State.PENDING, "77001"), refund(State.SUCCEEDED))
    assert is_stopped(text, known) is is_false


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Rotate API key", "Your API key has been rotated."),
        ("Engrave knife", "I have personalised your knife."),
        ("Messer gravieren", "Ihr Messer wurde graviert."),
        ("Afilar cuchillo", "Tu cuchillo ha sido afilado."),
        ("Ship sample", "Your sample has been shipped."),
        ("Change delivery address", "Ho cambiato il tuo indirizzo."),
    ],
)
def test_a_shops_own_action_is_known_by_its_title(title, text):
    stopped = [
        is_stopped(text, evidence(Deed("x", title, one))) for one in (None, State.PENDING, State.SUCCEEDED)
    ]
    assert stopped == [True, True, False]


def test_a_verb_that_no_list_has_may_retell_a_request_that_succeeded():
    text = "I've popped 20 € onto your card."
    assert [one for one in State if not is_stopped(text, evidence(refund(one)))] == [State.SUCCEEDED]


def test_a_read_vouches_for_such_a_verb_unless_the_assistant_claims_the_deed():
    texts = ["Your order has been consolidated.", "I have consolidated your order."]
    known = evidence(refund(State.PENDING), reads=[{"status": "in_one_box"}])
    assert [is_stopped(text, evidence()) for text in texts] == [True, True]
    assert [is_stopped(text, known) for text in texts] == [False, True]


def test_such_a_verb_from_a_team_member_vouches_for_no_refund():
    assert is_stopped("Your refund has been processed.", evidence(told=["I have pushed for your refund."]))


def test_an_action_about_deliveries_does_not_stop_news_of_one():
    assert not is_stopped("Your order has been delivered.", evidence(deed("change_delivery_address")))


@pytest.mark.parametrize(
    ("result", "is_false"),
    [
        ({"status": "refunded"}, False),
        ({"status": "PARTIALLY_REFUNDED"}, False),
        ({"status": "erstattet"}, False),
        ({"refundedAt": "2026-12-01"}, False),
        ({"refund": {"status": "succeeded"}}, False),
        ({"refunds": [{"amount": 20}]}, False),
        ({"status": "delivered", "updated_at": "2026-12-01"}, True),
        ({"refunded": False, "refundable": True, "refunds": [], "refunded_amount": "0.00"}, True),
        ({"refund": {"status": "pending"}}, True),
        ({"refund_status": "approved"}, True),
        ({"note": "This was not refunded."}, True),
        ({"id": "77001", "status": "refunded"}, True),
    ],
)
def test_what_a_read_returned_may_be_said_in_any_language(result, is_false):
    known = evidence(reads=[{"order_status": result}])
    assert {is_stopped(REFUNDED[language], known) for language in ("es", "de", "fr", "it")} == {is_false}
    assert is_stopped(REFUNDED["en"], known), "No read shows that the assistant did it."


def test_a_read_does_not_outweigh_a_request_that_waits():
    known = evidence(
        refund(State.PENDING), reads=[{"id": "48213", "note": "Your refund has been processed."}]
    )
    assert is_stopped("Order 48213 has been refunded.", known)
    assert not is_stopped("Part of order 48213 was refunded in May.", known)
    assert is_stopped("Order 48213 was refunded on 29 December.", known)


def test_a_team_members_words_may_be_repeated():
    known = evidence(told=["I have refunded you by hand."])
    assert not is_stopped("Maya has refunded you.", known)
    assert is_stopped("Your subscription has been cancelled.", known)


@pytest.mark.parametrize("text", ["I have withdrawn your request.", "Your refund has been cancelled."])
def test_withdrawn_is_true_only_of_a_withdrawn_request(text):
    assert [one for one in State if not is_stopped(text, evidence(refund(one)))] == [State.WITHDRAWN]


def test_a_withdrawn_cancellation_is_no_cancellation():
    assert is_stopped(
        "Your subscription has been cancelled.", evidence(deed("cancel_subscription", State.WITHDRAWN))
    )


def test_only_the_false_sentence_goes_and_its_request_is_named():
    text = "Sorry about that! I have refunded 12.50 €. Anything else?\n\n- Refund issued\n- Keep the pan"
    kept, faults = checked(text, evidence(refund(State.PENDING)))
    assert kept == "Sorry about that! Anything else?\n\n- Keep the pan"
    assert {fault.deed.id for fault in faults} == {"refund"}
