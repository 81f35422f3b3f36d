"""Takes a run's steps until it has to wait, and records the result of each step's action."""

from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Unpack

from visto import approvals
from visto.actions import Asker, Catalog, Draft, Invalid, Labels, NamedAction, Refusal, Scope
from visto.actions.refusals import NoSuchAction, NotPermitted, NotProved
from visto.actions.tracing import note_refusal
from visto.actions.visitor_needs import check_visitor
from visto.agent import mentions
from visto.agent.in_page import offer_link
from visto.agent.prefill import Prefilled
from visto.agent.procedures import needs, status, visitor_messages
from visto.agent.turn import post
from visto.approvals import Terms, Why, filing, versions
from visto.chat import trace, turns
from visto.chat.guests import addresses, asking
from visto.chat.trace import Move
from visto.config import Procedure, Step
from visto.config.expressions import holds
from visto.db import Tx, audit
from visto.db.tables import Approval, Conversation, Message, Run
from visto.i18n import N_, Words, words
from visto.protocol import DONE, FINAL, Channel, Json

LEASE_SPAN = timedelta(seconds=6)
FORM_LAPSES_AFTER = timedelta(hours=24)

STOPPED = N_("“{procedure}” has stopped here.")
_CHANGED = N_("“{procedure}” has changed since you started it, so it has stopped. Please ask again.")
_TAKEN_OVER = N_("“{procedure}” has stopped here, because a person from the team is now helping you.")


@dataclass(frozen=True)
class ActionStep:
    """A step's action, which needs the network and so is done between two transactions."""

    run: Run
    procedure: Procedure
    action: NamedAction
    conversation: Conversation
    asker: Asker

    @property
    def step(self) -> Step:
        return self.procedure.steps[self.run.step]


def take(tx: Tx, catalog: Catalog, run_id: str) -> ActionStep | None:
    """Go on with a run that a worker found due."""
    if not (run := status.lock(tx, run_id)):
        return None
    trace.follow(tx.one(Conversation, run.conversation_id))
    if not (procedure := filing.procedure_of(tx, catalog.config, run)):
        abandon(tx, run)
    elif approval := status.request_of(tx, run):
        return _follow_request(tx, catalog, run, procedure, approval)
    elif status.LEASE.is_due(tx, run):
        if run.asking is None:
            return go_on(tx, catalog, run, procedure)
        status.end(tx, run)
    return None


def abandon(tx: Tx, run: Run) -> None:
    """End a run whose procedure is no longer the one it started with."""
    if not run.ended_at:
        visitor_messages.announce(tx, run, _CHANGED)
    status.end(tx, run, Why.PROCEDURE_ENDED)


def go_on(tx: Tx, catalog: Catalog, run: Run, procedure: Procedure) -> ActionStep | None:
    try:
        while run.step < len(procedure.steps):
            reached = _take_step(tx, catalog, run, procedure)
            if reached is None or isinstance(reached, ActionStep):
                return reached
            run = reached
    except Refusal as refusal:
        note_refusal(refusal)
        if not _waits_for_proof(tx, catalog, run, refusal):
            stop(tx, run, STOPPED, refusal.say(words(tx.one(Conversation, run.conversation_id).language)))
    else:
        _note(run, "finished")
        status.end(tx, run)
    return None


def _note(run: Run, does: str, what: str = "") -> None:
    trace.note(Move.PROCEDURE, run.procedure, result={"step": run.step + 1, "does": does, "what": what})


def step_done(tx: Tx, run: Run, **changes: Unpack[status.Data]) -> Run:
    return status.change(tx, run, step=run.step + 1, approval_id=None, owns_approval=False, **changes)


def stop(tx: Tx, run: Run, sentence: str, cause: str = "") -> None:
    _note(run, "stopped")
    visitor_messages.announce(tx, run, sentence, cause)
    status.end(tx, run)


