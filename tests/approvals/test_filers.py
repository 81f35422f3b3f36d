"""A member who may only file reads their own requests, and nothing else."""

import pytest

from tests.approvals.execution.cast import FACTS, REFUND

DATA = {"action": "refund", "payload": {"order_id": "48213", "amount": "12.50"}}


@pytest.mark.visto(
    {"roles.form.permissions": ["file"], "roles.clerk.permissions": ["reply"], f"{REFUND}.facts": FACTS}
)
@pytest.mark.parametrize("role", ["form", "clerk"])
@pytest.mark.parametrize(
    "item", [DATA, {"text": "I want a refund of 12.50 € for order 48213"}], ids=["data", "text"]
)
def test_a_filer_sees_only_what_they_filed(item, role, visto, refund):
    form = visto.member("form@example.com", role)

    taken = form.post("/intake", {"agent": "support", "source_id": "1", **item}).json()

    [own] = form.approvals()
    assert own == form.approval(taken["approval"])
    assert (own["state"], own["facts"], own["repeats"]) == ("pending", None, [])
    assert form.get(f"/approvals/{refund['id']}").status_code == 404
    assert form.post(f"/approvals/{own['id']}/approve", {"version": 1}).status_code == 403
    assert form.get("/conversations").status_code == 403
