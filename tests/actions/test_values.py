import pytest

from visto.actions import Invalid, validate
from visto.actions.validation import fingerprint
from visto.config import Param

EUR = {"type": "money", "currency": "EUR", "max": "500"}
TEXT = {"type": "string"}


def normal(param, value, **options):
    return validate({"x": Param(**param)}, {"x": value}, **options)["x"]


@pytest.mark.parametrize(
    ("param", "given", "expected"),
    [
        (EUR, 12.5, "12.50"),
        (EUR, "12.50", "12.50"),
        (EUR, 500, "500.00"),
        (EUR | {"min": "0"}, -0.0, "0.00"),
        (EUR | {"currency": "JPY"}, 120, "120"),
        (TEXT, " Luci\u0301a\r\nB ", "Lucía\nB"),
        ({"type": "integer"}, 3.0, 3),
        ({"type": "email"}, " Ana@Example.COM", "Ana@example.com"),
        ({"type": "date"}, "2028-02-29", "2028-02-29"),
        ({"type": "boolean"}, False, False),
        ({"type": "list", "of": EUR}, [1, "2.5"], ["1.00", "2.50"]),
    ],
)
def test_a_value_has_one_normal_form(param, given, expected):
    assert normal(param, given) == expected


@pytest.mark.parametrize(
    ("param", "given"),
    [
        *(
            (EUR, one)
            for one in (12.505, "12,50", 0, -1, 500.01, True, "NaN", float("inf"), "1e2", [1], 10**400)
        ),
        *((TEXT, one) for one in (7, "", " ", "a\0", "a\u202eb", "\ud800", "x" * 2001, {"a": 1})),
        (TEXT | {"pattern": "^[0-9]{5}$"}, "48213\n1"),
        (TEXT | {"choices": ["gold"]}, "Gold"),
        ({"type": "integer"}, 1.5),
        ({"type": "integer"}, 2**53),
        ({"type": "boolean"}, "true"),
        ({"type": "date"}, "2027-02-29"),
        ({"type": "date"}, "03/04/2026"),
        ({"type": "email"}, "a@example.com, b@example.com"),
        ({"type": "list", "of": "string"}, ["a"] * 101),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_what_does_not_fit_is_refused_and_never_mended(param, given):
    with pytest.raises(Invalid):
        normal(param, given)


@pytest.mark.parametrize("typed", ["12,50", "12.50", "€12.5", " 12,50 € ", "12,50\u00a0EUR"])
def test_a_form_takes_an_amount_as_people_type_it(typed):
    assert normal(EUR, typed, typed=True) == "12.50"


def test_an_unknown_field_is_refused():
    with pytest.raises(Invalid, match="admin: There is no such field"):
        validate({}, {"admin": True})


def test_a_fingerprint_ignores_order_and_what_is_not_deduplicated():
    params = {"a": Param(**TEXT), "b": Param(**TEXT), "why": Param(**TEXT, dedupe=False)}
    first = fingerprint(params, {"a": "1", "b": "2", "why": "broken"})

    assert first == fingerprint(params, {"b": "2", "a": "1"}) != fingerprint(params, {"a": "2", "b": "1"})
