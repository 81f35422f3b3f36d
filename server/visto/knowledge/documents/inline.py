"""Between plain text and the Markdown of one paragraph."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote, urljoin

from markdown_it import MarkdownIt

from visto.chat import as_written
from visto.i18n.spelling import normalized

LONGEST_EMPHASIS = 400
"""Longer emphasis is dropped, so that a passage never has to end inside it."""

_UNSEEN = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\ufffe\uffff\ud800-\udfff]")
_SPECIAL = re.compile(r"[\\*`\[\]]|(?<![^\W_])_|_(?![^\W_])|~(?=~)|&(?=#?\w{1,32};)|<(?=[\w/!])")
_STARTS_A_BLOCK = re.compile(r"^(?=#{1,6}(?: |$)|>|[-=][-= ]*$)", re.M)
_SPACES = re.compile(r"[ \t\r\f\v]+")
_LINKABLE = re.compile(r"https?://|mailto:|tel:|/(?![/\\])", re.I)
_MAY_PRECEDE, _MAY_FOLLOW = " \n\xa0(“„«¿¡\"'", " \n\xa0\u202f.,;:!?)”“»\"'"
_parser = MarkdownIt("commonmark").enable("strikethrough").use(as_written.everywhere)


class Run(NamedTuple):
    """Text in one style. A line feed in it is a line break."""

    text: str
    emphasis: str = ""
    """The signs to put around it."""
    link: str | None = None
    is_code: bool = False


def cleaned(text: str) -> str:
    return normalized("NFC", _UNSEEN.sub("", text))


def one_line(text: str) -> str:
    return " ".join(cleaned(text).split())


def plain(markdown: str) -> str:
    if re.search(r"[*_`\[<&\\~]", markdown):
        parts = _parser.parseInline(markdown)[0].children or []
        markdown = "".join(
            " " if part.type.endswith("break") else part.content
            for part in parts
            if part.type in ("text", "code_inline", "softbreak", "hardbreak")
        )
    return one_line(markdown)


def escaped(text: str) -> str:
    """Only what Markdown would act on, since a model and the team read this too."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def address(href: str, base: str | None) -> str | None:
    """Where a link leads, if a visitor could follow it from a chat."""
    try:
        href = urljoin(base or "", href.strip())
    except ValueError:
        return None
    return quote(cleaned(href), safe="/:?#@!$&'*+,;=%~") if _LINKABLE.match(href) else None


def markdown_of(runs: Iterable[Run]) -> str:
    groups = [(signs, "".join(_linked(same))) for signs, same in groupby(runs, lambda run: run.emphasis)]
    pieces: list[str] = []
    for at, (signs, text) in enumerate(groups):
        before, after = pieces[-1][-1:] if at else "", groups[at + 1][1][:1] if at + 1 < len(groups) else ""
        pieces.append(_emphasised(text, signs, before, after) if signs else text)
    lines = (line.strip() for line in _SPACES.sub(" ", "".join(pieces)).split("\n"))
    return _STARTS_A_BLOCK.sub(r"\\", "\n".join(lines).strip())


def _linked(runs: Iterable[Run]) -> Iterator[str]:
    for (link, is_code), same in groupby(runs, lambda run: (run.link, run.is_code)):
        text = cleaned("".join(run.text for run in same))
        before, core, after = _trimmed(text)
        if core and link:
            yield f"{before}[{escaped(one_line(core))}]({link}){after}"
        elif core and is_code and "`" not in core:
            yield f"{before}`{one_line(core)}`{after}"
        else:
            yield escaped(text)


def _emphasised(text: str, signs: str, before: str, after: str) -> str:
    """Inside a word, the signs would show."""
    if text.endswith(("?", ":")) and after not in _MAY_FOLLOW:
        text += " "
    fits = (text[:1].isspace() or before in _MAY_PRECEDE) and (text[-1:].isspace() or after in _MAY_FOLLOW)
    if not fits or len(text) > LONGEST_EMPHASIS:
        return text
    lines = map(_trimmed, text.split("\n"))
    return "\n".join(f"{start}{signs}{core}{signs}{end}" if core else start for start, core, end in lines)


def _trimmed(text: str) -> tuple[str, str, str]:
    core = text.strip()
    start = len(text) - len(text.lstrip())
    return text[:start], core, text[start + len(core) :]