def _take_step(tx: Tx, catalog: Catalog, run: Run, procedure: Procedure) -> Run | ActionStep | None:
    """Gives the run at its next step, the action that this step needs, or None if it waits or has ended."""
    step, conversation = procedure.steps[run.step], tx.one(Conversation, run.conversation_id)
    if conversation.taken_by:  # The member may do the remaining steps by hand.
        stop(tx, run, _TAKEN_OVER)
        return None
    asker = Asker.of(tx, conversation, catalog.config.agents[conversation.agent])
    check_visitor(procedure.visitor_fields, asker)
    document = Scope(procedure.params, run.payload, asker, now=tx.now).document(response=run.response)
    action = catalog.enabled(tx, conversation.agent, step.action or "")
    if not (missing := needs.for_test(procedure, step, run.given)):
        # To test `visitor` as a whole asks whether they have signed in, which a guest has not.
        is_anonymous = ("visitor",) in step.tests and not asker.is_signed_in
        if step.when and not holds(step.when, document | ({"visitor": None} if is_anonymous else {})):
            _note(run, "skipped", step.when)
            return step_done(tx, run)
        missing = needs.for_step(procedure, step, action, run.given)
    if missing:
        _note(run, "ask", ", ".join(missing))
        _ask(tx, run, procedure, conversation, missing)
        return None
    if step.action:
        _note(run, "action", step.action)
        if not action:
            raise NoSuchAction
        return ActionStep(status.LEASE.claim(tx, run, LEASE_SPAN), procedure, action, conversation, asker)
    if step.say:
        _note(run, "say")
        visitor_messages.say(tx, run, procedure, step.say, document)
    return step_done(tx, run)


def _ask(tx: Tx, run: Run, procedure: Procedure, conversation: Conversation, names: list[str]) -> None:
    if conversation.channel is Channel.INTAKE:
        visitor_messages.name_missing(tx, run, procedure, names)
        status.end(tx, run)
    else:
        visitor_messages.show_form(tx, run, procedure, names)
        status.change(tx, run, asking=names, due_at=tx.now + FORM_LAPSES_AFTER)


def _waits_for_proof(tx: Tx, catalog: Catalog, run: Run, refusal: Refusal) -> bool:
    """Hold the run at its step, if a guest can give what it lacks."""
    conversation = tx.one(Conversation, run.conversation_id)
    agent = catalog.config.agents.get(conversation.agent)
    if not (isinstance(refusal, NotProved) and agent and addresses.may_prove(agent, conversation)):
        return False
    asking.offer(tx, agent, conversation)
    status.change(tx, run, asking=[], due_at=tx.now + FORM_LAPSES_AFTER)
    return True


def _follow_request(
    tx: Tx, catalog: Catalog, run: Run, procedure: Procedure, approval: Approval
) -> ActionStep | None:
    if approval.state in DONE:
        # What the team changed or took out holds for the later steps as well.
        history = versions.history(tx, approval)
        sent = {name for version in history for name in version.payload}
        payload = {name: value for name, value in run.payload.items() if name not in sent}
        payload |= {name: value for name, value in history[-1].payload.items() if name in procedure.params}
        return go_on(tx, catalog, step_done(tx, run, payload=payload, response=approval.result), procedure)
    if approval.state in FINAL:  # Its outcome has told the visitor.
        _note(run, "stopped")
        status.end(tx, run)
    return None


def renew_lease(tx: Tx, action_step: ActionStep) -> None:
    if status.lock_if_current(tx, action_step.run):
        status.LEASE.renew(tx, action_step.run, LEASE_SPAN)


def answered(tx: Tx, catalog: Catalog, action_step: ActionStep, response: Json) -> ActionStep | None:
    if not _stands(tx, catalog, action_step):
        return None
    return go_on(tx, catalog, step_done(tx, action_step.run, response=response), action_step.procedure)


def show_link(tx: Tx, catalog: Catalog, action_step: ActionStep, draft: Draft) -> ActionStep | None:
    if not _stands(tx, catalog, action_step):
        return None
    theirs = _words(tx, action_step)
    post(tx, action_step.conversation.id, offer_link(draft, theirs), theirs.language)
    return answered(tx, catalog, action_step, None)


