"""Sentences, numbers and dates in the reader's language."""

from visto.i18n.catalogs import add_locales, languages, negotiate, sentences
from visto.i18n.words import N_, Text, Words, words

__all__ = ["N_", "Text", "Words", "add_locales", "languages", "negotiate", "sentences", "words"]
