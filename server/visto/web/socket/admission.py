"""Who may open a socket, and keep it open after a reload."""

from starlette.requests import HTTPConnection
from starlette.websockets import WebSocket

from visto.chat import sessions
from visto.chat.sessions import IdentityExpired
from visto.config import Config
from visto.config.agents import origin_of
from visto.errors import Unauthorized
from visto.web.services import Services, services_of


class NoLongerAllowed(Exception):
    """The agent has no chat any more, or not for this site."""


def may_open(config: Config, name: str, client: HTTPConnection) -> bool:
    if not ((agent := config.agents.get(name)) and agent.chat):
        return False
    if (origin := client.headers.get("origin")) is None:
        return True
    public_url, host = config.server.public_url, client.headers.get("host")
    own = [f"http://{host}", f"https://{host}", *([origin_of(public_url)] if public_url else [])]
    return origin.lower() in (*agent.origins, *own)


class Admission:
    def __init__(self, socket: WebSocket, agent: str) -> None:
        self._socket, self._agent = socket, agent
        self._identity: str | None = None
        self._checked: Config | None = None

    def identified(self, identity: str | None, by: Services) -> None:
        """Keep the JWT that `by` has accepted, since the next configuration may not."""
        self._identity, self._checked = identity, by.config

    def services(self) -> Services:
        """The newest, if they would let this client in."""
        services = services_of(self._socket)
        if (config := services.config) is not self._checked:
            if not may_open(config, self._agent, self._socket):
                raise NoLongerAllowed
            try:
                if self._identity:
                    sessions.verify(config.agents[self._agent], self._identity, services.store.clock())
            except Unauthorized:
                raise IdentityExpired from None
            self._checked = config
        return services
