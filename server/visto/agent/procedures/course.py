"""Takes a run's steps until it has to wait: for the visitor, for its request, or for an action's call."""

from dataclasses import dataclass
from datetime import timedelta

from visto.actions import Asker, Catalog, NamedAction, Refusal, Scope
from visto.actions.refusals import NoSuchAction
from visto.agent.procedures import needs, rows, speech
from visto.approvals import Why, runs, versions
from visto.config import Procedure, Step
from visto.config.expressions import holds
from visto.i18n import N_, words
from visto.protocol import FINAL, Channel, Json, State
from visto.store import Tx
from visto.store.tables import Approval, Conversation, Run

LEASE = timedelta(seconds=6)
FORM_LAPSES_AFTER = timedelta(hours=24)

STOPPED = N_("“{procedure}” has stopped here.")
_CHANGED = N_("“{procedure}” has changed since you started it, so it has stopped. Please ask again.")
_TAKEN_OVER = N_("“{procedure}” has stopped here, because a person from the team is now helping you.")


@dataclass(frozen=True)
class Errand:
    """A step's action, which needs the network and so is done between two transactions."""

    run: Run
    procedure: Procedure
    action: NamedAction
    conversation: Conversation
    asker: Asker

    @property
    def step(self) -> Step:
        return self.procedure.steps[self.run.step]


def take(tx: Tx, catalog: Catalog, run_id: str) -> Errand | None:
    """Go on with a run that a worker found due."""
    if not (run := rows.lock(tx, run_id)):
        return None
    if not (procedure := runs.procedure_of(tx, catalog.config, run)):
        abandon(tx, run)
    elif approval := rows.request_of(tx, run):
        return _follow_request(tx, catalog, run, procedure, approval)
    elif run.due_at and run.due_at <= tx.now:
        if not run.asking:
            return go_on(tx, catalog, run, procedure)
        rows.end(tx, run)
    return None


def abandon(tx: Tx, run: Run) -> None:
    """End a run whose procedure is no longer the one it started with."""
    if not run.ended_at:
        speech.announce(tx, run, _CHANGED)
    rows.end(tx, run, Why.PROCEDURE_ENDED)


def go_on(tx: Tx, catalog: Catalog, run: Run, procedure: Procedure) -> Errand | None:
    try:
        while run.step < len(procedure.steps):
            reached = _take_step(tx, catalog, run, procedure)
            if reached is None or isinstance(reached, Errand):
                return reached
            run = reached
    except Refusal as refusal:
        stop(tx, run, STOPPED, refusal.say(words(tx.one(Conversation, run.conversation_id).language)))
    else:
        rows.end(tx, run)
    return None


def step_done(tx: Tx, run: Run, **changes: Json) -> Run:
    return rows.change(tx, run, step=run.step + 1, approval_id=None, owns_approval=False, **changes)


def stop(tx: Tx, run: Run, sentence: str, cause: str = "") -> None:
    speech.announce(tx, run, sentence, cause)
    rows.end(tx, run)


def _take_step(tx: Tx, catalog: Catalog, run: Run, procedure: Procedure) -> Run | Errand | None:
    """The run at its next step, the errand that this one needs, or None if it waits or has ended."""
    step, conversation = procedure.steps[run.step], tx.one(Conversation, run.conversation_id)
    if conversation.taken_by:  # They may well do the remaining steps by hand.
        stop(tx, run, _TAKEN_OVER)
        return None
    asker = Asker.of(tx, conversation)
    needs.check_visitor(procedure, asker)
    document = Scope(procedure.params, run.payload, asker).document(response=run.response)
    action = catalog.enabled(tx, conversation.agent, step.action or "")
    if not (missing := needs.for_test(procedure, step, run.given)):
        if step.when and not holds(step.when, document):
            return step_done(tx, run)
        missing = needs.for_step(procedure, step, action, run.given)
    if missing:
        _ask(tx, run, procedure, conversation, missing)
        return None
    if step.action:
        if not action:
            raise NoSuchAction
        return Errand(rows.change(tx, run, due_at=tx.now + LEASE), procedure, action, conversation, asker)
    if step.say:
        speech.say(tx, run, procedure, step.say, document)
    return step_done(tx, run)


def _ask(tx: Tx, run: Run, procedure: Procedure, conversation: Conversation, names: list[str]) -> None:
    if conversation.channel is Channel.INTAKE:
        speech.name_missing(tx, run, procedure, names)
        rows.end(tx, run)
    else:
        speech.show_form(tx, run, procedure, names)
        rows.change(tx, run, asking=names, due_at=tx.now + FORM_LAPSES_AFTER)


def _follow_request(
    tx: Tx, catalog: Catalog, run: Run, procedure: Procedure, approval: Approval
) -> Errand | None:
    if approval.state is State.SUCCEEDED:
        # What the team changed or took out holds for the later steps as well.
        history = versions.history(tx, approval)
        sent = {name for version in history for name in version.payload}
        payload = {name: value for name, value in run.payload.items() if name not in sent}
        payload |= {name: value for name, value in history[-1].payload.items() if name in procedure.params}
        return go_on(tx, catalog, step_done(tx, run, payload=payload, response=approval.result), procedure)
    if approval.state in FINAL:  # Its outcome has told the visitor.
        rows.end(tx, run)
    return None
