"""Finds and reads gettext catalogs. A language is a folder, and all its .po files count as one catalog."""

from functools import cache
from gettext import GNUTranslations
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

from visto.assets import LOCALES
from visto.i18n.catalog_checks import catalog_faults, catalog_files

_folders = [LOCALES]


def add_locales(folder: Path) -> list[str]:
    """Add an operator's catalogs, which win over the built-in ones, or else return their faults.

    Like gettext's, this is per process.
    """
    faults = [*catalog_faults(folder)]
    if not faults and folder not in _folders:
        _folders.append(folder)
        translations.cache_clear()
    return faults


def languages() -> set[str]:
    return {file.parent.name for folder in _folders for file in catalog_files(folder)}


@cache
def sentences(domain: str) -> tuple[str, ...]:
    """The English source sentences of one part of the product, such as "widget"."""
    catalog = _read(LOCALES / "en" / f"{domain}.po")
    return tuple(message.id for message in catalog if message.id and isinstance(message.id, str))


@cache
def translations(language: str) -> GNUTranslations:
    merged = Catalog(locale=language.replace("-", "_"), fuzzy=False)
    for folder in _folders:
        for file in catalog_files(folder, language):
            for message in _read(file):
                if message.id and any(message.string or ()) and not message.fuzzy:
                    merged.delete(message.id, message.context)
                    merged[message.id] = message
    compiled = BytesIO()
    write_mo(compiled, merged)
    compiled.seek(0)
    return GNUTranslations(compiled)


def _read(file: Path) -> Catalog:
    with file.open(encoding="utf-8-sig") as lines:
        return read_po(lines, abort_invalid=True)
