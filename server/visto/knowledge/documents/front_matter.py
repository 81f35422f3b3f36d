"""The settings at the top of a Markdown file, which may hold its title or its questions."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field

from visto.knowledge.documents.blocks import Fault

_LONGEST = 200_000
_START = re.compile(r"\s*(---|\+\+\+)[ \t]*\n")
_SETTING = re.compile(r"[\w\"'-]+ ?[:=]|\[\[?\w")


@dataclass
class FrontMatter:
    title: str = ""
    question: str = ""
    """The question that the rest of the file answers."""
    answers: list[tuple[str, str]] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)


def split(text: str) -> tuple[FrontMatter, str]:
    """The rest keeps its line numbers."""
    if start := _START.match(text):
        closing = re.compile(rf"^(?:{re.escape(start[1])}|\.\.\.)[ \t]*$", re.M)
        if (end := closing.search(text, start.end())) and _are_settings(
            top := text[start.end() : end.start()]
        ):
            return _read(top, start[1]), "\n" * text.count("\n", 0, end.end()) + text[end.end() :]
    return FrontMatter(), text


def _are_settings(text: str) -> bool:
    first = next((line for line in text.split("\n") if line.strip() and not line.startswith("# ")), None)
    return not text.strip() if first is None else bool(_SETTING.match(first))


def _read(text: str, fence: str) -> FrontMatter:
    import yaml

    if len(text) > _LONGEST:
        return FrontMatter(faults=[Fault(f"front matter over {_LONGEST:,} characters is left out.", 1)])
    try:
        settings = tomllib.loads(text) if fence == "+++" else yaml.load(text, yaml.BaseLoader)
    except (tomllib.TOMLDecodeError, yaml.YAMLError, RecursionError):
        return FrontMatter(faults=[Fault("the front matter is not valid, and is left out.", 1)])
    answers = [*_answers(settings, set())]
    question = "" if _text(settings, "answer") else _text(settings, "question")
    return FrontMatter(_text(settings, "title"), question, answers)


def _answers(value: object, seen: set[int]) -> Iterator[tuple[str, str]]:
    if id(value) in seen or not isinstance(value, dict | list):  # YAML's aliases can repeat without end.
        return
    seen.add(id(value))
    if (question := _text(value, "question", "q")) and (answer := _text(value, "answer", "a")):
        yield question, answer
    for inner in value.values() if isinstance(value, dict) else value:
        yield from _answers(inner, seen)


def _text(settings: object, *keys: str) -> str:
    values = [settings.get(key) for key in keys] if isinstance(settings, dict) else []
    return next((value for value in values if isinstance(value, str)), "")
