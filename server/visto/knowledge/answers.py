"""What an agent knows, whichever document it was read from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Answer:
    questions: tuple[str, ...]
    """For a passage, its heading."""
    text: str
    """Markdown."""
    language: str | None
    is_passage: bool = False
    """Text under a heading, rather than a question with its answer."""
    context: str = ""
    """For a passage, the document's title and the headings above its own."""
    url: str | None = None
    """The page that it came from, with the heading's anchor if the page has one."""
    file: str | None = None
    """The name of the file that it came from, never its path."""
    id: str = field(default="", compare=False)
    """It gets one when it joins an agent's index."""
    is_saved: bool = False
    """It was written in the inbox."""

    @property
    def title(self) -> str:
        """A heading such as "Costs" says little without the one above it."""
        above = self.context.rpartition(" › ")[2] if self.is_passage else ""
        return f"{above} › {self.questions[0]}" if above else self.questions[0]

    def source(self, title: str) -> dict[str, str]:
        """As a message names it. A Markdown file is written for the agent, so its name would tell nothing."""
        if self.url:
            return {"title": title, "url": self.url}
        is_document = self.file and (self.is_passage or not self.file.lower().endswith((".md", ".markdown")))
        return {"title": title, "file": self.file} if self.file and is_document else {"title": title}


@dataclass(frozen=True)
class Source:
    """A file, and what it gave."""

    name: str
    """Its path, as `knowledge` leads to it."""
    answers: tuple[Answer, ...] = ()
    faults: tuple[str, ...] = ()
    """What was left out, and why. Each starts with the name, and the line if there is one."""
    is_error: bool = False
    """It could not be read, and the agent should not run without it."""
    stamp: tuple[int, ...] = field(default=(), compare=False)
    """Differs once the file has changed. Empty if it could not be read."""


Files = Mapping[str, Sequence[Source]]
"""What each agent's files gave."""
