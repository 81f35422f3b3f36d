"""Sends a call to its target: an HTTP API or a Python handler. Only reads and the executor use this."""

import asyncio
import inspect
import logging
import traceback
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

from pydantic_core import from_json, to_json

from visto.actions import tracing
from visto.actions.connections import Call, Client, Reply
from visto.actions.rendering import Scope
from visto.chat import trace
from visto.config import Action, Param
from visto.config.handlers import context_for, find_handler
from visto.errors import Refused
from visto.protocol import Json, storable

log = logging.getLogger("visto")

# Handlers get their own threads: one that hangs keeps its thread, and the chat needs the loop's.
_HANDLER_THREADS = ThreadPoolExecutor(500, thread_name_prefix="visto-handler")


class Targets:
    def __init__(self, client: Client) -> None:
        self._client, self.clock = client, client.clock

    async def send(self, action: Action, call: Call, scope: Scope) -> Reply:
        if trace.current():
            return await tracing.timed(lambda: self._send(action, call, scope), action, call, scope)
        return await self._send(action, call, scope)

    async def _send(self, action: Action, call: Call, scope: Scope) -> Reply:
        timeout = action.timeout.total_seconds()
        if call.handler:
            return await _run_handler(call, scope, timeout)
        is_write = action.writes and call.method == action.method
        return await self._client.send(call, timeout, scope.key if is_write else None)


async def _run_handler(call: Call, scope: Scope, timeout: float) -> Reply:
    """A handler's return counts as a 200, and `Refused` as a 422."""
    function = find_handler(call.handler or "")
    arguments = {name: _as_python(param, call.body.get(name)) for name, param in scope.params.items()}
    arguments |= {name: scope.document()[name] for name in context_for(function)}
    try:
        async with asyncio.timeout(timeout):
            loop = asyncio.get_running_loop()
            # Not a partial: uvloop looks inside one, and refuses an async function.
            returned = await loop.run_in_executor(_HANDLER_THREADS, lambda: function(**arguments))
            if inspect.isawaitable(returned):
                returned = await returned
        return Reply(200, from_json(to_json(returned, inf_nan_mode="null", fallback=str)))
    except Refused as refusal:
        return Reply(422, {"error": storable(str(refusal))})
    except (Exception, SystemExit) as error:  # A script's sys.exit() must not stop the server.
        # The traceback without the exception's message, which may quote the data.
        where = "".join(traceback.format_tb(error.__traceback__))
        log.error("The handler %s raised %s\n%s", call.handler, type(error).__name__, where)
        return Reply(error=type(error).__name__)


def _as_python(param: Param, value: Json) -> object:
    if value is None:
        return None
    if param.of:
        return [_as_python(param.of, item) for item in value]
    if param.fields:
        return {name: _as_python(field, value.get(name)) for name, field in param.fields.items()}
    if param.type == "money":
        return Decimal(value)
    return date.fromisoformat(value) if param.type == "date" else value
