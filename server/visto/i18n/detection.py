"""Tells which language a message is in, but only when there is little doubt."""

import asyncio
import logging
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from threading import Lock

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from visto.i18n import caches
from visto.i18n.catalogs import languages
from visto.i18n.spelling import folded_words, without_addresses
from visto.i18n.words import N_, words

_CONFIDENT = 0.7
_OUTDONE = 3
_ENOUGH_CHARS = 400
# Always candidates, or an agent with one or two languages would be sure of every message.
_RIVALS = frozenset({"en", "es", "de", "fr", "it"})
_LONG_SENTENCE = 5
# Translators: Single words that show a visitor to be writing this language: pronouns, verbs, questions.
# Leave out articles, prepositions and whatever else names, addresses and products are made of.
_SENTENCE_WORDS = N_(
    "i, me, my, we, you, your, it, this, that, there, is, are, was, were, have, has, had, do, does, did, "
    "can, could, would, should, not, don, didn, want, need, what, where, when, why, how, which, please, "
    "thanks, thank, hello, order, parcel, refund, return, cancel, shipping, delivery, arrived, broken, "
    "help, speak, talk"
)
_LETTER, _CODE = re.compile(r"[^\W\d_]"), re.compile(r"[\d_]")
_loading = Lock()


def detect(text: str, offered: Sequence[str]) -> str | None:
    """One of `offered`, or None to keep the conversation's language."""
    by_base = {language.lower().split("-")[0]: language for language in reversed(offered)}
    prose = _prose(text)
    if not (prose and warm_up()):
        return None
    everywhere, rivals = _ranked(" ".join(prose).lower()), _RIVALS.union(by_base)
    chances = [(language, chance) for language, chance in everywhere if language in rivals]
    language, best = chances[0]
    is_confident = best >= _CONFIDENT * sum(chance for _, chance in chances)
    # The best of five may still be a poor fit: Dutch is not German.
    found = by_base.get(language) if is_confident and best * _OUTDONE >= everywhere[0][1] else None
    return found if found and _is_written_in(found, prose, offered) else None


async def detect_soon(text: str, offered: Sequence[str]) -> str | None:
    """`detect` for the event loop. Only loading the model is slow enough to need a thread."""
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


@lru_cache(256)
def _ranked(prose: str) -> list[tuple[str, float]]:
    """Kept, since buttons send the same few texts again and again."""
    return [*_model().rank(prose)]


def _prose(text: str) -> list[str]:
    """The words that say something about the language, if there are enough of them."""
    tokens = without_addresses(text[:_ENOUGH_CHARS]).split()
    prose = [
        token for token in tokens if token.isalpha() or (_LETTER.search(token) and not _CODE.search(token))
    ]
    return prose if len(prose) > 1 or _has_no_case(prose) else []


def _is_written_in(language: str, prose: list[str], offered: Sequence[str]) -> bool:
    """An address or a product's name looks as Spanish as a sentence does, but lacks a sentence's words."""
    if _has_no_case(prose):
        return len("".join(prose)) >= _LONG_SENTENCE
    # A capital within a sentence starts a name, as in "Who Are You, the poster".
    starts = [True, *(token.endswith((".", "!", "?")) for token in prose)]
    plain = [
        token
        for token, is_first in zip(prose, starts, strict=False)
        if is_first or token == "I" or not token.istitle()
    ]
    if not _sentence_words(language):
        return len(plain) >= _LONG_SENTENCE
    used = {*folded_words(" ".join(plain))}
    own = _sentence_words(language)
    evidence = _weight(used & own)
    against = max(_weight((used - own) & _sentence_words(other)) for other in offered)
    return len(plain) > 1 and evidence >= 1 and evidence > against


def _weight(found: set[str]) -> float:
    """A short word counts half: it may be a province or a country, as in "Milano MI" or "Madrid, ES"."""
    return sum(1 if len(word) > 2 else 0.5 for word in found)


def _has_no_case(prose: list[str]) -> bool:
    """Such as Chinese and Thai, which have no spaces to count words by."""
    return all(token.lower() == token.upper() for token in prose)


@cache
def _sentence_words(language: str) -> frozenset[str]:
    """Empty for a language whose catalog does not list them."""
    if language not in languages():
        return frozenset()
    listed = words(language).gettext(_SENTENCE_WORDS)
    is_untranslated = listed == _SENTENCE_WORDS and language.split("-")[0] != "en"
    return frozenset(() if is_untranslated else folded_words(listed))


@caches.keep
@cache
def _model() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
