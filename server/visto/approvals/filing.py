"""Stores a request: the duplicate check, the cap, and whether a rule or the team decides."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlmodel import col, select

from visto.actions import Draft, NamedAction
from visto.actions.refusals import NotAccepting, Temporary, TooManyPending
from visto.approvals import lists, rules, steps, telling, versions
from visto.approvals.causes import Why
from visto.config import Agent
from visto.conversations import log
from visto.protocol import UNFINISHED, Channel, State
from visto.store import Prepared, Topic, Tx, audit
from visto.store.tables import Approval, Conversation, Version

CAP = 3

_OF_CONVERSATION = select(Approval).where(col(Approval.conversation_id) == sa.bindparam("conversation"))
_UNFINISHED = Prepared(
    _OF_CONVERSATION.where(col(Approval.state).in_(sorted(UNFINISHED))).order_by(col(Approval.created_at))
)
_ALIKE = Prepared(
    _OF_CONVERSATION.where(col(Approval.action) == sa.bindparam("action"))
    .where(
        sa.exists().where(
            col(Version.approval_id) == col(Approval.id),
            col(Version.fingerprint) == sa.bindparam("fingerprint"),
        )
    )
    .order_by(col(Approval.created_at).desc())
)


@dataclass(frozen=True)
class Terms:
    """How a request is filed, beyond what its action says."""

    by: str
    filed_for: int | None = None
    """The number of the message whose turn files it."""
    confirm: bool = False
    member_decides: bool = False
    decide_within: timedelta | None = None
    run_began: datetime | None = None
    """For a procedure's step. What the same run did earlier, it may do again without asking."""


@dataclass(frozen=True)
class Filed:
    approval: Approval
    is_new: bool


def file(tx: Tx, agent: Agent, draft: Draft, terms: Terms) -> Filed:
    conversation = log.lock(tx, draft.asker.conversation)
    same = alike(tx, conversation.id, draft.action.name, draft.fingerprint)
    if existing := _duplicate_of(tx, same, terms):
        fold(tx, existing, terms.by)
        return Filed(existing, is_new=False)
    check_accepted(agent, conversation.channel, terms.member_decides or draft.action.needs_approval)
    for other in _swept(tx, conversation.id):
        if other.state is State.UNCONFIRMED and other.action == draft.action.name:
            steps.move(tx, other, State.WITHDRAWN, why=Why.REPLACED)
    approval = _insert(tx, conversation, draft, terms)
    is_repeat = _repeats_a_success(tx, conversation, draft, terms, same)
    if not (terms.confirm or is_repeat):
        return Filed(submit(tx, approval, draft.action, terms.by, "requested"), is_new=True)
    audit.record_step(tx, terms.by, "requested", approval)
    telling.ask_to_confirm(tx, approval, is_repeat=is_repeat)
    tx.signal(Topic.APPROVAL, approval.id)
    return Filed(approval, is_new=True)


def submit(tx: Tx, approval: Approval, action: NamedAction, by: str, event: str) -> Approval:
    """Hand an unconfirmed request to a rule, or else to the team."""
    if decision := rules.decide(tx, approval, action):
        audit.record_step(tx, by, event, approval, state=State.APPROVED)
        approval = steps.move(tx, approval, State.APPROVED, by=audit.RULE, confirmed=True, **decision)
    elif sum(map(_takes_a_place, _swept(tx, approval.conversation_id))) >= CAP:
        raise TooManyPending
    else:
        approval = steps.move(tx, approval, State.PENDING, by=by, event=event, confirmed=True)
    telling.receipt(tx, approval)
    return approval


def fold(tx: Tx, existing: Approval, by: str) -> None:
    audit.record_step(tx, by, "duplicate", existing)
    telling.duplicate(tx, existing)


def check_accepted(agent: Agent, channel: Channel, needs_approval: bool) -> None:
    if needs_approval and channel is Channel.TEMPORARY:
        raise Temporary
    if needs_approval and not agent.accept_requests:
        raise NotAccepting


def unfinished(tx: Tx, conversation_id: str) -> list[Approval]:
    found = tx.all(_UNFINISHED, conversation=conversation_id)
    return [approval for approval in found if not steps.is_overdue(tx, approval)]


def alike(tx: Tx, conversation_id: str, action: str, fingerprint: str) -> list[Approval]:
    """The conversation's approvals that hold this data in any version, newest first."""
    return tx.all(_ALIKE, conversation=conversation_id, action=action, fingerprint=fingerprint)


def twin(tx: Tx, approval: Approval, fingerprint: str) -> Approval | None:
    """Another unfinished request of the team's that this data would duplicate."""
    for other in alike(tx, approval.conversation_id, approval.action, fingerprint):
        if other.id != approval.id and other.confirmed and steps.state_of(tx, other) in UNFINISHED:
            return other
    return None


def _swept(tx: Tx, conversation_id: str) -> list[Approval]:
    """Like `unfinished`, but what is overdue ends now: a node whose clock lags could still approve it."""
    found = tx.all(_UNFINISHED, conversation=conversation_id)
    swept = [steps.move(tx, one, State.EXPIRED) if steps.is_overdue(tx, one) else one for one in found]
    return [approval for approval in swept if approval.state in UNFINISHED]


def _duplicate_of(tx: Tx, same: list[Approval], terms: Terms) -> Approval | None:
    for other in same:
        in_this_turn = terms.filed_for is not None and other.filed_for == terms.filed_for
        is_known = other.confirmed or terms.by in (audit.AGENT, audit.VISITOR)
        if is_known and (in_this_turn or steps.state_of(tx, other) in UNFINISHED):
            return other
    return None


def _repeats_a_success(
    tx: Tx, conversation: Conversation, draft: Draft, terms: Terms, same: list[Approval]
) -> bool:
    """People ask again when they have missed the outcome. A member is warned on the card instead."""
    is_the_visitors = terms.by in (audit.AGENT, audit.VISITOR) and conversation.channel is not Channel.INTAKE
    earlier = (other for other in same if not terms.run_began or other.created_at < terms.run_began)
    done = (other.ended_at for other in earlier if other.state is State.SUCCEEDED)
    return is_the_visitors and draft.action.writes and any(at and at > tx.now - lists.RECENTLY for at in done)


def _takes_a_place(approval: Approval) -> bool:
    """It is pending, or on its way and able to come back."""
    is_on_its_way = approval.state in (State.APPROVED, State.EXECUTING) and not approval.maybe_sent
    return approval.state is State.PENDING or (is_on_its_way and approval.decided_by != audit.RULE)


def _insert(tx: Tx, conversation: Conversation, draft: Draft, terms: Terms) -> Approval:
    decide_within = terms.decide_within or draft.action.decide_within
    tx.insert(
        Approval,
        id=draft.id,
        agent=conversation.agent,
        conversation_id=conversation.id,
        action=draft.action.name,
        labels={},
        asker={"visitor": draft.asker.visitor, "contact": draft.asker.contact},
        visitor_id=conversation.visitor_id if draft.asker.visitor else None,
        filed_by=terms.by,
        filed_for=terms.filed_for,
        created_at=tx.now,
        state=State.UNCONFIRMED,
        version=1,
        fingerprint="",
        confirmed=False,
        member_decides=terms.member_decides,
        decide_within=decide_within.total_seconds(),
        expires_at=tx.now + decide_within,
        due_at=tx.now + decide_within,
    )
    return tx.update(Approval, draft.id, **versions.add(tx, draft, 1, terms.by))
