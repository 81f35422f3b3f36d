"""What the control API can do. A route's path fills the first arguments, and its JSON body the others."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, InstanceOf

from visto.clock import timestamp
from visto.testing.api import ANY, Api
from visto.testing.http import Response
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


def addresses(bench: At, /) -> Json:
    return {"url": bench.visto.url, "site": bench.visto.site.url}


def reset(bench: At, /, settings: Json | None = None) -> Json:
    bench.reset(settings or {})
    return addresses(bench)


def move_clock(bench: At, /, advance: str) -> Json:
    bench.visto.clock.advance(advance)
    return {"now": timestamp(bench.visto.clock())}


def identity(bench: At, /, sub: str, agent: str | None = None, valid_for: str = "30d", **claims: Any) -> Json:
    return {"identity": bench.visto.identity(sub, agent=agent, valid_for=valid_for, **claims)}


def member(
    bench: At, /, email: str = "owner@example.com", role: str = "owner", agents: list[str] | None = None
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
    bench.visto.model.then(Reply(text, [Tool(tool.name, tool.arguments) for tool in tools], status=status))


def prompts(bench: At, /) -> list[Json]:
    return [{"text": one.text, "results": one.results} for one in bench.visto.model.prompts]


def mail(bench: At, /, to: str | None = None) -> list[Json]:
    return [
        {"to": one.to, "subject": one.subject, "text": one.text, "html": one.html}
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
    "GET /model/prompts": prompts,
    "GET /mail": mail,
}
