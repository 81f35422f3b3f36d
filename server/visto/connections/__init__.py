"""HTTP to outside APIs."""

from visto.connections.calls import Call, Reply
from visto.connections.client import Client, new_http_client

__all__ = ["Call", "Client", "Reply", "new_http_client"]
