"""The visitor socket. docs/protocol.md describes it."""

from visto.web.socket.door import Door

__all__ = ["Door"]
