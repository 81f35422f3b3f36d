import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from visto.actions import validate
from visto.agent.mentions import is_mentioned
from visto.agent.prefill import Prefilled, prefill
from visto.config import Param

TEXT = Param(type="string")
ORDER = Param(type="string", pattern="^[0-9]{5}$")
MONEY = Param(type="money", currency="EUR", max=500)
DATE = Param(type="date")
EMAIL = Param(type="email")
COUNT = Param(type="integer")
BOTH = {"order_id": "48213", "amount": "12.50"}


@pytest.mark.parametrize("order", [ORDER, TEXT], ids=["with a pattern", "without"])
@pytest.mark.parametrize(
    ("text", "values", "unclear"),
    [
        ("El pedido 48213 llegó roto, quiero que me devolváis 12,50 €", BOTH, []),
        ("Order #48213: 2 mugs broke, refund €12.50.", BOTH, []),
        ("Bestellung Nr.48213 vom 03.12.2026, bitte 12,50 Euro zurück", BOTH, []),
        ("12€50 pour la commande n°48213", BOTH, []),
        ("pedido nº48213, 12'50 €", BOTH, []),
        ("Order 48213 12,50 €", BOTH, []),
        ("Mi número de pedido es el 48213 y quiero 12,50 euros", BOTH, []),
        ("Meine Bestellnummer lautet 48213, bitte 12,50 € erstatten", BOTH, []),
        ("L'ordine 48213 è arrivato rotto, voglio 12,50 €", BOTH, []),
        ("refund 12.50 for order 48213", BOTH, []),
        ("12,50", {"amount": "12.50"}, []),
        ("colis 48213 livré cassé, 12,50 €", BOTH, []),
        ("commande 48213 des tasses, 12,50 €", BOTH, []),
        ("ORDER 48213 ALL BROKEN 12.50 EUR", BOTH, []),
        ("48213, yes 48213, and 12,50 €, that is 12.5 euros", BOTH, []),
        ("48213", {"order_id": "48213"}, []),
        ("2 bags of 1.5 kg in order 48213, I am ana12345@example.com", {"order_id": "48213"}, []),
        ("Refund 10000 €", {"amount": "10000.00"}, []),
        ("48213: refund 1.234 €", {"order_id": "48213"}, ["amount"]),
        ("48213: I paid 30 € and want 12 €", {"order_id": "48213"}, ["amount"]),
        ("48213: refund $12", {"order_id": "48213"}, ["amount"]),
        ("order 48213 or 48214, 12,50 €", {"amount": "12.50"}, ["order_id"]),
        ("I want a refund", {}, []),
    ],
)
def test_a_refund_is_filled_from_what_was_typed(order, text, values, unclear):
    assert prefill({"order_id": order, "amount": MONEY, "reason": TEXT}, text) == Prefilled(values, unclear)


@pytest.mark.parametrize(
    "text",
    [
        "12 50 €", "1200 50 €", "12 con 50 euros", "doce con 50 euros", "12 Komma 50 Euro",
        "12 virgule 50 euros", "€12 50", "€12 and 50 cents", "12 euros cinquante", "12 euros y medio",
        "12€,50", "12 ,50 €", "2 mil 500 €", "a hundred and 50 euros", "€2 million", "2 x 12,50 €",
        "between 10 and 15 €", "€10 to 15", "10 - 15 €", "20% of 50 €", "Bestellung vom 12.03.",
        "vom 12.03.", "Erstattung 12.03.", "refund 1.50 kg", "it came at 12.30", "version 2.10 crashes",
    ],
)  # fmt: skip
def test_an_amount_is_taken_whole_and_with_its_currency_or_not_at_all(text):
    assert prefill({"amount": MONEY}, text).values == {}


@pytest.mark.parametrize("pattern", [None, "[0-9]+", "[0-9]{3,5}", "[A-Za-z0-9]+"])
@pytest.mark.parametrize(
    "text",
    [
        "order 48 213", "order 482 13", "order 482, 130", "order AB 1234", "order from 2026",
        "mi pedido de 2026", "+34 600 11 22 33", "call 600112233 about my order", "Tel. 0171 48213",
        "I live in 28014 Madrid", "28014 Madrid", "card ending 4242", "invoice 55123 is wrong",
        "I want to order 500 mugs", "my order is 100 percent broken", "the RTX4090 broke",
        "order 48213, not 48214",
        "return it to 28014 Madrid", "I want a refund and my postcode is 28014",
    ],
)  # fmt: skip
def test_a_number_is_an_order_only_if_it_is_whole_and_named_as_one(pattern, text):
    assert prefill({"order_id": Param(type="string", pattern=pattern)}, text).values == {}


@pytest.mark.parametrize("text", ["I waited 3 weeks", "flat 4", "2 or 3 nights", "nights: 1 2"])
def test_a_count_is_taken_only_beside_its_name(text):
    assert prefill({"nights": COUNT}, text).values == {}


@pytest.mark.parametrize("text", ["refund 15000", "return RTX4090"])
def test_without_a_pattern_an_amount_or_a_product_is_no_order(text):
    assert prefill({"order_id": TEXT}, text).values == {}


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(
    st.lists(st.sampled_from([*"4 4 #.,-/@€\u0316", "²²²", "٣", "48213", "2026", "May", "order "])).map(
        "".join
    )
)
@example("4 ²²² 2026")
def test_any_text_gives_only_valid_values(text):
    params = {"order_id": TEXT, "amount": Param(type="money", currency="EUR"), "day": DATE, "n": COUNT}
    values = prefill(params, text).values

    assert validate({name: params[name] for name in values}, values) == values


