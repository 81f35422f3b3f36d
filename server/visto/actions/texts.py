"""Checks text, so that an approver reads what is sent."""

import re
import unicodedata
from itertools import groupby

from visto.actions.numbers import DIGITS
from visto.actions.refusals import Unfit
from visto.protocol import Json

_MARKS_IN_A_ROW = 30  # More than any script puts on one letter (Unicode's stream-safe format).

# Controls, surrogates, and the marks that make an approver read text in another order than it is sent.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def read_text(value: Json, limit: int) -> str:
    # Models write order numbers without quotes. A very long or fractional number may have been rounded.
    if type(value) is int and abs(value) < 10**DIGITS:
        value = str(value)
    if not isinstance(value, str):
        raise Unfit(lambda words: words.gettext("This must be text."))
    too_long = Unfit(
        lambda words: words.gettext("Use at most {limit} characters.", limit=words.number(limit))
    )
    text = value.strip()
    if len(text) > 4 * limit:  # Normalising joins at most four characters into one.
        raise too_long
    text = text.replace("\r\n", "\n")
    if _UNPRINTABLE.search(text) or _heaps_up_marks(text):
        raise Unfit(
            lambda words: words.gettext("This contains invisible control characters. Please retype it.")
        )
    if len(text := unicodedata.normalize("NFC", text)) > limit:
        raise too_long
    return text


def _heaps_up_marks(text: str) -> bool:
    runs = groupby(text, lambda character: unicodedata.category(character).startswith("M"))
    return not text.isascii() and any(are_marks and len([*run]) > _MARKS_IN_A_ROW for are_marks, run in runs)
