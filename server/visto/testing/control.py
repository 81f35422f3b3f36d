"""The kit over HTTP, for suites that are not written in Python."""

import json
from collections.abc import Callable
from threading import Lock
from typing import Any

from pydantic import ValidationError, validate_call

from visto.config import ConfigError
from visto.config.loading import faults_in
from visto.errors import Problem
from visto.testing.api import params_in
from visto.testing.commands import ROUTES, Bench
from visto.testing.http import Call, Response
from visto.testing.ports import HOST
from visto.testing.server import Visto


class Control:
    def __init__(self, start: Callable[..., Visto]) -> None:
        self.bench, self._lock = Bench(start), Lock()
        self._routes = {route: validate_call(command) for route, command in ROUTES.items()}

    def answer(self, call: Call) -> Response:
        # It hands out an owner's password, so no page in the developer's browser may reach it.
        if "Origin" in call.headers or call.headers.get("Host", "").split(":")[0] not in (HOST, "localhost"):
            return _refusal(403, "Call the control API from the test, not from a web page.")
        try:
            with self._lock:
                return self._run(call)
        except ValidationError as error:
            return _refusal(422, "; ".join(": ".join(fault) for fault in faults_in(error)))
        except LookupError as error:
            return _refusal(404, str(error))
        except (ValueError, ConfigError, Problem, ModuleNotFoundError) as error:
            return _refusal(422, str(error))

    def close(self) -> None:
        with self._lock:
            self.bench.visto.close()

    def _run(self, call: Call) -> Response:
        for route, command in self._routes.items():
            if (params := params_in(route, call)) is not None:
                answer = command(self.bench, *params.values(), **_fields(call))
                return Response(200, {} if answer is None else answer)
        raise LookupError(f"No route {call.method} {call.path}. There are: {', '.join(self._routes)}.")


def _fields(call: Call) -> dict[str, Any]:
    try:
        fields = json.loads(call.content) if call.content else {}
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise ValueError("The body must be a JSON object.")
    return call.query | fields


def _refusal(status: int, cause: str) -> Response:
    return Response(status, {"error": cause})
