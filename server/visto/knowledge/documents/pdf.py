"""PDF. It has only letters and their places, so headings and paragraphs are told from sizes and gaps."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, takewhile

from visto.knowledge.documents.blocks import Block, Document, Fault, Kind, Unreadable
from visto.knowledge.documents.inline import Run, markdown_of, one_line
from visto.knowledge.documents.pdf_lines import Line, pages_of

_MARGIN = 0.1
_PAGE_NUMBER = re.compile(r"\W*(?:(?:page|página|pagina|seite|p) ?\W?)?0(?: ?(?:/|of|de|von|sur|di) ?0)?\W*")
_BULLET = re.compile(r"[•◦▪■●‣·\x7f\x95\ue000-\uf8ff]")
_ITEM = re.compile(rf"{_BULLET.pattern}|[-–] |\(?(?:\d{{1,2}}|[a-z])[.)] |[QAFPRD]\d* ?: ")
_SENTENCE_END = re.compile(r"[.!?:][\"'”»)]?$")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def read_pdf(content: bytes) -> Document:
    pages = pages_of(content)
    if not any(pages):
        raise Unreadable("this PDF has no text, only pictures. Run text recognition (OCR) on it.")
    lines = [line for line in _without_margins(pages) if not _is_in_contents(line, len(pages))]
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


def _without_margins(pages: list[list[Line]]) -> list[Line]:
    """Take out page numbers, and the headers and footers that come again on other pages."""
    margins = [{id(line): _pattern(line) for line in _in_margins(page)} for page in pages]
    counts = Counter(pattern for found in margins for pattern in {*found.values()})
    return [
        line
        for page, found in zip(pages, margins, strict=True)
        for line in page
        if not (pattern := found.get(id(line)))
        or not (_PAGE_NUMBER.fullmatch(pattern) or counts[pattern] >= max(2, len(pages) / 3))
    ]


def _in_margins(page: list[Line]) -> Iterator[Line]:
    """The lines at the top and at the bottom that a gap sets apart from the rest."""
    upwards = sorted(page, key=lambda line: line.height)
    for lines in (upwards, upwards[::-1]):
        outer = [*takewhile(lambda line: not _MARGIN < line.height < 1 - _MARGIN, lines)]
        steps = (abs(_step(line, inner)) for line, inner in pairwise(lines[: len(outer) + 1]))
        yield from outer[: max((at for at, step in enumerate(steps, 1) if step > 2), default=0)]


def _pattern(line: Line) -> str:
    text = line.text.lower()
    return re.sub(r"\d+", "0", text) if not re.search(r"[^\W\d]", text) or _counts_pages(line) else text


def _counts_pages(line: Line) -> bool:
    return not line.text.endswith("?") and str(line.page) in re.findall(r"\d+", line.text)


def _paragraphs(lines: list[Line]) -> Iterator[list[Line]]:
    steps = Counter(
        round(_step(line, below), 1) for line, below in pairwise(lines) if below.text[0].islower()
    )
    usual = next((step for step, _ in steps.most_common() if 0.8 < step < 2.5), 1.3)
    edges: dict[tuple[int, int], float] = {}
    for line in lines:
        edges[_column(line)] = max(edges.get(_column(line), 0), line.words[-1].right)
    paragraph: list[Line] = []
    for line in lines:
        if paragraph and not _continues(paragraph[-1], line, usual, edges[_column(paragraph[-1])]):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def _column(line: Line) -> tuple[int, int]:
    return line.page, round(line.words[0].left / 100)


def _step(line: Line, below: Line) -> float:
    return (line.words[0].base - below.words[0].base) / (line.size or 1)


def _continues(line: Line, below: Line, usual_step: float, edge: float) -> bool:
    if abs(line.size - below.size) > 0.5 or (_ITEM.match(below.text) and not _is_cut(line, below, edge)):
        return False
    is_ended, step = bool(_SENTENCE_END.search(line.text)), _step(line, below)
    if below.text[0].islower() and not is_ended:
        return True
    if line.words[-1].is_bold != below.words[0].is_bold and (line.is_bold or is_ended or below.is_bold):
        return False
    if below.page != line.page or step < 0:
        return not is_ended and _is_full(line, below, edge)
    is_near_a_question = is_ended and (line.text.endswith("?") or below.text.endswith("?"))
    is_close = step < 1.25 * usual_step and not is_near_a_question and not _is_row(line)
    return is_close and (
        _is_full(line, below, edge) or (line.is_bold and below.text.endswith("?") and len(line.text) > 30)
    )


def _is_cut(line: Line, below: Line, edge: float) -> bool:
    """A number that ends a sentence can come to stand at the start of a line."""
    return (
        below.text[0].isdigit()
        and line.text[-1].isalpha()
        and not _ITEM.match(line.text)
        and _is_full(line, below, edge)
        and not line.is_bold
    )


def _is_full(line: Line, below: Line, edge: float) -> bool:
    word = below.words[0]
    return len(line.text) > 25 and line.words[-1].right + word.right - word.left + 2 * line.size > edge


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
            text += "" if text.endswith("? ") else "· "  # Between the cells of a table.
        yield Run(text, "**" if word.is_bold else "")
