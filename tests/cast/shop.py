"""The cast's shop: it ignores idempotency keys, so that every repeat shows."""

from visto.testing import Response


def stock(shop):
    shop.refunds, shop.cancellations, shop.notes = [], [], []
    shop.orders = {
        id: {"id": id, "status": status, "total": total, "refunded": 0, "email": email}
        for id, status, total, email in [
            ("48213", "delivered", 59.9, "lucia@example.com"),
            ("48214", "shipped", 24, "lucia@example.com"),
            ("77001", "delivered", 120, "sam@example.com"),
        ]
    }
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
