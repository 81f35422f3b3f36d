"""A loopback port that stays ours while nothing listens on it."""

import socket
import sys

HOST = "127.0.0.1"


class Port:
    def __init__(self, number: int = 0) -> None:
        self._held = socket.socket()
        self._held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            self._held.bind((HOST, number))
        except OSError as error:
            self._held.close()
            raise OSError(f"Port {number} cannot be used: {error.strerror}. Choose another.") from None
        self.number: int = self._held.getsockname()[1]
        self.url = f"http://{HOST}:{self.number}"
        if sys.platform != "linux":  # Only Linux lets a listener share it, so a parallel test cannot take it.
            self._held.close()

    def listen(self) -> socket.socket:
        return socket.create_server((HOST, self.number), backlog=1024)

    def close(self) -> None:
        self._held.close()
