from contextlib import suppress
from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from visto.i18n.amounts import AmbiguousAmount, NotAnAmount, WrongCurrency, amounts_in, read_amount

SPELLINGS = {
    "12.50": [
        "12,50", "12.50", "12,5", "12'50", "12€50", "€12.50", "€ 12,50", "12,50€", "12,50 EUR",
        "eur 12.50", "12,50 Euro", "１２．５０",
    ],
    "12": ["12", "€12", "12 euros", "12,-", "12,– €", "12.--", "012"],
    "1234.56": [
        "1.234,56", "1,234.56", "1 234,56 €", "1\u00a0234,56\u00a0€", "1\u202f234,56", "1\u2009234.56",
    ],
    "1234.50": ["1'234.50", "1’234.50"],
    "1234": ["1 234", "1.234,-", "1234"],
    "1234567": ["1.234.567", "1,234,567"],
    "0.125": ["0,125", "0.125"],
    "0.50": [".50", "€.50", "0,50"],
    "1234.567": ["1234,567", "1.234,567"],
    "-5": ["-5", "−5 €", "-€5", "€-5"],
}  # fmt: skip
CASES = [(typed, Decimal(value)) for value, spellings in SPELLINGS.items() for typed in spellings]


@pytest.mark.parametrize(("typed", "value"), CASES)
def test_an_amount_is_the_same_in_a_field_and_in_a_sentence(typed, value):
    assert read_amount(typed, "EUR") == value
    assert [found.value for found in amounts_in(f"I want {typed} back.", "EUR")] == [value]


def test_what_comes_along_with_a_pasted_amount_is_ignored():
    assert read_amount("\ufeff \u200e12,50\u00a0€\r\n", "EUR") == Decimal("12.50")


@pytest.mark.parametrize("typed", ["1.234", "1,234", "12.505", "€999,000", "-1.234 €"])
def test_what_can_be_read_in_two_ways_is_not_guessed(typed):
    with pytest.raises(AmbiguousAmount):
        read_amount(typed, "EUR")
    assert [found.value for found in amounts_in(typed, "EUR")] == [None]


@pytest.mark.parametrize(
    "typed",
    ["", "€", "NaN", "inf", "1e3", "0x10", "1_000", "12²", "1,2,3", "12 50", "1.23.456", "12,50€50", "5-",
     "--5", "2k", "12 kg", "10-15", "12%", "EUR.50", "9" * 5000],
)  # fmt: skip
def test_anything_else_is_refused(typed):
    with pytest.raises(NotAnAmount):
        read_amount(typed, "EUR")


@pytest.mark.parametrize(
    ("typed", "currency"),
    [
        ("$12", "EUR"),
        ("12 USD", "EUR"),
        ("12 dólares", "EUR"),
        ("£12", "USD"),
        ("US$12", "CAD"),
        ("€12 $", "EUR"),
    ],
)
def test_another_currency_is_not_taken_at_par(typed, currency):
    with pytest.raises(WrongCurrency):
        read_amount(typed, currency)


@pytest.mark.parametrize(
    ("typed", "currency"),
    [
        ("$12", "CAD"),
        ("12 dollars", "USD"),
        ("12 pounds", "GBP"),
        ("Fr. 12.-", "CHF"),
        ("12 zł", "PLN"),
        ("12 kr", "SEK"),
    ],
)
def test_each_currency_has_its_own_signs_and_words(typed, currency):
    assert read_amount(typed, currency) == 12


def test_a_plain_number_has_no_currency():
    with pytest.raises(NotAnAmount):
        read_amount("12 €")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "El pedido 48213 llegó roto, devolvedme 12,50 €.",
            [("48213", "48213", False), ("12,50 €", "12.50", True)],
        ),
        ("48213 120,50 €", [("48213", "48213", False), ("120,50 €", "120.50", True)]),
        ("48213 €12", [("48213", "48213", False), ("€12", "12", True)]),
        ("48213 EUR 12.50", [("48213", "48213", False), ("EUR 12.50", "12.50", True)]),
        ("12,50 € 48213", [("12,50 €", "12.50", True), ("48213", "48213", False)]),
        ("20 € for 2 mugs", [("20 €", "20", True), ("2", "2", False)]),
        ("$12", [("$12", None, False)]),
        ("A-123 #48213 X200 on 2026-03-31 or 31.03.2026 at 12:30, 50% or 1/2, 12@example.com, 1e3", []),
    ],
)
def test_amounts_are_found_in_a_sentence(text, expected):
    found = [
        (text[each.start : each.end], each.value and str(each.value), each.marked)
        for each in amounts_in(text, "EUR")
    ]
    assert found == expected


@pytest.mark.parametrize("text", ["12 euros con 50", "12 Euro 50", "12, 50 €", "50 céntimos", "2 mil euros"])
def test_part_of_an_amount_does_not_pass_for_all_of_it(text):
    found = amounts_in(text, "EUR")
    assert None in [each.value for each in found]
    assert not any(each.marked and each.value for each in found)


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.decimals(0, 10**9, places=2),
    st.sampled_from(["en", "es", "de", "fr", "it", "de_CH", "de_AT", "fr_CA"]),
    st.sampled_from(["EUR", "USD", "GBP", "CHF"]),
)
def test_what_a_locale_prints_is_read_back(amount, locale, currency):
    assert read_amount(format_currency(amount, currency, locale=locale), currency) == amount


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.text("0123456789.,' -€e", max_size=12))
def test_no_digit_is_lost_or_invented(typed):
    def digits(text):
        return "".join(filter(str.isdigit, text)).lstrip("0")

    for found in amounts_in(typed, "EUR"):
        assert found.value is None or digits(f"{found.value:f}") == digits(typed[found.start : found.end])
    with suppress(NotAnAmount, AmbiguousAmount, WrongCurrency):
        assert digits(f"{read_amount(typed, 'EUR'):f}") == digits(typed)
