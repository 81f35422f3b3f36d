"""The cast's agents, with guests who may see and refund only their own orders."""

from tests.agent.procedures.returns import for_both
from tests.notify.setting import MAIL, NO_LIMITS

LUCIA, SAM = "lucia@example.com", "sam@example.com"

GUESTS = {
    **MAIL,
    **NO_LIMITS,
    **for_both(
        {
            "guests": "mail",
            "actions.order_status.public": False,
            "actions.order_status.require": "response.email == visitor.email",
            "actions.refund.facts": {"action": "order_status", "pick": "{email: response.email}"},
            "actions.refund.require": "facts.email == visitor.email",
        }
    ),
}


def steps_in(turn):
    return [message["prove"]["step"] for message in turn.messages if "prove" in message]


def other_than(code):
    return f"{(int(code) + 1) % 10**6:06}"
