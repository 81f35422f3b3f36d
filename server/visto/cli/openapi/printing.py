"""Writes settings as TOML with comments, in the style of the manual. A document's words stay text."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from visto.cli.openapi.document import Table
from visto.protocol import Json

_WIDTH = 110


@dataclass(frozen=True)
class Variable:
    """The only way for `${NAME}` to get into what is printed."""

    name: str
    before: str = ""


def table(path: Sequence[str], settings: Table, notes: Sequence[str]) -> str:
    lines = (line for key, value in settings.items() for line in _lines((key,), value))
    return "\n".join([f"[{_key(path)}]", *lines, *(f"# {one_line(note)}" for note in notes)])


def one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _lines(path: tuple[str, ...], value: Json) -> Iterator[str]:
    line = f"{_key(path)} = {_value(value)}"
    holds_params = isinstance(value, dict) and (path == ("params",) or bool({"of", "fields"} & value.keys()))
    if isinstance(value, dict) and value and (len(line) > _WIDTH or holds_params):
        for key, item in value.items():
            yield from _lines((*path, key), item)
    else:
        yield line


def _key(path: Sequence[str]) -> str:
    return ".".join(step if re.fullmatch(r"[\w-]+", step, re.ASCII) else _quoted(step) for step in path)


def _value(value: Json) -> str:
    if isinstance(value, Variable):
        return f'"{value.before}${{{value.name}}}"'
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key([key])} = {_value(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, str):
        return _quoted(re.sub(r"\$\{[A-Za-z_][A-Za-z0-9_]*\}", r"$\g<0>", value))
    return json.dumps(value)


def _quoted(text: str) -> str:
    return json.dumps(one_line(text), ensure_ascii=False)
