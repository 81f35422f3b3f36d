"""Which states a request can still reach, so that a wait for another one fails at once."""

from collections.abc import Collection, Mapping
from typing import Any

from visto.config.values import suggest
from visto.protocol import FINAL, State

_WAITS_FOR: dict[str, str] = {
    State.UNCONFIRMED: "the visitor to confirm it",
    State.PENDING: "a decision",
    State.PAUSED: "a member to resolve it",
}


def check_states(*states: str) -> None:
    __tracebackhide__ = True
    known = [state.value for state in State]
    for state in states or ("",):
        if state not in known:
            raise ValueError(f'A request has no state "{state}". There are: {", ".join(known)}.')


def check_action(action: str | None, known: Collection[str]) -> str:
    """A sentence about an action that is not among these, or nothing."""
    if not action or not known or action in known:
        return ""
    return f' No request is for "{action}". {suggest(action, known)}'


def is_out_of_reach(wanted: Collection[str], now: str) -> bool:
    return now not in wanted and (now in FINAL or set(wanted) == {State.UNCONFIRMED})


def standing(state: str) -> str:
    return f'"{state}"' + (f", and waits for {_WAITS_FOR[state]}" if state in _WAITS_FOR else "")


def summary(approval: Mapping[str, Any]) -> str:
    """A request of the staff API, and why it is in its state."""
    parts = [f"{approval['action']} {approval['payload']} is {standing(approval['state'])}."]
    if approval["state"] == State.PENDING and approval["needs_second_approval"]:
        parts.append(f"It needs two approvals, and has {len(approval['approved_by'])}.")
    parts += [f"{key.title()}: {approval[key]}." for key in ("why", "reason") if approval[key]]
    for attempt in approval["attempts"][-1:]:
        got = " ".join(str(attempt[key]) for key in ("status", "error", "response") if attempt[key])
        parts.append(f"Its last call got: {got[:500] or 'no answer'}")
    return " ".join(parts)