def test_a_short_order_number_does_not_become_the_thousands_of_an_amount():
    assert prefill({"order_id": TEXT, "amount": MONEY}, "order 123 450 €") == Prefilled({}, ["amount"])


@pytest.mark.parametrize(
    ("name", "param", "text", "value"),
    [
        ("email", EMAIL, "It is O'Neil+shop@Example.COM.", "O'Neil+shop@example.com"),
        ("day", DATE, "on 2026-03-04, please", "2026-03-04"),
        ("day", DATE, "31/03/2026", "2026-03-31"),
        ("day", DATE, "03/31/2026", "2026-03-31"),
        ("day", DATE, "am 4.3.2026.", "2026-03-04"),
        ("day", DATE, "el 4 de marzo de 2026", "2026-03-04"),
        ("day", DATE, "am 4. März 2026", "2026-03-04"),
        ("day", DATE, "le 1er aout 2026", "2026-08-01"),
        ("day", DATE, "March 4th, 2026", "2026-03-04"),
        ("plan", Param(type="string", choices=["Básico", "pro", "pro_plus"]), "el plan basico", "Básico"),
        ("plan", Param(type="string", choices=["pro", "pro_plus"]), "my Pro Plus product", "pro_plus"),
        ("size", Param(type="string", choices=["S", "M", "L"]), "I'm sure it's an L, 2 m long", "L"),
        ("quantity", COUNT, "quantity: 3, for 20 € by 2026-03-04", 3),
        ("nights", COUNT, "2 adults, 3 nights", 3),
        ("orderId", COUNT, "2 mugs in order 48213", 48213),
        ("order_id", ORDER, "Where is 48213?", "48213"),
        ("sub", Param(type="string", pattern="^SUB-[0-9]+$"), "cancel sub-12.", "SUB-12"),
        ("code", Param(type="string", pattern=r"^\w+$"), "my code is SPRING", "SPRING"),
        ("which", Param(type="string", label={"de": "Bestellnummer"}), "el pedido es AB-1234", "AB-1234"),
        ("orders", Param(type="list", of=ORDER), "48213,48214 and 48215", ["48213", "48214", "48215"]),
    ],
)
def test_each_type_is_recognised(name, param, text, value):
    assert prefill({name: param}, text) == Prefilled({name: value}, [])


@pytest.mark.parametrize(
    "text", ["03/04/2026", "4 March", "del 3 al 5 de marzo de 2026", "31/02/2026", "2026-03-04 or 2026-03-05"]
)
def test_a_doubtful_date_is_asked_for(text):
    assert prefill({"day": DATE}, text) == Prefilled({}, ["day"])


def test_a_value_that_fits_two_fields_fills_neither():
    assert prefill({"old": EMAIL, "new": EMAIL}, "ana@example.com") == Prefilled({}, ["old", "new"])


def test_an_order_number_is_not_a_quantity():
    assert prefill({"quantity": COUNT}, "more of order 48213") == Prefilled({}, [])


@pytest.mark.parametrize(
    ("param", "value", "source"),
    [
        (ORDER, "48213", "pedido #48213."),
        (ORDER, "48213", "pedido nº48213"),
        (ORDER, "48213", "Bestellung Nr.48213"),
        (ORDER, "48213", "48212,48213"),
        (ORDER, "48213", '{"orders":[48212,48213]}'),
        (TEXT, "AB-12", "it is ab-12, I think"),
        (TEXT, "José Núñez", json.dumps({"name": "Sr.\nJOSÉ NÚÑEZ"})),
        (EMAIL, "ana@example.com", "<Ana@Example.com>."),
        (MONEY, "12.50", "quiero 12,5 €"),
        (MONEY, "1234.00", "1 234 euros"),
        (MONEY, "12.50", '{"total":12.5}'),
        (MONEY, "12.50", '{"total":"12.50"}'),
        (COUNT, 48213, "#48213"),
        (DATE, "2026-03-31", "am 31.03.2026"),
        (DATE, "2026-03-31", '{"at":"2026-03-31T10:00:00Z"}'),
        (Param(type="list", of=ORDER), ["48213", "48214"], "48214 and 48213"),
    ],
)
def test_a_value_that_was_said_is_mentioned(param, value, source):
    assert is_mentioned(param, value, iter(["Hello", source]))


@pytest.mark.parametrize(
    ("param", "value", "source"),
    [
        (ORDER, "48213", "482130 148213 A48213 A-48213 48213-B 48213.50"),
        (TEXT, "12", "12,50 €"),
        (TEXT, "4.213", "48213"),
        (EMAIL, "ana@example.com", "mari.ana@example.com ana@example.com.mx"),
        (MONEY, "12.50", "112.50 or 12.55 or $12.50"),
        (MONEY, "12.50", '{"sizes":[12,50]}'),
        (MONEY, "50.00", "12,50 €"),
        (MONEY, "1234.00", "1.234 €"),
        (MONEY, "31.00", "2026-03-31"),
        (COUNT, 1, '{"paid":true}'),
        (DATE, "2026-03-04", "03/04/2026"),
        (Param(type="list", of=ORDER), ["48213", "48214"], "48213"),
    ],
)
def test_part_of_something_else_is_not_a_mention(param, value, source):
    assert not is_mentioned(param, value, [source])
