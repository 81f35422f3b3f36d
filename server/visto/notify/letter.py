"""What a notification says, before it is laid out as a mail or a Slack message."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from visto.i18n import Words

Row = tuple[str, str]

# Line breaks, other controls, and the marks that would turn around the text which follows them.
_UNRULY = re.compile(r"[\x00-\x20\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


class Link(NamedTuple):
    label: str
    url: str


@dataclass(frozen=True)
class Letter:
    words: Words
    subject: str
    heading: str
    lines: Sequence[str]
    warnings: Sequence[str] = ()
    data: Sequence[Row] = ()
    context: Sequence[Row] = ()
    link: Link | None = None
    footer: str | None = None
    stop: Link | None = None

    def pair(self, label: str, value: str) -> str:
        return self.words.gettext("{label}: {value}", label=label, value=value)


def one_line(text: str, limit: int) -> str:
    """Someone's words, unable to pass for a line of Visto's own."""
    text = _UNRULY.sub(" ", text).strip()
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
