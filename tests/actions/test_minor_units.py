"""Money in minor units, and the decimals that a currency takes and shows."""

from decimal import Decimal

import pytest

from visto.actions import Invalid, validate
from visto.config import Connection, Param
from visto.i18n import words

REFUND = "agents.support.actions.refund"


def case(currency, typed, sent, **minor_digits):
    refund = {"params.amount": {"currency": currency, "max": "5000"}, "body": {"amount": "{amount.minor}"}}
    settings = {f"{REFUND}.{key}": value for key, value in refund.items()}
    settings |= {"connections.shop.minor_digits": minor_digits} if minor_digits else {}
    return pytest.param(typed, sent, marks=pytest.mark.visto(settings), id=f"{currency} {typed}")


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        case("HUF", "1200", 120000),
        case("COP", "1200,50", 120050),
        case("IDR", "1300", 130000),
        case("JPY", "1200", 1200),
        case("KWD", "1.2", 1200),
        case("ISK", "1200", 120000, ISK=2),
        case("MGA", "1200", 1200, MGA=0),
    ],
)
def test_minor_units_are_those_of_iso_4217_or_of_the_connection(visitor, maya, shop, typed, sent):
    shop.on("POST", {})

    maya.wait_for(
        maya.approve(visitor.submit("refund", order_id="48213", amount=typed).approval), "succeeded"
    )

    assert shop.calls[-1].body == {"amount": sent}


@pytest.mark.parametrize(("currency", "digits"), [("MGA", 0), ("EUR", 1), ("ISK", 2)])
def test_an_amount_that_the_target_or_the_currency_cannot_hold_is_refused(currency, digits):
    amounts = Param(type="list", of=Param(type="money", currency=currency)).sent_with({currency: digits})

    with pytest.raises(Invalid, match="more decimals"):
        validate({"amounts": amounts}, {"amounts": ["12.55"]})


def test_whole_forints_are_stored_without_decimals():
    params = {"amount": Param(type="money", currency="HUF")}

    assert (
        validate(params, {"amount": "1200.00"}) == validate(params, {"amount": "1200"}) == {"amount": "1200"}
    )


@pytest.mark.parametrize(
    ("amount", "currency", "shown"),
    [
        ("1200.50", "HUF", "HUF1,200.50"),
        ("1200", "HUF", "HUF1,200"),
        ("12.505", "EUR", "€12.505"),
        ("12.500", "EUR", "€12.50"),
        ("1.2", "KWD", "KWD1.200"),
    ],
)
def test_a_shown_amount_is_never_rounded(amount, currency, shown):
    assert words("en").money(Decimal(amount), currency) == shown


def test_minor_digits_are_given_by_currency():
    with pytest.raises(ValueError, match='"isk" is no ISO 4217 code'):
        Connection(url="https://shop.example.invalid", minor_digits={"isk": 2})


def test_try_shows_the_minor_units_that_the_server_sends(tmp_path, command):
    (config := tmp_path / "visto.toml").write_text("""
        [connections.shop]
        url = "https://shop.example.invalid"
        minor_digits = { ISK = 2 }

        [agents.support.actions.refund]
        connection = "shop"
        method = "POST"
        path = "/refunds"
        params.amount = { type = "money", currency = "ISK" }
        body = { amount = "{amount.minor}" }
    """)

    assert (
        '{"amount":120000}' in command("try", "support", "refund", "amount=1200", "--config", config).output
    )
