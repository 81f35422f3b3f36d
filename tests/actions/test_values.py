from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from visto.actions import Invalid, validate
from visto.actions.fingerprints import fingerprint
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
        *(
            (TEXT, one)
            for one in (7.5, True, 2**53, "", " ", "a\0", "a\u202eb", "\ud800", "x" * 2001, {"a": 1})
        ),
        (TEXT | {"pattern": "^[0-9]{5}$"}, "48213\n1"),
        (TEXT | {"choices": ["gold"]}, "Gold"),
        ({"type": "integer"}, 1.5),
        ({"type": "integer"}, 2**53),
        ({"type": "boolean"}, "maybe"),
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


@pytest.mark.parametrize("given", ["1.200", " 12.500 ", "-1.200", Decimal("1.200")])
@pytest.mark.parametrize(
    "param", [EUR | {"min": "-9"}, EUR | {"currency": "HUF"}, EUR | {"currency": "IQD"}, {"type": "integer"}]
)
def test_what_may_mean_thousands_is_refused_from_a_program_too(param, given):
    with pytest.raises(Invalid, match="two ways"):
        normal(param, given)


def test_a_plain_number_with_three_decimals_is_exact_unless_it_is_quoted():
    assert normal({"type": "number"}, Decimal("1.234")) == 1.234
    with pytest.raises(Invalid, match="two ways"):
        normal({"type": "number"}, "1.234")


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.sampled_from(["EUR", "JPY", "HUF", "KWD", "IQD", "CLF", "XAU", "DEM", None]),
    st.one_of([st.decimals(1, 2000, places=places) for places in range(5)]),
)
def test_a_stored_number_is_still_valid_and_unchanged(currency, amount):
    param = {"type": "money", "currency": currency} if currency else {"type": "number"}
    try:
        stored = normal(param, float(amount))
    except Invalid:
        assert amount != int(amount)
    else:
        assert normal(param, stored) == stored
        assert Decimal(str(stored)) == amount


@pytest.mark.parametrize(
    ("param", "given", "expected"),
    [
        (TEXT | {"pattern": "[0-9]{5}"}, 48213, "48213"),
        (TEXT | {"choices": ["1", "2"]}, 2, "2"),
        ({"type": "list", "of": "string"}, [48213, "A1"], ["48213", "A1"]),
        ({"type": "boolean"}, "true", True),
        ({"type": "boolean"}, "False", False),
    ],
)
def test_another_json_type_is_taken_where_nothing_is_lost(param, given, expected):
    assert normal(param, given) == expected


@pytest.mark.parametrize(
    ("pattern", "given"), [("[0-9]{5}", "48213; and more"), ("[0-9]{5}", "482130"), ("^a|b$", "abc")]
)
def test_a_pattern_matches_the_whole_value(pattern, given):
    with pytest.raises(Invalid, match=r"expected format|should look like|digits"):
        normal(TEXT | {"pattern": pattern}, given)


@pytest.mark.parametrize("pattern", ["^ch_", "^(ch|py)_", r"@example\.com$"])
def test_a_pattern_for_one_end_of_a_value_is_refused_with_the_fix(pattern):
    with pytest.raises(ValueError, match=r'Add "\.\*"'):
        Param(type="string", pattern=pattern)


@pytest.mark.parametrize("type", ["string", "email"])
def test_length_is_checked_before_the_content(type):
    with pytest.raises(Invalid, match="at most 2,000 characters"):
        normal({"type": type}, "\0" + "\u0301\u0316" * 40_000)


def test_a_heap_of_accents_is_refused_within_the_length_too():
    assert normal(TEXT | {"max_length": 4}, "Vie\u0323\u0302t") == "Việt"
    with pytest.raises(Invalid, match="invisible"):
        normal(TEXT | {"max_length": 100_000}, "a" + "\u0301\u0316" * 16)
