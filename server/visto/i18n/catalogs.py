"""Finds, checks and reads gettext catalogs. A language is a folder of .po files."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from gettext import GNUTranslations, c2py
from io import BytesIO, StringIO
from pathlib import Path
from string import Formatter

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import PoFileError, read_po

from visto.assets import LOCALES
from visto.i18n import caches

_ODD_SPACE = re.compile(r'(?:msg[\w\[\]]+)?[ \t]*[^\S \t\n][^\S\n]*(?:"|msg)')

Catalogs = Mapping[str, str]
"""The texts of an operator's catalogs, by names such as "pt/visto.po"."""

_added: dict[Path, Catalogs] = {}
_on_trial: ContextVar[Catalogs | None] = ContextVar("catalogs on trial", default=None)


def read_locales(folder: Path, earlier: Catalogs) -> tuple[Catalogs, list[str]]:
    """A faulty catalog keeps its earlier text. A fault names the file, the line and the fix."""
    if not folder.is_dir():
        return earlier, [f"{folder}: no such folder. Create it, or remove this key"]
    move = f"move it into a folder named for its language, such as {folder / 'es'}"
    catalogs, faults = {}, [f"{file}: {move}" for file in sorted(folder.glob("*.po"))]
    for file in catalog_files(folder):
        if not _is_language(file.parent.name):
            faults.append(f'{file.parent}: name the folder for its language, such as "pt" or "pt-BR"')
            continue
        name = f"{file.parent.name}/{file.name}"
        text, found = _checked(file, earlier.get(name))
        faults += [f"{file}:{line}: {fault}" for line, fault in found]
        if not found or name in earlier:
            catalogs[name] = earlier[name] if found else text
    return catalogs, faults


def catalog_files(folder: Path, language: str = "*") -> list[Path]:
    """Without hidden files, which editors and archives leave beside the real ones."""
    return sorted(folder.glob(f"{language}/[!.]*.po"))


def _is_language(name: str) -> bool:
    try:
        Locale.parse(name, sep="-")
    except (UnknownLocaleError, ValueError):
        return False
    return True


def _checked(file: Path, known_good: str | None) -> tuple[str, list[tuple[int, str]]]:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        return "", [(error.object.count(b"\n", 0, error.start) + 1, "not UTF-8. Save it with that encoding")]
    except OSError as error:
        return "", [(1, f"{error.strerror}. Let the user that runs Visto read it")]
    return text, [] if text == known_good else [*_line_faults(text)] or [*_entry_faults(text)]


def _line_faults(text: str) -> Iterator[tuple[int, str]]:
    """Babel cuts the first and last character off a text, whether or not they are quotes."""
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        if _ODD_SPACE.match(line):
            yield number, "a no-break or other special space stands outside the quotes. Type a plain one"
        elif line[:1] not in "#" and not re.fullmatch(r'(?:msg[\w\[\]]+ [ \t]*)?".*"', line):
            yield number, 'write msgid "…" or msgstr "…", with straight quotes at both ends of each line'


def _entry_faults(text: str) -> Iterator[tuple[int, str]]:
    try:
        catalog = read_po(StringIO(text), abort_invalid=True)
        c2py(catalog.plural_expr)
    except PoFileError as error:
        yield error.lineno + 1, f"not a gettext entry ({str(error).rpartition(' on ')[0]})"
    except (ValueError, LookupError) as error:
        yield 1, f"not a gettext catalog ({error})"
    else:
        for message in catalog:
            if message.id and not message.fuzzy and (fault := _placeholder_fault(message)):
                yield message.lineno or 1, fault


def _placeholder_fault(message: Message) -> str | None:
    try:
        known = _placeholders(message.id) | ({"{count}"} if message.pluralizable else set())
        unknown = _placeholders(message.string or "") - known
    except ValueError:
        return "a brace is not closed. Keep each {placeholder} as the msgid has it"
    if unknown:
        return f"the msgid has no {min(unknown)}. Keep each {{placeholder}} as it is, untranslated"
    return None


def _placeholders(forms: str | tuple[str, ...] | list[str]) -> set[str]:
    return {
        "{" + name + (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else "") + "}"
        for form in ([forms] if isinstance(forms, str) else forms)
        for _, name, spec, conversion in Formatter().parse(form)
        if name is not None
    }


def use_locales(owner: Path, catalogs: Catalogs) -> bool:
    """Put an operator's catalogs over the built-in ones, in place of the owner's last.

    False if nothing has changed. Like gettext's, this is per process.
    """
    if is_changed := catalogs != _added.get(owner, {}):
        _added[owner] = catalogs
        caches.clear()
    return is_changed


@contextmanager
def trying(catalogs: Catalogs) -> Iterator[None]:
    """In this block, and for nobody else, `languages` are those that there would be with these catalogs."""
    token = _on_trial.set(catalogs)
    try:
        yield
    finally:
        _on_trial.reset(token)


def languages() -> frozenset[str]:
    added = [*_added.values()] if (on_trial := _on_trial.get()) is None else [on_trial]
    return _built_in_languages().union(name.partition("/")[0] for catalogs in added for name in catalogs)


@cache
def _built_in_languages() -> frozenset[str]:
    return frozenset(file.parent.name for file in catalog_files(LOCALES))


@cache
def sentences(domain: str) -> tuple[str, ...]:
    """The English source sentences of one part of the product, such as "widget"."""
    catalog = _read(LOCALES / "en" / f"{domain}.po")
    return tuple(message.id for message in catalog if message.id and isinstance(message.id, str))


@cache
def translations(language: str) -> GNUTranslations:
    merged = Catalog(locale=language.replace("-", "_"), fuzzy=False)
    own = [
        text for one in [*_added.values()] for name, text in one.items() if name.startswith(f"{language}/")
    ]
    for catalog in (*map(_read, catalog_files(LOCALES, language)), *map(read_po, map(StringIO, own))):
        for message in catalog:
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


def negotiate(preferred: Iterable[str], offered: Sequence[str]) -> str:
    """The first preference that is offered, with or without its region; else the first offered."""
    by_tag = {language.lower(): language for language in offered}
    by_base = {language.lower().split("-")[0]: language for language in reversed(offered)}
    for preference in preferred:
        tag = preference.split(";")[0].strip().lower().replace("_", "-")
        base = tag.split("-")[0]
        if match := by_tag.get(tag) or by_tag.get(base) or by_base.get(base):
            return match
    return offered[0]
