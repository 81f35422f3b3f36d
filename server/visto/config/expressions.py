"""The two small languages of visto.toml: JMESPath expressions and {placeholders}."""

import re
from collections.abc import Iterator
from string import Formatter
from typing import Annotated, Any

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import AfterValidator

from visto.config.functions import Interpreter, OwnFunctions, as_json
from visto.config.values import suggest
from visto.protocol import Json

Path = tuple[str, ...]

# In these nodes only the first child reads the document. The others read the first child's result.
_CHAINS = {"subexpression", "index_expression", "projection", "filter_projection", "value_projection", "pipe"}
_OUTER_NAMES = ("idempotency_key", "params", "visitor", "contact", "facts")
_MAX_DEPTH = 100
_TAKE_A_KEY = ("map", "max_by", "min_by", "sort_by", "where")


def evaluate(
    expression: str, document: dict[str, Json], *, strict: bool = False, amounts: bool = False
) -> Json:
    """The expression's value, or None if it raises an error. The document's `now` is for `days_since`.

    With `strict`, a missing value beside < or > is an error too, so that an "or" cannot pass over it. So is
    a claim of someone who has not signed in. With `amounts`, two texts such as "9.00" and "84.90" are ordered
    as numbers. A rule about who is allowed never sets it, since there they may be postcodes or versions.
    """
    fields = dict(document)
    interpreter = Interpreter(fields.pop("now", None), strict=strict, amounts=amounts)
    try:
        return as_json(interpreter.visit(jmespath.compile(expression).parsed, fields))
    except (JMESPathError, TypeError, ValueError, ArithmeticError, RecursionError, OSError):
        return None


def is_something(value: Json) -> bool:
    """JMESPath's truth: zero is true, while empty text, lists and tables are not."""
    return value is not None and value is not False and value not in ("", [], {})


def holds(expression: str, document: dict[str, Json], *, amounts: bool = False) -> bool:
    return is_something(evaluate(expression, document, amounts=amounts))


def paths_in_expression(expression: str) -> set[Path]:
    """The fields of the document that an expression reads, such as ("visitor", "email")."""
    return set(paths_in(jmespath.compile(expression).parsed))


def fields_of(expression: str) -> list[str] | None:
    """The names in the table that an expression such as {a: x, b: y} makes. None for any other."""
    node = jmespath.compile(expression).parsed
    while node["type"] in ("subexpression", "pipe"):
        node = node["children"][-1]
    return [pair["value"] for pair in node["children"]] if node["type"] == "multi_select_dict" else None


def paths_in(node: Any) -> Iterator[Path]:
    children = node["children"]
    if node["type"] == "field":
        yield (node["value"],)
    elif node["type"] == "subexpression" and all(child["type"] == "field" for child in children):
        yield tuple(child["value"] for child in children)
    elif node["type"] in _CHAINS:
        yield from paths_in(children[0])
    elif node["type"] not in ("expref", "slice"):
        for child in children:
            yield from paths_in(child)


def nodes_in(node: Any) -> Iterator[Any]:
    if isinstance(node, dict):
        yield node
        for child in node["children"]:
            yield from nodes_in(child)


def _check_functions(tree: Any) -> None:
    known: dict[str, Any] = vars(OwnFunctions)["FUNCTION_TABLE"]
    for call in (node for node in nodes_in(tree) if node["type"] == "function_expression"):
        if (name := call["value"]) not in known:
            raise ValueError(f"JMESPath has no function {name}(). {suggest(name, known)}")
        taken, given = known[name]["signature"], len(call["children"])
        if given < len(taken) or (given > len(taken) and not taken[-1].get("variadic")):
            raise ValueError(f"{name}() takes {len(taken)} in its brackets, not {given}")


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
    _check_functions(tree)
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
