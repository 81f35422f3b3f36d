"""The network between a browser and Visto, which can fail."""

import socket
from contextlib import suppress
from threading import Thread
from urllib.parse import urlsplit


class Relay:
    def __init__(self, url):
        self._visto = ("127.0.0.1", urlsplit(url).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self._refusing = False
        self._ends, self._deaf = [], set()
        self._sockets = []

    def __enter__(self):
        Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        for end in [self._listener, *self._ends]:
            _hang_up(end)
            end.close()

    def cut(self):
        """Close the open WebSockets, and refuse new ones until `mend`."""
        self._refusing = True
        for browser in self._sockets:
            _hang_up(browser)

    def mend(self):
        self._refusing = False

    def stall(self):
        """From now on, lose all that Visto sends on the open WebSockets, their closing included."""
        self._deaf.update(self._sockets)

    def _accept(self):
        with suppress(OSError):
            while True:
                browser, _ = self._listener.accept()
                self._ends.append(browser)
                self._join(browser)

    def _join(self, browser):
        try:
            self._ends.append(visto := socket.create_connection(self._visto))
        except ConnectionError:
            _hang_up(browser)
            return
        for pair in (browser, visto), (visto, browser):
            Thread(target=self._carry, args=pair, daemon=True).start()

    def _carry(self, source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                if data.startswith(b"GET /ws/"):
                    self._sockets.append(source)
                    if self._refusing:
                        break
                if target not in self._deaf:
                    target.sendall(data)
        if target not in self._deaf:
            _hang_up(target)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
