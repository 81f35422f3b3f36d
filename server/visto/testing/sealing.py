"""Rewrites a configuration so that all its addresses and handlers are stand-ins. Visto itself is not told."""

import re
from base64 import b64encode
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, closing
from copy import deepcopy
from difflib import get_close_matches
from functools import partial
from itertools import count
from typing import Any

from visto.config.agents import is_site
from visto.config.values import suggest
from visto.testing.api import Api
from visto.testing.http import Response
from visto.testing.mail import Mailbox
from visto.testing.mcp_server import McpServer
from visto.testing.model import Model
from visto.testing.routes import ANY
from visto.testing.slack import Slack
from visto.testing.waiting import TIMEOUT, listing, wait_until

_numbers = count()
_living: dict[str, "Handler"] = {}

Settings = dict[str, Any]


class Handler:
    def __init__(self) -> None:
        self.calls: list[dict[str, Any]] = []
        """The params of each call."""
        self._answer: Any = {}
        self._name = f"handler_{next(_numbers)}"
        self.path = f"{__name__}:{self._name}"
        _living[self._name] = self

    def __call__(self, /, **params: Any) -> Any:
        self.calls.append(params)
        return self._answer(**params) if callable(self._answer) else self._answer

    def returns(self, answer: Any) -> None:
        """A value, or a function of the params, which may raise `visto.Refused`."""
        self._answer = answer

    def wait_for(self, count: int = 1, timeout: float = TIMEOUT) -> dict[str, Any]:
        __tracebackhide__ = True
        return wait_until(
            lambda: self.calls[count - 1 :],
            lambda: f"call {count} to the handler.{listing('Received', self.calls)}",
            timeout,
        )[0]

    def close(self) -> None:
        del _living[self._name]


def __getattr__(name: str) -> Handler:
    if name not in _living:
        raise AttributeError(name)
    return _living[name]


