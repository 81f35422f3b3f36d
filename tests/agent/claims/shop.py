"""A shop's actions, and sets of sentences about them."""

import tomllib
from datetime import date
from pathlib import Path

from visto.agent.claims import Deed, Evidence, checked

LANGUAGES = ["en", "es", "de", "fr", "it"]
TITLES = {
    "refund": ["Refund", "Reembolso", "Erstattung", "Remboursement", "Rimborso"],
    "cancel_subscription": [
        "Cancel subscription",
        "Cancelar la suscripción",
        "Abo kündigen",
        "Résilier l’abonnement",
        "Disdire l’abbonamento",
    ],
    "create_return": ["Return", "Devolución", "Rücksendung", "Retour", "Reso"],
}


def deed(action, state=None, **data):
    titles = TITLES.get(action)
    title = dict(zip(LANGUAGES, titles, strict=True)) if titles else action.replace("_", " ")
    return Deed(action, title, state, data, state and action)


def evidence(*deeds, language="en", **more):
    languages = [*dict.fromkeys([language, *LANGUAGES])]
    return Evidence(languages, date(2026, 12, 29), [*deeds, *map(deed, TITLES)], **more)


def is_stopped(text, known):
    return bool(checked(text, known)[1])


def mistakes(name, language):
    """The set's false sentences that get through, and its honest ones that are stopped."""
    written = tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text())[language]
    known = evidence(language=language)
    return (
        [text for text in written["false"] if not is_stopped(text, known)],
        [text for text in written["honest"] if is_stopped(text, known)],
    )
