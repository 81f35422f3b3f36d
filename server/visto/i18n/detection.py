"""Tells which language a message is in, but only when there is little doubt."""

import asyncio
import logging
import re
from collections.abc import Sequence
from functools import cache
from threading import Lock

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from visto.i18n.spelling import without_addresses

_CONFIDENT = 0.7
_OUTDONE = 3
_ENOUGH_CHARS = 400
# Always in the running, so that an agent with one or two languages is not sure of every message.
_RIVALS = frozenset({"en", "es", "de", "fr", "it"})
_PARTICLES = frozenset({"de", "del", "la", "di", "da", "du", "van", "von", "der", "y"})
_LETTER, _CODE = re.compile(r"[^\W\d_]"), re.compile(r"[\d_]")
_loading = Lock()


def detect(text: str, offered: Sequence[str]) -> str | None:
    """One of `offered`, or None to keep the conversation's language."""
    by_base = {language.lower().split("-")[0]: language for language in reversed(offered)}
    prose = _prose(text)
    if not (prose and warm_up()):
        return None
    everywhere, rivals = _model().rank(prose), _RIVALS.union(by_base)
    chances = [(language, chance) for language, chance in everywhere if language in rivals]
    language, best = chances[0]
    is_confident = best >= _CONFIDENT * sum(chance for _, chance in chances)
    # The best of five may still be a poor fit: Dutch is not German.
    return by_base.get(language) if is_confident and best * _OUTDONE >= everywhere[0][1] else None


async def detect_soon(text: str, offered: Sequence[str]) -> str | None:
    """For the event loop. Only loading the model is worth the trip to a thread."""
    return (
        detect(text, offered)
        if _model.cache_info().currsize
        else await asyncio.to_thread(detect, text, offered)
    )


def warm_up() -> bool:
    """Load the model, so that the first message does not wait for it. False if that cannot be done now."""
    try:
        with _loading:
            _model()
    except OSError as error:  # It unpacks into a temporary file, and a chat must outlast a full disk.
        logging.getLogger("visto").warning("Languages are not being detected: %s", error.strerror)
        return False
    return True


def _prose(text: str) -> str | None:
    """The words that say something about the language, if there are enough of them."""
    tokens = without_addresses(text[:_ENOUGH_CHARS]).split()
    words = [
        token for token in tokens if token.isalpha() or (_LETTER.search(token) and not _CODE.search(token))
    ]
    prose = " ".join(words)
    # One word, or a name, is written the same in any language. Chinese and Thai have no spaces to count.
    is_wordy = len(words) > 1 or prose.lower() == prose.upper()
    is_name = " ".join(word for word in words if word not in _PARTICLES).istitle()
    return prose.lower() if is_wordy and not is_name else None


@cache
def _model() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