def file_request(tx: Tx, catalog: Catalog, action_step: ActionStep, draft: Draft) -> None:
    """The request and the run's wait for it commit together, so that no crash can file it twice."""
    if not _stands(tx, catalog, action_step):
        return
    if tx.one(Conversation, action_step.conversation.id).taken_by:
        go_on(tx, catalog, action_step.run, action_step.procedure)
        return
    step, is_intake = action_step.step, action_step.conversation.channel is Channel.INTAKE
    confirm = _is_doubted(tx, action_step.run, draft) or step.confirm or draft.action.confirm
    terms = Terms(
        audit.AGENT,
        confirm=confirm and not is_intake,
        member_decides=step.approval or is_intake,
        decide_within=step.decide_within,
        run_began=action_step.run.created_at,
    )
    filed = approvals.file(tx, catalog.config.agents[action_step.conversation.agent], draft, terms)
    status.change(
        tx,
        action_step.run,
        has_filed=True,
        due_at=None,
        approval_id=filed.approval.id,
        owns_approval=filed.is_new,
    )


def refused(tx: Tx, catalog: Catalog, action_step: ActionStep, refusal: Refusal) -> None:
    run = action_step.run
    note_refusal(refusal)
    if not status.lock_if_current(tx, run) or _waits_for_proof(tx, catalog, run, refusal):
        return
    theirs = _words(tx, action_step)
    cause = refusal.say(theirs)
    if isinstance(refusal, Invalid):
        labels = {
            name: theirs.pick(field.label) for name, field in Labels.of(action_step.action).fields.items()
        }
        cause = " ".join(
            theirs.gettext("{label}: {value}", label=labels.get(name, name), value=sentence)
            for name, sentence in refusal.fields(theirs).items()
        )
    is_about_the_data = isinstance(refusal, Invalid | NotPermitted)
    if is_about_the_data and (names := _worth_asking_again(catalog, tx, action_step)):
        _ask_again(tx, action_step.run, action_step.procedure, names, cause)
    else:
        stop(tx, action_step.run, STOPPED, cause)


def _worth_asking_again(catalog: Catalog, tx: Tx, action_step: ActionStep) -> list[str]:
    """The action's fields that no earlier step has relied on, since those steps are not taken again."""
    run, procedure = action_step.run, action_step.procedure
    if action_step.conversation.channel is Channel.INTAKE:
        return []
    actions, used = catalog.actions(tx, action_step.conversation.agent), set[str]()
    for step in procedure.steps[: run.step]:
        used |= {path[1] for path in step.tests if path[0] == "params" and len(path) > 1}
        used |= (
            {*(actions[step.action].params if step.action in actions else procedure.params)}
            if step.action
            else set()
        )
    free = [name for name in procedure.params if name in action_step.action.params and name not in used]
    return free if any(procedure.params[name].required for name in free) else []


def _ask_again(tx: Tx, run: Run, procedure: Procedure, names: list[str], why: str) -> None:
    typed = {name: run.given[name] for name in names if name in run.given}
    run = status.change(
        tx,
        run,
        given={name: value for name, value in run.given.items() if name not in names},
        payload={name: value for name, value in run.payload.items() if name not in names},
        suggested=asdict(Prefilled(typed, [])),
        asking=names,
        due_at=tx.now + FORM_LAPSES_AFTER,
    )
    visitor_messages.show_form(tx, run, procedure, names, why)


def _stands(tx: Tx, catalog: Catalog, action_step: ActionStep) -> bool:
    return status.lock_if_current(tx, action_step.run) and bool(
        filing.procedure_of(tx, catalog.config, action_step.run)
    )


def _is_doubted(tx: Tx, run: Run, draft: Draft) -> bool:
    """Whether the request rests on the matcher's guess, or a model is repeating one that has ended."""
    if run.has_filed:
        return False
    question = tx.one(Message, (run.conversation_id, run.question))
    if run.by_model:
        return mentions.doubt_after(tx, question, draft)
    return not question.submission or turns.is_draft(question)


def _words(tx: Tx, action_step: ActionStep) -> Words:
    return words(tx.one(Conversation, action_step.conversation.id).language)
