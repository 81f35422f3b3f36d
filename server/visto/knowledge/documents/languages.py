"""The language that a file's name, a page or a column gives."""

import re
from functools import cache

from babel import Locale, localedata

from visto.i18n import languages


def language_of(tag: str) -> str | None:
    """German for "de" and "de-DE". A region is kept only if it has a catalog of its own."""
    tag = tag.strip().lower().replace("_", "-")
    known = {language.lower(): language for language in languages()}
    base = re.fullmatch(r"([a-z]{2})(?:-[a-z0-9]{2,4}){0,2}", tag)
    return known.get(tag) or (base[1] if base and localedata.exists(base[1]) else None)


def language_named(name: str) -> str | None:
    """Also for "German" and "Deutsch"."""
    return language_of(name) or _by_name().get(name.strip().lower())


@cache
def _by_name() -> dict[str, str]:
    locales = (Locale.parse(language, sep="-") for language in languages())
    names = (item for locale in locales for item in locale.languages.items())
    return {name.lower(): code for code, name in names if len(code) == 2}
