"""Reads the files and folders that an agent's `knowledge` names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from visto.config.agents import is_site
from visto.knowledge.answers import Answer as Answer
from visto.knowledge.answers import Source
from visto.knowledge.documents.blocks import Fault, Unreadable
from visto.knowledge.documents.formats import BY_SUFFIX, MARKDOWN
from visto.knowledge.documents.languages import language_of
from visto.knowledge.documents.splitting import split

MAX_ANSWERS = 5000
MAX_MEGABYTES = 10
"""Of text, in all of an agent's files."""

_ANSWERED = re.compile(rb"^#{1,6} [^\n]*\n\s*[^#\s]", re.M)
"""A rough count, by which a file far past the limit is refused without being parsed."""


Stamp = tuple[int, ...]


class KnowledgeError(Exception):
    """Its message names the file, the line and the fix."""


class _File(NamedTuple):
    path: Path
    name: str
    is_needed: bool
    """A folder may hold anything, so of its files only Markdown has to be readable."""


def read_knowledge(folder: Path, entries: Sequence[str]) -> list[Answer]:
    return [answer for source in usable_sources(folder, entries) for answer in source.answers]


def usable_sources(folder: Path, entries: Sequence[str]) -> list[Source]:
    sources = read_sources(folder, entries)
    if errors := [fault for source in sources if source.is_error for fault in source.faults]:
        raise KnowledgeError("\n".join(errors))
    return sources


def read_sources(folder: Path, entries: Sequence[str], earlier: Sequence[Source] = ()) -> list[Source]:
    """One for each file. `entries` are relative to `folder`, and sites among them are passed over.

    A file keeps its `earlier` answers if it has not changed, or can no longer be read.
    """
    known = {source.name: source for source in earlier}
    files: dict[Path, _File] = {}
    for file in (file for entry in entries if not is_site(entry) for file in _files(folder, entry)):
        if file.is_needed or file.path.resolve() not in files:
            files[file.path.resolve()] = file
    sources: dict[Path, Source] = {}
    count = size = 0
    for file in sorted(files.values(), key=lambda file: not file.is_needed):  # These get the room first.
        last = known.get(file.name)
        try:
            source = _read_if_changed(file, last, MAX_ANSWERS - count, MAX_MEGABYTES * 1_000_000 - size)
        except Unreadable as error:
            # A folder that is gone stands for all the files that it had.
            had = [last] if last else [one for one in earlier if Path(one.name).is_relative_to(file.name)]
            kept = tuple(answer for one in had for answer in one.answers)
            source = Source(file.name, kept, (error.fault.within(file.name),), file.is_needed or bool(kept))
        count += len(source.answers)
        size += sum(len(answer.text) for answer in source.answers)
        sources[file.path] = source
    return [sources[file.path] for file in files.values()]


def _files(folder: Path, entry: str) -> Iterator[_File]:
    path = folder / entry
    if not path.is_dir():
        yield _File(path, entry, is_needed=True)
        return
    for file in sorted(path.rglob("*")):
        inner = file.relative_to(path)
        # Hidden files, and the lock files and copies that editors leave beside an open one.
        is_clutter = any(part.startswith((".", "~$")) for part in inner.parts) or file.name.endswith("~")
        if file.is_file() and not is_clutter:
            yield _File(file, (entry / inner).as_posix(), BY_SUFFIX.get(file.suffix.lower()) is MARKDOWN)


def stamp_of(path: Path) -> Stamp:
    try:
        found = path.stat()
    except OSError:
        return ()
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _read_if_changed(file: _File, last: Source | None, room: int, room_for_text: int) -> Source:
    stamp = stamp_of(file.path)
    if last and stamp and stamp == last.stamp:
        fits = len(last.answers) <= room and sum(len(one.text) for one in last.answers) <= room_for_text
        if fits:
            return last
    return replace(_read(file, room, room_for_text), stamp=stamp)


def _read(file: _File, room: int, room_for_text: int) -> Source:
    path = file.path
    if not path.exists():
        raise Unreadable('no such file or folder. Create it, or take it out of "knowledge".')
    if not (format := BY_SUFFIX.get(path.suffix.lower())):
        raise Unreadable("this kind of file is not read. Save it as .md, .txt, .html, .csv, .pdf or .docx.")
    if path.stat().st_size > format.megabytes * 1_000_000:
        raise Unreadable(f"a file of this kind is at most {format.megabytes} MB. Shorten or split it.")
    too_many = f"an agent has at most {MAX_ANSWERS:,} answers in its files. Remove some."
    too_long = f"an agent's files hold at most {MAX_MEGABYTES} MB of text. Shorten or remove some."
    if room <= 0 or (format is MARKDOWN and path.stat().st_size > room_for_text):
        raise Unreadable(too_many if room <= 0 else too_long)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise Unreadable(f"{error.strerror}. Let the user that runs Visto read it.") from None
    if format is MARKDOWN and len(_ANSWERED.findall(content)) > 2 * MAX_ANSWERS:
        raise Unreadable(too_many)
    document = format.read(content)
    language = language_of(Path(path.stem).suffix.lstrip("."))
    document.language = language or document.language
    name = Path(path.stem).stem if language else path.stem
    answers, faults = split(document, name=name.replace("-", " ").replace("_", " "), file=path.name)
    if len(answers) > room or sum(len(answer.text) for answer in answers) > room_for_text:
        raise Unreadable(too_many if len(answers) > room else too_long)
    if not (answers or faults):
        faults.append(Fault("it has no text to answer with."))
    return Source(file.name, tuple(answers), tuple(fault.within(file.name) for fault in faults))
