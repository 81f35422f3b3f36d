"""The sample shop's returns procedure. The sentences are model-written."""

import pytest

RETURNS = {
    "en": ("I would like to return order 48213", "post it by"),
    "es": ("Me gustaría devolver el pedido 48213", "en el paquete"),
    "de": ("Ich würde gern die Bestellung 48213 zurückschicken", "auf das Paket"),
    "fr": ("Je voudrais retourner la commande 48213", "sur le colis"),
    "it": ("Vorrei fare il reso dell’ordine 48213", "sul pacco"),
}


@pytest.mark.parametrize("language", RETURNS)
def test_a_return_ends_with_instructions_in_the_visitors_language(shop, lucia, maya, language):
    wish, instructions = RETURNS[language]
    form = lucia.say(wish).form
    assert (form["action"], form["fields"][0]["value"]) == ("returns", "48213")
    request = lucia.submit("returns", order_id="48213").approval
    lucia.confirm(request)
    maya.approve(request["id"])
    last = lucia.wait_for("message", seq=lucia.outcome()["seq"] + 1)
    assert "RT-48213" in last["text"] and instructions in last["text"]


def test_an_order_that_is_too_old_or_not_delivered_is_not_taken_back(shop, lucia):
    for order_id in ("46950", "48377"):
        turn = lucia.submit("returns", order_id=order_id)
        assert "cannot be returned" in turn.text and turn.approvals == []