class StandIns(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self.apis: dict[str, Api] = {}
        self.handlers: dict[str, Handler] = {}
        self.model = self.enter_context(closing(Model()))
        self.mail = self.enter_context(closing(Mailbox()))
        self.slack = self.enter_context(closing(Slack()))
        self.webhooks = self.new_api(Response(204))
        self.oauth = self.new_api({"access_token": "stand-in-token", "expires_in": 3600})

    def new_api(self, answer: object = None) -> Api:
        api = self.enter_context(closing(Api()))
        if answer:
            api.on(ANY, answer)
        return api

    def release(self) -> None:
        for stand_in in (self.model, self.slack, self.webhooks, self.oauth):
            stand_in.release()
        for api in self.apis.values():
            api.release()

    def seal(self, settings: Settings, real: Collection[str], environment: Mapping[str, str]) -> None:
        """`real` names the parts to leave alone."""
        seals = dict(self._seals(settings, environment))
        for key in set(real) - seals.keys():
            raise ValueError(f'real: nothing to seal at "{key}". {suggest(key, seals)}')
        for key, seal in seals.items():
            if key not in real:
                seal()

    def _seals(
        self, settings: Settings, environment: Mapping[str, str]
    ) -> Iterator[tuple[str, Callable[[], None]]]:
        for name, connection in tables(settings, "connections"):
            yield f"connections.{name}", partial(self._connection, name, connection)
        if isinstance(mail := settings.get("mail"), dict):
            yield "mail", partial(self._mail, mail)
        if isinstance(slack := settings.get("slack"), dict):
            yield "slack", partial(self._slack, slack, settings["server"]["public_url"])
        yield "sign_in", partial(_with_passwords_only, settings)
        for name, agent in tables(settings, "agents"):
            if isinstance(model := agent.get("model"), dict):
                yield f"agents.{name}.model", partial(self._model, model)
            if isinstance(notify := agent.get("notify"), dict):
                yield f"agents.{name}.notify", partial(self._notify, name, notify)
            if isinstance(knowledge := agent.get("knowledge"), list):
                yield f"agents.{name}.knowledge", partial(_without_sites, knowledge, environment)
            for key, action in tables(agent, "actions"):
                if "handler" in action:
                    yield f"agents.{name}.actions.{key}.handler", partial(self._handler, action)

    def _connection(self, name: str, connection: Settings) -> None:
        kind = McpServer if "mcp" in connection else Api
        if type(self.apis.get(name)) is not kind:
            self.apis[name] = self.enter_context(closing(kind()))
        for key in connection.keys() & {"url", "mcp"} or ["url"]:
            connection[key] = self.apis[name].url
        if "token_url" in connection.get("auth", ()):
            connection["auth"]["token_url"] = f"{self.oauth.url}/{name}"

    def _mail(self, mail: Settings) -> None:
        self.mail.up()
        mail["url"] = self.mail.url
        for key in ("username", "password", "auth"):
            mail.pop(key, None)

    def _slack(self, slack: Settings, public_url: str) -> None:
        workspace = self.slack.workspace
        own = {"bot_token": workspace.bot_token, "app_token": workspace.app_token}
        own["signing_secret"] = self.slack.signing_secret
        slack |= {key: own[key] for key in own.keys() & slack.keys()} | {"api_url": f"{self.slack.url}/api"}
        self.slack.request_url = None if "app_token" in slack else f"{public_url}/slack/actions"

    def _model(self, model: Settings) -> None:
        provider = model.setdefault("provider", "openai")
        if provider == "ag-ui":  # The scripted model takes the agent's place.
            model |= {"name": "stand-in", "settings": {}}
        if provider == "ag-ui" or "${" in str(provider):
            model["provider"] = provider = "openai"
        path = {"anthropic": "", "google": "", "mistral": "/mistral/v1"}.get(str(provider), "/v1")
        model |= {"base_url": self.model.url + path, "api_key": "stand-in-key"}

    def _notify(self, agent: str, notify: Settings) -> None:
        if "slack" in notify:
            notify["slack"] = f"{self.slack.url}/{agent}"
        for number, webhook in enumerate(notify.get("webhooks", ())):
            if isinstance(webhook, dict):
                webhook["url"] = f"{self.webhooks.url}/{agent}/{number}"

    def _handler(self, action: Settings) -> None:
        if action["handler"] not in self.handlers:
            self.handlers[action["handler"]] = self.enter_context(closing(Handler()))
        action["handler"] = self.handlers[action["handler"]].path


def _with_passwords_only(settings: Settings) -> None:
    """Then every member's password works, and no page leads to the provider."""
    if isinstance(sign_in := settings.get("sign_in"), dict):
        for key in ("passwords", "oidc"):
            sign_in.pop(key, None)


def _without_sites(knowledge: list[object], environment: Mapping[str, str]) -> None:
    """Files stay, and so does a site on this machine. An unset variable may stand for any site."""

    def stays(entry: str) -> bool:
        entry = re.sub(r"\$\{(\w+)\}", lambda name: environment.get(name[1], "https://unset"), entry)
        return not is_site(entry) or bool(
            re.match(r"https?://(127\.0\.0\.1|localhost|\[::1\])(:\d+)?(/|$)", entry)
        )

    knowledge[:] = [entry for entry in knowledge if not isinstance(entry, str) or stays(entry)]


def merged(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """Tables merge, None removes a key, and the outermost keys may be dotted paths."""
    settings = deepcopy(settings)
    for path, value in changes.items():
        _check_spelling(settings, path, value)
        for key in reversed(path.split(".")):
            value = {key: value}
        _merge(settings, value)
    return settings


def _check_spelling(settings: Settings, path: str, value: object) -> None:
    """A misspelt name would add an agent or a connection, and the test would run without its change."""
    kind, name, *inside = [*path.split(".", 2), ""]
    if kind not in ("agents", "connections") or not (any(inside) or value is None):
        return
    known = dict(tables(settings, kind))
    # "support_de" and "support2" are meant to be others.
    others = [one for one in known if not re.match(rf"{re.escape(one)}[^a-z]", name)]
    if name not in known and (close := get_close_matches(name, others, n=1, cutoff=0.75)):
        raise ValueError(
            f'{path}: there is no {kind}.{name}. Did you mean "{close[0]}"? '
            f'To add one, give its whole table as "{kind}.{name}".'
        )


def _merge(settings: Settings, changes: Mapping[str, Any]) -> None:
    for key, value in changes.items():
        if value is None:
            settings.pop(key, None)
        elif isinstance(value, Mapping):
            if not isinstance(settings.get(key), dict):
                settings[key] = {}
            _merge(settings[key], value)
        else:
            settings[key] = deepcopy(value)


def dummies(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """A value for each ${VARIABLE}, of the kind that its key takes."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from dummies(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from dummies(item, key)
    elif isinstance(value, str):
        for name in re.findall(r"\$\{(\w+)\}", value):
            yield name, _dummy(name, key if value == f"${{{name}}}" else "")


def _dummy(name: str, key: str) -> str:
    word = f"dummy-{name.lower().replace('_', '-')}".ljust(32, "0")
    return {
        "secret": f"whsec_{b64encode(word[:48].encode()).decode()}",
        "origins": f"https://{word[:60]}.invalid",
        "url": f"https://{word[:60]}.invalid",
        "mcp": f"https://{word[:60]}.invalid",
        "issuer": f"https://{word[:60]}.invalid",
        "slack_channel": f"C{word.upper().replace('-', '')[:30]}",
        "from": "visto@example.invalid",
    }.get(key, word)


def tables(settings: Settings, key: str) -> list[tuple[str, Settings]]:
    """What is malformed is left for Visto to refuse, in its own words."""
    found = settings.get(key)
    return [item for item in found.items() if isinstance(item[1], dict)] if isinstance(found, dict) else []
