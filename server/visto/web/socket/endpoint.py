"""Opens sockets, and counts them by address."""

from collections import Counter
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from visto import metrics
from visto.clock import Clock
from visto.web.proxies import address_of
from visto.web.services import services_of
from visto.web.socket.admission import may_open
from visto.web.socket.connection import TRY_AGAIN_LATER, Connection
from visto.web.socket.frames import FrameRates, MinuteCounts


class Endpoint:
    """It outlasts a reload, as its sockets do."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._frames = MinuteCounts(clock)
        self._open: Counter[str] = Counter()

    async def serve(self, socket: WebSocket) -> None:
        name, address = socket.path_params["agent"], address_of(socket)
        if not may_open(services_of(socket).config, name, socket):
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
        is_one_too_many = 0 < services_of(socket).config.limits.sockets_per_address < self._open[address]
        await socket.accept()
        if is_one_too_many:
            message = "Too many sockets are open from this address."
            await socket.send_json({"type": "error", "code": "rate_limited", "message": message})
            await socket.close(TRY_AGAIN_LATER)
        else:
            rates = FrameRates(lambda: services_of(socket).config.limits, self._clock, self._frames, address)
            await Connection(socket, agent, rates).run()
