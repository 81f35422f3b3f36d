"""A Pydantic AI agent whose refunds wait for your team's approval in Visto.

pip install "pydantic-ai-slim[mcp,openai]"
export VISTO_TOKEN=$(visto token create you@example.com --mcp "Ticket agent")
OPENAI_API_KEY=… python pydantic_ai_mcp.py T-1042 "Order 48213 came broken. Please refund 12.50."
"""

import asyncio
import os
import sys
from typing import Any

from pydantic_ai import Agent, RunContext
from pydantic_ai.mcp import CallToolFunc, MCPToolset, ToolResult

INSTRUCTIONS = """You answer a shop's support tickets.
When you file a request, say why in visto_note. Then wait for it once, with request_status.
Say that something was done only if its state is "succeeded"."""


async def in_the_tickets_thread(
    context: RunContext[str], call: CallToolFunc, tool: str, arguments: dict[str, Any]
) -> ToolResult:
    """The program sets the thread, not the model, so a ticket that is run twice is refunded once."""
    if tool not in ("request_status", "withdraw_request"):
        arguments = arguments | {"visto_thread": context.deps}
    return await call(tool, arguments)


visto = MCPToolset[str](
    os.environ.get("VISTO_MCP_URL", "http://127.0.0.1:8000/mcp/support"),
    headers={"Authorization": f"Bearer {os.environ['VISTO_TOKEN']}"},
    process_tool_call=in_the_tickets_thread,
)
agent = Agent(
    os.environ.get("MODEL", "openai:gpt-6.1-terra"),
    instructions=INSTRUCTIONS,
    deps_type=str,
    toolsets=[visto],
)


async def answer(ticket: str, text: str) -> None:
    async with agent.run_stream_events(text, deps=ticket) as events:
        async for event in events:
            if event.event_kind == "function_tool_result":
                print(f"{event.part.tool_name}: {event.part.content}", flush=True)
            elif event.event_kind == "agent_run_result":
                print(event.result.output)


if __name__ == "__main__":
    asyncio.run(answer(*sys.argv[1:3]))
