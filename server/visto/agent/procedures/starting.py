"""How a turn starts a procedure, or gives more data to the one that is under way."""

from dataclasses import asdict, dataclass, field

from visto.actions import Catalog
from visto.actions.reads import check_asker
from visto.agent.prefill import Prefilled
from visto.agent.procedures import course, needs, rows, speech
from visto.agent.procedures.course import Errand
from visto.agent.situation import Situation
from visto.approvals import Why, filing, runs, steps
from visto.config import Procedure
from visto.conversations import turns
from visto.i18n import N_
from visto.protocol import FINAL, Channel, Payload, State
from visto.store import Tx, audit, new_id
from visto.store.tables import Run

_BUSY = N_("“{procedure}” is still under way. Please wait for its answer, or withdraw its request first.")


@dataclass(frozen=True)
class Opening:
    name: str
    values: Payload = field(default_factory=dict)
    """From a form or a model, and valid."""
    suggested: Prefilled = field(default_factory=lambda: Prefilled({}, []))
    """Read from a message, so only good for prefilling forms."""
    by_model: bool = False


def check(situation: Situation, procedure: Procedure) -> None:
    """Refuse at the start what would be refused halfway."""
    needs.check_visitor(procedure, situation.asker)
    for step in procedure.steps:
        if step.action and not step.when:
            action = situation.actions[step.action]
            filing.check_accepted(situation.agent, situation.channel, step.approval or action.needs_approval)
            check_asker(action, situation.asker)


def open_run(tx: Tx, catalog: Catalog, situation: Situation, opening: Opening) -> tuple[str, Errand | None]:
    """The conversation's run from here on, and its first errand."""
    turns.mark_filed(tx, situation.turn)
    procedure, run = situation.agent.procedures[opening.name], _under_way(tx, catalog, situation)
    is_same = bool(run and run.procedure == opening.name and _agrees(run, procedure, opening))
    if run and run.asking and is_same:
        return run.id, course.go_on(tx, catalog, _give(tx, run, procedure, situation, opening), procedure)
    if run and not _gives_way(tx, run, is_repeat=is_same and bool(opening.values)):
        return run.id, None
    run = _insert(tx, procedure, situation, opening)
    return run.id, course.go_on(tx, catalog, run, procedure)


def _under_way(tx: Tx, catalog: Catalog, situation: Situation) -> Run | None:
    """A run that is over ends now, whether or not a worker has come by."""
    if not (run := rows.current(tx, situation.turn.conversation.id)):
        return None
    approval = rows.request_of(tx, run)
    if not runs.procedure_of(tx, catalog.config, run):
        course.abandon(tx, run)
    elif approval and steps.state_of(tx, approval) in FINAL - {State.SUCCEEDED}:
        rows.end(tx, run)
    else:
        return run
    return None


def _agrees(run: Run, procedure: Procedure, opening: Opening) -> bool:
    """Other data means starting over, because the steps so far checked the old data."""
    told = opening.suggested.values | opening.values
    return all(
        told[name] in (run.given[name], run.payload.get(name))
        for name in told.keys() & run.given.keys()
        if procedure.params[name].dedupe
    )


def _gives_way(tx: Tx, run: Run, *, is_repeat: bool) -> bool:
    """Only a run that waits for the visitor does. No agent's word takes a request back from the team."""
    approval = rows.request_of(tx, run)
    if approval and is_repeat:
        filing.fold(tx, approval, audit.AGENT)
    elif run.asking or (approval and approval.state is State.UNCONFIRMED):
        rows.end(tx, run, Why.REPLACED)
        return True
    else:
        speech.announce(tx, run, _BUSY)
    return False


def _give(tx: Tx, run: Run, procedure: Procedure, situation: Situation, opening: Opening) -> Run:
    new = {name: value for name, value in opening.values.items() if name not in run.given}
    asked, given, message = run.asking or [], run.given | new, situation.turn.message
    is_answer = bool(message.submission or opening.by_model)
    is_complete = all(name in given or not procedure.params[name].required for name in asked)
    is_the_step = set(asked) <= set(procedure.steps[run.step].ask or ()) and not needs.for_test(
        procedure, procedure.steps[run.step], run.given
    )
    suggested = Prefilled(run.suggested["values"] | opening.suggested.values, opening.suggested.unclear)
    return rows.change(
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


def _insert(tx: Tx, procedure: Procedure, situation: Situation, opening: Opening) -> Run:
    conversation = situation.turn.conversation
    # Nobody is there to submit an intake's form. A member checks whatever it files instead.
    given = (opening.suggested.values if conversation.channel is Channel.INTAKE else {}) | opening.values
    return tx.insert(
        Run,
        id=new_id(),
        conversation_id=conversation.id,
        procedure=opening.name,
        title=procedure.title_or(opening.name),
        plan=runs.plan_of(conversation.agent, opening.name, procedure),
        created_at=tx.now,
        given=given,
        payload=given,
        suggested=asdict(opening.suggested),
        question=situation.turn.message.seq,
        by_model=opening.by_model,
    )
