"""A stand-in for Shopify's Admin GraphQL API, version 2026-10. It checks each call against a schema."""

from decimal import Decimal

from graphql import GraphQLError, build_schema, graphql_sync
from graphql.execution.values import get_directive_values

from visto.testing import Response

SCHEMA = build_schema("""
directive @idempotent(key: String!) on FIELD
scalar Money
enum CurrencyCode { CHF EUR }
enum OrderSortKeys { CREATED_AT }
enum OrderCancelReason { CUSTOMER }
enum OrderTransactionKind { REFUND }
type MoneyV2 { amount: String!, currencyCode: CurrencyCode! }
type MoneyBag { presentmentMoney: MoneyV2! }
type LineItem { id: ID!, name: String!, refundableQuantity: Int! }
type LineItems { nodes: [LineItem!]! }
type Transaction { id: ID!, status: String!, manualPaymentGateway: Boolean!, order: Order }
type Transactions { nodes: [Transaction!]! }
type Refund { id: ID!, note: String, transactions(first: Int!): Transactions! }
type RefundLineItem { quantity: Int!, lineItem: LineItem! }
type SuggestedTransaction { gateway: String, amountSet: MoneyBag!, parentTransaction: Transaction }
type SuggestedRefund {
  amountSet: MoneyBag!, refundLineItems: [RefundLineItem!]!, suggestedTransactions: [SuggestedTransaction!]!
}
type Order {
  id: ID!, name: String!, email: String, createdAt: String!, cancelledAt: String
  displayFulfillmentStatus: String!, netPaymentSet: MoneyBag!, totalRefundedSet: MoneyBag!
  transactions: [Transaction!]!, lineItems(first: Int!): LineItems!, refunds: [Refund!]!
  suggestedRefund(refundLineItems: [RefundLineItemInput!]): SuggestedRefund
}
type Orders { nodes: [Order!]! }
type UserError { field: [String!], message: String!, code: String }
type Job { id: ID! }
type RefundCreated { refund: Refund, userErrors: [UserError!]! }
type OrderCancelled { job: Job, orderCancelUserErrors: [UserError!]! }
input RefundLineItemInput { lineItemId: ID!, quantity: Int! }
input TransactionInput {
  orderId: ID!, parentId: ID, kind: OrderTransactionKind!, gateway: String!, amount: Money!
}
input RefundInput {
  orderId: ID!, currency: CurrencyCode, note: String, notify: Boolean
  refundLineItems: [RefundLineItemInput!], transactions: [TransactionInput!]
}
input RefundMethod { originalPaymentMethodsRefund: Boolean }
type Query {
  order(id: ID!): Order
  orders(first: Int!, query: String, sortKey: OrderSortKeys, reverse: Boolean): Orders!
}
type Mutation {
  refundCreate(input: RefundInput!): RefundCreated
  orderCancel(
    orderId: ID!, reason: OrderCancelReason!, restock: Boolean!, notifyCustomer: Boolean
    refundMethod: RefundMethod
  ): OrderCancelled
}
""")
THROTTLED = {"errors": [{"message": "Throttled", "extensions": {"code": "THROTTLED"}}]}
MUG, TEA = "gid://shopify/LineItem/1", "gid://shopify/LineItem/2"
PRICES = {MUG: Decimal("19.90"), TEA: Decimal("5.10")}


def francs(amount):
    return {"presentmentMoney": {"amount": str(amount), "currencyCode": "CHF"}}


