"""Answers a model's tool calls at once. No call waits for a decision."""

import json
from collections.abc import Mapping
from itertools import count

from pydantic_ai.messages import ToolCallPart

from visto.actions import Invalid, NamedAction, Refusal, validate
from visto.actions.file_params import ids_in
from visto.actions.judging import bounded
from visto.actions.refusals import (
    NotAccepting,
    NotPermitted,
    NotProved,
    NotVerified,
    Sentence,
    Temporary,
    TooManyPending,
)
from visto.actions.tracing import note_refusal
from visto.agent import mentions
from visto.agent.attachments import files_of
from visto.agent.gate import Gate
from visto.agent.in_page import PageFailed
from visto.agent.mentions import is_mentioned
from visto.agent.model.memory import FROM_THE_PAGE, Memory
from visto.agent.model.own_tools import OwnTools
from visto.agent.procedures import Opening, status
from visto.agent.procedures.needs import offered_params
from visto.agent.turn import AgentReply, TurnContext
from visto.approvals import Filed
from visto.chat import trace, turns
from visto.config import Param
from visto.db import SignalKind, Store, Tx
from visto.db.tables import ToolCall
from visto.masking import mask, mask_params
from visto.protocol import Json, Payload, Role, State, read_json, storable

_TOLD_TO_THE_VISITOR = (NotAccepting, NotVerified, Temporary, TooManyPending)
_ASKED_FOR_PROOF = (
    "Not done yet. The system is asking the visitor to confirm their email address, and will then repeat "
    "their message to you. Do not ask for an address or a code yourself."
)
_FILED = {
    State.UNCONFIRMED: "Waiting for the visitor to press Confirm. Nothing has been done yet.",
    State.PENDING: "Waiting for the team's approval. Nothing has been done yet. The visitor has been told.",
    State.APPROVED: "Accepted, and being carried out. The result is not known yet; the visitor will be told.",
}


