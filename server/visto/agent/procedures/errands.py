"""Records how a step's action went. Each rule does nothing if the run has moved on meanwhile."""

from visto import approvals
from visto.actions import Catalog, Draft, Invalid, Labels, Refusal
from visto.agent import refiling
from visto.agent.links import offer_link
from visto.agent.procedures import course, rows
from visto.agent.procedures.course import Errand
from visto.agent.situation import post
from visto.approvals import Terms, runs
from visto.i18n import Words, words
from visto.protocol import Channel, Json
from visto.store import Tx, audit
from visto.store.tables import Conversation, Message, Run


def renew(tx: Tx, errand: Errand) -> None:
    if rows.held(tx, errand.run):
        tx.update(Run, errand.run.id, due_at=tx.now + course.LEASE)


def answered(tx: Tx, catalog: Catalog, errand: Errand, response: Json) -> Errand | None:
    if not _stands(tx, catalog, errand):
        return None
    return course.go_on(tx, catalog, course.step_done(tx, errand.run, response=response), errand.procedure)


def show_link(tx: Tx, catalog: Catalog, errand: Errand, draft: Draft) -> Errand | None:
    if not _stands(tx, catalog, errand):
        return None
    theirs = _words(tx, errand)
    post(tx, errand.conversation.id, offer_link(draft, theirs), theirs.language)
    return answered(tx, catalog, errand, None)


def file(tx: Tx, catalog: Catalog, errand: Errand, draft: Draft) -> None:
    """The request and the run's wait for it commit together, so that no crash can file it twice."""
    if not _stands(tx, catalog, errand):
        return
    if tx.one(Conversation, errand.conversation.id).taken_by:
        course.go_on(tx, catalog, errand.run, errand.procedure)
        return
    step, is_intake = errand.step, errand.conversation.channel is Channel.INTAKE
    confirm = _is_doubted(tx, errand.run, draft) or step.confirm or draft.action.confirm
    terms = Terms(
        audit.AGENT,
        confirm=confirm and not is_intake,
        member_decides=step.approval or is_intake,
        decide_within=step.decide_within,
        run_began=errand.run.created_at,
    )
    filed = approvals.file(tx, catalog.config.agents[errand.conversation.agent], draft, terms)
    wait = {"approval_id": filed.approval.id, "owns_approval": filed.is_new}
    rows.change(tx, errand.run, has_filed=True, due_at=None, **wait)


def refused(tx: Tx, errand: Errand, refusal: Refusal) -> None:
    if not rows.held(tx, errand.run):
        return
    theirs = _words(tx, errand)
    cause = refusal.say(theirs)
    if isinstance(refusal, Invalid):
        labels = {name: theirs.pick(field.label) for name, field in Labels.of(errand.action).fields.items()}
        cause = " ".join(
            theirs.gettext("{label}: {value}", label=labels.get(name, name), value=sentence)
            for name, sentence in refusal.fields(theirs).items()
        )
    course.stop(tx, errand.run, course.STOPPED, cause)


def _stands(tx: Tx, catalog: Catalog, errand: Errand) -> bool:
    return rows.held(tx, errand.run) and bool(runs.procedure_of(tx, catalog.config, errand.run))


def _is_doubted(tx: Tx, run: Run, draft: Draft) -> bool:
    """Whether it would be filed on a matcher's guess, or be a model's repeat of what was settled."""
    if run.has_filed:
        return False
    question = tx.one(Message, (run.conversation_id, run.question))
    return refiling.doubt_after(tx, question, draft) if run.by_model else not question.submission


def _words(tx: Tx, errand: Errand) -> Words:
    return words(tx.one(Conversation, errand.conversation.id).language)
