"""The visitor socket. docs/protocol.md describes it."""

from visto.web.socket.endpoint import Endpoint

__all__ = ["Endpoint"]
