"""What the visitor is told about a request: catalog sentences, never a model's prose."""

from collections.abc import Callable

from sqlmodel import col, select

from visto.actions.labels import show_value
from visto.approvals import versions
from visto.approvals.causes import Why
from visto.chat import away, log
from visto.config.schedule import Schedule
from visto.db import Tx, audit
from visto.db.tables import Approval, AuditEntry, Conversation, Message
from visto.i18n import N_, Words, words
from visto.masking import mask, mask_params
from visto.protocol import FINAL, Json, Kind, Payload, Role, State

PRESET_REASONS = (
    N_("This is outside our policy."),
    N_("The deadline for this has passed."),
    N_("This has already been dealt with."),
    N_("The details do not match our records."),
    N_("We need more information. Please write to us here."),
)
"""A rejection with one of these as its reason reaches the visitor in their language."""

_UNCONFIRMED = N_("This request is waiting for you to confirm it: {request}.")
_UNDER_WAY = N_("Your request is being carried out: {request}.")
_ALREADY_UNDER_WAY = N_("This request is already being carried out: {request}.")
_ACCEPTED = N_("Your request has been accepted: {request}.")
_BEING_CHECKED = N_(
    "The team is checking whether your request went through: {request}. You will get the answer here."
)


def card(approval: Approval, state: State, payload: Payload, words: Words) -> dict[str, Json]:
    """An approval as its visitor's socket carries it."""
    labels = versions.labels_of(approval)
    return {
        "id": approval.id,
        "action": approval.action,
        "state": state,
        "payload": mask_params(payload),
        "title": words.pick(labels.title),
        "details": [{"label": label, "value": value} for _, label, value in labels.details(payload, words)],
    }


def ask_to_confirm(tx: Tx, approval: Approval, repeated: Approval | None) -> None:
    """`repeated` is an earlier request for the same, which was carried out."""
    if repeated and repeated.fingerprint != approval.fingerprint and not repeated.is_rehearsal:
        sentence = N_(
            "The team changed this request, and it has already been carried out as follows: {done}. "
            "Confirm only if you want this as well: {request}."
        )
        theirs = words(tx.one(Conversation, approval.conversation_id).language)
        done = versions.labels_of(repeated).summary(versions.current(tx, repeated).payload, theirs)
        _tell(tx, approval, Kind.CONFIRM, sentence, done)
        return
    if repeated and repeated.is_rehearsal:
        sentence = N_(
            "This has already been rehearsed: {request}. Confirm only if you want it a second time."
        )
    elif repeated:
        sentence = N_(
            "This has already been carried out: {request}. Confirm only if you want it a second time."
        )
    else:
        sentence = N_("Please check and confirm your request: {request}.")
    _tell(tx, approval, Kind.CONFIRM, sentence)


def receipt(tx: Tx, approval: Approval, schedule: Schedule) -> None:
    if approval.state is State.PENDING:
        sentence = N_("Your request has been passed to the team: {request}. You will get the answer here.")
    else:
        sentence = _UNDER_WAY
    _tell(tx, approval, Kind.RECEIPT, sentence, schedule=schedule)


def duplicate(tx: Tx, approval: Approval) -> None:
    if approval.state is State.UNCONFIRMED:
        sentence = _UNCONFIRMED
    elif approval.state in (State.PENDING, State.PAUSED):
        sentence = N_("The team already has this request: {request}.")
    elif approval.state in FINAL:
        sentence = N_("This request has already been answered: {request}.")
    else:
        sentence = _ALREADY_UNDER_WAY
    _tell(tx, approval, Kind.NOTICE, sentence)


def report(tx: Tx, approval: Approval, schedule: Schedule, *, offer_withdrawal: bool = False) -> None:
    """Answer a visitor who asks after their request, or wants it back."""
    if approval.state in FINAL:
        sentence = _ending(tx, approval)
    elif approval.state is State.UNCONFIRMED:
        sentence = _UNCONFIRMED
    elif approval.state is State.PENDING and offer_withdrawal:
        sentence = N_("Your request is still with the team: {request}. To take it back, press Withdraw.")
    elif approval.state is State.PENDING:
        sentence = N_("Your request is still with the team: {request}. You will get the answer here.")
    elif offer_withdrawal:
        sentence = N_("This request has been approved, so it can no longer be withdrawn: {request}.")
    else:
        sentence = _BEING_CHECKED if approval.state in (State.PAUSED, State.UNCERTAIN) else _UNDER_WAY
    _tell(tx, approval, Kind.NOTICE, sentence, schedule=schedule)


