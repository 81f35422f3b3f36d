"""A stand-in for the REST API of WooCommerce 11.1."""

from decimal import Decimal

from visto.testing import Response

MUG, SHIPPING = 11, 12
PRICES = {MUG: Decimal("19.90"), SHIPPING: Decimal("4.90")}


def error(status, code):
    return Response(status, {"code": code, "message": code, "data": {"status": status}})


class WooCommerce:
    """Each order has two mugs and shipping."""

    def __init__(self, api, emails):
        self.orders = {id: self._order(id, email) for id, email in emails.items()}
        self.left = {id: {MUG: 2, SHIPPING: 1} for id in emails}
        self.refunds = {id: [] for id in emails}
        self.is_gateway_up = True
        api.on("GET /orders", self._search)
        for route, answer in {
            "GET /orders/{id}": lambda id, _: self.orders[id],
            "PUT /orders/{id}": lambda id, body: self.orders[id].update(body) or self.orders[id],
            "GET /orders/{id}/refunds": lambda id, _: self.refunds[id],
            "POST /orders/{id}/refunds": self._refund,
            "POST /orders/{id}/refunds/preview": self._preview,
        }.items():
            api.on(route, self._about_an_order(answer))

    def paid(self, id):
        return [refund["amount"] for refund in self.refunds[id] if refund["refunded_payment"]]

    def _order(self, id, email):
        return {
            "id": id,
            "number": str(id),
            "status": "processing",
            "total": "44.70",
            "currency": "EUR",
            "date_created": "2026-12-01T09:30:00",
            "date_paid": "2026-12-01T09:31:00",
            "billing": {"email": email},
            "line_items": [{"id": MUG, "name": "Mug", "quantity": 2}],
            "shipping_lines": [{"id": SHIPPING, "method_title": "Flat rate", "total": "4.90"}],
        }

    def _about_an_order(self, answer):
        def route(call):
            if (id := int(call.params["id"])) not in self.orders:
                return error(404, "woocommerce_rest_invalid_order_id")
            return answer(id, call.body)

        return route

    def _search(self, call):
        found = [one for one in self.orders.values() if call.query["search"] in one["billing"]["email"]]
        return [{name: order[name] for name in call.query["_fields"].split(",")} for order in found]

    def _preview(self, id, body):
        if any(line.keys() != {"line_item_id", "quantity"} for line in body["line_items"]):
            return error(400, "rest_invalid_param")
        lines = {line["line_item_id"]: line["quantity"] for line in body["line_items"]}
        if any(quantity > self.left[id][item] for item, quantity in lines.items()):
            return error(422, "woocommerce_rest_quantity_exceeds_refundable")
        return {"total": _price(lines), "max_refundable": _price(self.left[id])}

    def _refund(self, id, body):
        lines = {line["id"]: line["quantity"] for line in body["line_items"]}
        if body.get("compute_totals") is not True or not isinstance(body["amount"], str):
            return error(400, "rest_invalid_param")
        if any(quantity > self.left[id][item] for item, quantity in lines.items()):
            return error(422, "woocommerce_rest_quantity_exceeds_refundable")
        if not self.is_gateway_up:
            return error(500, "woocommerce_rest_cannot_create_order_refund")
        for item, quantity in lines.items():
            self.left[id][item] -= quantity
        refund = {"id": 900 + len(self.refunds[id]), "amount": body["amount"], "reason": body["reason"]}
        self.refunds[id].append(refund | {"refunded_payment": body.get("api_refund", True)})
        return Response(201, self.refunds[id][-1])


def _price(lines):
    return str(sum(PRICES[item] * quantity for item, quantity in lines.items()))
