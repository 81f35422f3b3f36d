"""What these tests share beyond the fixed cast."""

import pytest

from visto.testing import ApiError, wait_until

REFUND = "agents.support.actions.refund"
FACTS = {
    "action": "order_status",
    "pick": "{total: response.total, refunded: response.refunded, email: response.email}",
}


def refund_with(**keys):
    return pytest.mark.visto({REFUND: keys})


def ask(visitor, amount="12.50", order="48213"):
    return visitor.submit("refund", order_id=order, amount=amount)


def until(member, approval, **fields):
    """The approval, once it has these values."""

    def found():
        now = member.approval(approval)
        return now if fields.items() <= now.items() else None

    return wait_until(found, lambda: f"{fields}. It is {member.approval(approval)}")


def refusal(decide, *args, **kwargs):
    with pytest.raises(ApiError) as caught:
        decide(*args, **kwargs)
    return caught.value.status, caught.value.code


def audit(member, approval):
    return member.get("/audit", approval=approval["id"]).json()["items"]


def told(visitor):
    """The kinds of the system's messages, as they are stored."""
    visitor.reconnect()
    return [message["kind"] for message in visitor.messages if message["role"] == "system"]


def verdicts(approval):
    return [attempt["verdict"] for attempt in approval["attempts"]]
