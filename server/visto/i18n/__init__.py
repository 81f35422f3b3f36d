"""Sentences, numbers and dates in the reader's language."""

from visto.i18n.catalogs import languages, negotiate, sentences
from visto.i18n.words import N_, Text, Words, words

__all__ = ["N_", "Text", "Words", "languages", "negotiate", "sentences", "words"]
