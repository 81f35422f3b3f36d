"""One refund that uses a guest, line items, a record's currency, rules, two approvers and `verify`."""

import tomllib
from datetime import UTC, datetime

import pytest

from tests.cast.line_items import MUG, by_item, stock_items
from tests.notify.setting import MAIL

REFUND = tomllib.loads("""
connection = "shop"
method = "POST"
path = "/refunds"
params.order_id = { type = "string" }
params.amount = { type = "money", currency = "{facts.currency}", max = { EUR = "500", SEK = "5000" } }
params.photo = { type = "file", required = false }
params.lines.type = "list"
params.lines.of.type = "object"
params.lines.of.fields.quantity = { type = "integer", min = 1 }
params.lines.of.fields.item.type = "string"
params.lines.of.fields.item.choices_from.action = "order"
params.lines.of.fields.item.choices_from.pick = "response.items[].{value: id, label: name}"

facts.action = "order"
facts.pick = "{email: response.email, currency: response.currency, refunded: response.refunded, \
  left: subtract(response.total, response.refunded), at: response.delivered_at}"
facts.fields.left = { type = "money", currency = "{facts.currency}", label = "Refundable" }
require = [
  { that = "facts.email == visitor.email" },
  { that = "days_since(facts.at) <= `30`", otherwise = { en = "Orders can be refunded for 30 days." } },
  { that = "params.amount <= facts.left", otherwise = "At most {facts.left} can be refunded." },
]
second_approval = "params.amount > `200`"
verify = "response.refunded == sum([facts.refunded, params.amount])"
""")
SETTINGS = {
    **MAIL,
    "agents.support.guests": "mail",
    "agents.support.actions.order": by_item()["agents.support.actions.order"],
    "agents.support.actions.pay_back": REFUND,
}


@pytest.mark.visto(SETTINGS)
def test_a_guests_items_are_refunded_in_kronor_by_two_members(visto, visitor, shop, maya, omar):
    order = stock_items(shop).sales["o_1"]
    order |= {"currency": "SEK", "total": 849, "refunded": 0, "delivered_at": datetime.now(UTC).isoformat()}
    shop.on("POST /refunds", lambda call: order.update(refunded=call.body["amount"]) or {"id": "re_1"})

    def ask(amount, order_id="o_1"):
        return visitor.submit("pay_back", order_id=order_id, lines=MUG, amount=amount)

    ask("900 kr")
    sent = visitor.wait_for("message", role="visitor")["text"]
    assert ("o_1" in sent, "li_1" in sent) == (True, False)
    assert "At most SEK849.00 can be refunded." in visitor.prove("lucia@example.com", visto.mail).text
    assert visitor.choices("pay_back", order_id="o_1")["fields"]["amount"] == {"currency": "SEK"}
    assert visitor.choices("pay_back", order_id="o_3") == visitor.choices("pay_back", order_id="o_9")
    assert ask("9000", "o_3").error["message"] == ask("9000", "o_9").error["message"]

    request = ask("300,50 kr").approval
    assert maya.approve(request)["state"] == "pending"
    omar.wait_for(omar.approve(request), "succeeded")

    assert "Stoneware mug (Quantity: 2)" in visitor.outcome(request)["text"]
    assert shop.calls_to("POST /refunds")[0].body == {"order_id": "o_1", "amount": 300.5, "lines": MUG}
