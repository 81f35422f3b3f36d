"""Joins lines that were broken only to fit a width. A chat shows every line break that stays."""

import re
from itertools import pairwise

_OWN_LINE = re.compile(
    r"\s*(?:[-*+•>|:] |\d{1,3}[.)] |[*_]*[^\W\d_]{1,12}\d{0,3}[*_]* ?:[*_]* |[QA]\d*[.)] |<|\S+$(?<![.!?)]))"
)
_ENDS_ITS_LINE = re.compile(r"(?:  |\\|>)$|^\s*(?:\*\*|__).*(?:\*\*|__)$")
_SENTENCE_END = re.compile(r"[.!?:][\"'”»)*_]{0,3}$")
_SHORTEST, _NARROWEST, _WIDEST = 30, 60, 130


def unwrapped(text: str) -> str:
    lines = text.split("\n")
    if len(lines) == 1:
        return text
    width = max(map(len, lines))
    is_prose = bool(_SENTENCE_END.search(lines[-1].rstrip()))
    joins = [_is_mid_sentence(line, below, width, is_prose) for line, below in pairwise(lines)]
    is_wrapped = any(joins)
    pieces = [lines[0]]
    for joined, (line, below) in zip(joins, pairwise(lines), strict=True):
        if joined or (is_wrapped and _ends_by_chance(line, below, width)):
            pieces[-1] = pieces[-1].rstrip()
            pieces.append(" " + below.lstrip())
        else:
            pieces.append("\n" + below)
    return "".join(pieces)


def _is_mid_sentence(line: str, below: str, width: int, is_prose: bool) -> bool:
    if not _may_join(line, below) or _SENTENCE_END.search(line.rstrip()):
        return False
    if below.lstrip(" *_[(“\"'")[:1].islower():
        return len(line) >= _SHORTEST
    return is_prose and _is_full(line, below, width)


def _ends_by_chance(line: str, below: str, width: int) -> bool:
    is_near_a_question = "?" in line[-3:] or "?" in below
    return _may_join(line, below) and _is_full(line, below, width) and not is_near_a_question


def _may_join(line: str, below: str) -> bool:
    return bool(line.strip() and below.strip()) and not (
        _ENDS_ITS_LINE.search(line) or _OWN_LINE.match(below)
    )


def _is_full(line: str, below: str, width: int) -> bool:
    return _NARROWEST <= width <= _WIDEST and len(line) + 1 + len(below.split()[0]) > width - 5
