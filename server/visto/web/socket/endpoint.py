"""Who may open a socket."""

from collections import Counter
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from visto import metrics
from visto.clock import Clock
from visto.config import Agent, Config
from visto.config.agents import origin_of
from visto.web.proxies import address_of
from visto.web.services import services_of
from visto.web.socket.connection import TRY_AGAIN_LATER, Connection
from visto.web.socket.frames import FrameRates, MinuteCounts


class Endpoint:
    def __init__(self, config: Config, clock: Clock) -> None:
        self._config, self._clock = config, clock
        self._frames = MinuteCounts(clock)
        self._open: Counter[str] = Counter()

    async def serve(self, socket: WebSocket) -> None:
        name, address = socket.path_params["agent"], address_of(socket)
        agent = self._config.agents.get(name)
        if not (agent and agent.chat and self._may_embed(agent, socket)):
            await socket.close()
            return
        self._open[address] += 1
        try:
            with suppress(WebSocketDisconnect), metrics.SOCKETS.labels(name).track_inprogress():
                await self._admit(socket, name, address)
        finally:
            self._open[address] -= 1
            if not self._open[address]:
                del self._open[address]

    async def _admit(self, socket: WebSocket, agent: str, address: str) -> None:
        is_one_too_many = 0 < self._config.limits.sockets_per_address < self._open[address]
        await socket.accept()
        if is_one_too_many:
            message = "Too many sockets are open from this address."
            await socket.send_json({"type": "error", "code": "rate_limited", "message": message})
            await socket.close(TRY_AGAIN_LATER)
        else:
            rates = FrameRates(self._config.limits, self._clock, self._frames, address)
            await Connection(socket, services_of(socket), agent, rates).run()

    def _may_embed(self, agent: Agent, socket: WebSocket) -> bool:
        if (origin := socket.headers.get("origin")) is None:
            return True
        public_url, host = self._config.server.public_url, socket.headers.get("host")
        own = [f"http://{host}", f"https://{host}", *([origin_of(public_url)] if public_url else [])]
        return origin.lower() in (*agent.origins, *own)
