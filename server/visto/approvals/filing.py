"""Stores a request, and lets its visitor confirm or withdraw it. The cap and the duplicate check are here."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlmodel import col, select

from visto.actions import Catalog, Draft, NamedAction, Refusal
from visto.actions.refusals import NoSuchAction, NotAccepting, Temporary, TooManyPending
from visto.approvals import lists, rules, signatures, transitions, versions, visitor_messages
from visto.approvals.causes import Why
from visto.chat import log
from visto.config import Agent, Config, Procedure
from visto.config.schedule import Schedule
from visto.db import Prepared, Tx, audit
from visto.db.ids import digest
from visto.db.tables import Approval, Conversation, Run, Version
from visto.i18n import N_
from visto.protocol import DONE, UNFINISHED, Channel, State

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

_OWNER = Prepared(select(Run).where(col(Run.approval_id) == sa.bindparam("approval"), col(Run.owns_approval)))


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
    needs_members = terms.member_decides or signatures.is_asked_for(draft.action, draft.scope)
    check_accepted(agent, conversation.channel, needs_members or draft.action.needs_approval)
    others = _swept(tx, conversation.id)
    for other in others:
        if other.state is State.UNCONFIRMED and other.action == draft.action.name:
            transitions.move(tx, other, State.WITHDRAWN, why=Why.REPLACED)
    approval = _insert(tx, conversation, draft, terms)
    repeated = _repeated_success(tx, conversation, draft, terms, same)
    if not (terms.confirm or repeated):
        return Filed(submit(tx, approval, draft.action, terms.by, "requested", others), is_new=True)
    audit.record_transition(tx, terms.by, "requested", approval)
    transitions.publish(tx, approval)
    visitor_messages.ask_to_confirm(tx, approval, repeated)
    return Filed(approval, is_new=True)


def submit(
    tx: Tx, approval: Approval, action: NamedAction, by: str, event: str, others: list[Approval]
) -> Approval:
    """Hand an unconfirmed request to a rule, or else to the team. `others` are its conversation's."""
    if decision := rules.decide(tx, approval, action):
        audit.record_transition(tx, by, event, approval, state=State.APPROVED)
        approval = transitions.move(tx, approval, State.APPROVED, by=audit.RULE, confirmed=True, **decision)
    elif sum(map(_takes_a_place, others)) >= CAP:
        raise TooManyPending
    else:
        approval = transitions.move(
            tx, approval, State.PENDING, by=by, event=event, schedule=action.schedule, confirmed=True
        )
    visitor_messages.receipt(tx, approval, action.schedule)
    return approval


def fold(tx: Tx, existing: Approval, by: str) -> None:
    audit.record_transition(tx, by, "duplicate", existing)
    visitor_messages.duplicate(tx, existing)


def check_accepted(agent: Agent, channel: Channel, needs_approval: bool) -> None:
    if needs_approval and channel is Channel.TEMPORARY:
        raise Temporary
    if needs_approval and not agent.accept_requests:
        raise NotAccepting


def unfinished(tx: Tx, conversation_id: str) -> list[Approval]:
    found = tx.all(_UNFINISHED, conversation=conversation_id)
    return [approval for approval in found if not transitions.is_overdue(tx, approval)]


def alike(tx: Tx, conversation_id: str, action: str, fingerprint: str) -> list[Approval]:
    """The conversation's approvals that hold this data in any version, newest first."""
    return tx.all(_ALIKE, conversation=conversation_id, action=action, fingerprint=fingerprint)


def twin(tx: Tx, approval: Approval, fingerprint: str) -> Approval | None:
    """Another unfinished request of the team's that this data would duplicate."""
    for other in alike(tx, approval.conversation_id, approval.action, fingerprint):
        if other.id != approval.id and other.confirmed and transitions.state_of(tx, other) in UNFINISHED:
            return other
    return None


def _swept(tx: Tx, conversation_id: str) -> list[Approval]:
    """Like `unfinished`, but first expire overdue requests, which a node with a slow clock could approve."""
    found = tx.all(_UNFINISHED, conversation=conversation_id)
    swept = [
        transitions.move(tx, one, State.EXPIRED) if transitions.is_overdue(tx, one) else one for one in found
    ]
    return [approval for approval in swept if approval.state in UNFINISHED]


def _duplicate_of(tx: Tx, same: list[Approval], terms: Terms) -> Approval | None:
    for other in same:
        in_this_turn = terms.filed_for is not None and other.filed_for == terms.filed_for
        is_known = other.confirmed or terms.by in (audit.AGENT, audit.VISITOR)
        if is_known and (in_this_turn or transitions.state_of(tx, other) in UNFINISHED):
            return other
    return None


