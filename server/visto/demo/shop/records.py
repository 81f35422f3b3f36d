"""The shop's products, customers and orders, kept in memory."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

PRICES = {
    "pan": Decimal("59.95"),
    "mug": Decimal("12.50"),
    "knife": Decimal("44.95"),
    "pot": Decimal("119.00"),
    "board": Decimal("24.00"),
    "bowls": Decimal("32.00"),
}
_PRICES_BY_CURRENCY = {"EUR": PRICES, "CHF": {"pot": Decimal("129.00"), "board": Decimal("26.50")}}


@dataclass
class Subscription:
    price: Decimal
    next_box_on: date
    status: str = "active"


@dataclass
class Customer:
    id: str
    name: str
    email: str
    subscription: Subscription


@dataclass(frozen=True)
class Refund:
    id: str
    amount: Decimal
    reason: str | None
    on: date
    items: list[str]


@dataclass(frozen=True)
class Return:
    id: str
    reason: str | None
    on: date


@dataclass
class Order:
    id: str
    email: str
    placed_on: date
    status: str
    items: dict[str, int]
    currency: str = "EUR"
    refunds: list[Refund] = field(default_factory=list)
    sent_back: Return | None = None

    @property
    def prices(self) -> dict[str, Decimal]:
        return _PRICES_BY_CURRENCY[self.currency]

    @property
    def total(self) -> Decimal:
        return sum((self.prices[product] * count for product, count in self.items.items()), Decimal())

    @property
    def refunded(self) -> Decimal:
        return sum((refund.amount for refund in self.refunds), Decimal())

    @property
    def refundable(self) -> Decimal:
        return self.total - self.refunded

    @property
    def is_returnable(self) -> bool:
        return self.status == "delivered" and self.placed_on > today(-30) and not self.sent_back


class Records:
    def __init__(self) -> None:
        spices = Subscription(Decimal("14.95"), today(12))
        self.customer = lucia = Customer("lucia", "Lucía Ferrer", "lucia@example.com", spices)
        orders = [
            Order("48377", lucia.email, today(-1), "shipped", {"knife": 1, "board": 1}),
            Order("48213", lucia.email, today(-6), "delivered", {"pan": 1, "mug": 2}),
            Order("47820", lucia.email, today(-11), "delivered", {"pot": 1, "board": 1}, "CHF"),
            Order("46950", lucia.email, today(-74), "delivered", {"bowls": 1}),
            Order("77001", "sam@example.com", today(-3), "delivered", {"pot": 1}),
        ]
        self.orders = {order.id: order for order in orders}

    def orders_of(self, email: str) -> dict[str, Order]:
        return {id: order for id, order in self.orders.items() if order.email == email.lower()}


def today(plus_days: int = 0) -> date:
    return datetime.now(UTC).date() + timedelta(days=plus_days)
