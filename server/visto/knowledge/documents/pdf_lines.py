"""The lines of a PDF's pages, in the order in which they are read."""

import ctypes
import math
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from threading import Lock
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from visto.knowledge.documents.blocks import Unreadable

MAX_PAGES = 500

_HYPHEN = "\x02"
"""What PDFium makes of a hyphen that ends a line."""
_WORD = re.compile(r"[^\s\x02]+\x02?")
_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx", re.I)
_one_at_a_time = Lock()  # PDFium is not safe for threads.


class Word(NamedTuple):
    text: str
    left: float
    right: float
    base: float
    size: float
    is_bold: bool


@dataclass(frozen=True)
class Line:
    words: list[Word]
    page: int
    height: float
    """How far up the page it is, from 0 to 1."""

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def size(self) -> float:
        return max(self.words, key=lambda word: len(word.text)).size

    @property
    def right(self) -> float:
        return self.words[-1].right

    def step_to(self, below: "Line") -> float:
        """How far down it is, in sizes of the font."""
        return (self.words[0].base - below.words[0].base) / (self.size or 1)

    @property
    def is_bold(self) -> bool:
        return all(word.is_bold for word in self.words if any(map(str.isalpha, word.text)))


def pages_of(content: bytes) -> list[list[Line]]:
    with _one_at_a_time:
        try:
            with closing(pdfium.PdfDocument(content)) as pdf:
                if len(pdf) > MAX_PAGES:
                    raise Unreadable(
                        f"a PDF has at most {MAX_PAGES} pages, and this has {len(pdf):,}. Split it."
                    )
                return [_lines(pdf, number) for number in range(len(pdf))]
        except pdfium.PdfiumError:
            raise Unreadable("this is no PDF, or it is damaged or has a password. Save it again.") from None


def _lines(pdf: pdfium.PdfDocument, number: int) -> list[Line]:
    with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
        rows: list[list[Word]] = []
        for word in _words(text):
            last = rows[-1][-1] if rows else None
            if (
                last
                and abs(word.base - last.base) < 0.5 * max(word.size, last.size)
                and word.left > last.left
            ):
                rows[-1].append(word)
            else:
                rows.append([word])
        width, height = page.get_size()
    cells = (cell for row in _by_column(rows, width) for cell in _cells(row))
    return [Line(words, number + 1, words[0].base / (height or 1)) for words in cells]


def _cells(row: list[Word]) -> list[list[Word]]:
    """A table may have a question on the left, and its answer on the right."""
    for at, (before, after) in enumerate(pairwise(row), 1):
        if before.text.endswith("?") and after.left - before.right > after.size:
            return [row[:at], row[at:]]
    return [row]


def _words(page: pdfium.PdfTextPage) -> Iterator[Word]:
    handle = page.raw
    codes = (raw.FPDFText_GetUnicode(handle, at) for at in range(page.count_chars()))
    text = "".join(chr(code) if code <= 0x10FFFF else " " for code in codes).replace("\ufffe", _HYPHEN)
    matrix, font, x, y = (
        raw.FS_MATRIX(),
        ctypes.create_string_buffer(128),
        ctypes.c_double(),
        ctypes.c_double(),
    )
    for word in _WORD.finditer(text):
        at = word.start()
        raw.FPDFText_GetMatrix(handle, at, matrix)
        raw.FPDFText_GetFontInfo(handle, at, font, len(font), None)
        raw.FPDFText_GetCharOrigin(handle, at, x, y)
        size = round(raw.FPDFText_GetFontSize(handle, at) * math.hypot(matrix.c, matrix.d), 1)
        right = page.get_charbox(word.end() - 1)[2]
        letters = word[0].replace(_HYPHEN, "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        yield Word(letters, x.value, right, y.value, size, bool(_BOLD.search(font.value)))


def _by_column(rows: list[list[Word]], width: float) -> list[list[Word]]:
    """Most programs write one column after the other. This is for those that write across both."""
    gaps = [
        (row, after)
        for row in rows
        for before, after in pairwise(row)
        if after.left - before.right > after.size and 0.4 < after.left / width < 0.65
    ]
    prose = [after.left for row, after in gaps if row.index(after) > 3 and len(row) - row.index(after) > 3]
    if len(prose) < max(2, len(gaps) / 3) or sum(
        row[row.index(after) - 1].text.endswith("?") for row, after in gaps
    ) > 0.6 * len(gaps):
        return rows
    edge = min(prose) - 2
    ordered: list[list[Word]] = []
    right: list[list[Word]] = []
    for row in rows:
        own, other = [word for word in row if word.left < edge], [word for word in row if word.left >= edge]
        if own and (own[-1].right > edge or (other and other[0].left - own[-1].right < own[-1].size)):
            ordered += [*right, row]  # It spans both columns.
            right = []
        else:
            ordered += [own] if own else []
            right += [other] if other else []
    return ordered + right
