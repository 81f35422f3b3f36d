"""The two small languages of visto.toml: JMESPath expressions and {placeholders}."""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from string import Formatter
from typing import Annotated, Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions, signature
from jmespath.visitor import Options, TreeInterpreter
from pydantic import AfterValidator

from visto.i18n.spelling import comparable, is_email, without_case
from visto.protocol import Json

Path = tuple[str, ...]

# In these nodes only the first child reads the document. The others read the first child's result.
_CHAINS = {"subexpression", "index_expression", "projection", "filter_projection", "value_projection", "pipe"}
_OUTER_NAMES = ("idempotency_key", "params", "visitor", "contact", "facts")
_MAX_DEPTH = 100
_TAKE_A_KEY = ("map", "max_by", "min_by", "sort_by")


class _Functions(Functions):
    @signature({"types": ["array-number"]})
    def _func_sum(self, numbers: list[float]) -> float:
        """Sum exactly. In floats, 0.1 + 0.2 exceeds 0.3, and an order's last refund would be refused."""
        exact = sum(Decimal(str(number)) for number in numbers)
        return int(exact) if exact == int(exact) else float(exact)

    @signature({"types": []})
    def _func_to_number(self, value: Json) -> float | None:
        """Python reads "NaN" and "1e999" as numbers, which JSON cannot hold."""
        number: float | None = super()._func_to_number(value)  # type: ignore[misc]
        return None if isinstance(number, float) and not math.isfinite(number) else number

    @signature({"types": ["array", "string"]}, {"types": []})
    def _func_contains(self, subject: Json, search: Json) -> bool:
        if isinstance(subject, list):
            return comparable(search) in comparable(subject)
        subject, search = _texts(subject, search)
        return search in subject

    @signature({"types": ["string"]}, {"types": ["string"]})
    def _func_starts_with(self, subject: str, start: str) -> bool:
        subject, start = _texts(subject, start)
        return subject.startswith(start)

    @signature({"types": ["string"]}, {"types": ["string"]})
    def _func_ends_with(self, subject: str, end: str) -> bool:
        subject, end = _texts(subject, end)
        return subject.endswith(end)


class _Interpreter(TreeInterpreter):
    """JMESPath with exact sums, and with email addresses compared without case."""

    def __init__(self) -> None:
        super().__init__(Options(custom_functions=_Functions()))

    def visit_comparator(self, node: Any, value: Json) -> Json:
        if node["value"] not in ("eq", "ne"):
            return super().visit_comparator(node, value)
        left, right = (comparable(self.visit(child, value)) for child in node["children"])
        return self.COMPARATOR_FUNC[node["value"]](left, right)


def _texts(subject: str, part: str) -> tuple[str, str]:
    if isinstance(part, str) and (is_email(subject) or is_email(part)):
        return without_case(subject), without_case(part)
    return subject, part


def evaluate(expression: str, document: dict[str, Json]) -> Json:
    """The expression's value, or None if it raises an error."""
    try:
        return _Interpreter().visit(jmespath.compile(expression).parsed, document)
    except (JMESPathError, TypeError, ValueError, ArithmeticError, RecursionError):
        return None


def is_something(value: Json) -> bool:
    """JMESPath's truth: zero is true, while empty text, lists and tables are not."""
    return value is not None and value is not False and value not in ("", [], {})


def holds(expression: str, document: dict[str, Json]) -> bool:
    return is_something(evaluate(expression, document))


def paths_in_expression(expression: str) -> set[Path]:
    """The fields of the document that an expression reads, such as ("visitor", "email")."""
    return set(_paths(jmespath.compile(expression).parsed))


def fields_of(expression: str) -> list[str] | None:
    """The names in the table that an expression such as {a: x, b: y} makes. None for any other."""
    node = jmespath.compile(expression).parsed
    while node["type"] in ("subexpression", "pipe"):
        node = node["children"][-1]
    return [pair["value"] for pair in node["children"]] if node["type"] == "multi_select_dict" else None


def _paths(node: Any) -> Iterator[Path]:
    children = node["children"]
    if node["type"] == "field":
        yield (node["value"],)
    elif node["type"] == "subexpression" and all(child["type"] == "field" for child in children):
        yield tuple(child["value"] for child in children)
    elif node["type"] in _CHAINS:
        yield from _paths(children[0])
    elif node["type"] not in ("expref", "slice"):
        for child in children:
            yield from _paths(child)


