"""Asks a model for one tool call, as a turn would. The tool does nothing."""

import httpx2
from pydantic_ai.messages import InstructionPart, ModelRequest, UserPromptPart
from pydantic_ai.tools import ToolDefinition

from visto.agent.model.provider import ModelDown, Provider, cut_short
from visto.config import ModelSettings
from visto.config.connections import WITHOUT_PROXY

_TOOL = ToolDefinition(
    name="order_status",
    description="Look up an order.",
    parameters_json_schema={
        "type": "object",
        "properties": {"order_id": {"type": "string"}},
        "required": ["order_id"],
    },
    strict=False,
)
_RULE = InstructionPart("You answer a shop's customers. Call a tool for anything that you do not know.")
_QUESTION = ModelRequest([UserPromptPart("Please look up the status of my order 48213.")])


async def model_fault(settings: ModelSettings) -> str | None:
    async with httpx2.AsyncClient(timeout=None, mounts=WITHOUT_PROXY) as http:
        try:
            response = await Provider(settings, http).ask([_QUESTION], [_TOOL], lambda _: None, [_RULE])
        except ModelDown as cause:
            return str(cause)
    if cut := cut_short(response):
        return cut
    return (
        None if response.tool_calls else "it answered, but made no tool call. Name a model that supports them"
    )
