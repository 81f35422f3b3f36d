"""The one form that every document is read into: a flat list of headings and pieces of Markdown."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

_QUESTION_MARK = re.compile(r"[?？؟¿](?![\w=])|¿")


class Kind(Enum):
    HEADING = auto()
    FOLD = auto()
    """What a reader presses or looks up to find a text: an accordion's title, or a term in a list."""
    END = auto()
    """Ends the headings and folds of its depth and deeper."""
    TEXT = auto()
    """A paragraph, a list or a quotation."""
    TABLE = auto()
    CODE = auto()


@dataclass(frozen=True)
class Block:
    kind: Kind
    text: str = ""
    """Plain text for a heading or a fold, and otherwise Markdown."""
    depth: int = 0
    anchor: str | None = None
    is_marked: bool = False
    """The layout says that this heading is a question, as "Q:" or a column's name does."""
    language: str | None = None
    line: int | None = None

    @property
    def is_question(self) -> bool:
        return self.is_marked or asks(self.text)

    @property
    def is_body(self) -> bool:
        return self.kind in (Kind.TEXT, Kind.TABLE, Kind.CODE)


@dataclass(frozen=True)
class Fault:
    """Something that was left out of a document."""

    message: str
    line: int | None = None

    def within(self, name: str) -> str:
        return f"{name}:{self.line}: {self.message}" if self.line else f"{name}: {self.message}"


@dataclass
class Document:
    blocks: list[Block]
    title: str = ""
    language: str | None = None
    faults: list[Fault] = field(default_factory=list)
    headings_are_questions: bool = False
    """So it is in Markdown, where a heading needs no question mark."""


class Unreadable(Exception):
    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.fault = Fault(message, line)


def asks(text: str) -> bool:
    return bool(_QUESTION_MARK.search(text))
