"""What states, steps and actors are called on screens."""

import re

from visto.actions.connections.calls import Failure
from visto.approvals import AlreadyDecided
from visto.db import audit
from visto.i18n import N_, Words
from visto.protocol import State, Verdict

STATES = {
    State.UNCONFIRMED: (N_("Not confirmed"), ""),
    State.PENDING: (N_("Waiting"), "accent"),
    State.APPROVED: (N_("Approved"), "accent"),
    State.EXECUTING: (N_("Being carried out"), "accent"),
    State.UNCERTAIN: (N_("Being checked"), "warn"),
    State.PAUSED: (N_("Paused"), "warn"),
    State.SUCCEEDED: (N_("Carried out"), "good"),
    State.FAILED: (N_("Failed"), "bad"),
    State.REJECTED: (N_("Rejected"), ""),
    State.EXPIRED: (N_("Expired"), ""),
    State.WITHDRAWN: (N_("Withdrawn"), ""),
    State.REHEARSED: (N_("Rehearsed, not sent"), ""),
}
"""Each state's name and tone."""

VERDICTS = {
    None: N_("No answer was recorded."),
    Verdict.SUCCEEDED: N_("The target confirmed it."),
    Verdict.REFUSED: N_("The target refused it."),
    Verdict.UNSENT: N_("The target did not take it, so nothing happened."),
    Verdict.UNKNOWN: N_("It may or may not have happened."),
}

# By the name of the exception that ended a call. The first that matches counts.
_FAULTS = {
    r"ConnectError|ConnectTimeout|PoolTimeout|InvalidURL": N_("The server could not be reached."),
    r"\w*Timeout\w*": N_("The server did not answer in time."),
    r"DecodingError": N_("The answer could not be read."),
    r"\w+": N_("The connection was lost before a whole answer came."),
}
_EXCEPTION = re.compile(r"(\w+)|no answer from the server \((\w+)\)")
# By how Visto's own account of a fault starts.
_ACCOUNTS = {
    Failure.OF_TOOL: N_("The tool reported an error."),
    Failure.NO_RESULT: N_("The server gave no result."),
    "the tool asked for more": N_("The tool asked for more, or has not finished."),
    "the stream ended": N_("The connection was lost before a whole answer came."),
    "the reply exceeds": N_("The answer was too large."),
    "the reply is no answer": N_("The answer could not be read."),
    "held up for": N_("Visto was held up before it could send the call."),
}

STEPS = {state.value: name for state, (name, _) in STATES.items()} | {
    "requested": N_("Requested"),
    "confirmed": N_("Confirmed by the visitor"),
    "duplicate": N_("Asked for again"),
    "edited": N_("Edited"),
    "first_approval": N_("First of two approvals"),
    "returned": N_("Returned to the team"),
    "executing": N_("Call started"),
    "unsent": N_("Not delivered, to be tried again"),
    "uncertain": N_("Result unknown"),
    "resending": N_("To be sent again with the same key"),
    "verifying": N_("Confirmed by the target, checking the record"),
    "verified": N_("Shown by the record"),
    "reconciled": N_("Found at the target"),
    "paused": N_("Paused"),
    "record_changed": N_("The record changed"),
    "resolved_as_succeeded": N_("Marked as carried out"),
    "resolved_as_failed": N_("Marked as not carried out"),
    "first_approval_of_retry": N_("First of two approvals to send it again"),
    "resolved_as_retry": N_("Ordered to be sent again"),
    "filed_again": N_("Filed again"),
    "dismissed": N_("Marked as dealt with"),
    "confirmed_late": N_("Confirmed by the target after it was resolved"),
}

_ACTORS = {
    audit.VISITOR: N_("Visitor"),
    audit.AGENT: N_("Agent"),
    audit.RULE: N_("Rule"),
    audit.SYSTEM: N_("System"),
}


def step(event: str, words: Words) -> str:
    return words.gettext(STEPS[event]) if event in STEPS else event


def fault(error: str, words: Words, *, of_handler: bool) -> str | None:
    """A call's `error` as a sentence. None for a fault in the set-up, whose details are in English."""
    if not (named := _EXCEPTION.fullmatch(error)):
        return next(
            (words.gettext(said) for start, said in _ACCOUNTS.items() if error.startswith(start)), None
        )
    if of_handler and error == "TimeoutError":
        return words.gettext("Its Python function did not finish in time.")
    if of_handler:
        return words.gettext("Its Python function failed. The server’s log says why.")
    name = named[1] or named[2]
    return words.gettext(next(said for names, said in _FAULTS.items() if re.fullmatch(names, name)))


def too_late(problem: AlreadyDecided, words: Words) -> str:
    sentence = (
        N_("Already decided by {who}. Its state is “{state}”, and your click changed nothing.")
        if problem.decided_by
        else N_("This request’s state is now “{state}”. Your click changed nothing.")
    )
    state = words.gettext(STATES[problem.state][0])
    return words.gettext(sentence, who=actor(problem.decided_by or "", words), state=state)


def actor(name: str, words: Words) -> str:
    return words.gettext(_ACTORS[name]) if name in _ACTORS else name
