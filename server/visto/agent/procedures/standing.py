"""Where a run stands, for the agent that answers meanwhile."""

from visto.agent.procedures import rows
from visto.approvals import steps
from visto.config import Agent, Param
from visto.masking import mask_params
from visto.protocol import Json
from visto.store import Tx
from visto.store.tables import Run


def asked(tx: Tx, agent: Agent, conversation_id: str) -> tuple[str, dict[str, Param]] | None:
    """The procedure whose form is open, and that form's fields."""
    run = rows.current(tx, conversation_id)
    if not (run and run.asking and (procedure := agent.procedures.get(run.procedure))):
        return None
    return run.procedure, {name: param for name, param in procedure.params.items() if name in run.asking}


def under_way(tx: Tx, conversation_id: str) -> dict[str, Json] | None:
    run = rows.current(tx, conversation_id)
    return describe(tx, run.id) if run else None


def describe(tx: Tx, run_id: str) -> dict[str, Json] | None:
    """For a model. It holds no step's response, which may be more than the visitor is meant to learn."""
    if not (run := tx.get(Run, run_id)):
        return None
    if run.ended_at:
        state = "It has ended, and the visitor has been told all there is. Do not start it again."
    elif run.asking:
        state = (
            f"The visitor has a form for: {', '.join(run.asking)}. "
            f"If they write these in the chat instead, call {run.procedure} with them."
        )
    elif approval := rows.request_of(tx, run):
        state = (
            f'Its request "{approval.action}" is {steps.state_of(tx, approval)}, and the visitor has been '
            "told. The server goes on by itself; do not call it again."
        )
    else:
        state = "The server is taking its next step; do not call it again."
    return {"procedure": run.procedure, "data": mask_params(run.payload), "state": state}
