"""Words a request's record in the member's language, also where `facts.fields` does not describe it."""

from decimal import Decimal

from babel.numbers import format_decimal, is_currency

from visto.actions import Detail, Labels
from visto.i18n import N_, Words
from visto.protocol import Json

_AMOUNTS = {
    "amount": N_("Amount"),
    "total": N_("Total"),
    "price": N_("Price"),
    "paid": N_("Paid"),
    "refunded": N_("Refunded"),
    "refundable": N_("Refundable"),
    "balance": N_("Balance"),
}
_NAMES = _AMOUNTS | {
    "status": N_("Status"),
    "currency": N_("Currency"),
    "customer": N_("Customer"),
    "email": N_("Email"),
    "name": N_("Name"),
    "date": N_("Date"),
    "items": N_("Items"),
    "quantity": N_("Quantity"),
}


def fact(labels: Labels, name: str, record: dict[str, Json], words: Words) -> Detail:
    shown, declared = labels.fact(name, record, words), labels.facts.get(name)
    if not (declared and declared.label):
        if name in _NAMES:
            shown = shown._replace(label=words.gettext(_NAMES[name]))
        elif name in labels.fields:
            shown = shown._replace(label=words.pick(labels.fields[name].label))
    is_amount = (
        name in _AMOUNTS and not (declared and declared.type) and type(record.get(name)) in (int, float)
    )
    # Whole numbers may be cents, so only a fraction shows that the record counts in its main unit.
    if is_amount and any(isinstance(one := record.get(key), float) and one % 1 for key in _AMOUNTS):
        shown = shown._replace(value=_money(Decimal(str(record[name])), record.get("currency"), words))
    return shown


def _money(amount: Decimal, currency: Json, words: Words) -> str:
    if isinstance(currency, str) and is_currency(currency.upper()):
        return words.money(amount, currency.upper())
    return format_decimal(amount, "#,##0.00", locale=words.locale, decimal_quantization=False)
