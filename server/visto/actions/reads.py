"""Calls that change nothing. This is all of the outside world that an agent can reach."""

import logging
from dataclasses import dataclass

from visto.actions.catalog import NamedAction
from visto.actions.judging import bounded, judge, may_be_sent, may_be_shown, result_of
from visto.actions.refusals import Invalid, NotPermitted, NotVerified, Unreadable
from visto.actions.rendering import render
from visto.actions.scope import Asker, Scope
from visto.actions.targets import Targets
from visto.actions.validation import validate
from visto.config.expressions import evaluate, look_up
from visto.connections import Reply
from visto.protocol import Json, Payload, Verdict
from visto.store.ids import digest

log = logging.getLogger("visto")


@dataclass(frozen=True)
class Facts:
    values: Json = None
    key: str | None = None
    """Equal for any two reads of the same record."""


def check_asker(action: NamedAction, asker: Asker) -> None:
    """Every visitor field that the action uses must be there, so that two gaps never pass for a match."""
    document = {"visitor": asker.visitor}
    needed = action.visitor_fields | ({("visitor",)} if action.verified else set())
    if any(look_up(document, path) in (None, "") for path in needed):
        raise NotVerified
    if action.facts_from:
        check_asker(action.facts_from, asker)


class Reader:
    def __init__(self, targets: Targets) -> None:
        self._targets = targets

    async def read(self, action: NamedAction, payload: Payload, asker: Asker) -> Json:
        """Run a read that needs no approval, and give its result."""
        check_asker(action, asker)
        facts = await self.facts(action, payload, asker)
        scope = Scope(action.params, payload, asker, facts=facts.values)
        reply = await self._send(action, scope)
        return result_of(action, scope, reply.body, reply.status)

    async def facts(self, action: NamedAction, payload: Payload, asker: Asker) -> Facts:
        if not action.facts:
            return Facts()
        if not (read := action.facts_from):
            raise Unreadable
        try:
            shared = validate(read.params, {name: payload.get(name) for name in read.params})
        except Invalid:
            raise NotPermitted from None
        scope = Scope(read.params, shared, asker)
        reply = await self._send(read, scope)
        document = Scope(action.params, payload, asker).document(response=reply.body, status=reply.status)
        values = evaluate(action.facts.pick, document)
        if _all_null(values) or bounded(values) != values:
            log.error(
                "The facts of %s.%s are all null or too long. Check its `pick`", action.agent, action.name
            )
            raise Unreadable
        call = render(read, scope)
        return Facts(values, digest([call.handler or call.connection, call.target, str(call.body)]))

    async def _send(self, action: NamedAction, scope: Scope) -> Reply:
        if action.is_in_page:
            raise PermissionError(f"{action.name} happens in the visitor's page")
        if action.is_filed:
            raise PermissionError(f"{action.name} must be filed as a request")
        if not may_be_sent(action, scope):
            raise NotPermitted
        reply = await self._targets.send(action, render(action, scope), scope)
        verdict = judge(action, scope, reply)
        if verdict in (Verdict.UNSENT, Verdict.UNKNOWN) or reply.error or reply.status == 401:
            log.warning("The read %s.%s failed: %s", action.agent, action.name, reply.error or reply.status)
            raise Unreadable
        if verdict is Verdict.REFUSED or not may_be_shown(action, scope, reply):
            raise NotPermitted
        return reply


def _all_null(values: Json) -> bool:
    items = values.values() if isinstance(values, dict) else values if isinstance(values, list) else [values]
    return values != [] and all(item is None for item in items)
