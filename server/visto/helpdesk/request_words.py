"""The words by which a request is found, and the words that a search asks for.

Each has a letter in front that says where it is from, since not every member may read the visitor's words.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import dropwhile
from typing import NamedTuple

from visto.actions.labels import FieldLabel
from visto.actions.masks import Mask
from visto.actions.money import amount_of
from visto.approvals import quotes, versions, views
from visto.approvals.over_mcp import askers
from visto.db import Tx
from visto.db.tables import Approval, Conversation
from visto.helpdesk.search import words_of
from visto.helpdesk.search_index import SHORTEST_PREFIX
from visto.i18n import Text, currencies
from visto.protocol import Json

DATA, QUOTE, AMOUNT = "d", "q", "a"

_MOST_WORDS = 3000
_SPACED_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?:\s\d{3})+(?=[.,]\d|\s?[€$£])")
_BESIDE_A_NUMBER = re.compile(r"(\D*)([0-9](?:[0-9.,'’]*[0-9])?)(\D*)")
_NUMBER = re.compile(r"(?P<whole>[0-9]{1,3}(?:[.,'’][0-9]{3})+|[0-9]+)(?:[.,](?P<cents>[0-9]{1,2}))?")
_THREE_DECIMALS = re.compile(r"(?P<whole>[0-9]+)[.,](?P<cents>[0-9]{3})")
_KINDS_OF_NUMBER = frozenset(
    words_of("""
    order invoice booking subscription payment ticket customer request amount number no nr id ref reference
    pedido factura reserva suscripción pago cliente solicitud importe número núm n nº o de del referencia
    Bestellung Bestell Bestellnummer Bestellnr Auftrag Auftragsnummer Rechnung Rechnungsnummer Buchung
    Buchungsnummer Abo Zahlung Kunde Kundennummer Anfrage Betrag Nummer
    commande facture réservation abonnement paiement client demande montant numéro référence
    ordine fattura prenotazione abbonamento pagamento richiesta importo di riferimento
    """)
)
"""What people call a number in any of the five languages, whatever its param's label is."""


class Term(NamedTuple):
    word: str
    """Of letters and digits only."""
    is_prefix: bool


Wish = list[list[list[Term]]]
"""One part of a search. It has several readings, a reading has several words, and a word several forms."""


def of(tx: Tx, approval: Approval, conversation: Conversation) -> list[str]:
    """What any reader would see as "Hidden" is left out."""
    own, labels = views.outward_mask(tx, approval), versions.labels_of(approval)
    mask = Mask(own.values | Mask.of(tx, None, conversation).values, own.names)
    visitor, contact = approval.asker["visitor"] or {}, approval.asker["contact"] or {}
    who = [*map(visitor.get, ("id", "email", "name")), *mask.data(contact).values()]
    found = _marked(DATA, [approval.id, *_languages(labels.title), *map(str, filter(None, who))], mask)
    for version in versions.history(tx, approval):
        found += _in_data(mask.data(version.payload), labels.fields, mask)
    if agent := askers.of(tx, approval, outward=True):
        found += _marked(DATA, [agent.name, agent.note or ""], mask)
    found += _marked(QUOTE, quotes.texts(tx, approval, conversation.channel), mask)
    return [*dict.fromkeys(found)][:_MOST_WORDS]


def wishes(text: str, *, with_quotes: bool) -> list[Wish]:
    """A request must meet them all."""
    marks = (DATA, QUOTE) if with_quotes else (DATA,)
    parts = _SPACED_THOUSANDS.sub(lambda number: "".join(number[0].split()), text).split()
    amounts, found = [[*_amounts(part)] for part in parts], []
    for at, part in enumerate(parts):
        if (_is_currency(part) and any(amounts[max(at - 1, 0) : at + 2])) or _names_a_number(parts, at):
            continue
        typed = words_of(part)
        if len(typed) == 2 and typed[0] in _KINDS_OF_NUMBER and typed[1].isdecimal():  # "order#48213"
            del typed[0]
        words = [[Term(mark + word, len(word) >= SHORTEST_PREFIX) for mark in marks] for word in typed]
        if words:
            found.append([words, *([[amount]] for amount in amounts[at])])
    return found


def _names_a_number(parts: list[str], at: int) -> bool:
    """As each of the first two parts of "order no. 48213" does."""

    def is_a_kind(part: str) -> bool:
        return _KINDS_OF_NUMBER.issuperset(words_of(part))

    beside = (next(dropwhile(is_a_kind, side), "") for side in (parts[at:], parts[at::-1]))
    return is_a_kind(parts[at]) and any(map(str.isdigit, "".join(beside)))


def _in_data(data: Mapping[str, Json], fields: Mapping[str, FieldLabel], mask: Mask) -> Iterator[str]:
    for name, given in data.items():
        field = fields.get(name) or FieldLabel(label=name, type="string")
        yield from _marked(DATA, _languages(field.label), mask)
        for value in given if isinstance(given, list) else [given]:
            if isinstance(value, dict):
                yield from _in_data(value, field.fields, mask)
            elif field.type == "file" or isinstance(value, bool | None):
                continue
            elif field.type in ("money", "number") and mask.rest(str(value)) == str(value):
                yield _amount_word(amount_of(value))
            else:
                yield from _marked(DATA, [str(value), *_languages(field.choices.get(str(value), ""))], mask)


def _marked(mark: str, texts: Iterable[str], mask: Mask) -> list[str]:
    return [mark + word for text in texts for word in words_of(mask.rest(text))]


def _languages(text: Text) -> list[str]:
    return [text] if isinstance(text, str) else [*text.values()]


def _amount_word(amount: Decimal) -> str:
    whole, _, cents = f"{abs(amount):f}".partition(".")
    return f"{AMOUNT}{whole}x{cents:0<3}"


def _amounts(part: str) -> Iterator[Term]:
    """Each amount that it may be the start of: "12" finds 12.50, and "1.250" is read in both ways."""
    written = _BESIDE_A_NUMBER.fullmatch(part)
    if written and all(not side.strip(".,-–") or _is_currency(side) for side in (written[1], written[3])):
        for number in filter(None, (form.fullmatch(written[2]) for form in (_NUMBER, _THREE_DECIMALS))):
            whole = int(re.sub(r"\D", "", number["whole"]))
            yield Term(f"{AMOUNT}{whole}x{number['cents'] or ''}", is_prefix=True)


def _is_currency(label: str) -> bool:
    name = label.strip(".,-–")
    return (
        not any(map(str.isdigit, name))
        and bool(name)
        and any(map(currencies.names_any, {name, name.upper()}))
    )
