"""What surrounds the table: a configuration that changes, a shop, and workers that can be frozen anywhere."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from types import coroutine

from visto.actions import Catalog
from visto.actions.connections import Reply
from visto.approvals.execution import Executor, records
from visto.approvals.execution.jobs import Job
from visto.config.loading import build
from visto.protocol import State

TIMEOUT, RUN_WITHIN, ALLOWANCE = timedelta(seconds=30), timedelta(minutes=15), 20

_FACTS = {
    "facts": {"action": "order", "pick": "{left: response.left}"},
    "require": "params.amount <= facts.left",
}
ACTIONS = {
    "plain": {},
    "keyed": {"idempotent": True},
    "searchable": {"reconcile": {"path": "/search/{idempotency_key}", "find": "response[0]"}},
    "checked": _FACTS,
    "keyed_checked": {"idempotent": True, **_FACTS},
    "allowance": {
        "auto_approve": {"param": "amount", "up_to_per_day": ALLOWANCE},
        "query": {"customer": "{visitor.id}"},
    },
    "free": {"approval": False},
}
_VERIFY = {"verify": "sum([response.left, params.amount]) == facts.left", **_FACTS}
LARGE = 10
TWICE = {
    "twice": {"second_approval": f"params.amount > `{LARGE}`"},
    "twice_when_low": {"second_approval": "facts.left < `95`", "approval": False, **_FACTS},
}
VERIFIED = {"verified": _VERIFY, "keyed_verified": {"idempotent": True, **_VERIFY}}
EVERY_ACTION = ACTIONS | TWICE | VERIFIED
CHANGES = {
    "none": {},
    "disabled": {"enabled": False},
    "gone": {},
    "other_call": {"path": "/v2/refunds"},
    "lower_maximum": {},
    "owners_only": {"approvers": ["owner"], "approval": True},
    "other_address": {},
}
ALL_NEED_TWO = {"all_need_two": {"second_approval": "params.amount > `0`"}}


@cache
def catalog_after(change):
    order = {"order": {"type": "string"}}
    amount = {"type": "money", "currency": "EUR", "max": 10 if change == "lower_maximum" else 500}
    write = {
        "connection": "shop",
        "method": "POST",
        "path": "/refunds",
        "params": {**order, "amount": amount},
    }
    changed = (CHANGES | ALL_NEED_TWO)[change]
    actions = {name: write | keys | changed for name, keys in EVERY_ACTION.items() if change != "gone"}
    actions["order"] = {"connection": "shop", "method": "GET", "path": "/orders/{order}", "params": order}
    actions["order"]["offered"] = False
    settings = {
        "connections": {"shop": {"url": f"https://{'b' if change == 'other_address' else 'a'}.invalid"}},
        "agents": {"support": {"identity_secret": "s" * 32, "actions": actions}},
    }
    return Catalog(build(settings, Path(__file__), {}))


class Clock:
    now = datetime(2026, 1, 1, tzinfo=UTC)

    def __call__(self):
        return self.now


@dataclass(frozen=True)
class Sent:
    key: str
    address: str
    body: dict
    is_keyed: bool


@dataclass
class Shop:
    clock: Clock
    left: dict = field(default_factory=lambda: {"A": 100, "B": 30})
    effects: list = field(default_factory=list)
    in_flight: list = field(default_factory=list)
    promised: dict = field(default_factory=dict)
    """The keys that got a yes without an effect, each with the number of effects until then."""

    def read(self, call, fate="answers"):
        if fate in ("unreachable", "errs"):
            return Reply(error="ConnectError", left=False)
        _, kind, name = call.path.split("/")
        if kind == "search":
            return Reply(200, [{"id": name} for sent in self.effects if sent.key == name])
        return Reply(404) if fate == "refuses" else Reply(200, {"left": self.left[name]})

    def write(self, sent, fate):
        if fate in ("answers", "hangs_up"):
            self.land(sent)
        if fate in ("lags", "lies"):
            self.promised.setdefault(sent.key, len(self.effects))
        if fate in ("lands_late", "lags"):
            self.in_flight.append(sent)
        return {
            "answers": Reply(201, {"id": sent.key}),
            "lags": Reply(201, {"id": sent.key}),
            "lies": Reply(201, {"id": sent.key}),
            "refuses": Reply(422),
            "unreachable": Reply(error="ConnectError", left=False),
            "busy": Reply(429),
            "errs": Reply(500),
            "hangs_up": Reply(error="ReadError"),
            "lands_late": Reply(error="TimeoutError"),
        }[fate]

    def land(self, sent):
        if not (sent.is_keyed and any((e.key, e.address) == (sent.key, sent.address) for e in self.effects)):
            self.effects.append(sent)
            self.left[sent.body["order"]] -= sent.body["amount"]

    def may_have(self, key):
        return any(sent.key == key for sent in self.effects + self.in_flight)

    async def send(self, action, call, scope):
        return self.read(call)


@coroutine
def _freeze():
    yield


class Worker:
    """The real executor, at work on one approval. It is its own store and network, so that it can stop
    before each transaction, after it, and between a call and its reply."""

    def __init__(self, world, approval_id):
        self.world, self.clock, self.fate = world, world.store.clock, "answers"
        self.approval_id, self.facts, self.read_at = approval_id, None, None
        self._work = Executor(self, LiveCatalog(world), self).work(approval_id)

    def run(self, steps, fate):
        """False once it has finished."""
        self.fate = fate
        try:
            for _ in range(steps):
                self._work.send(None)
        except StopIteration:
            return False
        return True

    def kill(self):
        self._work.close()

    async def write(self, rule, *args):
        result = self.world.store.write_now(rule, *args)
        if rule is records.record and args[1].status == 201:
            self.world.ledger.confirmed(self, args[0].approval.attempts)
        if isinstance(result, Job) and result.approval.state is State.EXECUTING:
            self.address, self.began_at = self.world.catalog.config.connections["shop"].address, self.clock()
            self.order = self.world.ledger.attempt_begins(self, result.approval.id, result.action.name)
        await _freeze()
        return result

    async def send(self, action, call, scope):
        if call.method == "GET":
            reply = self.world.shop.read(call, self.fate)
            self.facts, self.read_at = reply.body, self.clock()
        else:
            sent = Sent(scope.key, self.address, call.body, action.name.startswith("keyed"))
            if self.fate in ("lags", "lies") and not action.verify:  # Without `verify`, a yes is believed.
                self.fate = "answers"
            self.world.ledger.call_leaves(self, call, sent)
            reply = self.world.shop.write(sent, self.fate)
        await _freeze()
        return reply


class LiveCatalog:
    def __init__(self, world):
        self._world = world

    def __getattr__(self, name):
        return getattr(self._world.catalog, name)


def at_once(work):
    """The result of a coroutine that never has to wait."""
    try:
        work.send(None)
    except StopIteration as stop:
        return stop.value
    raise AssertionError("It waited.")
