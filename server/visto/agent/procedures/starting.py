"""How a turn starts a procedure, or gives more data to the one that is under way."""

from dataclasses import asdict, dataclass, field

from visto.actions import Catalog
from visto.actions.visitor_needs import check_visitor, needs_of
from visto.agent.prefill import Prefilled
from visto.agent.procedures import needs, status, steps, visitor_messages
from visto.agent.procedures.steps import ActionStep
from visto.agent.turn import TurnContext
from visto.approvals import Why, filing, transitions
from visto.chat import turns
from visto.config import Procedure
from visto.db import Tx, audit, new_id
from visto.db.tables import Run
from visto.i18n import N_
from visto.protocol import DONE, FINAL, Channel, Payload, State

_BUSY = N_("“{procedure}” is still under way. Please wait for its answer, or withdraw its request first.")


@dataclass(frozen=True)
class Opening:
    name: str
    values: Payload = field(default_factory=dict)
    """From a form or a model, and valid."""
    suggested: Prefilled = field(default_factory=lambda: Prefilled({}, []))
    """Read from a message, so only good for prefilling forms."""
    by_model: bool = False
    is_sent: bool = False
    """The visitor typed a yes to the form, instead of pressing its button."""


def check(context: TurnContext, procedure: Procedure) -> None:
    """Refuse at the start what would be refused halfway."""
    needed = {*procedure.visitor_fields}
    for step in procedure.steps:
        if step.action and not step.when:
            action = context.actions[step.action]
            filing.check_accepted(context.agent, context.channel, step.approval or action.needs_approval)
            needed |= needs_of(action)
    check_visitor(needed, context.asker)


def open_run(
    tx: Tx, catalog: Catalog, context: TurnContext, opening: Opening
) -> tuple[str, ActionStep | None]:
    """Start or continue the conversation's run. Gives the run, and the first action step that it needs."""
    turns.mark_filed(tx, context.turn)
    procedure, run = context.agent.procedures[opening.name], _under_way(tx, catalog, context)
    if opening.is_sent:
        visitor_messages.form_sent(tx, context, procedure, opening.name)
    is_same = bool(run and run.procedure == opening.name and _agrees(run, procedure, opening))
    if run and run.asking and is_same:
        return run.id, steps.go_on(tx, catalog, _give(tx, run, procedure, context, opening), procedure)
    if run and not _gives_way(tx, run, is_repeat=is_same and bool(opening.values)):
        return run.id, None
    run = _insert(tx, procedure, context, opening)
    return run.id, steps.go_on(tx, catalog, run, procedure)


def _under_way(tx: Tx, catalog: Catalog, context: TurnContext) -> Run | None:
    """The run that is under way. One that is over is ended here, without waiting for a worker."""
    if not (run := status.current(tx, context.turn.conversation.id)):
        return None
    approval = status.request_of(tx, run)
    if not filing.procedure_of(tx, catalog.config, run):
        steps.abandon(tx, run)
    elif approval and transitions.state_of(tx, approval) in FINAL - DONE:
        status.end(tx, run)
    else:
        return run
    return None


def _agrees(run: Run, procedure: Procedure, opening: Opening) -> bool:
    """Whether the data fits the run. Different data means starting over, since earlier steps used the old."""
    told = opening.suggested.values | opening.values
    return all(
        told[name] in (run.given[name], run.payload.get(name))
        for name in told.keys() & run.given.keys()
        if procedure.params[name].dedupe
    )


def _gives_way(tx: Tx, run: Run, *, is_repeat: bool) -> bool:
    """Whether the run may be replaced, which it may only while it waits for the visitor.

    An agent cannot take a request back from the team.
    """
    approval = status.request_of(tx, run)
    if approval and is_repeat:
        filing.fold(tx, approval, audit.AGENT)
    elif run.asking is not None or (approval and approval.state is State.UNCONFIRMED):
        status.end(tx, run, Why.REPLACED)
        return True
    else:
        visitor_messages.announce(tx, run, _BUSY)
    return False


def _give(tx: Tx, run: Run, procedure: Procedure, context: TurnContext, opening: Opening) -> Run:
    new = {name: value for name, value in opening.values.items() if name not in run.given}
    asked, given, message = run.asking or [], run.given | new, context.turn.message
    is_answer = bool(message.submission or opening.by_model or opening.is_sent)
    is_complete = all(name in given or not procedure.params[name].required for name in asked)
    is_the_step = set(asked) <= set(procedure.steps[run.step].ask or ()) and not needs.for_test(
        procedure, procedure.steps[run.step], run.given
    )
    suggested = Prefilled(run.suggested["values"] | opening.suggested.values, opening.suggested.unclear)
    return status.change(
        tx,
        run,
        step=run.step + int(is_answer and is_complete and is_the_step),
        given=given,
        payload=run.payload | new,
        suggested=asdict(suggested),
        question=message.seq,
        by_model=opening.by_model,
        has_filed=False,
        asking=None,
    )


def _insert(tx: Tx, procedure: Procedure, context: TurnContext, opening: Opening) -> Run:
    conversation = context.turn.conversation
    # Nobody is there to submit an intake's form. A member checks whatever it files instead.
    given = (opening.suggested.values if conversation.channel is Channel.INTAKE else {}) | opening.values
    return tx.insert(
        Run,
        id=new_id(),
        conversation_id=conversation.id,
        procedure=opening.name,
        title=procedure.title_or(opening.name),
        plan=filing.plan_of(conversation.agent, opening.name, procedure),
        created_at=tx.now,
        given=given,
        payload=given,
        suggested=asdict(opening.suggested),
        question=context.turn.message.seq,
        by_model=opening.by_model,
    )
