"""Everything that can happen to a request, in any order."""

from contextlib import suppress
from datetime import timedelta
from random import Random

from tests.proof.ledger import Ledger
from tests.proof.world import ALL_NEED_TWO, CHANGES, TWICE, VERIFIED, Shop, Worker, at_once, catalog_after
from visto import approvals
from visto.actions import Asker, Reader, prepare, validate
from visto.approvals import Resolution, Terms, decisions
from visto.approvals.transitions import LEASE
from visto.chat import sessions
from visto.chat.sessions import Session
from visto.db.tables import Approval, Conversation, Member
from visto.errors import Problem
from visto.protocol import FINAL, Channel
from visto.team import Access, members

LUCIA = {"id": "lucia", "email": None, "name": None, "claims": {}}
ROLES = {"maya@example.com": "owner", "omar@example.com": "editor"}
FATES = {"answers": 6, "hangs_up": 4, "lands_late": 2, "errs": 2, "refuses": 2, "unreachable": 1, "busy": 1}
FALSE_PROMISES = {"lags": 4, "lies": 2}
SPANS = [1, 6, 36, 70, 16 * 60, 25 * 3600]


class Story:
    """Plain seeded dice choose the moves: Hypothesis's own favour the first option, and seldom go deep."""

    def __init__(self, store, actions, reached, seed):
        self.dice, self.moves = Random(seed), []
        self.store, self.actions = store, actions
        self.shop, self.ledger = Shop(store.clock), Ledger(self, reached)
        self.change, self.removed, self.frozen, self.pages = "none", set(), [], {}
        self.changes = [*CHANGES][1:] + [*ALL_NEED_TWO] * 4 * any(name in TWICE for name in actions)
        self.verifies = any(name in VERIFIED for name in actions)
        self.is_hasty = self.verifies and seed % 2  # Otherwise a pause gets time to end by itself.
        self.chats, self.members = store.write_now(self._set_up)

    @property
    def catalog(self):
        return catalog_after(self.change)

    def play(self, length):
        try:
            for _ in range(length):
                self.something_happens()
        finally:
            for worker in self.frozen:
                worker.kill()
        self.end()

    def something_happens(self):
        weights = {
            self.ask: 12, self.visitor_acts: 4, self.approve: 14, self.reject: 1, self.edit: 3,
            self.resolve: 8, self.work: 30, self.wake: 10, self.overtake: 8, self.kill: 1,
            self.land: 8 if self.shop.in_flight and not self.is_hasty else 2,
            self.ask_again: 25 if self.is_hasty and self.shop.in_flight else 0,
            self.wait: 12, self.order_changes: 2, self.come_or_go: 8 if self.removed else 3,
            self.configure: 4 if self.change == "none" else 12,
        }  # fmt: skip
        [move] = self.dice.choices([*weights], [*weights.values()])
        self.moves.append(f"{move.__name__}, with {', '.join(self.ledger.states.values())}")
        with suppress(Problem, NothingToDo):
            move()
            self.store.read_now(self.ledger.check)

    def ask(self):
        draft = self._draft(self.pick(self.actions), self.pick(self.chats))
        terms = Terms("agent", confirm=self.dice.random() < 0.25)
        filed = self.store.write_now(approvals.file, self.catalog.config.agents["support"], draft, terms)
        if filed.is_new:
            self._submitted(filed.approval)

    def visitor_acts(self):
        page = self.look(self.pick(self.among("unconfirmed") * 5 + self.among("pending", "approved")))
        if page.state == "unconfirmed" and self.dice.random() < 0.8:
            self._submitted(self.store.write_now(approvals.confirm, self.catalog, page.conversation, page.id))
        else:
            self.store.write_now(approvals.withdraw, page.conversation, page.id)

    def approve(self):
        self.ledger.said_yes(*self._decide(approvals.approve, "pending"))

    def reject(self):
        self._decide(approvals.reject, "pending")

    def edit(self):
        page = self.look(self.pick(self.among("pending")))
        draft = self._draft(page.action, page.conversation, page.id)
        self.store.write_now(decisions.edit, self.catalog, self._access(), draft, page.version)

    def resolve(self):
        resolution = Resolution(self.pick(["retry", "retry", "retry", "succeeded", "failed"]))
        page, by, state = self._decide(approvals.resolve, "paused", resolution)
        if resolution == "retry":
            self.ledger.said_yes(page, by, state)
        else:
            self.ledger.resolved.add(page.id)

    def ask_again(self):
        """A member gives up on a call that may still land, and the same is asked again."""
        sent = self.pick([one for one in self.shop.in_flight if one.key in self.among("paused")])
        page, access, agent = self.look(sent.key), self._access(), self.catalog.config.agents["support"]
        self.store.write_now(
            approvals.resolve, self.catalog, access, page.id, page.version, Resolution.FAILED
        )
        self.ledger.resolved.add(page.id)
        self.store.read_now(self.ledger.check)
        draft = self._draft(page.action, self.pick(self.chats), payload=page.payload)
        again = self.look(self.store.write_now(approvals.file, agent, draft, Terms(access.email)).approval.id)
        self.store.read_now(self.ledger.check)
        decided = self.store.write_now(approvals.approve, self.catalog, access, again.id, again.version)
        self.ledger.said_yes(again, access.email, decided.state)
        self._run(Worker(self, again.id))
        if self.dice.random() < 0.7:
            self.shop.in_flight.remove(sent)
            self.shop.land(sent)

    def work(self):
        """Now and then it is a worker that found the request due a while ago."""
        due = self.store.read_now(LEASE.due) if self.dice.random() < 0.85 else self.among("executing")
        self._run(Worker(self, self.pick(sorted(due, key=[*self.ledger.states].index))))

    def wake(self):
        self.frozen.remove(worker := self.pick(self.frozen))
        self._run(worker)

    def overtake(self):
        """A frozen worker's lease runs out and another carries on. Then the first may wake."""
        sleeper = self.pick(self.frozen)
        self.store.clock.now += timedelta(seconds=70)
        self._run(Worker(self, sleeper.approval_id))
        if self.dice.random() < 0.6:
            self.store.read_now(self.ledger.check)
            self.frozen.remove(sleeper)
            self._run(sleeper)

    def kill(self):
        self.frozen.remove(worker := self.pick(self.frozen))
        worker.kill()

    def land(self):
        self.shop.in_flight.remove(sent := self.pick(self.shop.in_flight))
        self.shop.land(sent)

    def wait(self):
        self.store.clock.now += timedelta(seconds=self.dice.choices(SPANS, [6, 4, 6, 3, 1, 1])[0])

    def order_changes(self):
        self.shop.left[self.pick("AB")] += self.pick([-10, 10])

    def configure(self):
        self.change = self.pick(self.changes) if self.change == "none" else "none"

    def come_or_go(self):
        email = self.pick([*self.removed] or [*ROLES])
        if email in self.removed:
            self.store.write_now(members.add, self.catalog.config, email, ROLES[email])
        else:
            self.store.write_now(members.remove, self.members[email])
        self.removed ^= {email}

    def end(self):
        """Left alone, every request ends or pauses, whatever became of its worker."""
        for _ in range(4):
            self.store.clock.now += timedelta(hours=25)
            for id in self.store.read_now(LEASE.due):
                Worker(self, id).run(100, "answers")
        for sent in self.shop.in_flight:
            self.shop.land(sent)
        self.store.read_now(self.ledger.check)
        assert self.among(*FINAL, "paused") == [*self.ledger.states], "a request never ends"

    def has_the_right(self, decider):
        return decider not in self.removed and (self.change != "owners_only" or decider != "omar@example.com")

    def among(self, *states):
        return [id for id, state in self.ledger.states.items() if state in states]

    def pick(self, options):
        if not options:
            raise NothingToDo
        return self.dice.choice(options)

    def look(self, id):
        page = self.store.read_now(lambda tx: approvals.view(tx, tx.one(Approval, id)))
        if page.state != "unconfirmed":
            self.pages.setdefault(id, []).append(page)
        return page

    def _decide(self, decision, state, *more):
        """Mostly from a fresh page, and sometimes from one that has been open for a while."""
        is_fresh = self.dice.random() < 0.75
        id = self.pick(self.among(state) * 6 + ([] if is_fresh else [*self.pages]))
        page, access = self.look(id) if is_fresh else self.pick(self.pages.get(id)), self._access()
        decided = self.store.write_now(decision, self.catalog, access, id, page.version, *more)
        assert self.change == "gone" or self.has_the_right(access.email), "someone decided without the right"
        return page, access.email, decided.state

    def _run(self, worker):
        fates = FATES | (FALSE_PROMISES if self.verifies else {})
        [fate] = self.dice.choices([*fates], [*fates.values()])
        if worker.run(self.pick([1, 2, 2, 3, 4, 100, 100, 100]), fate):
            self.frozen.append(worker)

    def _access(self):
        return Access(self.members[self.pick([*ROLES])], self.catalog.config)

    def _draft(self, name, chat, id=None, payload=None):
        action = self.store.read_now(self.catalog.offer, "support", name)
        amounts = [5, 5, 5, 8] if self.verifies else [5, 8, 15, 25]  # Equal ones can pass for each other.
        payload = validate(
            action.params, payload or {"order": self.pick("AAB"), "amount": self.pick(amounts)}
        )
        return at_once(prepare(Reader(self.shop), action, payload, Asker(chat, LUCIA), id))

    def _submitted(self, approval):
        page = self.look(approval.id)
        if page.state == "approved":
            self.ledger.ruled(page)

    def _set_up(self, tx):
        self.ledger.skip_earlier_stories(tx)
        for table in (Conversation, Member):
            tx.delete(table)
        config = self.catalog.config
        chats = [sessions.start(tx, Session("support", Channel.CHAT, "en", LUCIA)).id for _ in range(2)]
        return chats, {email: members.add(tx, config, email, role) for email, role in ROLES.items()}


class NothingToDo(Exception):
    pass