class Tools:
    """The tools of one turn."""

    def __init__(self, store: Store, gate: Gate, context: TurnContext, memory: Memory, own: OwnTools) -> None:
        self._store, self._gate, self._context, self.own = store, gate, context, own
        self._mentioned = [message.text for message in memory.messages if message.role is Role.VISITOR]
        self._mentioned += [context.text, *(call.answer for call in memory.look_ups)]
        self._files = {file["id"] for message in memory.messages for file in files_of(message)}
        self._mentioned += self._files
        self._answered: dict[str, str] = {}
        self._told: set[str] = set()
        self._has_told_visitor = False
        self.links: list[AgentReply] = []
        self.look_ups: list[ToolCall] = []
        """The reads of this turn."""
        self.in_page: list[ToolCall] = []
        self.repeated: set[str] = set()
        """The requests that were asked for again, by id."""
        self._page_calls = count()

    @property
    def has_told_visitor(self) -> bool:
        return self._has_told_visitor or self.own.has_told_visitor

    async def call(self, call: ToolCallPart) -> str:
        if (arguments := arguments_of(call)) is None:
            return await self.record(call, "Invalid: the arguments are not a JSON object. Nothing was done.")
        await self._gate.hide_credentials(self._context, arguments)
        if call.tool_name in self._context.procedures:
            return await self.record(call, await self._open_procedure(call.tool_name, arguments))
        try:
            if not (action := self._context.offered.get(call.tool_name)):
                return await self.record(call, await self.own.call(call.tool_name, arguments))
            payload = await self._validate(action.name, action.params, arguments)
            if action.is_in_page:
                return await self.record(call, await self._in_page(action, payload))
            if action.is_filed:
                return await self.record(call, await self._file(action, payload))
            result = json.dumps(await self._gate.read(self._context, action, payload), ensure_ascii=False)
        except Refusal as refusal:
            answer = await self._explain(refusal, call.tool_name, arguments)
            return await self.record(call, answer + await self._choices(call.tool_name, arguments, refusal))
        self._mentioned.append(result)
        return await self.record(call, result, is_result=True)

    async def _choices(self, name: str, arguments: dict[str, Json], refusal: Refusal) -> str:
        """A model has no form to pick from, so it learns the values when it gives a wrong one, or none."""
        action = self._context.offered.get(name)
        if not (isinstance(refusal, Invalid) and action and action.looks_up):
            return ""
        found = (await self._gate.look_up(self._context, name, arguments)).found
        listed = json.dumps(bounded(mask(found)), ensure_ascii=False)
        return f" Give the value, and tell the visitor only the label: {listed}" if found else ""

    async def _validate(self, tool: str, params: Mapping[str, Param], arguments: dict[str, Json]) -> Payload:
        payload = validate(params, arguments)
        # Only the record's currency tells whether "12,50 €" is a mention of the amount.
        if amounts := [key for key in payload if params[key].must_be_mentioned and params[key].currency_path]:
            found = await self._gate.look_up(self._context, tool, arguments)
            if found.refusal:
                raise found.refusal
            params = {**params, **{key: found.params[key] for key in amounts}}
        invented: dict[str, Sentence] = {
            name: lambda _: "The visitor has not given this value. Ask them for it."
            for name, value in payload.items()
            if params[name].must_be_mentioned and not is_mentioned(params[name], value, self._mentioned)
        }
        invented |= {
            name: lambda _: "No such file was attached. Ask the visitor to attach it in the chat."
            for name, value in payload.items()
            if not self._files.issuperset(ids_in(params[name], value))
        }
        if invented:
            raise Invalid(invented)
        return payload

    async def _file(self, action: NamedAction, payload: Payload) -> str:
        same = repr((action.name, payload))
        if same not in self._answered:  # A model that repeats itself must not fill the chat with notices.
            filed = await self._gate.file(self._context, action, payload, mentions.doubt)
            self._has_told_visitor = True
            if filed.is_new:
                return _FILED[filed.approval.state]
            self.repeated.add(filed.approval.id)
            self._answered[same] = _already(filed)
        return self._answered[same]

    async def _open_procedure(self, name: str, arguments: dict[str, Json]) -> str:
        context = self._context
        try:
            params = offered_params(context.procedures[name], context.actions)
            values = await self._validate(name, params, arguments)
            if (same := repr((name, values))) not in self._answered:
                run_id = await self._gate.open_procedure(context, Opening(name, values, by_model=True))
                self._has_told_visitor = True
                described = await self._store.read(status.describe, run_id)
                self._answered[same] = json.dumps(bounded(described), ensure_ascii=False)
        except Refusal as refusal:
            return await self._explain(refusal, name, arguments)
        return self._answered[same]

    async def _in_page(self, action: NamedAction, payload: Payload) -> str:
        """The result is not recorded as a read's, so that a forged value never counts as mentioned."""
        if action.link:
            if (offer := await self._gate.link(self._context, action, payload)) not in self.links:
                self.links.append(offer)
            return "The visitor will see a button with this link under your reply. Do not write its address."
        try:
            result = await self._gate.run_in_page(self._context, action, payload, next(self._page_calls))
        except PageFailed as failure:
            return f"Failed in the visitor's page, which says: {json.dumps(mask(failure.cause))}"
        return FROM_THE_PAGE + json.dumps(mask(result), ensure_ascii=False)

    async def _explain(self, refusal: Refusal, name: str, arguments: dict[str, Json]) -> str:
        note_refusal(refusal)
        if isinstance(refusal, NotProved) and self._context.may_prove:
            self._has_told_visitor = True
            wanted = {"action": name, "payload": json.loads(json.dumps(arguments, default=str))}
            await self._gate.ask_for_proof(self._context, wanted, by_model=True)
            return _ASKED_FOR_PROOF
        if isinstance(refusal, _TOLD_TO_THE_VISITOR) and refusal.sentence not in self._told:
            self._told.add(refusal.sentence)
            self._has_told_visitor = True
            await self._gate.tell(self._context, refusal.say(self._context.words))
        if isinstance(refusal, NotPermitted) and refusal.otherwise:
            return (
                f"Refused: {refusal.say(self._context.words)} Nothing was done. Tell the visitor this reason."
            )
        return (
            f"{'Invalid' if isinstance(refusal, Invalid) else 'Refused'}: {refusal.detail} Nothing was done."
        )

    async def record(self, call: ToolCallPart, answer: str, *, is_result: bool = False) -> str:
        arguments = json.loads(json.dumps(arguments_of(call), default=str))

        def store(tx: Tx) -> ToolCall:
            conversation = turns.lock(tx, self._context.turn)
            trace.store_so_far(tx)
            tx.signal(SignalKind.CONVERSATION, conversation.id)
            return tx.insert(
                ToolCall,
                conversation_id=conversation.id,
                question=self._context.turn.message.seq,
                name=storable(call.tool_name[:64]),
                arguments=bounded(arguments and mask_params(arguments)),
                answer=storable(answer),
                is_result=is_result,
                at=tx.now,
            )

        stored = await self._store.write(store)
        if is_result:
            self.look_ups.append(stored)
        elif answer.startswith(FROM_THE_PAGE):
            self.in_page.append(stored)
        return answer


def arguments_of(call: ToolCallPart) -> dict[str, Json] | None:
    """Parsed strictly: a lenient parser reads `{"amount": 12` as twelve, when the model meant 125."""
    try:
        arguments = read_json(json.dumps(call.args) if isinstance(call.args, dict) else call.args or "{}")
    except ValueError:
        return None
    return arguments if isinstance(arguments, dict) else None


def _already(filed: Filed) -> str:
    return f'Already waiting or answered, so not filed again. Its state is "{filed.approval.state}".'