def first_pause(tx: Tx, approval: Approval) -> None:
    steps = select(AuditEntry).where(col(AuditEntry.approval_id) == approval.id)
    if len(tx.all(steps.where(col(AuditEntry.event) == State.PAUSED).limit(2))) == 1:
        _tell(tx, approval, Kind.NOTICE, _BEING_CHECKED)


def outcome(tx: Tx, approval: Approval) -> Message:
    return _tell(tx, approval, Kind.OUTCOME, _ending(tx, approval))


def retell_outcome(tx: Tx, approval: Approval, theirs: Words, hide: Callable[[Json], Json]) -> str:
    """The outcome's text for a mail, which hides more values than the chat does."""
    return _text(tx, approval, _ending(tx, approval), theirs, hide)


def _ending(tx: Tx, approval: Approval) -> str:
    match approval.state:
        case State.REHEARSED:
            return N_("In a real chat, this request would now be sent: {request}.")
        case State.SUCCEEDED if versions.was_edited(tx, approval):
            return N_("The team changed your request, and it has been carried out as follows: {request}.")
        case State.SUCCEEDED if approval.decided_by == audit.RULE:
            return N_("Your request has been carried out: {request}.")
        case State.SUCCEEDED:
            return N_("Your request was approved and has been carried out: {request}.")
        case State.REJECTED:
            return N_("The team has declined your request: {request}.")
        case State.EXPIRED if approval.confirmed:
            return N_(
                "The team did not decide in time, so your request has expired: {request}. Nothing was done."
            )
        case State.EXPIRED:
            return N_("Your request was not confirmed in time and has expired: {request}. Nothing was done.")
        case State.WITHDRAWN if approval.why == Why.REPLACED:
            return N_("Another request has replaced this one: {request}.")
        case State.WITHDRAWN:
            return N_("Your request has been withdrawn: {request}. Nothing was done.")
    return N_("Your request could not be carried out: {request}.")


def _tell(
    tx: Tx, approval: Approval, kind: Kind, sentence: str, done: str = "", schedule: Schedule | None = None
) -> Message:
    theirs = words(tx.one(Conversation, approval.conversation_id).language)
    payload = versions.visitors_payload(tx, approval, approval.state, approval.version)
    extras = {"approval": card(approval, approval.state, payload, theirs)}
    text = _text(tx, approval, sentence, theirs, done=done)
    if schedule and approval.state is State.PENDING:
        text = away.with_notice(text, schedule, tx.now, theirs)
    return log.post(tx, approval.conversation_id, Role.SYSTEM, text, kind=kind, extras=extras)


def _text(
    tx: Tx,
    approval: Approval,
    sentence: str,
    theirs: Words,
    hide: Callable[[Json], Json] = lambda data: data,
    done: str = "",
) -> str:
    labels = versions.labels_of(approval)
    if approval.is_rehearsal and sentence in (_UNDER_WAY, _ALREADY_UNDER_WAY):
        sentence = _ACCEPTED
    payload = hide(versions.visitors_payload(tx, approval, approval.state, approval.version))
    lines: list[str | None] = [theirs.gettext(sentence, request=labels.summary(payload, theirs), done=done)]
    if approval.state is State.SUCCEEDED and _has_what_it_answers(approval):
        context = {
            "result": approval.result,
            "facts": versions.current(tx, approval).facts,
            "conversation": {"id": approval.conversation_id},
        }
        lines.append(labels.answer_for(payload, hide(approval.asker | context), theirs))
    if approval.state in FINAL and (reason := approval.reason):
        reason = theirs.gettext(reason) if reason in PRESET_REASONS else hide(reason)
        lines.append(theirs.gettext("The team’s reason: {reason}", reason=reason))
    if approval.state is State.FAILED and approval.shown_result:
        reason = show_value(hide(mask(approval.shown_result)), theirs)
        lines.append(theirs.gettext("Why it failed: {reason}", reason=reason))
    if approval.is_rehearsal:
        lines.append(theirs.gettext("This is a rehearsal, so nothing is really done."))
    return "\n".join(filter(None, lines))


def _has_what_it_answers(approval: Approval) -> bool:
    """Whether `answer` can be filled in. A success that a member declared has no result to quote."""
    return approval.result is not None or not versions.labels_of(approval).quotes_result
