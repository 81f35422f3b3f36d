"""Word's .docx files."""

import io
import zipfile

import mammoth

from visto.knowledge.documents.blocks import Document, Unreadable
from visto.knowledge.documents.html import read_fragment

MAX_UNPACKED_MEGABYTES = 20

_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Question'] => h6:fresh
p[style-name='FAQ Question'] => h6:fresh
"""


def read_word(content: bytes) -> Document:
    try:
        _check_size(content)
        html = mammoth.convert_to_html(
            io.BytesIO(content),
            style_map=_STYLES,
            convert_image=lambda _: [],
            include_embedded_style_map=False,
        ).value
    except Unreadable:
        raise
    except Exception as error:  # zipfile, the XML parser and mammoth each raise their own types.
        message = "this is no Word file, or it is damaged or has a password. Save it again as .docx."
        raise Unreadable(message) from error
    return Document(read_fragment(html))


def _check_size(content: bytes) -> None:
    """zipfile unpacks no more than a part's stated size. Pictures are never unpacked."""
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        parts = [part for part in package.infolist() if part.filename.endswith((".xml", ".rels"))]
        others = [part for part in package.infolist() if part.file_size > 2 * part.compress_size]
    if sum(part.file_size for part in {*parts, *others}) > MAX_UNPACKED_MEGABYTES * 1_000_000:
        raise Unreadable(f"unpacked, a Word file's text is at most {MAX_UNPACKED_MEGABYTES} MB. Split it.")
