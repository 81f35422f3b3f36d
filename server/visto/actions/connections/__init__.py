"""HTTP to outside APIs."""

from visto.actions.connections.calls import Call, Reply
from visto.actions.connections.client import Client, new_http_client

__all__ = ["Call", "Client", "Reply", "new_http_client"]
