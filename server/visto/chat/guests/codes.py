"""Makes the six-digit codes, checks them, and finds them in what a guest types."""

import hmac
import re
from collections.abc import Sequence
from datetime import timedelta

from sqlmodel import col, select

from visto.db import Tx, new_id
from visto.db.ids import Signer
from visto.db.tables import GuestCode

MINUTES, TRIES = 15, 5
HIDDEN = "••••••"

_GAP = r"[\s.\-\u200b-\u200f\u2010-\u2015]{0,3}"
# A lookahead finds overlapping ones too, as in "order 48213 123456".
_SIX_DIGITS = re.compile(rf"(?<!\d)(?=(\d(?:{_GAP}\d){{5}})(?!\d))")
_NO_LETTERS = re.compile(r"[\W\d]*")
_THE_WORD = re.compile(r"\bc[oó]d(e|igo|ice)\b", re.IGNORECASE)


def of(tx: Tx, conversation_id: str) -> list[GuestCode]:
    """Oldest first."""
    theirs = select(GuestCode).where(col(GuestCode.conversation_id) == conversation_id)
    return tx.all(theirs.order_by(col(GuestCode.number)))


def make(tx: Tx, conversation_id: str, email: str) -> None:
    """Replace the conversation's code. The conversation must be locked."""
    number = len(of(tx, conversation_id)) + 1
    tx.insert(
        GuestCode, conversation_id=conversation_id, number=number, email=email, salt=new_id(), sent_at=tx.now
    )


def digits_of(signer: Signer, code: GuestCode) -> str:
    return f"{int(signer.sign('guest code', code.conversation_id, code.email, code.salt), 16) % 10**6:06}"


def live(tx: Tx, conversation_id: str) -> GuestCode | None:
    """The code that can still be answered."""
    return next((code for code in of(tx, conversation_id)[-1:] if _is_live(tx, code)), None)


def answer(tx: Tx, signer: Signer, conversation_id: str, guesses: Sequence[str]) -> GuestCode | None:
    """The proof, if a guess is right. Each uses up a try, so the transaction must commit either way."""
    code = live(tx, conversation_id)
    for guess in guesses:
        if not (code and _is_live(tx, code)):
            break
        is_right = hmac.compare_digest(guess, digits_of(signer, code))
        key, proved_at = (conversation_id, code.number), tx.now if is_right else None
        code = tx.update(GuestCode, key, tries=code.tries + 1, proved_at=proved_at)
        if is_right:
            return code
    return None


def guesses_in(text: str) -> list[str]:
    return [*dict.fromkeys(_plain(found[1]) for found in _SIX_DIGITS.finditer(text))]


def is_bare(text: str) -> bool:
    """Whether the text is six digits and no word, as in "123 456."."""
    return bool(_NO_LETTERS.fullmatch(text) and len(_plain(text)) == 6)


def is_called_one(text: str) -> bool:
    """As in "my code is 123456", where an order's number could otherwise be meant."""
    return bool(_THE_WORD.search(text) and _SIX_DIGITS.search(text))


def hide(signer: Signer, sent: Sequence[GuestCode], text: str) -> str:
    """The text without any of these codes, however old they are."""
    known, pieces, end = {digits_of(signer, code) for code in sent}, [], 0
    for found in _SIX_DIGITS.finditer(text):
        if _plain(found[1]) in known:
            pieces += [text[end : found.start()], HIDDEN]
            end = found.end(1)
    return "".join([*pieces, text[end:]])


def _plain(text: str) -> str:
    return "".join(str(int(digit)) for digit in re.findall(r"\d", text))


def _is_live(tx: Tx, code: GuestCode) -> bool:
    return not code.proved_at and code.tries < TRIES and tx.now < code.sent_at + timedelta(minutes=MINUTES)
