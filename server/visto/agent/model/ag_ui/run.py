"""Reads the events of one run into the messages that it made."""

import json
from collections.abc import Callable, Sequence

from ag_ui import core
from pydantic import TypeAdapter, ValidationError

from visto.agent.model.provider import ModelDown
from visto.protocol import Json, storable

_EVENT: TypeAdapter[core.Event] = TypeAdapter(core.Event)
_READ = ("TEXT_MESSAGE_", "TOOL_CALL_", "RUN_FINISHED", "RUN_ERROR", "MESSAGES_SNAPSHOT")


class RunFailed(Exception):
    """The agent's own error. Its words may quote the chat, so they are cleaned as a provider's are."""

    def __init__(self, body: str, status_code: int | None = None) -> None:
        self.body, self.status_code = body, status_code


class Run:
    def __init__(self, given: Sequence[core.Message], show: Callable[[str], None]) -> None:
        self._last_given, self._show = given[-1], show
        self._messages: dict[str, core.Message] = {}
        self._calls: dict[str, core.ToolCall] = {}
        self._not_for_the_visitor: set[str] = set()
        self._writing = self._calling = self._shown = ""
        """The ids that a chunk without one continues, and that of the last text shown."""
        self._half = ""
        """The first half of a character that the next piece completes."""
        self.finished: core.RunFinishedEvent | None = None

    @property
    def messages(self) -> list[core.Message]:
        return [
            message
            for message in self._messages.values()
            if not isinstance(message, core.AssistantMessage) or message.content or message.tool_calls
        ]

    @property
    def replies(self) -> list[core.AssistantMessage]:
        return [one for one in self.messages if isinstance(one, core.AssistantMessage) and one.content]

    @property
    def open_calls(self) -> list[core.ToolCall]:
        """The calls that are left to Visto. One with a result was of a tool that the agent has itself."""
        answered = {one.tool_call_id for one in self.messages if isinstance(one, core.ToolMessage)}
        made = (one.tool_calls or () for one in self.messages if isinstance(one, core.AssistantMessage))
        return [call for calls in made for call in calls if call.id not in answered]

    def read(self, data: str) -> None:
        if not (fields := _fields_in(data)):
            return
        if isinstance(fields.get("delta"), str):
            fields["delta"] = self._whole_characters(fields["delta"])
        match event := _event_of(fields):
            case core.TextMessageStartEvent():
                self._write(event.message_id, "", event)
            case core.TextMessageContentEvent() | core.TextMessageChunkEvent():
                self._write(event.message_id or self._writing, event.delta or "", event)
            case core.ToolCallStartEvent():
                self._begin_call(event.tool_call_id, event.tool_call_name, event.parent_message_id)
            case core.ToolCallArgsEvent() | core.ToolCallChunkEvent():
                self._continue_call(event)
            case core.ToolCallResultEvent(message_id=id, tool_call_id=call, content=content):
                self._messages[f"result {call}"] = core.ToolMessage(id=id, tool_call_id=call, content=content)
            case core.MessagesSnapshotEvent():
                self._take_snapshot(event.messages)
            case core.RunErrorEvent():
                raise RunFailed(event.message or "the run failed")
            case core.RunFinishedEvent():
                self.finished = event

    def _whole_characters(self, piece: str) -> str:
        """JavaScript counts in UTF-16, so it may cut an emoji in two."""
        piece, self._half = self._half + piece, ""
        if "\ud800" <= piece[-1:] <= "\udbff":
            piece, self._half = piece[:-1], piece[-1]
        return piece.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _write(self, id: str, text: str, event: core.BaseEvent) -> None:
        self._writing = id
        if getattr(event, "role", None) not in (None, "assistant") or getattr(event, "subagent_run_id", None):
            self._not_for_the_visitor.add(id)
        if id in self._not_for_the_visitor:
            return
        message = self._assistant(id)
        if text:
            message.content = (message.content or "") + text
            self._show(text if self._shown in ("", id) else f"\n\n{text}")
            self._shown = id

    def _begin_call(self, id: str, name: str, parent: str | None) -> None:
        self._calling = id
        if id in self._calls:  # LangGraph announces a call again when its tool starts.
            self._calls[id].function.arguments = ""
            return
        self._calls[id] = core.ToolCall(id=id, function=core.FunctionCall(name=name, arguments=""))
        message = self._assistant(parent or id)
        message.tool_calls = [*(message.tool_calls or ()), self._calls[id]]

    def _continue_call(self, event: core.ToolCallArgsEvent | core.ToolCallChunkEvent) -> None:
        id = self._calling = event.tool_call_id or self._calling
        if id not in self._calls:
            if not (isinstance(event, core.ToolCallChunkEvent) and event.tool_call_name):
                raise ModelDown("it sent arguments for a tool call that it had not started")
            self._begin_call(id, event.tool_call_name, event.parent_message_id)
        self._calls[id].function.arguments += event.delta or ""

    def _assistant(self, id: str) -> core.AssistantMessage:
        if not isinstance(message := self._messages.get(id), core.AssistantMessage):
            message = self._messages[id] = core.AssistantMessage(id=id)
        return message

    def _take_snapshot(self, messages: Sequence[core.Message]) -> None:
        """A snapshot holds the whole thread. What follows the last message that Visto gave is this run's."""
        places = [at for at, message in enumerate(messages) if _key(message) == _key(self._last_given)]
        if not places:
            return
        self._messages = {
            _key(message): message
            for message in messages[places[-1] + 1 :]
            if isinstance(message, core.AssistantMessage | core.ToolMessage) and not message.subagent_run_id
        }
        made = (getattr(message, "tool_calls", None) or () for message in self._messages.values())
        self._calls = {call.id: call for calls in made for call in calls}


def _key(message: core.Message) -> str:
    return f"result {message.tool_call_id}" if isinstance(message, core.ToolMessage) else message.id


def _fields_in(data: str) -> dict[str, Json]:
    """Without what Visto has no use for, which may hold anything, or be newer than its library."""
    try:
        kind = (event := json.loads(data))["type"]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise ModelDown("it sent an event that is not JSON with a type") from None
    is_read = str(kind).startswith(_READ)
    return {name: value for name, value in event.items() if is_read and name not in ("timestamp", "rawEvent")}


def _event_of(fields: dict[str, Json]) -> core.Event:
    try:
        return _EVENT.validate_json(storable(json.dumps(fields, ensure_ascii=False)))
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise ModelDown(f"it sent an event that does not follow AG-UI, at {place or 'type'}") from None