def _functions(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        if node["type"] == "function_expression":
            yield node["value"]
        for child in node["children"]:
            yield from _functions(child)


def _out_of_reach(node: Any, *, in_filter: bool = False) -> Iterator[str]:
    """Find the document's names inside [?…]. There they are null, and so equal any missing field."""
    if not isinstance(node, dict):
        return
    children = node["children"]
    if node["type"] == "field" and in_filter and node["value"] in _OUTER_NAMES:
        yield node["value"]
    if node["type"] == "comparator" and any(child["type"] == "literal" for child in children):
        return
    for at, child in enumerate(children):
        is_condition = node["type"] == "filter_projection" and at == 2
        goes_on = node["type"] in _CHAINS and at > 0
        yield from _out_of_reach(child, in_filter=is_condition or (in_filter and not goes_on))


def _looks_into_a_negation(node: Any) -> bool:
    """JMESPath reads !a.b as (!a).b, which is always null."""
    if not isinstance(node, dict):
        return False
    children = node["children"]
    if node["type"] in _CHAINS - {"pipe"} and children[0]["type"] == "not_expression":
        return True
    return any(map(_looks_into_a_negation, children))


def _depth(node: Any) -> int:
    return 1 + max(map(_depth, node["children"]), default=0) if isinstance(node, dict) else 0


def _has_a_stray_key(node: Any) -> bool:
    """Anywhere but in sort_by(items, &key) and its like, &key gives something that is not JSON."""
    children = [child for child in node["children"] if isinstance(child, dict)]
    takes_one = node["type"] == "function_expression" and node["value"] in _TAKE_A_KEY
    return any((child["type"] == "expref" and not takes_one) or _has_a_stray_key(child) for child in children)


def _expression(text: str) -> str:
    try:
        tree = jmespath.compile(text).parsed
        if _depth(tree) > _MAX_DEPTH:
            raise RecursionError
    except RecursionError:
        raise ValueError(
            f"nested more than {_MAX_DEPTH} deep. Write a list as contains(`[…]`, value)"
        ) from None
    except JMESPathError as error:
        cause = str(error).splitlines()[0].rstrip(":")
        raise ValueError(f"not JMESPath ({cause}). Write text as 'text' and numbers as `12`") from None
    for name in _functions(tree):
        if not hasattr(Functions, f"_func_{name}"):
            raise ValueError(f"JMESPath has no function {name}()")
    if tree["type"] == "expref" or _has_a_stray_key(tree):
        raise ValueError(f'a single "&" is only for {", ".join(_TAKE_A_KEY)}. For "and", write &&')
    if _looks_into_a_negation(tree):
        raise ValueError("in JMESPath, !a.b is never true. Write !(a.b)")
    for name in _out_of_reach(tree):
        raise ValueError(
            f'within [?…], "{name}" means a field of the item. Write contains(items[].field, {name}) instead'
        )
    return text


def pieces(template: str) -> list[str | Path]:
    """A template as its literal texts and its placeholders, in order."""
    found: list[str | Path] = []
    try:
        for literal, name, spec, conversion in Formatter().parse(template):
            if literal:
                found.append(literal)
            if name is not None:
                if spec or conversion or not re.fullmatch(r"[\w-]+(\.[\w-]+)*", name):
                    raise ValueError
                found.append(tuple(name.split(".")))
    except ValueError:
        raise ValueError("write a placeholder as {name} or {name.field}, and braces as {{ and }}") from None
    return found


def paths_in_template(template: Json) -> set[Path]:
    """The placeholders of a string, or of every string in a table or list."""
    if isinstance(template, str):
        return {piece for piece in pieces(template) if isinstance(piece, tuple)}
    values = (
        template.values() if isinstance(template, dict) else template if isinstance(template, list) else ()
    )
    return {path for value in values for path in paths_in_template(value)}


def look_up(document: Json, path: Path) -> Json:
    for step in path:
        if isinstance(document, list) and step.isdecimal() and int(step) < len(document):
            document = document[int(step)]
        else:
            document = document.get(step) if isinstance(document, dict) else None
    return document


def _template(template: Json) -> Json:
    paths_in_template(template)
    return template


Expression = Annotated[str, AfterValidator(_expression)]
Templated = AfterValidator(_template)
