"""The test server's control API, for suites in other languages."""

import json
from collections.abc import Callable
from inspect import signature
from threading import Lock
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, InstanceOf, ValidationError, validate_call

from visto.clock import timestamp
from visto.config import ConfigError
from visto.config.loading import faults_in
from visto.errors import Problem
from visto.testing.api import Api
from visto.testing.http import HOST, Call, Response
from visto.testing.routes import ANY, params_in
from visto.testing.script import Reply, Tool
from visto.testing.server import Visto

Json = dict[str, Any]
Status = Annotated[int, Field(ge=200, le=599)]


class Bench:
    """Holds the server of the test at hand."""

    def __init__(self, start: Callable[..., Visto]) -> None:
        self._start, self.visto = start, start()
        self._port = int(self.visto.url.rpartition(":")[2])

    def reset(self, settings: Json) -> None:
        self.visto.close()
        try:
            self.visto = self._start(settings, port=self._port)
        except Exception:
            self.visto = self._start(port=self._port)  # One test's bad settings must not fail all the others.
            raise

    def api(self, name: str) -> Api:
        fixed = {"@slack": self.visto.slack, "@webhooks": self.visto.webhooks, "@oauth": self.visto.oauth}
        return fixed.get(name) or self.visto.api(name)


At = InstanceOf[Bench]


class ToolCall(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    arguments: Json | str = {}
    made_up: bool = False


def addresses(bench: At, /) -> Json:
    return {"url": bench.visto.url, "site": bench.visto.site.url}


def reset(bench: At, /, settings: Json | None = None) -> Json:
    bench.reset(settings or {})
    return addresses(bench)


def move_clock(bench: At, /, advance: str | None = None, to: str | None = None) -> Json:
    if advance and not to:
        bench.visto.clock.advance(advance)
    elif to and not advance:
        bench.visto.clock.advance_to(to)
    else:
        raise ValueError('Give either advance, such as "24h", or to, such as "fri 20:00".')
    return {"now": timestamp(bench.visto.clock())}


def identity(bench: At, /, sub: str, agent: str | None = None, valid_for: str = "30d", **claims: Any) -> Json:
    return {"identity": bench.visto.identity(sub, agent=agent, valid_for=valid_for, **claims)}


def member(
    bench: At, /, email: str | None = None, role: str | None = None, agents: list[str] | None = None
) -> Json:
    added = bench.visto.member(email, role, agents)
    return {"email": added.email, "password": added.password, "token": added.token}


def answer(bench: At, name: str, /, route: str = ANY, status: Status = 200, body: Any = None) -> None:
    bench.api(name).on(route, Response(status, body))


def fail(
    bench: At, name: str, /, route: str = ANY, status: Status = 500, body: Any = None, times: int = 1
) -> None:
    bench.api(name).fail(route, status, body, times=times)


def stall(bench: At, name: str, /, route: str = ANY, times: int = 1) -> None:
    bench.api(name).stall(route, times=times)


def release(bench: At, name: str, /) -> None:
    bench.api(name).release()


def hang_up(bench: At, name: str, /, route: str = ANY, times: int = 1) -> None:
    bench.api(name).hang_up(route, times=times)


def down(bench: At, name: str, /) -> None:
    bench.api(name).down()


def up(bench: At, name: str, /) -> None:
    bench.api(name).up()


def calls(bench: At, name: str, /, route: str = ANY) -> list[Json]:
    return [
        {
            "method": call.method,
            "path": call.path,
            "query": call.query,
            "headers": {header.lower(): value for header, value in call.headers.items()},
            "body": call.body,
        }
        for call in bench.api(name).calls_to(route)
    ]


def handler_returns(bench: At, path: str, /, value: Any) -> None:
    bench.visto.handler(path).returns(value)


def handler_calls(bench: At, path: str, /) -> list[Json]:
    return bench.visto.handler(path).calls


def script(bench: At, /, text: str = "", tools: tuple[ToolCall, ...] = (), status: Status = 200) -> None:
    calls = [Tool(tool.name, tool.arguments, made_up=tool.made_up) for tool in tools]
    bench.visto.model.then(Reply(text, calls, status=status))


def check_script(bench: At, /) -> None:
    try:
        bench.visto.model.check()
    except AssertionError as error:
        raise ValueError(str(error)) from None


def prompts(bench: At, /) -> list[Json]:
    return [{"text": one.text, "results": one.results} for one in bench.visto.model.prompts]


def mail(bench: At, /, to: str | None = None) -> list[Json]:
    return [
        {"to": one.to, "subject": one.subject, "text": one.text, "html": one.html, "code": one.code}
        for one in bench.visto.mail.to(to)
    ]


ROUTES: dict[str, Callable[..., Any]] = {
    "GET /": addresses,
    "POST /reset": reset,
    "POST /clock": move_clock,
    "POST /identities": identity,
    "POST /members": member,
    "POST /apis/{name}/on": answer,
    "POST /apis/{name}/fail": fail,
    "POST /apis/{name}/stall": stall,
    "POST /apis/{name}/release": release,
    "POST /apis/{name}/hang_up": hang_up,
    "POST /apis/{name}/down": down,
    "POST /apis/{name}/up": up,
    "GET /apis/{name}/calls": calls,
    "POST /handlers/{path}/returns": handler_returns,
    "GET /handlers/{path}/calls": handler_calls,
    "POST /model": script,
    "POST /model/check": check_script,
    "GET /model/prompts": prompts,
    "GET /mail": mail,
}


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
                answer = command(self.bench, *params.values(), **_known(_fields(call), command))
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


def _known(fields: Json, command: Callable[..., Any]) -> Json:
    takes = signature(command).parameters.values()
    if not any(one.kind is one.VAR_KEYWORD for one in takes):
        names = [one.name for one in takes if one.kind is not one.POSITIONAL_ONLY]
        for name in fields:
            if name not in names:
                raise ValueError(f'This route has no field "{name}". It takes: {", ".join(names) or "none"}.')
    return fields


def _refusal(status: int, cause: str) -> Response:
    return Response(status, {"error": cause})
