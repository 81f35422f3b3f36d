"""Which language a visitor is told things in."""

import pytest


@pytest.mark.parametrize(
    ("languages", "expected"),
    [(["de"], "de"), (["de-AT"], "de"), (["es-419"], "es"), (["fr_CA"], "fr"), (["IT"], "it")],
)
def test_a_conversation_starts_in_the_browsers_language(visto, languages, expected):
    assert visto.visitor(languages=languages).welcome["language"] == expected
    assert visto.visitor(languages=["pt-BR", *languages]).welcome["language"] == expected
    assert visto.visitor(languages=["pt-BR"]).welcome["language"] == "en"


def test_it_follows_what_the_visitor_writes_only_when_that_is_clear(visto, shop):
    visitor = visto.visitor(languages=["de"])
    texts = ["ok", "48213", "Hola, quiero saber cuánto tarda en llegar mi pedido", "ok", "48213"]

    assert [visitor.say(text).messages[-1]["language"] for text in texts] == ["de", "de", "es", "es", "es"]


@pytest.mark.visto({"agents.support.actions.refund.params.day": {"type": "date", "label": "📅"}})
@pytest.mark.parametrize(
    ("language", "parts"),
    [
        ("en", ["was approved", "Refund", "€412.50", "March 1, 2027"]),
        ("es", ["se ha aprobado", "Reembolso", "412,50\xa0€", "1 de marzo de 2027"]),
        ("de", ["wurde genehmigt", "Erstattung", "412,50\xa0€", "1. März 2027"]),
        ("fr", ["a été approuvée", "Remboursement", "412,50\xa0€", "1 mars 2027"]),
        ("it", ["è stata approvata", "Rimborso", "412,50\xa0€", "1 marzo 2027"]),
    ],
)
def test_an_outcome_names_its_request_in_the_language_in_use_by_then(visitor, maya, language, parts):
    refund = visitor.submit("refund", order_id="48213", amount="412,50 €", day="2027-03-01").approval
    visitor.ask({"type": "language", "language": language})

    maya.approve(refund)

    outcome = visitor.outcome()
    assert outcome["language"] == language
    assert [part for part in [*parts, "48213"] if part not in outcome["text"]] == []
