"""Follows an expression through the fields that its data is known to have, and finds those it lacks."""

from typing import Any, NamedTuple

import jmespath

from visto.config.expressions import paths_in
from visto.config.values import suggest

Shape = dict[str, "Shape"] | None
"""A value's fields: none for a text or a number, and None if they are not known. A list has its items'."""

# Inside a response, these are far more often meant as the document's than as the record's own fields.
_OUTER = ("params", "facts", "visitor", "response")


class _Value(NamedTuple):
    shape: Shape = None
    name: str = "this"


class Walk:
    def __init__(self, expression: str, document: dict[str, Shape]) -> None:
        self.faults: list[str] = []
        self._top = _Value(document, "")
        self.shape = self._visit(jmespath.compile(expression).parsed, self._top).shape

    def _visit(self, node: Any, value: _Value, *, is_start: bool = True) -> _Value:
        children = [child for child in node["children"] if isinstance(child, dict)]
        match node["type"]:
            case "field":
                return self._field(value, node["value"])
            case "identity" | "current" | "index" | "slice":
                return value
            case "subexpression" | "index_expression" | "projection" | "pipe" | "flatten":
                return self._chain(node, children, value, is_start)
            case "filter_projection":
                items = self._visit(children[0], value)
                self._visit(children[2], items)
                return self._visit(children[1], items, is_start=False)
            case "value_projection":
                self._visit(children[0], value)
                return self._visit(children[1], _Value(), is_start=False)
            case "multi_select_dict":
                return _Value(
                    {pair["value"]: self._visit(pair["children"][0], value).shape for pair in children}
                )
            case "expref":
                value = _Value(name="an item")
        for child in children:
            self._visit(child, value)
        return _Value()

    def _chain(self, node: Any, children: list[Any], value: _Value, is_start: bool) -> _Value:
        if is_start and value is not self._top and value.shape is None and node["type"] == "subexpression":
            for path in paths_in(node):
                if len(path) > 1 and path[0] in _OUTER:
                    self.faults.append(
                        f'{".".join(path)}: here "{path[0]}" means a field of {value.name}. Move it out of '
                        f"the brackets, or write @.{path[0]} if there is such a field"
                    )
        for at, child in enumerate(children):
            value = self._visit(child, value, is_start=is_start and at == 0)
        return value

    def _field(self, value: _Value, name: str) -> _Value:
        path = f"{value.name}.{name}".lstrip(".")
        if value.shape is not None and name not in value.shape:
            hint = suggest(name, value.shape) if value.shape else "It has no fields."
            where = f'{value.name} has no "{name}"' if value.name else f'there is no "{name}" here'
            self.faults.append(f"{path}: {where}. {hint}")
        return _Value((value.shape or {}).get(name), path)
