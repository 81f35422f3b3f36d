"""Finds an agent's Markdown files and reads the written answers in them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from babel import localedata

from visto.agent.sections import Malformed, TooManySections, sections
from visto.i18n import languages

MAX_ANSWERS = 5000
MAX_MEGABYTES = 10
_SUFFIXES = (".md", ".markdown")


class KnowledgeError(Exception):
    """Its message names the file, the line and the fix."""


@dataclass(frozen=True)
class Answer:
    questions: tuple[str, ...]
    text: str
    """Markdown."""
    language: str | None


def read_knowledge(folder: Path, paths: Sequence[str]) -> list[Answer]:
    """`paths` are files or folders, relative to `folder`."""
    files = {file.resolve(): file for path in paths for file in _files(folder / path)}
    answers: list[Answer] = []
    size = 0
    for file in files.values():
        size += file.stat().st_size
        if size > MAX_MEGABYTES * 1_000_000:
            raise KnowledgeError(
                f"{file}: an agent's knowledge is at most {MAX_MEGABYTES} MB. Shorten or remove some."
            )
        answers += _answers(file, room=MAX_ANSWERS - len(answers))
    return answers


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise KnowledgeError(f'{path}: no such file or folder. Create it, or take it out of "knowledge".')
    found = list(_within(path)) if path.is_dir() else [path]
    markdown = [file for file in found if file.suffix.lower() in _SUFFIXES]
    if found and not markdown:
        raise KnowledgeError(f"{found[0]}: knowledge is Markdown. Save it with a name that ends in .md.")
    return markdown


def _within(folder: Path) -> Iterator[Path]:
    for file in sorted(folder.rglob("*")):
        # Hidden files, and the lock files that editors leave beside an open one.
        if file.is_file() and not any(
            part.startswith((".", "~$")) for part in file.relative_to(folder).parts
        ):
            yield file


def _answers(file: Path, room: int) -> list[Answer]:
    language = _language(file)
    try:
        return [Answer(questions, text, language) for questions, text in sections(_text(file), limit=room)]
    except TooManySections as error:
        raise KnowledgeError(
            f"{file}:{error.line}: an agent has at most {MAX_ANSWERS:,} answers. Remove some."
        ) from None
    except Malformed as error:
        raise KnowledgeError(f"{file}:{error.line}: {error.fault}") from None


def _text(file: Path) -> str:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise KnowledgeError(
            f"{file}:{line}: this is not UTF-8. Save the file with the encoding UTF-8."
        ) from None
    except OSError as error:
        raise KnowledgeError(f"{file}: {error.strerror}. Let the user that runs Visto read it.") from None
    if "\0" in text:
        raise KnowledgeError(f"{file}:1: this is not UTF-8 text. Save the file with the encoding UTF-8.")
    return text


def _language(file: Path) -> str | None:
    """German for faq.de.md and faq.de-DE.md. A region is kept only if it has a catalog of its own."""
    tag = Path(file.stem).suffix.lstrip(".").lower().replace("_", "-")
    known = {language.lower(): language for language in languages()}
    base = re.fullmatch(r"([a-z]{2})(?:-[a-z0-9]{2,4}){0,2}", tag)
    return known.get(tag) or (base[1] if base and localedata.exists(base[1]) else None)
