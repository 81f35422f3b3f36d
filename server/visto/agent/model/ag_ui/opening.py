"""What an AG-UI agent is given at the start of a turn."""

import json

import httpx2
from ag_ui import core
from pydantic_ai.messages import ModelRequest, UserPromptPart

from visto.agent.model import prompt
from visto.agent.model.ag_ui.thread import Thread
from visto.agent.model.memory import Memory
from visto.agent.model.provider import ModelDown
from visto.agent.turn import TurnContext
from visto.config import ModelSettings
from visto.db import new_id
from visto.db.ids import digest
from visto.db.tables import Message
from visto.protocol import Role

_GREETING = "Hello"


def thread_of(context: TurnContext, memory: Memory, http: httpx2.AsyncClient) -> Thread:
    assert context.agent.model
    visitor = context.asker.visitor
    known = {
        "visitor": json.dumps(
            visitor and {key: visitor[key] for key in ("id", "name", "email")}, ensure_ascii=False
        ),
        "language": context.words.language,
        "requests": json.dumps([request.facts for request in memory.requests], ensure_ascii=False),
    }
    messages: dict[str, core.Message] = {}
    for message in prompt.history(context, memory):
        # An agent that keeps its threads knows its reply by its own id, and would otherwise hold it twice.
        id = (
            message.outside_id
            if message.outside_id and message.outside_id not in messages
            else _id_of(message)
        )
        text = prompt.as_shown(message)
        is_visitors = message.role is Role.VISITOR
        messages[id] = (
            core.UserMessage(id=id, content=text)
            if is_visitors
            else core.AssistantMessage(id=id, content=text)
        )
    entries = [core.Context(description=name, value=value) for name, value in known.items()]
    return Thread(context.agent.model, http, context.turn.conversation.id, [*messages.values()], entries)


def _id_of(message: Message) -> str:
    """It changes if a credential is hidden later. Under the old id, LangGraph would answer it again."""
    return digest(f"{message.conversation_id} {message.seq} {message.text}")[:32]


async def agent_fault(settings: ModelSettings, http: httpx2.AsyncClient) -> str | None:
    """Greets the agent in a new thread. It is asked for nothing, since it may have tools of its own."""
    thread = Thread(settings, http, new_id(), [core.UserMessage(id=new_id(), content=_GREETING)], [])
    try:
        await thread.ask([ModelRequest([UserPromptPart(_GREETING)])], [], lambda _: None)
    except ModelDown as cause:
        return str(cause)
    return None
