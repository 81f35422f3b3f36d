"""Checks that a model took a value from the visitor's words or a read's result, and did not invent it."""

import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from visto.agent.dates import dates_in
from visto.config import Param
from visto.i18n.amounts import amounts_in
from visto.i18n.emails import is_email, without_case
from visto.i18n.spelling import normalized
from visto.protocol import Json

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
# A mark can join two parts into one token: there is no 12 in 12.50, and no ana@x.com in mari.ana@x.com.
# "Nr.48213", "nº48213" and "48212,48213" are not joined.
_TOKEN_STARTS = r"(?<![^\Wº])(?<!\w[-@+])(?<!\d\.)(?<!\w\.(?=\D))(?<!\d[,:](?=\d{1,3}\b))"
_TOKEN_ENDS = r"(?!\w|[-.@+]\w|(?<=\d)[,:]\d{1,3}\b)"


def is_mentioned(param: Param, value: Json, sources: Iterable[str]) -> bool:
    """`value` is in its normal form. A source is a visitor's message, or a result as JSON."""
    pieces = [piece for source in sources for piece in _pieces(source)]
    if param.of:
        return all(_occurs(param.of, item, pieces) for item in value)
    return _occurs(param, value, pieces)


def _occurs(param: Param, value: Json, pieces: list[str | Decimal]) -> bool:
    texts = [str(piece) for piece in pieces]
    if param.type in ("money", "number", "integer"):
        number = Decimal(str(value))
        amounts = (
            found.value
            for text in pieces
            if isinstance(text, str)
            for found in amounts_in(text, param.currency)
        )
        if number in pieces or number in amounts:
            return True
        if param.type != "integer":
            return False
    if param.type == "date" and any(str(found.day) == value for text in texts for found in dates_in(text)):
        return True
    lower = without_case if is_email(value) else str.casefold
    token = re.compile(_TOKEN_STARTS + re.escape(lower(_plain(str(value)))) + _TOKEN_ENDS)
    return any(token.search(lower(_plain(text))) for text in texts)


def _plain(text: str) -> str:
    return " ".join(normalized("NFC", _INVISIBLE.sub("", text)).split())


def _pieces(source: str) -> list[str | Decimal]:
    """JSON is read as JSON: as text it hides "é" in an escape, and [12,50] would pass for an amount."""
    try:
        document = json.loads(source, parse_float=Decimal, parse_int=Decimal)
        return list(_leaves(document)) if isinstance(document, dict | list | str) else [source]
    except (ValueError, ArithmeticError, RecursionError):
        return [source]


def _leaves(value: Json) -> Iterator[str | Decimal]:
    if isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None:
        yield value if isinstance(value, Decimal) else str(value)
