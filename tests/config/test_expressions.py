"""An expression is refused when it is written, or gives JSON."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from visto.config.expressions import Expression, evaluate

PIECES = [*"a[](),&|@!.", "to_number(", "sum(", "map(", "'NaN'", "`1`", " == ", " || "]
check = TypeAdapter(Expression).validate_python


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
@example("[&a]")
@example("to_number('NaN')")
@example("to_number('1e999')")
def test_an_expression_that_is_taken_gives_json(text):
    try:
        check(text)
    except ValidationError:
        return
    value = evaluate(text, {"a": [1, 2.5]})

    assert json.loads(json.dumps(value, allow_nan=False)) == value


@pytest.mark.parametrize(
    "text", ["(" * 2000 + "a" + ")" * 2000, "a" + " || a" * 2000], ids=["brackets", "or"]
)
def test_an_endlessly_nested_expression_is_refused(text):
    with pytest.raises(ValidationError, match="nested more than 100 deep"):
        check(text)


def test_a_key_is_taken_where_a_function_needs_one():
    assert evaluate(check("max_by(a, &to_number(n)).n"), {"a": [{"n": "9"}, {"n": "10"}]}) == "10"
