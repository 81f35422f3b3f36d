"""Chats in the playground, and a refund that only an order's owner gets."""

REFUND = "agents.support.actions.refund"
LUCIA = {"id": "lucia", "email": "lucia@example.com", "name": "Lucía"}
OWNERS_REFUND = {
    f"{REFUND}.facts": {"action": "order_status", "pick": "response.{email: email, total: total}"},
    f"{REFUND}.require": [
        {"that": "facts.email == visitor.email"},
        {"that": "params.amount <= facts.total", "otherwise": "That is more than the order cost."},
    ],
}
ALLOWANCE = {f"{REFUND}.auto_approve": {"param": "amount", "up_to_per_day": "20"}}


def ticket(member, agent="support", **chat):
    path = f"/agents/{agent}/playground"
    response = member.post(f"{path}/chats", chat) if chat else member.post(path)
    assert response.status_code == 201, response.text
    return response.json()["ticket"]


def play(visto, member, agent="support", **chat):
    return visto.visitor(agent, playground=ticket(member, agent, **chat))


def ask(visitor, amount="5", order="48213"):
    return visitor.submit("refund", order_id=order, amount=amount)


def writes(shop):
    return [call for call in shop.calls if call.method != "GET"]
