"""Stops a model from filing again, on its own, what has been settled."""

import re

from visto.actions import Draft, Refusal
from visto.agent.mentions import is_mentioned
from visto.agent.situation import Situation
from visto.approvals import filing, steps
from visto.i18n import N_
from visto.protocol import UNFINISHED, State
from visto.store import Tx
from visto.store.tables import Approval, Message


class Settled(Refusal):
    sentence = N_("This has been settled since you wrote, so it was not requested again.")


def doubt(tx: Tx, situation: Situation, draft: Draft) -> bool:
    return doubt_after(tx, situation.turn.message, draft)


def doubt_after(tx: Tx, question: Message, draft: Draft) -> bool:
    """Whether only the visitor's own click can show that they are asking again.

    A model cannot be trusted to tell "why was it refused?" from "please try again". So the request is
    filed if the message spells it out anew, and is otherwise put to the visitor.
    """
    earlier = filing.alike(tx, draft.asker.conversation, draft.action.name, draft.fingerprint)
    if any(steps.state_of(tx, one) in UNFINISHED or one.filed_for == question.seq for one in earlier):
        return False  # It will be folded as a duplicate.
    if not (settled := next((one for one in earlier if _is_settled(one, draft)), None)):
        return False
    if settled.outcome_seq and settled.outcome_seq > question.seq:
        raise Settled
    return not _spells_out(draft, question.text)


def _is_settled(approval: Approval, draft: Draft) -> bool:
    if approval.fingerprint != draft.fingerprint:  # A member edited this data away.
        return True
    return approval.state in (State.SUCCEEDED, State.REJECTED, State.WITHDRAWN)


def _spells_out(draft: Draft, text: str) -> bool:
    params = draft.action.params
    identifying = {
        name: value
        for name, value in draft.payload.items()
        if params[name].dedupe and params[name].required and params[name].type != "boolean"
    }
    is_all_there = all(is_mentioned(params[name], value, [text]) for name, value in identifying.items())
    return bool(identifying) and is_all_there and not re.search("[?¿]", text)
