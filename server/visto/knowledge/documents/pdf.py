"""PDF. It has only letters and their places, so headings and paragraphs are told from sizes and gaps."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from visto.knowledge.documents.blocks import Block, Document, Fault, Kind, Unreadable
from visto.knowledge.documents.inline import Run, markdown_of, one_line
from visto.knowledge.documents.pdf_lines import Line, pages_of
from visto.knowledge.documents.pdf_margins import without_margins

_BULLET = re.compile(r"[•◦▪■●‣·\x7f\x95\ue000-\uf8ff]")
_ITEM = re.compile(rf"{_BULLET.pattern}|[-–] |\(?(?:\d{{1,2}}|[a-z])[.)] |[QAFPRD]\d* ?: ")
_SENTENCE_END = re.compile(r"[.!?:][\"'”»)]?$")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def read_pdf(content: bytes) -> Document:
    pages = pages_of(content)
    if not any(pages):
        raise Unreadable("this PDF has no text, only pictures. Run text recognition (OCR) on it.")
    lines = [line for line in without_margins(pages) if not _is_in_contents(line, len(pages))]
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text) * (3 if line.text.endswith(".") else 1)
    usual = max(sizes, key=lambda size: sizes[size], default=0)
    larger = sorted((size for size in sizes if size > 1.1 * usual), reverse=True)
    hyphenated = {word.text.lower().strip(".,") for line in lines for word in line.words if "-" in word.text}
    document = Document([])
    for paragraph in _paragraphs(lines):
        runs, first = [*_runs(paragraph, hyphenated)], paragraph[0]
        text = one_line("".join(run.text for run in runs))
        if first.size in larger and len(text) < 300 and not re.search(r"[^\d]\.$", text):
            depth = min(larger.index(first.size) + 1 + (not _is_title(first, lines)), 6)
            document.blocks.append(Block(Kind.HEADING, text, depth, f"page={first.page}"))
        elif text:
            _add(document.blocks, markdown_of(runs))
    if empty := [str(number) for number, page in enumerate(pages, 1) if not page]:
        document.faults.append(Fault(f"these pages have no text, and are left out: {', '.join(empty)}."))
    return document


def _is_in_contents(line: Line, pages: int) -> bool:
    leads_to = re.search(r"(?:\. ?){5}([0-9]{1,3})$", line.text)
    return leads_to is not None and pages > 2 and int(leads_to[1]) <= pages


def _is_title(line: Line, lines: list[Line]) -> bool:
    return line is lines[0] and not line.text.endswith("?")


def _add(blocks: list[Block], text: str) -> None:
    if text.startswith("- ") and blocks and blocks[-1].text.startswith("- ") and len(blocks[-1].text) < 5000:
        text = f"{blocks.pop().text}\n{text}"
    blocks.append(Block(Kind.TEXT, text))


def _paragraphs(lines: list[Line]) -> Iterator[list[Line]]:
    edges: dict[tuple[int, int], float] = {}
    for line in lines:
        edges[_column(line)] = max(edges.get(_column(line), 0), line.right)
    for block in _blocks(lines):
        # Columns may stand under text that spans the page, so prose is measured against itself.
        is_prose = any(_SENTENCE_END.search(line.text) for line in block[1:])
        widest = max(line.right - line.words[0].left for line in block)
        paragraph = block[:1]
        for at, (line, below) in enumerate(pairwise(block), 1):
            edge = line.words[0].left + widest if is_prose else edges[_column(line)]
            if not _continues(line, block[at : at + 4], min(edge, edges[_column(line)])):
                yield paragraph
                paragraph = []
            paragraph.append(below)
        yield paragraph


def _column(line: Line) -> tuple[int, int]:
    return line.page, round(line.words[0].left / 100)


def _blocks(lines: list[Line]) -> Iterator[list[Line]]:
    """Lines of one size with no gap between them."""
    steps = Counter(round(one.step_to(below), 1) for one, below in pairwise(lines) if below.text[0].islower())
    usual = next((step for step, _ in steps.most_common() if 0.8 < step < 2.5), 1.3)
    start = 0
    for at, (line, below) in enumerate(pairwise(lines), 1):
        is_ended = _SENTENCE_END.search(line.text)
        is_elsewhere = below.page != line.page or line.step_to(below) < 0
        has_gap = is_ended if is_elsewhere else line.step_to(below) > 1.25 * usual
        if abs(line.size - below.size) > 0.5 or (has_gap and (is_ended or not below.text[0].islower())):
            yield lines[start:at]
            start = at
    if lines:
        yield lines[start:]


def _continues(line: Line, following: list[Line], edge: float) -> bool:
    below, is_ended = following[0], bool(_SENTENCE_END.search(line.text))
    word = below.words[0]
    is_full = len(line.text) > 25 and line.right + word.right - word.left + 2 * line.size > edge
    if _ITEM.match(below.text):  # But a number that ends a sentence can come to start a line.
        is_cut = is_full and line.text[-1].isalpha() and not (line.is_bold or _ITEM.match(line.text))
        return is_cut and below.text[0].isdigit() and not below.is_bold
    if below.text[0].islower() and not is_ended:
        return True
    if line.words[-1].is_bold != word.is_bold and (line.is_bold or is_ended or below.is_bold):
        return False
    next_end = next((one.text for one in following if _SENTENCE_END.search(one.text)), "")
    if is_ended and (line.text.endswith("?") or next_end.endswith("?")):
        return False
    return is_full and not _is_row(line)


def _is_row(line: Line) -> bool:
    return any(after.left - before.right > 2.5 * after.size for before, after in pairwise(line.words[1:]))


def _runs(paragraph: list[Line], hyphenated: set[str]) -> Iterator[Run]:
    words = [(word, word is line.words[-1]) for line in paragraph for word in line.words]
    for at, (word, ends_line) in enumerate(words):
        text, following = (
            word.text.translate(_LIGATURES) + " ",
            words[at + 1][0] if at + 1 < len(words) else None,
        )
        if not at and _BULLET.match(text):
            yield Run("- ")
            text = text[1:]
        elif following and ends_line and re.search(r"\w- $", text):
            is_compound = (word.text + following.text).lower().strip(".,") in hyphenated
            is_broken = following.text[0].islower() and word.text[:-1].isalpha() and not is_compound
            text = text[:-2] if is_broken else text[:-1]
        elif following and at and not ends_line and following.left - word.right > 2.5 * word.size:
            text += "· "  # Between the cells of a table.
        yield Run(text, "**" if word.is_bold else "")
