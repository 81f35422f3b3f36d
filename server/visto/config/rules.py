"""The rules of `require`, and which of them say whose record it is."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated, Any

import jmespath
from pydantic import TypeAdapter, ValidatorFunctionWrapHandler, WrapValidator

from visto.config.expressions import (
    Expression,
    Path,
    Templated,
    paths_in,
    paths_in_expression,
    paths_in_template,
)
from visto.config.values import Settings, Text

REPLY = frozenset({"response", "status"})
RECORD = REPLY | {"facts"}
_AGREES = ("eq", "contains", "all_in")
_IDENTITY = {("visitor", "id"), ("visitor", "email")}


class Rule(Settings):
    that: Expression
    otherwise: Annotated[Text, Templated] | None = None

    @cached_property
    def tests(self) -> set[Path]:
        return paths_in_expression(self.that)

    @cached_property
    def quotes(self) -> set[Path]:
        return paths_in_template(self.otherwise)

    @cached_property
    def matches(self) -> set[Path]:
        """What it wants the record to agree with, such as ("visitor", "email")."""
        compared = (set(paths_in(node)) for node in _agreements(jmespath.compile(self.that).parsed))
        about_the_record = (paths for paths in compared if any(path[0] in RECORD for path in paths))
        return {path for paths in about_the_record for path in paths if path[0] not in RECORD}


def _agreements(node: Any) -> Iterator[Any]:
    if node["type"] in ("and_expression", "or_expression"):
        for child in node["children"]:
            yield from _agreements(child)
    elif node["type"] in ("comparator", "function_expression") and node["value"] in _AGREES:
        yield node


def owner_rules(rules: Sequence[Rule]) -> list[Rule]:
    """Those that match the record with the visitor. Beside an id or an address, a claim says less."""
    return [rule for rule in rules if rule.matches & _IDENTITY] or [
        rule for rule in rules if any(path[0] == "visitor" for path in rule.matches)
    ]


_EXPRESSION: TypeAdapter[str] = TypeAdapter(Expression)
_RULES = TypeAdapter(list[Rule])


def _one_or_several(given: Any, _union: ValidatorFunctionWrapHandler) -> str | list[Rule] | None:
    """Checked as a union, each fault would be reported twice, under keys that are not in the file."""
    if given is None or isinstance(given, str):
        return None if given is None else _EXPRESSION.validate_python(given)
    if not (isinstance(given, list) and given):
        raise ValueError('write an expression, or a list such as [{ that = "…", otherwise = "…" }]')
    return _RULES.validate_python([{"that": one} if isinstance(one, str) else one for one in given])


Require = Annotated[str | list[Rule] | None, WrapValidator(_one_or_several)]
