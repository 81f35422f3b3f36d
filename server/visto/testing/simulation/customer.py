"""A customer played by a model. It sees what the widget would show, and can do what a visitor can."""

import json
from collections.abc import Iterator

import httpx2
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    UserPromptPart,
)
from pydantic_ai.tools import ToolDefinition

from visto.agent.model.provider import ModelDown, Provider
from visto.agent.model.tools import arguments_of
from visto.config import ModelSettings
from visto.i18n import words
from visto.protocol import Json
from visto.testing.simulation.chat import Chat, Exchange, Impossible
from visto.testing.simulation.expectations import buttons, deed
from visto.testing.simulation.script import Move

_ROLE = """\
You play a customer who writes to a website's support chat. The other side is the support agent.
Write only the customer's next message: short, in {language}, and with only the facts below. \
Use a tool to send a form or press Confirm. Call leave once you have what you came for, or cannot get it.

# Who you are and what you want
{customer}"""


class Customer:
    def __init__(self, settings: ModelSettings, http: httpx2.AsyncClient, brief: str, language: str) -> None:
        self._provider = Provider(settings, http)
        self._role = _ROLE.format(customer=brief, language=words(language).locale.english_name)

    async def next_move(self, chat: Chat, exchanges: list[Exchange]) -> Move | None:
        """None if the customer leaves."""
        tools = [*_tools(chat)] if exchanges else []
        try:
            response = await self._provider.ask([*self._history(exchanges)], tools, lambda _: None)
        except ModelDown as cause:
            raise Impossible(f"the customer's model did not answer ({cause})") from None
        calls = {call.tool_name: call for call in response.tool_calls}
        if chat.form and "submit_form" in calls:
            return Move(submit=arguments_of(calls["submit_form"]) or {})
        if chat.unconfirmed and "confirm" in calls:
            return Move(confirm=True)
        if exchanges and "leave" in calls:
            return None
        if not (text := (response.text or "").strip()):
            raise Impossible("the customer's model wrote nothing")
        return Move(say=text)

    def _history(self, exchanges: list[Exchange]) -> Iterator[ModelMessage]:
        yield ModelRequest([SystemPromptPart(self._role), UserPromptPart("Hello! How can I help you?")])
        for exchange in exchanges:
            yield ModelResponse([TextPart(deed(exchange.move))])
            shown = [*exchange.texts, *(line for reply in exchange.replies for line in buttons(reply))]
            yield ModelRequest([UserPromptPart("\n".join(shown) or "(No answer.)")])


def _tools(chat: Chat) -> Iterator[ToolDefinition]:
    if chat.form:
        fields = {one["name"]: {"type": "string", "description": _about(one)} for one in chat.form["fields"]}
        yield _tool("submit_form", f'Fill in and send the form "{chat.form["title"]}".', fields)
    if chat.unconfirmed:
        yield _tool("confirm", "Press Confirm on the request that you were asked to check.", {})
    yield _tool("leave", "End the conversation.", {})


def _about(field: dict[str, Json]) -> str:
    shown = {key: field[key] for key in ("label", "type", "required", "choices", "value") if field.get(key)}
    return json.dumps(shown, ensure_ascii=False)


def _tool(name: str, description: str, fields: dict[str, Json]) -> ToolDefinition:
    schema = {"type": "object", "properties": fields}
    return ToolDefinition(name=name, description=description, parameters_json_schema=schema, strict=False)
