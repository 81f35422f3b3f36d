"""Tells which language a message is in, but only when there is little doubt."""

import re
from collections.abc import Sequence
from copy import copy
from functools import cache
from threading import Lock

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from visto.i18n.spelling import without_addresses

_CONFIDENT = 0.7
_ENOUGH_CHARS = 400
# Always in the running, or a German message to an English and Spanish agent would have to be one of those.
_RIVALS = frozenset({"en", "es", "de", "fr", "it"})
_loading = Lock()


def detect(text: str, offered: Sequence[str]) -> str | None:
    """One of `offered`, or None to keep the conversation's language."""
    by_base = {language.lower().split("-")[0]: language for language in reversed(offered)}
    prose = _prose(text)
    if not prose:
        return None
    language, confidence = _among(_RIVALS.union(by_base)).classify(prose)
    return by_base.get(language) if confidence >= _CONFIDENT else None


def warm_up() -> None:
    """Load the model, so that the first message does not wait for it."""
    _among(_RIVALS)


def _prose(text: str) -> str | None:
    """The words that say something about the language, if there are enough of them."""
    tokens = without_addresses(text[:_ENOUGH_CHARS]).split()
    words = [token for token in tokens if re.search(r"[^\W\d_]", token) and not re.search(r"[\d_]", token)]
    prose = " ".join(words)
    # One word, or a name, is written the same in any language. Chinese and Thai have no spaces to count.
    is_wordy = len(words) > 1 or prose.lower() == prose.upper()
    return prose.lower() if is_wordy and not prose.istitle() else None


@cache
def _among(languages: frozenset[str]) -> LanguageIdentifier:
    with _loading:
        identifier = copy(_model())  # Narrowing changes an identifier, and other threads use the others.
    identifier.set_languages(languages.intersection(identifier.labels))
    return identifier


@cache
def _model() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
