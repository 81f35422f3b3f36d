"""Tells a file's kind from its content, and gives it the form in which it is stored."""

import re
import unicodedata
from dataclasses import dataclass, field

from visto.errors import Problem
from visto.i18n import Words

MAX_MEGABYTES = 10
MAX_BYTES = MAX_MEGABYTES * 1_000_000
PDF, JPEG, PNG = "application/pdf", "image/jpeg", "image/png"

_NAME_CHARS = 100
_ENDINGS = {PDF: "pdf", JPEG: "jpg", PNG: "png"}
_BEGINNINGS = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "WEBP": rb"RIFF....WEBP",
    "HEIC": rb"....ftyp(?:hei[cxms]|hev[cxms]|mif1(?!....avif|....mif1avif)|msf1)",
    "PDF": rb"(?:\xef\xbb\xbf)?\s{0,1000}%PDF-\d",
}


class TooLarge(Problem):
    status, code = 413, "too_large"


class Unsupported(Problem):
    status, code = 415, "unsupported_file"


@dataclass(frozen=True)
class Upload:
    name: str
    type: str
    content: bytes = field(repr=False)


def too_large(words: Words) -> TooLarge:
    return TooLarge(words.gettext("This file is too large. The limit is {limit} MB.", limit=MAX_MEGABYTES))


def damaged(words: Words) -> Unsupported:
    return Unsupported(words.gettext("This file is damaged or incomplete. Please try another copy."))


def clean(name: str, content: bytes, words: Words) -> Upload:
    """It may take seconds, so call it on a thread."""
    if len(content) > MAX_BYTES:
        raise too_large(words)
    kind = next((kind for kind, start in _BEGINNINGS.items() if re.match(start, content, re.DOTALL)), None)
    if not kind:
        raise Unsupported(words.gettext("Send a photo (JPEG, PNG, WebP or HEIC) or a PDF."))
    if kind != "PDF":
        from visto.chat.files.images import redraw  # Pillow would slow down every start.

        type, content = redraw(kind, content, words)
        return Upload(_named(name, type), type, content)
    if b"%%EOF" not in content:
        raise damaged(words)
    return Upload(_named(name, PDF), PDF, content)


def _named(given: str, type: str) -> str:
    """Without folders or invisible characters, and with the ending that its content has."""
    stem = re.sub(r"\.[A-Za-z]{3,4}$", "", re.split(r"[/\\]", given)[-1])[: 2 * _NAME_CHARS]
    visible = "".join(filter(str.isprintable, " ".join(unicodedata.normalize("NFC", stem).split())))
    return f"{visible[:_NAME_CHARS].strip('. ') or 'file'}.{_ENDINGS[type]}"
