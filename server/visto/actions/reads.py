"""Calls that change nothing. An agent can reach no other call."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from visto.actions.catalog import NamedAction
from visto.actions.connections import Call, Reply
from visto.actions.drafts import check_unmasked, complete
from visto.actions.facts import Facts, record_key, with_amounts
from visto.actions.judging import (
    bounded,
    is_a_page,
    is_something,
    judge,
    refusal_of,
    result_of,
    says_no,
    shown_of,
)
from visto.actions.labels import show_value
from visto.actions.refusals import Declined, Invalid, NotPermitted, Refusal, Unclear, Unreadable
from visto.actions.rendering import Asker, Scope, render, render_path
from visto.actions.requirements import before_sending, before_showing, is_theirs, not_found
from visto.actions.targets import Targets
from visto.actions.validation import validate
from visto.actions.visitor_needs import check_asker
from visto.config.expressions import evaluate, look_up
from visto.config.rules import owner_rules
from visto.masking import mask
from visto.protocol import Json, Payload, Verdict

_NO_SUCH_RECORD = (404, 410, 422)

log = logging.getLogger("visto")


@dataclass(frozen=True)
class Found:
    """What `reconcile` says of a call that may have arrived."""

    evidence: Json = None
    """None unless it succeeded."""
    is_pending: bool = False


class Reader:
    def __init__(self, targets: Targets, clock: Callable[[], datetime] | None = None) -> None:
        self._targets, self.clock = targets, clock or targets.clock

    def as_of(self, filed_at: datetime) -> "Reader":
        """For a stored request, whose `days_since` must not grow while the team decides."""
        return Reader(self._targets, lambda: filed_at)

    async def read(self, action: NamedAction, payload: Payload, asker: Asker) -> Json:
        """Run a read that needs no approval, and give what an agent may see of it."""
        return shown_of(action, await self.result(action, payload, asker))

    async def result(self, action: NamedAction, payload: Payload, asker: Asker) -> Json:
        """Like `read`, but give the whole result. It is for procedures, whose steps say what is shown."""
        check_asker(action, asker)
        check_unmasked(payload)
        scope = replace((await complete(self, action, payload, asker, "")).scope, key=None)
        reply = await self._send(action, scope, explains=True)
        return result_of(action, scope, reply.body, reply.status)

    async def response(self, read: NamedAction, given: Payload, asker: Asker) -> Json:
        """The whole reply of a read that gives choices, if the asker may see it."""
        try:
            shared = validate(read.params, {name: given.get(name) for name in read.params})
        except Invalid:
            raise NotPermitted from None
        return (await self._send(read, Scope(read.params, shared, asker, now=self.clock()))).body

    async def facts(self, action: NamedAction, payload: Payload, asker: Asker) -> Facts:
        if not action.facts:
            return Facts()
        if not (read := action.facts_from):
            raise Unreadable
        own = Scope(action.params, payload, asker, now=self.clock())
        try:
            shared = validate(read.params, {name: payload.get(name) for name in read.params})
        except Invalid:
            raise NotPermitted(not_found(action, own)) from None
        scope = Scope(read.params, shared, asker, now=self.clock())
        try:
            reply = await self._send(read, scope, is_private=bool(action.first_rules))
        except NotPermitted as refusal:
            if not action.first_rules or (refusal.is_about_the_record and owner_rules(read.rules)):
                raise
            raise type(refusal)(not_found(action, own)) from None
        document = own.document(response=reply.body, status=reply.status)
        values = with_amounts(evaluate(action.facts.pick, document), action.facts.fields, read.minor_digits)
        if _all_null(values) or bounded(values) != values:
            log.error(
                "The facts of %s.%s are all null or too long. Check its `pick`", action.agent, action.name
            )
            # A search that finds nothing must read like a stranger's record.
            is_shown = is_theirs(action, replace(own, facts=values), Reply())
            raise Unreadable if is_shown else Unclear(not_found(action, own))
        sent = [look_up({"facts": values}, path) for path in action.sends if path[0] == "facts"]
        if reply.masks(values if action.handler else sent):
            log.error("The facts of %s.%s hold the connection's credential", action.agent, action.name)
            raise Unreadable
        return Facts(values, record_key(read, scope), reply)

    async def reconcile(self, action: NamedAction, call: Call, scope: Scope) -> Found | None:
        """None if the target cannot be asked, or gave no answer."""
        if not (reconcile := action.reconcile) or call.connection != action.connection:
            return None
        try:
            reply = await self._ask_about(action, call, replace(scope, now=self.clock()))
        except Refusal as refusal:
            return Found() if type(refusal) is NotPermitted else None
        if reply.status == 404:
            return Found()
        if judge(action, scope, reply) is Verdict.UNSENT:
            return None
        if reply.error or not 200 <= (reply.status or 0) < 300 or says_no(reply.body, to_a_write=False):
            return None
        document = replace(scope, now=self.clock()).document(response=reply.body, status=reply.status)
        if reconcile.pending and is_something(evaluate(reconcile.pending, document)):
            return Found(is_pending=True)
        evidence = evaluate(reconcile.find, document)
        return Found(evidence if is_something(evidence) and not says_no(evidence, to_a_write=True) else None)

    async def _ask_about(self, action: NamedAction, call: Call, scope: Scope) -> Reply:
        if action.reconcile and action.reconcile.path:
            path = render_path(action.reconcile.path, scope)
            search = Call(connection=call.connection, method="GET", path=path, headers=call.headers)
            return await self._targets.send(action, search, scope)
        if not (read := action.reconcile_with):
            raise Unreadable
        check_asker(read, scope.asker)
        shared = validate(read.params, {name: scope.payload.get(name) for name in read.params})
        return await self._send(read, replace(scope, params=read.params, payload=shared, facts=None))

    async def _send(
        self, action: NamedAction, scope: Scope, *, explains: bool = False, is_private: bool = False
    ) -> Reply:
        if action.is_in_page:
            raise PermissionError(f"{action.name} happens in the visitor's page")
        if action.is_filed:
            raise PermissionError(f"{action.name} must be filed as a request")
        if refusal := before_sending(action, scope):
            raise refusal
        reply = await self._targets.send(action, render(action, scope), scope)
        verdict = judge(action, scope, reply)
        if verdict is Verdict.SUCCEEDED and not reply.error and not before_showing(action, scope, reply):
            return reply
        if explains and verdict is Verdict.REFUSED and is_something(why := refusal_of(action, scope, reply)):
            raise Declined(lambda words: show_value(mask(why), words))
        raise _refusal(action, scope, reply, verdict, is_private or bool(action.require))


def _refusal(action: NamedAction, scope: Scope, reply: Reply, verdict: Verdict, is_private: bool) -> Refusal:
    missing = not_found(action, scope)
    is_answer = not (reply.error or reply.status == 401 or (reply.status == 200 and is_a_page(reply.body)))
    if is_answer and verdict is Verdict.SUCCEEDED:  # So `require` does not hold.
        tested = [path for path in action.requires if path[0] == "response"]
        is_empty = tested and all(look_up({"response": reply.body}, path) is None for path in tested)
        refusal = before_showing(action, scope, reply) or NotPermitted(missing)
        return Unclear(refusal.otherwise) if is_empty else refusal
    if is_answer and verdict is Verdict.REFUSED:
        return NotPermitted(missing) if reply.status in _NO_SUCH_RECORD else Unclear(missing)
    cause = reply.error or (reply.failure if reply.status == 200 else None) or reply.status
    log.warning("The read %s.%s failed: %s", action.agent, action.name, cause)
    # Some APIs answer 200 with an error for a missing record, which must read like a stranger's.
    may_be_missing = is_answer and reply.status == 200 and verdict is not Verdict.UNSENT
    return Unclear(missing) if may_be_missing and is_private else Unreadable()


def _all_null(values: Json) -> bool:
    items = values.values() if isinstance(values, dict) else values if isinstance(values, list) else [values]
    return values != [] and all(item is None for item in items)
