"""Runs JMESPath with Visto's functions. Numbers are exact, and email addresses compare without case."""

import math
import re
from datetime import UTC, datetime
from fractions import Fraction
from typing import Any

from jmespath.functions import Functions, signature
from jmespath.visitor import Options, TreeInterpreter

from visto.i18n.spelling import comparable, is_email, without_case
from visto.protocol import Json

# Many APIs write an amount as "84.90". With a leading zero it is a code, such as a postcode.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,30})(\.[0-9]{1,30})?")
_ARITHMETIC = ("sum", "avg", "subtract", "multiply", "divide")


def is_number(value: Json) -> bool:
    return type(value) in (int, float, Fraction) or (
        isinstance(value, str) and bool(_NUMBER.fullmatch(value))
    )


def exact(value: Json) -> Fraction:
    """As it is written. In floats, 0.1 + 0.2 exceeds 0.3, and an order's last refund would be refused."""
    if not is_number(value):
        raise TypeError("not a number")
    return Fraction(str(value))


def as_json(value: Any) -> Json:
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 and abs(value) < 2**63 else float(value)
    if isinstance(value, dict):
        return {name: as_json(item) for name, item in value.items()}
    return [*map(as_json, value)] if isinstance(value, list) else value


def moment_of(value: Json) -> datetime:
    """From ISO 8601, in UTC unless it names a zone, or from Unix seconds."""
    if is_number(value):
        return datetime.fromtimestamp(float(value), UTC)
    at = datetime.fromisoformat(value)
    return at if at.tzinfo else at.replace(tzinfo=UTC)


def _are_equal(left: Json, right: Json) -> bool:
    if is_number(left) and is_number(right) and not (isinstance(left, str) and isinstance(right, str)):
        return exact(left) == exact(right)
    return bool(TreeInterpreter.COMPARATOR_FUNC["eq"](comparable(as_json(left)), comparable(as_json(right))))


def _texts(subject: str, part: str) -> tuple[str, str]:
    if isinstance(part, str) and (is_email(subject) or is_email(part)):
        return without_case(subject), without_case(part)
    return subject, part


class OwnFunctions(Functions):
    def __init__(self, now: datetime | None) -> None:
        self._now = now

    def call_function(self, function_name: str, resolved_args: Any) -> Any:
        """Only arithmetic passes fractions on, so that a third of an amount, times three, is that amount."""
        arguments = resolved_args if function_name in _ARITHMETIC else as_json(resolved_args)
        return super().call_function(function_name, arguments)

    @signature({"types": ["array"]})
    def _func_sum(self, numbers: list[Json]) -> Fraction:
        return sum(map(exact, numbers), Fraction())

    @signature({"types": ["array"]})
    def _func_avg(self, numbers: list[Json]) -> Fraction | None:
        return sum(map(exact, numbers), Fraction()) / len(numbers) if numbers else None

    @signature({"types": ["array-number", "array-string"]})
    def _func_max(self, items: list[Json]) -> Json:
        return max(items, key=exact if all(map(is_number, items)) else str, default=None)

    @signature({"types": ["array-number", "array-string"]})
    def _func_min(self, items: list[Json]) -> Json:
        return min(items, key=exact if all(map(is_number, items)) else str, default=None)

    @signature({"types": []}, {"types": []})
    def _func_subtract(self, left: Json, right: Json) -> Fraction:
        return exact(left) - exact(right)

    @signature({"types": []}, {"types": []})
    def _func_multiply(self, left: Json, right: Json) -> Fraction:
        return exact(left) * exact(right)

    @signature({"types": []}, {"types": []})
    def _func_divide(self, left: Json, right: Json) -> Fraction:
        return exact(left) / exact(right)

    @signature({"types": ["string", "number"]})
    def _func_days_since(self, then: Json) -> int:
        if not self._now:
            raise ValueError("the time is not known here")
        return (self._now - moment_of(then)).days

    @signature({"types": ["string", "number"]})
    def _func_date_of(self, time: Json) -> str:
        return moment_of(time).date().isoformat()

    @signature({"types": ["array"]}, {"types": ["expref"]}, {"types": []})
    def _func_where(self, items: list[Json], key: Any, wanted: Json) -> list[Json]:
        """A missing value matches nothing, or a visitor without an address would own such records."""
        if wanted is None:
            return []
        return [item for item in items if _are_equal(key.visit(key.expression, item), wanted)]

    @signature({"types": ["string"]})
    def _func_lower(self, text: str) -> str:
        return without_case(text)

    @signature({"types": ["array"]}, {"types": ["array"]})
    def _func_all_in(self, items: list[Json], among: list[Json]) -> bool:
        return all(any(_are_equal(item, other) for other in among) for item in items)

    @signature({"types": []})
    def _func_to_number(self, value: Json) -> float | None:
        """Python reads "NaN" and "1e999" as numbers, which JSON cannot hold."""
        number: float | None = super()._func_to_number(value)  # type: ignore[misc]
        return None if isinstance(number, float) and not math.isfinite(number) else number

    @signature({"types": ["array", "string"]}, {"types": []})
    def _func_contains(self, subject: Json, search: Json) -> bool:
        if isinstance(subject, list):
            return any(_are_equal(search, item) for item in subject)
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
    def __init__(self, now: datetime | None, *, strict: bool = False, amounts: bool = False) -> None:
        super().__init__(Options(custom_functions=OwnFunctions(now)))
        self._is_strict, self._has_amounts = strict, amounts

    def visit_subexpression(self, node: Any, value: Json) -> Json:
        first = [child.get("value") for child in node["children"][:2]]
        reads_claims = self._is_strict and first == ["visitor", "claims"] and isinstance(value, dict)
        if reads_claims and (value.get("visitor") or {}).get("claims") is None:
            raise ValueError("the claims of someone who has not signed in are not known")
        return super().visit_subexpression(node, value)

    def visit_comparator(self, node: Any, value: Json) -> Json:
        left, right = (self.visit(child, value) for child in node["children"])
        if node["value"] in ("eq", "ne"):
            return _are_equal(left, right) == (node["value"] == "eq")
        compare = self.COMPARATOR_FUNC[node["value"]]
        are_texts = isinstance(left, str) and isinstance(right, str)
        if are_texts and not (self._has_amounts and (is_number(left) or is_number(right))):
            return compare(left, right)
        if are_texts or (is_number(left) and is_number(right)):
            return compare(exact(left), exact(right))
        if any(isinstance(side, str) for side in (left, right)) and None not in (left, right):
            return compare(left, right)
        if self._is_strict:
            raise TypeError("these values have no order")
        return None
