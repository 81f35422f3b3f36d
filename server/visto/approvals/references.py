"""Tells from a request's data which record it is about, for actions that read no facts."""

import re

from visto.db.ids import digest
from visto.masking import is_credential
from visto.protocol import Payload

_NAMES_A_RECORD = re.compile(
    r"(?P<thing>\w+?)(_(id|no|nr|number|ref|reference)|Id|ID|Number)"
    r"|(?P<alone>order|invoice|booking|subscription|payment|charge)"
)


def key_of(payload: Payload) -> str | None:
    """Equal for `order_id` "A-7" and `order_number` "a-7". The first param that names a record counts."""
    for name, value in payload.items():
        named = _NAMES_A_RECORD.fullmatch(name)
        if named and value and isinstance(value, str | int) and not is_credential(name):
            return digest([named["thing"] or named["alone"], str(value).casefold().removeprefix("#")])[:32]
    return None