def _repeated_success(
    tx: Tx, conversation: Conversation, draft: Draft, terms: Terms, same: list[Approval]
) -> Approval | None:
    """The request that succeeded and that a visitor now repeats, as people do who missed the outcome.

    A member who files a repeat sees a warning on the card instead.
    """
    is_the_visitors = terms.by in (audit.AGENT, audit.VISITOR) and conversation.channel is not Channel.INTAKE
    earlier = (other for other in same if not terms.run_began or other.created_at < terms.run_began)
    done = (other for other in earlier if other.state in DONE)
    lately = (other for other in done if other.ended_at and other.ended_at > tx.now - lists.RECENTLY)
    return next(lately, None) if is_the_visitors and draft.action.writes else None


def _takes_a_place(approval: Approval) -> bool:
    """Whether it counts towards the cap: it is pending, or may return to pending."""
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
        visitor_id=conversation.visitor_id if draft.asker.is_signed_in else None,
        filed_by=terms.by,
        filed_for=terms.filed_for,
        created_at=tx.now,
        is_rehearsal=conversation.is_rehearsal,
        of_test_customer=conversation.has_test_customer,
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


def plan_of(agent: str, name: str, procedure: Procedure) -> str:
    """What identifies a procedure's steps.

    Wording and deadlines are left out, so editing them ends no run.
    """
    steps = [
        step.model_dump(mode="json", exclude_none=True, exclude={"say", "decide_within"})
        for step in procedure.steps
    ]
    return digest([agent, name, steps, {key: param.kind for key, param in procedure.params.items()}])


def procedure_of(tx: Tx, config: Config, run: Run) -> Procedure | None:
    """None if the run is over, whether or not a worker has said so yet."""
    conversation = tx.one(Conversation, run.conversation_id)
    if run.ended_at:
        return None
    agent = config.agents.get(conversation.agent)
    procedure = agent.procedures.get(run.procedure) if agent else None
    is_same = procedure and plan_of(conversation.agent, run.procedure, procedure) == run.plan
    return procedure if is_same else None


def is_abandoned(tx: Tx, config: Config, approval: Approval) -> bool:
    """Whether the request's procedure has ended. It is then about to be withdrawn, and cannot be decided."""
    run = tx.first(_OWNER, approval=approval.id)
    return bool(run and not procedure_of(tx, config, run))


class NoSuchRequest(Refusal):
    status, code = 404, "not_found"
    sentence = N_("There is no such request in this conversation.")


class TooLate(Refusal):
    sentence = N_("It is too late for that: this request has already been decided or has ended.")


def confirm(tx: Tx, catalog: Catalog, conversation_id: str, approval_id: str) -> Approval:
    approval = _theirs(tx, conversation_id, approval_id)
    if approval.confirmed:  # A second click, or a frame sent again after a reconnection.
        return approval
    if transitions.state_of(tx, approval) is not State.UNCONFIRMED or is_abandoned(
        tx, catalog.config, approval
    ):
        raise TooLate
    if not (action := catalog.enabled(tx, approval.agent, approval.action)):
        raise NoSuchAction
    if existing := twin(tx, approval, approval.fingerprint):
        withdrawn = transitions.move(tx, approval, State.WITHDRAWN, why=Why.REPLACED)
        fold(tx, existing, audit.VISITOR)
        return withdrawn
    agent, channel = catalog.config.agents[approval.agent], log.lock(tx, conversation_id).channel
    needs_members = approval.member_decides or signatures.needs_two(tx, action, approval)
    check_accepted(agent, channel, needs_members or action.needs_approval)
    return submit(tx, approval, action, audit.VISITOR, "confirmed", _swept(tx, conversation_id))


def withdraw(tx: Tx, conversation_id: str, approval_id: str, *, by: str = audit.VISITOR) -> Approval:
    approval = _theirs(tx, conversation_id, approval_id)
    if approval.state is State.WITHDRAWN:
        return approval
    if transitions.state_of(tx, approval) not in transitions.UNDECIDED:
        raise TooLate
    return transitions.move(tx, approval, State.WITHDRAWN, by=by)


def report(
    tx: Tx, conversation_id: str, approval_id: str, schedule: Schedule, *, offer_withdrawal: bool = False
) -> None:
    """Tell the visitor where their request stands now."""
    approval = _theirs(tx, conversation_id, approval_id)
    if transitions.is_overdue(tx, approval):
        transitions.move(tx, approval, State.EXPIRED)  # Its outcome is the answer.
    else:
        visitor_messages.report(tx, approval, schedule, offer_withdrawal=offer_withdrawal)


def _theirs(tx: Tx, conversation_id: str, approval_id: str) -> Approval:
    approval = tx.get(Approval, approval_id)
    if not approval or approval.conversation_id != conversation_id:
        raise NoSuchRequest
    log.lock(tx, conversation_id)
    return tx.one(Approval, approval_id)
