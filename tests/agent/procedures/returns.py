import pytest
from sqlmodel import select

from visto.db.tables import Run
from visto.testing import wait_until

ORDER = {"type": "string", "label": {"en": "Order number", "es": "Número de pedido"}}
AMOUNT = {"type": "money", "currency": "EUR", "label": "Amount"}
RETURNS = {
    "title": {"en": "Return", "es": "Devolución"},
    "description": "Send an item back.",
    "examples": {"en": ["I want to return an item", "How do I send this back?"]},
    "params": {
        "order_id": ORDER,
        "amount": AMOUNT,
        "reason": {"type": "string", "required": False, "dedupe": False},
    },
    "steps": [
        {"ask": ["order_id"]},
        {"action": "order_status"},
        {"say": "Order {order_id} is {response.status}."},
        {"ask": ["amount", "reason"]},
        {"action": "refund", "confirm": True, "decide_within": "4h"},
        {"action": "label"},
        {"say": {"en": "Your label is {response.code}.", "es": "Tu etiqueta es {response.code}."}},
    ],
}
ACTIONS = {
    "label": {
        "title": "Return label",
        "offered": False,
        "approval": False,
        "connection": "shop",
        "method": "POST",
        "path": "/labels",
        "params": {"order_id": ORDER, "amount": AMOUNT},
    }
}
REFUND_THEN_LABEL = ({"action": "refund"}, {"action": "label"})


def for_both(settings):
    return {
        f"agents.{agent}.{key}": value for agent in ("support", "helper") for key, value in settings.items()
    }


def steps(*replacement):
    return pytest.mark.visto(for_both({"procedures.returns.steps": [*replacement]}))


def start(visitor, **changes):
    return visitor.submit("returns", **{"order_id": "48213", "amount": "12.50", **changes})


def requests_of(member):
    """Oldest first."""
    return [(one["action"], one["state"]) for one in reversed(member.approvals())]


def runs(visto):
    return visto.store.read_now(lambda tx: tx.all(select(Run).order_by(Run.created_at)))


def ended(visto):
    """Wait until no procedure can take another step."""
    wait_until(lambda: all(run.ended_at for run in runs(visto)))
