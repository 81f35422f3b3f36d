"""Cuts a long text into pieces that a chat can quote, each of them whole Markdown."""

import re
from collections.abc import Iterable, Iterator

from visto.knowledge.documents.blocks import Block, Kind

SIZE = 900
"""In characters."""

_WORD = re.compile(
    r"(?:\\.|\[[^\[\]]{0,500}\]\([^()\s]{0,2000}\)|`[^`\n]{1,400}`|(\*\*?|~~)[^\s*~][^*~]{0,400}\1|\S){1,2000}\s*"
)
_SENTENCE_END = re.compile(r"[^\d\s]{2}[.!?][\"'”»)*]*\s+$|[。！？]\s*$|\n\s*$")
_ITEM = re.compile(r"^(?=[-*+] |\d+[.)] )", re.M)


def cut(blocks: Iterable[Block], size: int = SIZE) -> list[str]:
    pieces = (piece + "\n\n" for block in blocks for piece in _pieces(block, size))
    return [*_packed(pieces, size + 2)]


def _pieces(block: Block, size: int) -> Iterable[str]:
    if len(block.text) <= size:
        return [block.text]
    lines = block.text.splitlines(keepends=True)
    if block.kind is Kind.TABLE:
        header = "".join(lines[:2])
        return [header + rows for rows in _packed(lines[2:], max(size - len(header), len(header)))] or [
            header
        ]
    if block.kind is Kind.CODE:
        if not lines[0].lstrip().startswith(("```", "~~~")):
            return _packed(lines, size)
        fence = re.sub(r"[^`~]", "", lines[0])
        end = -1 if lines[-1].strip().startswith(fence) else None
        return (f"{lines[0]}{code}\n{fence}" for code in _packed(lines[1:end], size))
    parts = (part for item in _ITEM.split(block.text) for part in _parts(item, size))
    return _packed(parts, size)


def _parts(text: str, size: int) -> Iterator[str]:
    """The text if it fits, or else its sentences, or else their words."""
    if len(text) <= size:
        yield text
        return
    words: list[str] = []
    for word in _WORD.finditer(text):
        words.append(word[0])
        if _SENTENCE_END.search(word[0][-20:]) or word.end() == len(text):
            sentence = "".join(words)
            yield from [sentence] if len(sentence) <= size else words
            words = []


def _packed(parts: Iterable[str], size: int) -> Iterator[str]:
    text = ""
    for part in parts:
        introduces = text.rstrip().endswith(":") and len(text) < size // 3
        if text.strip() and len(text) + len(part) > size and not introduces:
            yield text.rstrip()
            text = ""
        text += part
    if text.strip():
        yield text.rstrip()
