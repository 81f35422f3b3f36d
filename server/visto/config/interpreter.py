"""Where Visto's JMESPath differs: sums are exact, and email addresses compare without case."""

import math
from decimal import Decimal
from typing import Any

from jmespath.functions import Functions, signature
from jmespath.visitor import Options, TreeInterpreter

from visto.i18n.emails import comparable, is_email, without_case
from visto.protocol import Json


class _Functions(Functions):
    @signature({"types": ["array-number"]})
    def _func_sum(self, numbers: list[float]) -> float:
        """In floats, 0.1 + 0.2 exceeds 0.3, and the last refund of an order would be refused."""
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


class Interpreter(TreeInterpreter):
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
