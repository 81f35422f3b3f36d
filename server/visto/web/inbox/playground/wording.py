"""Each step of the trace as a sentence."""

from visto.chat.trace import Move
from visto.i18n import N_, Words
from visto.reports.trace import MoveView

_HEADINGS = {
    Move.TOOL: N_("Called the tool {name}"),
    Move.ANSWER: N_("Gave the written answer to “{name}”"),
    Move.FORM: N_("Showed the form of {name}"),
    Move.READ: N_("Answered with the result of {name}"),
    Move.REFUSED: N_("Could not do it"),
    Move.REFUSAL: N_("Could not do it"),
    Move.UNSURE: N_("Found no sure match"),
    Move.KNOWLEDGE: N_("Showed the model these written answers"),
    Move.SUBMITTED: N_("Received the form of {name}"),
    Move.LOOK_UP: N_("Looked it up with {name}"),
    Move.CHECK: N_("Checked {name} again, after its approval"),
    Move.WRITE: N_("Really sent {name}"),
}
_MATCHES = {
    "taken": N_("Matched the message to “{name}”"),
    "chat": N_("Took the message as small talk, or as a reply to what came before"),
    "near": N_("“{name}” came close, but was not a sure match"),
}
_RULES = {
    (True, True): N_("The record is this customer’s"),
    (True, False): N_("The record is not this customer’s"),
    (False, True): N_("A rule of {name} is met"),
    (False, False): N_("A rule of {name} is not met"),
}
_DECISIONS = {
    "no_approval": N_("{name} needs no approval"),
    "within_allowance": N_("{name} is approved by rule: the amount is within the daily allowance"),
    "over_allowance": N_("{name} goes to the team: the daily allowance does not cover the amount"),
    "not_signed_in": N_("{name} goes to the team: only signed-in customers have an allowance"),
    "one_member": N_("{name} needs a member’s approval"),
    "two_members": N_("{name} needs the approval of two members"),
}
_PROCEDURE_STEPS = {
    "ask": N_("Step {step} of {name} asks for {what}"),
    "action": N_("Step {step} of {name} runs {what}"),
    "say": N_("Step {step} of {name} writes to the customer"),
    "skipped": N_("Step {step} of {name} is skipped, since this does not hold: {what}"),
    "finished": N_("{name} has taken its last step"),
    "stopped": N_("{name} has stopped at step {step}"),
}
_CAUSES = {
    "NotVerified": N_("This needs a signed-in customer, with every claim that the action uses."),
    "NotProved": N_("This needs the customer’s email address, from a sign-in or a code."),
    "NotPermitted": N_("The record was not found, or a rule is not met."),
    "Unclear": N_("The reply did not hold the record."),
    "Declined": N_("The API refused the look-up."),
    "Unreadable": N_("The look-up failed, or its reply did not have what the action needs."),
    "Invalid": N_("The data does not fit the action’s fields."),
}
"""By the refusal's class. The others say their cause to the customer."""


def heading(move: MoveView) -> str:
    """Untranslated. It may hold `{name}`, and for a procedure `{step}` and `{what}`."""
    result = move.result
    match move.kind:
        case Move.MATCH:
            return _MATCHES[result["outcome"]]
        case Move.RULE:
            return _RULES[result["of_owner"], result["holds"]]
        case Move.DECISION:
            return _DECISIONS[result["reason"]]
        case Move.PROCEDURE:
            return _PROCEDURE_STEPS[result["does"]]
    return _HEADINGS[move.kind]


def cause(move: MoveView, words: Words) -> str | None:
    return words.gettext(_CAUSES[move.name]) if move.name in _CAUSES else None


def tone(move: MoveView) -> str:
    match move.kind:
        case Move.RULE:
            return "good" if move.result["holds"] else "bad"
        case Move.LOOK_UP | Move.WRITE:
            return "good" if 200 <= (move.result["status"] or 0) < 300 and not move.result["error"] else "bad"
        case Move.REFUSED | Move.REFUSAL:
            return "bad"
    return ""
