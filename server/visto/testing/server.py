"""A real Visto on a free port, with a throwaway database and stand-ins for all that is outside it."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self, TypeVar

import jwt
from argon2 import PasswordHasher

from visto.app import App
from visto.config import Config
from visto.config.agents import origin_of
from visto.config.loading import build, read
from visto.config.values import read_duration, suggest
from visto.db import Store, Tx
from visto.team import Access, api_tokens, auth_tokens, members
from visto.testing.api import Api, HostSite
from visto.testing.http import Port
from visto.testing.mcp_server import McpServer
from visto.testing.sealing import Handler, StandIns, dummies, merged, tables
from visto.testing.serving import MovableClock, Serving, empty_database
from visto.testing.staff import PASSWORD, Member
from visto.testing.states import summary
from visto.testing.visitor import Visitor

if TYPE_CHECKING:
    from playwright.sync_api import BrowserContext, Page

    from visto.testing.inbox import Inbox
    from visto.testing.mcp import McpAgent
    from visto.testing.widget import Widget

T = TypeVar("T")

# The cheapest Argon2 there is, since a hash says how much work each sign-in takes.
_HASH = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1).hash(PASSWORD)


class Visto:
    """It serves from the moment it is made until `close`, or the end of a `with` block."""

    config: Config
    store: Store

    def __init__(
        self,
        file: str | Path = "visto.toml",
        *settings: Mapping[str, Any],
        database: str | None = None,
        environment: Mapping[str, str] | None = None,
        origins: Collection[str] = (),
        real: Collection[str] = (),
        port: int = 0,
    ) -> None:
        self._file, self._real = Path(file), _listed(real)
        self._settings = reduce(merged, settings, read(self._file))
        self._environment = {**os.environ, **(environment or {})}
        self._serving: Serving | None = None
        self.clock = MovableClock()
        self._open = ExitStack()
        with self._open:
            self._port = self._open.enter_context(closing(Port(port)))
            self.url = self._port.url
            self.database = database or self._new_database()
            self._stand_ins = outside = self._open.enter_context(StandIns())
            self.model, self.mail, self.oauth = outside.model, outside.mail, outside.oauth
            self.slack, self.webhooks = outside.slack, outside.webhooks
            self.slack.clock = self.clock
            self.site = self._open.enter_context(closing(HostSite(self.url)))
            self._origins = [self.site.url, *map(_origin, _listed(origins))]
            self.start()
            self._open.callback(self.stop)
            self._open.callback(outside.release)
            self._open = self._open.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        __tracebackhide__ = True
        try:
            if not error:
                self.model.check()
        finally:
            self.close()

    def close(self) -> None:
        self._open.close()

    def start(self, settings: Mapping[str, Any] | None = None) -> None:
        if self._serving:
            raise RuntimeError("Visto is running already. Use restart().")
        changed = merged(self._settings, settings or {})
        self._use(self._sealed(changed), changed)
        app = App(self.config, self.clock)
        self.store, self._serving = app.store, Serving(app, self._port.number)

    def stop(self) -> None:
        """A clean shutdown, which waits for calls under way."""
        serving, self._serving = self._serving, None
        if serving:
            serving.stop()

    def restart(self, settings: Mapping[str, Any] | None = None) -> None:
        """The port, the database and the stand-ins stay."""
        self.stop()
        self.start(settings)

    def reload(self, settings: Mapping[str, Any]) -> None:
        """As if visto.toml had been changed while serving: sockets stay open."""
        if not self._serving:
            raise RuntimeError("Visto is not running. Use start().")
        changed = merged(self._settings, settings)
        self._serving.use(config := self._sealed(changed))
        self._use(config, changed)

    def allow(self, url: str) -> None:
        """Let that site embed every agent."""
        if (origin := _origin(url)) not in self._origins:
            self._origins.append(origin)
            if self._serving:
                self.reload({})

    @property
    def production_url(self) -> str | None:
        """The `public_url` of the file, if it has one whose variables are set."""
        given = str(self._settings.get("server", {}).get("public_url", ""))
        url = re.sub(r"\$\{(\w+)\}", lambda name: self._environment.get(name[1], name[0]), given)
        return url if url.startswith(("http://", "https://")) and "${" not in url else None

    def reroute(self, where: "Page | BrowserContext", url: str | None = None) -> None:
        """From now on, a script tag for the Visto at `url` gets this server, and its site is allowed."""
        __tracebackhide__ = True
        from visto.testing.rerouting import reroute

        if not (url := url or self.production_url):
            raise ValueError(
                'server.public_url is not set. Give the address, as in "https://chat.example.com".'
            )
        _origin(url)
        reroute(where, url, self.url, self.allow)

    def account(self) -> Iterator[str]:
        """What has happened behind the pages, to explain a failed test."""
        yield from self.model.faults()
        for name, api in self._stand_ins.apis.items():
            for route in dict.fromkeys(api.unanswered):
                got = "an error" if isinstance(api, McpServer) else "404"
                yield f'{route} got {got}. Give it an answer: visto.api("{name}").on("{route}", …)'
        if self._serving:
            for approval in self.member("test-report@example.com").approvals(limit=5)[::-1]:
                yield f"The request {summary(approval)}"

    def api(self, connection: str | None = None) -> Api:
        return _chosen("sealed connection", self._stand_ins.apis, connection)

    def handler(self, path: str | None = None) -> Handler:
        return _chosen("sealed handler", self._stand_ins.handlers, path)

    def identity(self, sub: str, *, agent: str | None = None, valid_for: str = "30d", **claims: Any) -> str:
        agent = self._agent(agent)
        if not (secret := self.config.agents[agent].identity_secret):
            raise LookupError(f"agents.{agent} has no identity_secret to sign with.")
        expiry = int((self.clock() + read_duration(valid_for)).timestamp())
        return jwt.encode({"sub": sub, "exp": expiry, **claims}, secret.get_secret_value(), "HS256")

    def member(
        self, email: str | None = None, role: str | None = None, agents: Sequence[str] | None = None
    ) -> Member:
        """Add a member, unless they are one already, and give them a new API token.

        A new one is by default an owner, and the default address is ROLE@example.com.
        """
        __tracebackhide__ = True
        address, seen = email or f"{role or 'owner'}@example.com", sorted(set(_listed(agents or ())))

        def add(tx: Tx) -> str:
            if not (member := members.find(tx, address)):
                member = members.add(tx, self.config, address, role or "owner", seen, password_hash=_HASH)
            elif role not in (None, member.role) or seen not in ([], member.agents):
                raise ValueError(
                    f"{address} is already a member, as {member.role} for "
                    f"{', '.join(member.agents or ['all agents'])}. For other rights, give another address."
                )
            return auth_tokens.issue(tx, member, auth_tokens.TokenKind.TOKEN)

        return self._open.enter_context(closing(Member(self.url, address, self.store.write_now(add))))

    def mcp(
        self,
        agent: str | None = None,
        *,
        name: str = "Agent",
        member: Member | None = None,
        legacy: bool = False,
    ) -> "McpAgent":
        """An outside agent with a new token of that name, by default an owner's."""
        from visto.testing.mcp import McpAgent

        email = (member or self.member()).email

        def make(tx: Tx) -> str:
            return api_tokens.create(tx, Access(members.named(tx, email), self.config), name, for_mcp=True)[1]

        return McpAgent(f"{self.url}/mcp/{self._agent(agent)}", self.store.write_now(make), legacy=legacy)

    def visitor(self, agent: str | None = None, *, origin: str | None = None, **hello: Any) -> Visitor:
        """A visitor without a browser, welcomed already. The keywords are the fields of `hello`."""
        __tracebackhide__ = True
        visitor = self.socket(self._agent(agent), origin=origin)
        visitor.hello(**hello)
        return visitor

    def socket(self, agent: str | None = None, *, origin: str | None = None) -> Visitor:
        """A visitor who has not said hello."""
        url = f"ws{self.url.removeprefix('http')}/ws/{agent or self._agent(None)}"
        return self._open.enter_context(closing(Visitor(url, origin)))

    def widget(self, page: "Page", agent: str | None = None, **attributes: str) -> "Widget":
        """Show a blank page that embeds the widget. `language="de"` sets `data-language`, and so on."""
        from visto.testing.widget import Widget

        page.goto(self.site.page(self._agent(agent), **attributes))
        return Widget(page)

    def inbox(self, page: "Page", member: Member | str | None = None) -> "Inbox":
        """Sign in, by default as an owner. An address is short for `visto.member(address)`."""
        __tracebackhide__ = True
        from visto.testing.inbox import Inbox

        email = (member if isinstance(member, Member) else self.member(member)).email
        if self.config.sign_in.passwords:
            return Inbox(page, self.url).sign_in(email, PASSWORD)
        kind = auth_tokens.TokenKind.SIGN_IN_LINK
        secret = self.store.write_now(lambda tx: auth_tokens.issue(tx, members.named(tx, email), kind))
        page.goto(auth_tokens.link_to(self.url, secret))
        page.get_by_test_id("sign-in").click()
        page.wait_for_url(lambda url: "/link/" not in url)
        return Inbox(page, self.url)

    def _use(self, config: Config, settings: dict[str, Any]) -> None:
        self.config, self._settings = config, settings
        self.clock.zone = config.server.time_zone
        agents = config.agents.values()
        self.model.actions = {name for agent in agents for name in (*agent.actions, *agent.procedures)}

    def _agent(self, name: str | None) -> str:
        return _chosen(
            "agent", {key: key for key in self.config.agents}, name or next(iter(self.config.agents))
        )

    def _new_database(self) -> str:
        file = Path(self._open.enter_context(TemporaryDirectory(prefix="visto-")), "visto.db")
        file.write_bytes(empty_database())
        return f"sqlite:///{file}"

    def _sealed(self, settings: dict[str, Any]) -> Config:
        settings = merged(settings, {"server": {"public_url": self.url, "database": self.database}})
        self._stand_ins.seal(settings, self._real, self._environment)
        for _, agent in tables(settings, "agents"):
            if isinstance(origins := agent.setdefault("origins", []), list):
                origins += self._origins
        environment = {**dict(dummies(settings)), **self._environment, "VISTO_DATABASE": self.database}
        return build(settings, self._file, environment)


def _listed(names: Collection[str]) -> list[str]:
    return [names] if isinstance(names, str) else [*names]


def _origin(url: str) -> str:
    if not url.startswith(("http://", "https://")):
        raise ValueError(f'Write a site in full, such as "http://localhost:3000", not "{url}".')
    return origin_of(url)


def _chosen(kind: str, known: Mapping[str, T], name: str | None) -> T:
    __tracebackhide__ = True
    if name is None and len(known) == 1:
        return next(iter(known.values()))
    if name is None or name not in known:
        problem = f'No {kind} "{name}"' if name else f"Say which {kind}"
        raise LookupError(f"{problem}. {suggest(name or '', known)}")
    return known[name]
