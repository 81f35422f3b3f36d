"""Reads written answers from an agent's Markdown files: headings in a row are questions, then the answer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from babel import localedata
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token
from markdown_it.utils import EnvType

from visto.i18n import languages
from visto.i18n.spelling import normalized
from visto.knowledge.answers import Answer as Answer

MAX_ANSWERS = 5000
MAX_MEGABYTES = 10
_SUFFIXES = (".md", ".markdown")


class Malformed(Exception):
    def __init__(self, line: int, fault: str) -> None:
        self.line = line
        self.fault = fault


class TooManySections(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


@dataclass(frozen=True)
class _Heading:
    text: str
    depth: int
    start: int
    end: int


_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n(?=\1|(?:(?:# [^\n]*)?\n)*[\w\"'-]+ ?[:=]).*?^(?:\1|\.\.\.)[ \t]*$",
    re.M | re.S,
)
_CODE_OR_COMMENT = re.compile(r"(`[^`]*`)|<!--.*?(?:(-->)|\Z)", re.S)
_ANCHOR = re.compile(r"\{#[\w-]+\}$")


def sections(markdown: str, limit: int) -> Iterator[tuple[tuple[str, ...], str]]:
    markdown = _FRONT_MATTER.sub(_blanked, normalized("NFC", markdown))
    env: EnvType = {"room": 2 * limit + 2}
    tokens = _blocks.parse(markdown, env)
    lines = [line.rstrip() for line in markdown.split("\n")]
    _take_out_comments(lines, tokens)
    links = _take_out_links(lines, env)
    for count, (row, text) in enumerate(_rows(list(_headings(tokens)), lines), 1):
        if count > limit:
            raise TooManySections(row[0].start + 1)
        # Each answer is shown alone, so it takes along the `[label]: address` lines that it uses.
        labels = dict.fromkeys(
            " ".join(label.split()).upper() for label in re.findall(r"\[([^\[\]]+)\]", text)
        )
        used = [links[label] for label in labels if label in links]
        yield tuple(dict.fromkeys(heading.text for heading in row)), "\n\n".join([text, *used])


def _rows(headings: list[_Heading], lines: list[str]) -> Iterator[tuple[list[_Heading], str]]:
    starts = [*(heading.start for heading in headings), len(lines)]
    for number, line in enumerate(lines[: starts[0]], 1):
        if _is_written(line):
            raise Malformed(
                number, 'this text answers no question. Put a heading above it, as in "## Who are you?".'
            )
    row: list[_Heading] = []
    for heading, end in zip(headings, starts[1:], strict=True):
        if row and _is_title(row[-1], above=heading):
            row.pop()
            _refuse_unanswered(row)
        row.append(heading)
        if written := [number for number in range(heading.end, end) if _is_written(lines[number])]:
            yield row, "\n".join(lines[written[0] : written[-1] + 1]).rstrip()
            row = []
    if len(headings) > 1 or (row and row[0].depth > 1):  # A file with only its title is still to be written.
        _refuse_unanswered(row)


def _is_title(heading: _Heading, above: _Heading) -> bool:
    return heading.depth < above.depth and (heading.depth == 1 or not heading.text.endswith("?"))


def _is_written(line: str) -> bool:
    return bool(line.strip()) and not re.fullmatch(r"([-*_])\1\1+", "".join(line.split()))


def _refuse_unanswered(row: list[_Heading]) -> None:
    if row:
        raise Malformed(row[0].start + 1, f'"{row[0].text}" has no answer. Write one under it, or remove it.')


def _headings(tokens: list[Token]) -> Iterator[_Heading]:
    previous = ""
    for token, inline in pairwise(tokens):
        if token.level or not token.map:
            continue
        start, end = token.map
        if token.type == "paragraph_open" and (
            cramped := re.search(r"^##+[^# \t]|^#[^# \t].*\?$", inline.content, re.M)
        ):
            line = start + 1 + inline.content.count("\n", 0, cramped.start())
            raise Malformed(line, 'a heading needs a plain space after its "#" signs. Add one.')
        if token.type == "heading_open" and not _is_text_over_a_rule(token.markup, inline.content, previous):
            yield _Heading(_plain(inline.content, start), int(token.tag[1]), start, end)
        previous = token.markup if token.type == "heading_open" else ""


def _is_text_over_a_rule(markup: str, text: str, previous: str) -> bool:
    """To Markdown, an answer with "---" right under it is a heading. Its writer meant a separator."""
    return markup == "-" and (
        text.endswith((".", "!")) or (previous.startswith("##") and not text.endswith("?"))
    )


def _plain(heading: str, start: int) -> str:
    heading = _ANCHOR.sub("", " ".join(heading.split()))
    if re.search(r"[*_`\[<&\\]", heading):
        parts = _inline.parseInline(heading)[0].children or []
        heading = "".join(part.content for part in parts if part.type in ("text", "code_inline"))
    if not heading.strip():
        raise Malformed(start + 1, "this heading is empty. Write the question in it.")
    return " ".join(heading.split())


def _take_out_comments(lines: list[str], tokens: list[Token]) -> None:
    """Remove HTML comments. Answers are shown with HTML off, so visitors would see them as text."""
    for token in tokens:
        if token.type in ("inline", "html_block") and token.map and "<!--" in token.content:
            start, end = token.map
            block = "\n".join(lines[start:end])
            if any(not (match[1] or match[2]) for match in _CODE_OR_COMMENT.finditer(block)):
                raise Malformed(
                    start + 1, 'a comment does not end. Close it with "-->" in the same paragraph.'
                )
            lines[start:end] = _CODE_OR_COMMENT.sub(lambda match: match[1] or _blanked(match), block).split(
                "\n"
            )


def _take_out_links(lines: list[str], env: EnvType) -> dict[str, str]:
    links = {}
    for label, definition in env.get("references", {}).items():
        start, end = definition["map"]
        links[label], lines[start:end] = "\n".join(lines[start:end]), [""] * (end - start)
    return links


def _blanked(match: re.Match[str]) -> str:
    """Only its line breaks, so that errors name the right line."""
    return "\n" * match[0].count("\n")


def _comment(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Parse comments, and no other HTML: any other block would swallow the heading on the next line."""
    return state.src.startswith("<!--", state.bMarks[line] + state.tShift[line]) and html_block(
        state, line, end, silent
    )


def _count(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Parses nothing. It gives up on a file far past the limit, without reading it to its end."""
    last = [token.type for token in state.tokens[-4::3]]
    if len(last) == 2 and last[0] != last[1] == "heading_close":
        state.env["room"] -= 1
        if state.env["room"] < 0:
            raise TooManySections(line)
    return False


_inline = MarkdownIt("commonmark")
_blocks = MarkdownIt("commonmark").disable(["inline", "text_join"])
_blocks.block.ruler.at("html_block", _comment, {"alt": ["paragraph", "reference", "blockquote"]})
_blocks.block.ruler.before("code", "count", _count)


class KnowledgeError(Exception):
    """Its message names the file, the line and the fix."""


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
        found = sections(_text(file), limit=room)
        return [Answer(questions, text, language, file=file.name) for questions, text in found]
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
