"""Describes calls, rules and refusals for the playground's trace."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from visto.actions.connections import Call, Reply
from visto.actions.judging import bounded
from visto.actions.refusals import Refusal
from visto.actions.rendering import Scope, render, render_masked
from visto.chat import trace
from visto.chat.trace import Move
from visto.config import Action
from visto.config.expressions import holds, look_up, paths_in_expression
from visto.config.rules import owner_rules
from visto.i18n import words
from visto.masking import credentials_in, mask
from visto.protocol import Json

_VALUE_CHARS = 200


async def timed(send: Callable[[], Awaitable[Reply]], action: Action, call: Call, scope: Scope) -> Reply:
    """The reply's body is left out, since it may be a stranger's record."""
    shown, began = _shown(action, call, scope), time.monotonic()
    reply = await send()
    result = {
        "call": shown.summary,
        "status": reply.status,
        "error": reply.error,
        "milliseconds": round((time.monotonic() - began) * 1000),
    }
    is_write = action.writes and call.method in (None, action.method)
    trace.note(Move.WRITE if is_write else Move.LOOK_UP, _name(action), shown.body, result)
    return reply


def rule_holds(action: Action, rule: str, document: dict[str, Json]) -> bool:
    result = holds(rule, document)
    if recorder := trace.current():
        # One that tests more than that may fail for the owner too.
        is_owners = any(one.that == rule and len(one.tests) == 2 for one in owner_rules(action.rules))
        values = _values(rule, document) if recorder.shows_records else None
        trace.note(Move.RULE, _name(action), values, {"rule": rule, "holds": result, "of_owner": is_owners})
    return result


def note_refusal(refusal: Refusal, move: Move = Move.REFUSAL) -> None:
    if recorder := trace.current():
        trace.note(move, type(refusal).__name__, result=refusal.say(words(recorder.language)))


def _values(rule: str, document: dict[str, Json]) -> dict[str, Json]:
    shown = mask(document, credentials_in(document["params"]))
    paths = (path for path in sorted(paths_in_expression(rule), key=str) if path[0] != "now")
    return {".".join(map(str, path)): bounded(look_up(shown, path), _VALUE_CHARS) for path in paths}


def _shown(action: Action, call: Call, scope: Scope) -> Call:
    with suppress(Refusal):
        if call == render(action, scope):
            return Call.model_validate(render_masked(action, scope))
    # Such as the search of `reconcile`. Only the path's template is sure to hold no secret.
    path = action.reconcile.path if action.reconcile and call.method != action.method else action.path
    return Call(method=call.method, path=path, handler=call.handler, tool=call.tool)


def _name(action: Action) -> str:
    return getattr(action, "name", "")