class Order:
    """Two mugs and a tea, paid in francs: 10 by gift card, and the rest by card."""

    cancelledAt, createdAt, displayFulfillmentStatus = None, "2026-12-01T09:30:00Z", "UNFULFILLED"

    def __init__(self, number, email):
        self.id, self.name, self.email = f"gid://shopify/Order/{number}", f"#{number}", email
        self.items = {
            MUG: {"id": MUG, "name": "Mug", "refundableQuantity": 2},
            TEA: {"id": TEA, "name": "Tea", "refundableQuantity": 1},
        }
        self.lineItems, self.refunds, self.paid_back = {"nodes": [*self.items.values()]}, [], []
        payment = {"status": "SUCCESS", "manualPaymentGateway": False, "order": self}
        self.transactions = [
            payment | {"id": "gift", "gateway": "gift_card", "left": Decimal(10)},
            payment | {"id": "card", "gateway": "shopify_payments", "left": Decimal("34.90")},
        ]

    @property
    def refunded(self):
        return sum(Decimal(one["amount"]) for one in self.paid_back if one["status"] == "SUCCESS")

    def totalRefundedSet(self, _):
        return francs(self.refunded)

    def netPaymentSet(self, _):
        return francs(Decimal("44.90") - self.refunded)

    def suggestedRefund(self, _, refundLineItems):
        lines = [line | {"lineItem": self.items[line["lineItemId"]]} for line in refundLineItems]
        if any(line["quantity"] > line["lineItem"]["refundableQuantity"] for line in lines):
            raise GraphQLError("More items than were bought")
        amount = rest = sum(PRICES[line["lineItemId"]] * line["quantity"] for line in lines)
        shares = []
        for payment in self.transactions:
            if share := min(rest, payment["left"]):
                shares.append(payment | {"amountSet": francs(share), "parentTransaction": payment})
                rest -= share
        return {"amountSet": francs(amount), "refundLineItems": lines, "suggestedTransactions": shares}


class Shopify:
    def __init__(self, *orders):
        self.all, self.by_key = {order.id: order for order in orders}, {}
        self.card_status, self.refusal, self.jobs = "SUCCESS", None, []
        self.in_place_of_mutation, self.after_mutation = [], []

    def __call__(self, call):
        if not call.headers.get("X-Shopify-Access-Token"):
            return Response(401, {"errors": "Invalid API key or access token"})
        is_mutation = call.body["query"].startswith("mutation")
        if is_mutation and self.in_place_of_mutation:
            return self.in_place_of_mutation.pop()
        reply = graphql_sync(SCHEMA, call.body["query"], self, variable_values=call.body["variables"])
        return self.after_mutation.pop() if is_mutation and self.after_mutation else reply.formatted

    def order(self, _, id):
        return self.all.get(id)

    def orders(self, _, query, **__):
        """Looser than Shopify's search, on which the recipe must not rely."""
        address = query.removeprefix("email:").strip('"').lower()
        return {"nodes": [order for order in self.all.values() if address in order.email.lower()]}

    def refundCreate(self, info, input):
        directive = SCHEMA.get_directive("idempotent")
        key = get_directive_values(directive, info.field_nodes[0], info.variable_values)["key"]
        order = self.all[input["orderId"]]
        if self.refusal or input.get("currency") != "CHF":
            return {"userErrors": [{"message": self.refusal or "Not the presentment currency"}]}
        if key not in self.by_key:
            for line in input["refundLineItems"]:
                order.items[line["lineItemId"]]["refundableQuantity"] -= line["quantity"]
            paid = [self._pay(order, one["parentId"], one["amount"]) for one in input.get("transactions", [])]
            refund = {"id": f"refund/{len(order.refunds)}", "transactions": {"nodes": paid}}
            self.by_key[key] = refund | {"note": input.get("note")}
            order.refunds.append(self.by_key[key])
        return {"refund": self.by_key[key], "userErrors": []}

    def orderCancel(self, _, orderId, refundMethod, **__):
        if self.refusal:
            return {"orderCancelUserErrors": [{"message": self.refusal, "code": "INVALID"}]}
        self.jobs.append((self.all[orderId], refundMethod["originalPaymentMethodsRefund"]))
        return {"job": {"id": "job/1"}, "orderCancelUserErrors": []}

    def run_job(self):
        order, refunds = self.jobs.pop()
        order.cancelledAt = "2026-12-02T10:00:00Z"
        for payment in order.transactions if refunds else ():
            self._pay(order, payment["id"], payment["left"])

    def _pay(self, order, parent, amount):
        [payment] = [one for one in order.transactions if one["id"] == parent]
        payment["left"] -= Decimal(amount)
        status = self.card_status if parent == "card" else "SUCCESS"
        order.paid_back.append({"to": parent, "amount": str(amount), "status": status})
        return order.paid_back[-1]
