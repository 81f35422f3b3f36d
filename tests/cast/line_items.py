"""A shop whose orders have items and currencies, and a refund by line item."""

from visto.testing import Response

ORDERS = {"action": "my_orders", "pick": "response[].{value: id, label: name}"}
ITEMS = {"action": "order", "pick": "response.items[].{value: id, label: name}"}
PARAMS = {
    "order_id": {"type": "string", "choices_from": ORDERS, "label": {"en": "Order", "de": "Bestellung"}},
    "lines": {
        "type": "list",
        "label": {"en": "Items", "de": "Artikel"},
        "of": {
            "type": "object",
            "fields": {
                "item": {"type": "string", "choices_from": ITEMS},
                "quantity": {"type": "integer", "min": 1, "label": {"en": "Quantity", "de": "Menge"}},
            },
        },
    },
    "amount": {
        "type": "money",
        "currency": "{facts.currency}",
        "max": {"EUR": "500", "CHF": "100", "JPY": "9000", "KWD": "50"},
        "label": {"en": "Amount", "de": "Betrag"},
    },
    "why": {
        "type": "string",
        "required": False,
        "label": {"en": "Why", "de": "Grund"},
        "choices": {"b": {"en": "Broken", "de": "Beschädigt"}, "l": {"en": "Late", "de": "Zu spät"}},
    },
}
MUG = [{"item": "li_1", "quantity": 2}]


def by_item(agent="support", params=None, **more):
    read = {"connection": "shop", "method": "GET", "offered": False}
    actions = {
        "my_orders": read | {"path": "/customers/{visitor.id}/orders"},
        "order": read | {"path": "/sales/{order_id}", "params": {"order_id": {"type": "string"}}},
        "give_back": {
            "title": {"en": "Return items", "de": "Artikel zurückgeben"},
            "examples": {"en": ["Return some items"], "de": ["Artikel zurückgeben"]},
            "connection": "shop",
            "method": "POST",
            "path": "/returns",
            "params": PARAMS | (params or {}),
            "body": {"lines": "{lines}", "minor": "{amount.minor}", "currency": "{amount.currency}"},
            "facts": {"action": "order", "pick": "{email: response.email, currency: response.currency}"},
            "require": "facts.email == visitor.email",
            **more,
        },
    }
    return {f"agents.{agent}.actions.{name}": action for name, action in actions.items()}


def stock_items(shop):
    shop.sales = {
        id: {
            "id": id,
            "name": f"#{number} · {day}",
            "currency": currency,
            "email": f"{owner}@example.com",
            "items": [{"id": item, "name": name} for item, name in items.items()],
        }
        for id, number, day, currency, owner, items in [
            ("o_1", 48213, "3 March", "eur", "lucia", {"li_1": "Stoneware mug", "li_2": "Cast iron pan"}),
            ("o_2", 48214, "9 April", "CHF", "lucia", {"li_3": "Bread <b>knife</b>"}),
            ("o_3", 77001, "1 May", "SEK", "sam", {"li_4": "Secret gift"}),
        ]
    }
    shop.on(
        "GET /customers/{id}/orders",
        lambda call: [one for one in shop.sales.values() if one["email"].startswith(call.params["id"])],
    )
    shop.on("GET /sales/{id}", lambda call: shop.sales.get(call.params["id"], Response(404, {})))
    shop.on("POST /returns", {"id": "ret_1"})
    return shop
