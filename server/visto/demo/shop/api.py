"""The API that the actions in visto.toml call. Its writes honour `Idempotency-Key`."""

import secrets
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from visto import i18n
from visto.demo.shop.pages import TEXTS
from visto.demo.shop.records import Order, Records, Refund, Return, Subscription, today

Json = dict[str, Any]


class ReturnBody(BaseModel):
    order_id: str
    reason: str | None = None


class RefundBody(ReturnBody):
    amount: Decimal = Field(gt=0, decimal_places=2)
    items: list[str] = []


class Api:
    def __init__(self, records: Records, token: str) -> None:
        self._records, self._credentials = records, f"Bearer {token}".encode()
        self._done: dict[str, Json] = {}

    def routes(self) -> list[Route]:
        return [
            self._route("GET", "/orders", self._list_orders),
            self._route("GET", "/orders/{id}", self._show_order),
            self._route("POST", "/refunds", self._refund),
            self._route("GET", "/refunds", self._find_refund),
            self._route("POST", "/returns", self._take_back),
            self._route("GET", "/customers/{id}/subscription", self._show_subscription),
            self._route("POST", "/customers/{id}/subscription/cancel", self._cancel),
        ]

    def _route(self, method: str, path: str, answer: Callable[[Request, bytes], Json]) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                return JSONResponse(await self._once(request, answer))
            except HTTPException as refusal:
                return JSONResponse({"error": refusal.detail}, refusal.status_code)
            except ValidationError as error:
                return JSONResponse({"error": str(error)}, 422)

        return Route(path, endpoint, methods=[method])

    async def _once(self, request: Request, answer: Callable[[Request, bytes], Json]) -> Json:
        if not secrets.compare_digest(request.headers.get("Authorization", "").encode(), self._credentials):
            raise HTTPException(401, "The token is wrong.")
        body = await request.body()
        if request.method != "POST" or not (key := request.headers.get("Idempotency-Key")):
            return answer(request, body)
        if key not in self._done:
            self._done[key] = answer(request, body)
        return self._done[key]

    def _list_orders(self, request: Request, _: bytes) -> Json:
        orders = self._records.orders_of(request.query_params.get("email", "")).values()
        return {"orders": [{"id": order.id, "label": _label(order)} for order in orders]}

    def _show_order(self, request: Request, _: bytes) -> Json:
        order = self._order(request.path_params["id"])
        return {
            "id": order.id,
            "email": order.email,
            "placed_on": str(order.placed_on),
            "status": order.status,
            "status_text": {language: texts[order.status] for language, texts in TEXTS.items()},
            "items": [_item(order, product) for product in order.items],
            "currency": order.currency,
            "total": float(order.total),
            "refunded": float(order.refunded),
            "refundable": float(order.refundable),
            "returnable": order.is_returnable,
        }

    def _refund(self, _: Request, body: bytes) -> Json:
        asked = RefundBody.model_validate_json(body)
        order = self._order(asked.order_id)
        if asked.amount > order.refundable:
            raise HTTPException(422, "That is more than is left of the order.")
        if not order.items.keys() >= {*asked.items}:
            raise HTTPException(422, "The order has no such item.")
        id = f"RF-{order.id}-{len(order.refunds) + 1}"
        refund = Refund(id, asked.amount, asked.reason, today(), asked.items)
        order.refunds.append(refund)
        return {"id": refund.id, "order_id": order.id, "amount": float(refund.amount)}

    def _find_refund(self, request: Request, _: bytes) -> Json:
        found = self._done.get(request.query_params.get("key", ""))
        return {"items": [found] if found else []}

    def _take_back(self, _: Request, body: bytes) -> Json:
        asked = ReturnBody.model_validate_json(body)
        order = self._order(asked.order_id)
        if not order.is_returnable:
            raise HTTPException(422, "An order can be returned once, after delivery and within 30 days.")
        order.sent_back = Return(f"RT-{order.id}", asked.reason, today())
        return {"id": order.sent_back.id, "order_id": order.id, "send_by": str(today(14))}

    def _show_subscription(self, request: Request, _: bytes) -> Json:
        spices = self._subscription(request)
        return {"plan": TEXTS["en"]["box"], "status": spices.status, "price": float(spices.price)}

    def _cancel(self, request: Request, body: bytes) -> Json:
        self._subscription(request).status = "cancelled"
        return self._show_subscription(request, body)

    def _order(self, id: str) -> Order:
        if id not in self._records.orders:
            raise HTTPException(404, "There is no such order.")
        return self._records.orders[id]

    def _subscription(self, request: Request) -> Subscription:
        if request.path_params["id"] != self._records.customer.id:
            raise HTTPException(404, "There is no such customer.")
        return self._records.customer.subscription


def _label(order: Order) -> str:
    return f"{order.id} · {i18n.words('en').money(order.total, order.currency)}"


def _item(order: Order, product: str) -> Json:
    name, price = TEXTS["en"][product], order.prices[product]
    label = f"{name} · {i18n.words('en').money(price, order.currency)}"
    return {"id": product, "name": name, "label": label, "count": order.items[product], "price": float(price)}
