"""Which reader a file goes to. Each library is imported only when a file needs it."""

from collections.abc import Callable
from typing import NamedTuple

from visto.knowledge.documents.blocks import Document, Unreadable
from visto.knowledge.documents.markdown import read_markdown, read_text
from visto.knowledge.documents.spreadsheets import read_csv

TEXT_MEGABYTES = 10
PACKED_MEGABYTES = 50
"""For PDF and Word, whose size is mostly pictures."""
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
"""The first that fits is taken. A guess by letters takes short Spanish for Polish, and UTF-8 for others."""


class Format(NamedTuple):
    read: Callable[[bytes], Document]
    megabytes: int


def text_of(content: bytes) -> str:
    from charset_normalizer import from_bytes

    fitting = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    found = min(fitting, key=lambda one: _ENCODINGS.index(one.encoding), default=None)
    if found is None or "\0" in str(found):
        raise Unreadable("this is not text. Save the file with the encoding UTF-8.")
    return str(found)


def _html(content: bytes) -> Document:
    from visto.knowledge.documents.html import parse
    from visto.knowledge.documents.pages import read_page

    return read_page(parse(text_of(content)))


def _pdf(content: bytes) -> Document:
    from visto.knowledge.documents.pdf import read_pdf

    return read_pdf(content)


def _word(content: bytes) -> Document:
    from visto.knowledge.documents.word import read_word

    return read_word(content)


MARKDOWN = Format(lambda content: read_markdown(text_of(content)), TEXT_MEGABYTES)
PDF = Format(_pdf, PACKED_MEGABYTES)
BY_SUFFIX = {
    **dict.fromkeys([".md", ".markdown", ".mdx"], MARKDOWN),
    ".txt": Format(lambda content: read_text(text_of(content)), TEXT_MEGABYTES),
    **dict.fromkeys([".html", ".htm"], Format(_html, TEXT_MEGABYTES)),
    **dict.fromkeys([".csv", ".tsv"], Format(lambda content: read_csv(text_of(content)), TEXT_MEGABYTES)),
    ".pdf": PDF,
    ".docx": Format(_word, PACKED_MEGABYTES),
}
