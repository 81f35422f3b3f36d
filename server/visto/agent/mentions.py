"""Checks that a model took a value from the visitor or a read, and does not file again what is settled."""

import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from visto.actions import Draft, Refusal
from visto.actions.choices import spellings
from visto.actions.money import amount_of
from visto.actions.phones import as_e164
from visto.agent.candidates import dates_in
from visto.agent.turn import TurnContext
from visto.approvals import filing, transitions
from visto.config import Param
from visto.db import Tx
from visto.db.tables import Approval, Message
from visto.i18n import N_
from visto.i18n.amounts import amounts_in
from visto.i18n.spelling import is_email, normalized, without_case
from visto.protocol import DONE, UNFINISHED, Json, State

_TEXT = Param(type="string")
_PHONE = re.compile(r"(?:\+|\b00)[\d ()./-]{5,30}\d")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
# A mark can join two parts into one token: there is no 12 in 12.50, and no ana@x.com in mari.ana@x.com.
# "Nr.48213", "nº48213" and "48212,48213" are not joined.
_TOKEN_STARTS = r"(?<![^\Wº])(?<!\w[-@+])(?<!\d\.)(?<!\w\.(?=\D))(?<!\d[,:](?=\d{1,3}\b))"
_TOKEN_ENDS = r"(?!\w|[-.@+]\w|(?<=\d)[,:]\d{1,3}\b)"


def is_mentioned(param: Param, value: Json, sources: Iterable[str]) -> bool:
    """`value` is in its normal form. A source is a visitor's message, or a result as JSON."""
    pieces = [piece for source in sources for piece in _pieces(source)]
    return _is_all_there(param, value, pieces)


def _is_all_there(param: Param, value: Json, pieces: list[str | Decimal]) -> bool:
    if param.of:
        return all(_is_all_there(param.of, item, pieces) for item in value)
    if param.fields:
        return all(_is_all_there(param.fields[name], item, pieces) for name, item in value.items())
    if param.type == "phone":
        written = (found for piece in pieces for found in _PHONE.findall(str(piece)))
        return value in map(as_e164, written)
    labels = spellings(str(value), param.choice_labels.get(str(value), str(value)))[1:]
    return value == "" or _occurs(param, value, pieces) or any(_occurs(_TEXT, one, pieces) for one in labels)


def _occurs(param: Param, value: Json, pieces: list[str | Decimal]) -> bool:
    texts = [str(piece) for piece in pieces]
    if param.type in ("money", "number", "integer"):
        number = amount_of(value)
        amounts = (
            found.value for text in pieces if isinstance(text, str) for found in amounts_in(text, param.code)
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
    """The values in a source. JSON is parsed, since as text it escapes "é", and [12,50] looks like money."""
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


class Settled(Refusal):
    sentence = N_("This has been settled since you wrote, so it was not requested again.")


def doubt(tx: Tx, context: TurnContext, draft: Draft) -> bool:
    return doubt_after(tx, context.turn.message, draft)


def doubt_after(tx: Tx, question: Message, draft: Draft) -> bool:
    """Whether only the visitor's own click can show that they are asking again.

    A model cannot be trusted to tell "why was it refused?" from "please try again". So the request is
    filed if the message spells it out anew, and is otherwise put to the visitor.
    """
    earlier = filing.alike(tx, draft.asker.conversation, draft.action.name, draft.fingerprint)
    if any(transitions.state_of(tx, one) in UNFINISHED or one.filed_for == question.seq for one in earlier):
        return False  # It will be folded as a duplicate.
    if not (settled := next((one for one in earlier if _is_settled(one, draft)), None)):
        return False
    if settled.outcome_seq and settled.outcome_seq > question.seq:
        raise Settled
    return not _spells_out(draft, question.text)


def _is_settled(approval: Approval, draft: Draft) -> bool:
    if approval.fingerprint != draft.fingerprint:  # A member edited this data away.
        return True
    return approval.state in (*DONE, State.REJECTED, State.WITHDRAWN)


def _spells_out(draft: Draft, text: str) -> bool:
    params = draft.action.params
    identifying = {
        name: value
        for name, value in draft.payload.items()
        if params[name].dedupe and params[name].required and params[name].type != "boolean"
    }
    is_all_there = all(is_mentioned(params[name], value, [text]) for name, value in identifying.items())
    return bool(identifying) and is_all_there and not re.search("[?¿]", text)
