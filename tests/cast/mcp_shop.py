"""A shop that is a real MCP server, and a way to serve any such server on loopback."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import Annotated, Any, Literal

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field
from starlette.types import ASGIApp

from visto.testing import wait_until
from visto.testing.http import Port


@contextmanager
def served(app: ASGIApp, port: Port | None = None) -> Iterator[str]:
    own = port or Port()
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=1))
    thread = Thread(target=server.run, args=[[own.listen()]], daemon=True)
    thread.start()
    try:
        wait_until(lambda: server.started, lambda: "the MCP server to start")
        yield f"{own.url}/mcp"
    finally:
        server.should_exit = True
        thread.join()
        if not port:
            own.close()


class Line(BaseModel):
    sku: str
    quantity: int = Field(ge=1)


class Order(BaseModel):
    email: str
    refunded: float
    notes: list[str]


class McpShop:
    """A refund above 100 is refused, and one of 13 is paid and then breaks."""

    def __init__(self) -> None:
        self.refunds: list[dict[str, Any]] = []
        self.may_answer = Event()
        self.may_answer.set()
        self.server = MCPServer("shop", log_level="CRITICAL")
        self.server.tool(annotations=ToolAnnotations(read_only_hint=True))(self.get_order)
        self.server.tool("refunds.create", title="Refund", structured_output=False)(self.refund)
        self.server.tool()(self.take_back)

    def get_order(self, order_id: str) -> Order:
        """Look an order up."""
        if order_id != "48213":
            raise ToolError("No such order.")
        notes = [one["note"] for one in self.refunds]
        return Order(
            email="lucia@example.com", refunded=sum(one["amount"] for one in self.refunds), notes=notes
        )

    def refund(
        self,
        order_id: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Order"})],
        amount: float,
        note: str = "",
    ) -> dict[str, Any]:
        """Pay money back."""
        if amount > 100:
            raise ToolError("Too much.")
        self.refunds.append({"order_id": order_id, "amount": amount, "note": note})
        self.may_answer.wait(60)
        if amount == 13:
            raise RuntimeError("The receipt could not be printed.")
        return {"id": f"re_{len(self.refunds)}"}

    def take_back(self, lines: list[Line], contact: Literal["mail", "phone"] | None = None) -> str:
        return f"{len(lines)} taken back, by {contact}"
