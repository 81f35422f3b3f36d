"""The cast's shop: it ignores idempotency keys, so that every repeat shows."""

from visto.testing import Response


def stock(shop):
    shop.refunds, shop.cancellations, shop.notes = [], [], []
    shop.orders = {
        "48213": {"id": "48213", "status": "delivered", "total": 59.9, "refunded": 0, "email": "lucia@example.com"},
        "48214": {"id": "48214", "status": "shipped", "total": 24, "refunded": 0, "email": "lucia@example.com"},
        "77001": {"id": "77001", "status": "delivered", "total": 120, "refunded": 0, "email": "sam@example.com"},
    }  # fmt: skip
    no_such_order = Response(404, {"error": "No such order."})

    def refund(call):
        if not (order := shop.orders.get(call.body["order_id"])):
            return no_such_order
        order["refunded"] += call.body["amount"]
        shop.refunds.append(call.body)
        return Response(201, {"id": f"re_{len(shop.refunds)}", "amount": call.body["amount"]})

    def cancel(call):
        shop.cancellations.append(call.params["id"])
        return {"id": call.params["id"], "status": "cancelled"}

    def note(call):
        shop.notes.append(call.body)
        return Response(201, {"id": f"note_{len(shop.notes)}"})

    shop.on("GET /orders/{id}", lambda call: shop.orders.get(call.params["id"], no_such_order))
    shop.on("POST /refunds", refund)
    shop.on("POST /subscriptions/{id}/cancel", cancel)
    shop.on("POST /notes", note)
    return shop
