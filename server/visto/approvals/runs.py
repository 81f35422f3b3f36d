"""A request that a procedure filed lives only as long as that procedure's run."""

import sqlalchemy as sa
from sqlmodel import col, select

from visto.config import Config, Procedure
from visto.store import Prepared, Tx
from visto.store.ids import digest
from visto.store.tables import Approval, Conversation, Run

_OWNER = Prepared(select(Run).where(col(Run.approval_id) == sa.bindparam("approval"), col(Run.owns_approval)))


def plan_of(agent: str, name: str, procedure: Procedure) -> str:
    """Wording and deadlines are left out, so that correcting them ends no run."""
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
    """Its procedure has ended, so it is about to be withdrawn, and nobody may move it on meanwhile."""
    run = tx.first(_OWNER, approval=approval.id)
    return bool(run and not procedure_of(tx, config, run))
