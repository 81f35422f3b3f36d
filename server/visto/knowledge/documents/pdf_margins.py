"""Takes the headers and footers out of a PDF's pages."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, takewhile
from statistics import median

from visto.knowledge.documents.pdf_lines import Line

_MARGIN = 0.1
_PAGE_NUMBER = re.compile(r"\W*(?:(?:page|página|pagina|seite|p) ?\W?)?0(?: ?(?:/|of|de|von|sur|di) ?0)?\W*")


def without_margins(pages: list[list[Line]]) -> list[Line]:
    """Take out page numbers, and the headers and footers that come again on other pages."""
    margins = [{id(line): _pattern(line) for line in _in_margins(page)} for page in pages]
    counts = Counter(pattern for found in margins for pattern in {*found.values()})
    return [
        line
        for page, found in zip(pages, margins, strict=True)
        for line in page
        if not (pattern := found.get(id(line)))
        or not (counts[pattern] >= max(2, len(pages) / 3) or _is_no_text(line, page, len(pages)))
    ]


def _is_no_text(line: Line, page: list[Line], pages: int) -> bool:
    """What shows on a single page: its number, or small print above the text."""
    is_small_print = line.height > 0.5 and line.size < 0.9 * median(other.size for other in page)
    has_number = _PAGE_NUMBER.fullmatch(_pattern(line)) or line.text.endswith(f" {line.page}/{pages}")
    return bool(has_number) or is_small_print


def _in_margins(page: list[Line]) -> Iterator[Line]:
    """The lines at the top and at the bottom that a gap sets apart from the rest."""
    upwards = sorted(page, key=lambda line: line.height)
    for lines in (upwards, upwards[::-1]):
        outer = [*takewhile(lambda line: not _MARGIN < line.height < 1 - _MARGIN, lines)]
        steps = (abs(line.step_to(inner)) for line, inner in pairwise(lines[: len(outer) + 1]))
        yield from outer[: max((at for at, step in enumerate(steps, 1) if step > 2), default=0)]


def _pattern(line: Line) -> str:
    text = line.text.lower()
    return re.sub(r"\d+", "0", text) if not re.search(r"[^\W\d]", text) or _counts_pages(line) else text


def _counts_pages(line: Line) -> bool:
    return not line.text.endswith("?") and str(line.page) in re.findall(r"\d+", line.text)
