"""Visto's functions in expressions."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from visto.config.expressions import Expression, evaluate

NOW = datetime(2026, 3, 31, 12, tzinfo=UTC)
amounts = st.decimals("0.01", "99999999.99", places=2)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("subtract(`100`, `15.1`)", 84.9),
        ("subtract('100.00', '15.10')", 84.9),
        ("multiply(`19.99`, `3`)", 59.97),
        ("divide(`8490`, `100`)", 84.9),
        ("multiply(divide(`10`, `3`), `3`)", 10),
        ("{left: [abs(subtract(`0.1`, `0.3`))]}", {"left": [0.2]}),
        ("sum(['0.10', `0.2`]) == '0.30'", True),
        ("avg([`0.1`, `0.2`])", 0.15),
        ("'10115' < '5'", True),
        ("to_number('9.00') < '10.00'", True),
        ("max(['90.00', '1000.00']) <= `100`", False),
        ("min(['90.00', '1000.00'])", "90.00"),
        ("max(['2026-01-09', '2026-01-10'])", "2026-01-10"),
        ("'007' == '7' || '1e3' == '1000' || '1e3' == `1000` || contains(['7.0', '007'], '7')", False),
        ("`12.5` <= '12.49'", False),
        ("'2026-01-09' < '2026-01-10'", True),
        ("'1.0' == '1.00'", False),
        ("'01234' == `1234`", False),
        ("`true` == `1`", False),
        ("missing <= `1`", None),
        ("divide(`1`, `0`)", None),
        ("subtract(missing, `1`) == missing", None),
        ("subtract(`true`, `1`)", None),
        ("subtract('1,200', `1`)", None),
        ("multiply(`1e308`, `1e308`)", None),
        ("lower('ÉUR')", "éur"),
        ("all_in(['12', 'A@example.com'], [`12`, 'a@example.com', 'c'])", True),
        ("all_in(['a', 'd'], ['a', 'b'])", False),
        ("all_in(missing, ['a'])", None),
        (
            "where([{to: 'A@example.com'}, {to: 'ba@example.com'}], &to, 'a@example.com')[].to",
            ["A@example.com"],
        ),
        ("where([{to: missing}], &to, missing)", []),
        ("date_of('2026-03-01T23:30:00-05:00')", "2026-03-01"),
        ("date_of(`86400`)", "1970-01-02"),
        ("days_since('2026-03-01')", 30),
        ("days_since('2026-03-01T12:00:01Z')", 29),
        ("days_since('2026-03-01T13:00:00+01:00')", 30),
        ("days_since('2026-03-01 12:00:00')", 30),
        (f"days_since(`{NOW.timestamp() - 86400}`)", 1),
        ("days_since('2026-04-02')", -2),
        ("days_since('01/03/2026')", None),
        ("days_since(`1e18`)", None),
        ("days_since(missing)", None),
        ("@", {}),
    ],
)
def test_the_value_of_an_expression(expression, value):
    found = evaluate(TypeAdapter(Expression).validate_python(expression), {"now": NOW})

    assert (found, type(found)) == (value, type(value))


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(amounts, amounts, st.sampled_from([float, str]))
def test_what_is_left_of_an_order_can_be_refunded_and_not_a_cent_more(refunded, left, written):
    document = {"total": written(refunded + left), "refunded": written(refunded)}
    rule = "amount <= subtract(total, refunded) && sum([amount, refunded]) <= total"

    assert evaluate("subtract(total, refunded)", document) == float(left)
    assert evaluate(rule, document | {"amount": float(left)}) is True
    assert evaluate(rule, document | {"amount": float(left + Decimal("0.01"))}) is False


@pytest.mark.parametrize(
    ("expression", "fix"), [("substract(a, b)", 'Did you mean "subtract"'), ("subtract(a)", "takes 2")]
)
def test_a_call_that_can_never_work_is_refused(expression, fix):
    with pytest.raises(ValidationError, match=fix):
        TypeAdapter(Expression).validate_python(expression)
