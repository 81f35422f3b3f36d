"""The five promises, judged by what people saw and did and by what reached the shop."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlmodel import col, func, select

from tests.proof.world import ALLOWANCE, EVERY_ACTION, LARGE, RUN_WITHIN, TIMEOUT
from visto.approvals import ApprovalView
from visto.db.tables import Approval, AuditEntry, Message, Version
from visto.protocol import FINAL

TABLE = {
    "new": {"unconfirmed", "pending", "approved"},
    "unconfirmed": {"pending", "approved", "expired", "withdrawn"},
    "pending": {"pending", "approved", "rejected", "expired", "withdrawn"},
    "approved": {"executing", "pending", "failed", "paused", "succeeded"},
    "executing": {"succeeded", "failed", "approved", "uncertain"},
    "uncertain": {"succeeded", "approved", "paused"},
    "paused": {"succeeded", "failed", "approved"},
}
TRANSITIONS = {(was, now) for was, following in TABLE.items() for now in following}

_NOTHING_HAPPENED = ("unconfirmed", "pending", "rejected", "expired", "withdrawn", "failed")
_GRACE = timedelta(seconds=5)
_STEPS = select(AuditEntry).where(col(AuditEntry.state).is_not(None)).order_by(col(AuditEntry.id))
_APPROVALS, _MESSAGES = select(Approval), select(Message.extras, Message.kind)


@dataclass
class Order:
    """A yes, with the page that it was said to."""

    page: ApprovalView
    by: str
    at: datetime
    address: str
    arrived: list = field(default_factory=list)
    is_confirmed: bool = False


class Ledger:
    def __init__(self, world, reached):
        self._world, self._reached, self._last_step = world, reached, 0
        self.states, self.orders, self.resolved = {}, defaultdict(list), set()
        self.signers, self.attempts = defaultdict(set), Counter()

    def skip_earlier_stories(self, tx):
        self._last_step = tx.execute(select(func.max(AuditEntry.id))).scalar() or 0

    def said_yes(self, page, by, state):
        self.signers[page.id, page.version].add(by)
        if state == "approved":
            self.ordered(page, by)
        else:
            assert self._needs_two(page), "one approval was not enough, and no second is needed"
            self._reached["first approval", str(state)] += 1

    def confirmed(self, worker, attempt):
        worker.order.is_confirmed |= attempt == self.attempts[worker.approval_id]

    def ordered(self, page, by):
        now = self._world.store.clock()
        assert page.state == "paused" or now < page.expires_at, "an expired request was approved"
        version = self._world.store.read_now(lambda tx: tx.one(Version, (page.id, page.version)))
        self.orders[page.id].append(Order(page, by, now, version.address))

    def ruled(self, page):
        assert page.action in ("free", "allowance", "twice_when_low"), (
            "a rule approved what only a member may"
        )
        assert not self._needs_two(page), "a rule approved what needs two members"
        self.ordered(page, "rule")
        if page.action == "allowance":
            since = self._world.store.clock() - timedelta(hours=24)
            spent = [
                float(order.page.payload["amount"])
                for id, (order, *_) in self.orders.items()
                if (order.by, order.page.action) == ("rule", "allowance")
                and self.states.get(id) != "failed"
                and order.at > since
            ]
            assert sum(spent) <= ALLOWANCE, "a rule approved more than the allowance"

    def attempt_begins(self, worker, id, action):
        world, now = self._world, self._world.store.clock()
        assert self.orders.get(id), "an attempt began without approval"
        order = self.orders[id][-1]
        assert now < order.at + RUN_WITHIN, "an attempt began after run_within"
        assert world.change not in ("disabled", "gone"), "a disabled action ran"
        assert world.has_the_right(order.by), "an attempt began after its approver lost the right"
        assert not order.is_confirmed, "a call was repeated after the target had confirmed it"
        self.attempts[id] += 1
        if self._needs_two(order.page):
            signers = [*filter(world.has_the_right, self.signers[id, order.page.version])]
            assert len(signers) >= 2, "an attempt began without the approval of two members"
            self._reached["approved twice"] += 1
        if "facts" in EVERY_ACTION[action] and not (worker.read_at is None and action.startswith("keyed")):
            assert worker.facts == order.page.facts, "the facts are not those that were approved"
            assert now - worker.read_at <= TIMEOUT + _GRACE, "the facts were read long ago"
        return order

    def call_leaves(self, worker, call, sent):
        order = worker.order
        approved = (order.page.call["path"], order.page.call["query"], order.page.call["body"])
        assert (call.path, call.query, call.body) == approved, "the call is not the one that was approved"
        assert sent.address == order.address, "the call went to another address than was shown"
        assert call.body["amount"] == float(order.page.payload["amount"]), "the amount is another"
        assert self._world.store.clock() - worker.began_at <= _GRACE, "a call left after its worker froze"
        for earlier in order.arrived:
            assert sent.is_keyed and sent == earlier, "a call that may have arrived was repeated"
        if worker.fate not in ("unreachable", "busy"):
            order.arrived.append(sent)

    def check(self, tx):
        self._follow_the_audit(tx)
        approvals = tx.all(_APPROVALS)
        assert {one.id: one.state for one in approvals} == self.states, "a step is missing from the audit"
        told = Counter(
            (extras["approval"]["id"], kind, extras["approval"]["state"] if kind == "outcome" else None)
            for extras, kind in tx.execute(_MESSAGES)
            if kind in ("receipt", "outcome")
        )
        owed = Counter((one.id, "receipt", None) for one in approvals if one.confirmed)
        owed += Counter((one.id, "outcome", one.state) for one in approvals if one.state in FINAL)
        assert told == owed, "the visitor was not told exactly once"
        for one in approvals:
            self._check_truth(one)
        self._check_crowding([one for one in approvals if one.state not in FINAL], tx.now)

    def _needs_two(self, page):
        is_large = page.action == "twice" and float(page.payload["amount"]) > LARGE
        is_low = page.action == "twice_when_low" and page.facts["left"] < 95
        return is_large or is_low or self._world.change == "all_need_two"

    def _follow_the_audit(self, tx):
        for step in tx.all(_STEPS.where(col(AuditEntry.id) > self._last_step)):
            was, self._last_step = self.states.get(step.approval_id, "new"), step.id
            if was != step.state or step.event == "edited":
                assert (was, step.state) in TRANSITIONS, f"the table has no step from {was} to {step.state}"
                self._reached[str(was), str(step.state)] += 1
                self.states[step.approval_id] = step.state
            if step.event == "verified":
                self._reached["verified", str(was)] += 1

    def _check_truth(self, approval):
        shop = self._world.shop
        effects = sum(sent.key == approval.id for sent in shop.effects)
        assert effects <= len(self.orders.get(approval.id, ())), "there are more effects than decisions"
        if approval.id in self.resolved:  # A member's resolution is their word.
            return
        if approval.state == "succeeded":
            assert effects or self._was_misled(approval), "it is said to be done, and nothing happened"
        if approval.state in _NOTHING_HAPPENED:
            assert not shop.may_have(approval.id), f"it is {approval.state}, and its call arrived"

    def _was_misled(self, approval):
        """The shop said yes, and then a call of a request that had ended changed the record to match."""
        shop, order = self._world.shop, self.orders[approval.id][-1].page.payload["order"]
        since = shop.effects[shop.promised[approval.id] :] if approval.id in shop.promised else []
        return any(sent.body["order"] == order for sent in since)

    def _check_crowding(self, unfinished, now):
        live = [
            one for one in unfinished if one.confirmed and (one.state != "pending" or now < one.expires_at)
        ]
        waiting = Counter(one.conversation_id for one in live if one.state == "pending")
        assert max(waiting.values(), default=0) <= 3, "more than three requests are pending"
        alike = Counter((one.conversation_id, one.action, one.fingerprint) for one in live)
        assert max(alike.values(), default=0) <= 1, "a request has an unfinished duplicate"
        records = Counter(
            self.orders[one.id][-1].page.payload["order"]
            for one in live
            if "facts" in EVERY_ACTION[one.action] and one.state in ("executing", "uncertain", "paused")
        )
        assert max(records.values(), default=0) <= 1, "two requests act on one record at once"
