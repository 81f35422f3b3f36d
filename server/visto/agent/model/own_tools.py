"""The tools that are Visto's own. With them, a misled model can end nothing that the team has."""

from visto.actions import validate
from visto.agent.gate import Gate
from visto.agent.model.knowledge import Knowledge
from visto.agent.model.memory import MEANINGS, Memory, Request
from visto.agent.model.schemas import OWN_PARAMS, OwnTool, own_name
from visto.agent.turn import TurnContext
from visto.approvals import transitions
from visto.db import Store, Tx
from visto.db.tables import Approval
from visto.protocol import Channel, Json, State

_AFTER_WITHDRAWING = {
    State.WITHDRAWN: "It is withdrawn, and the visitor has been told.",
    State.PENDING: (
        "Not withdrawn yet: the team has it. The visitor now sees it, and must press its Withdraw button."
    ),
}


class OwnTools:
    """Those of one turn."""

    def __init__(
        self, store: Store, gate: Gate, context: TurnContext, memory: Memory, knowledge: Knowledge
    ) -> None:
        self._store, self._gate, self._context, self._knowledge = store, gate, context, knowledge
        has_visitor = context.channel is not Channel.INTAKE
        self._requests = {
            OwnTool.SHOW_REQUEST: memory.requests,
            OwnTool.WITHDRAW: [one for one in memory.requests if one.state in transitions.UNDECIDED],
        }
        applies = {
            OwnTool.OFFER_PERSON: True,
            OwnTool.SEARCH: knowledge.exists,
            **{tool: has_visitor and bool(requests) for tool, requests in self._requests.items()},
            OwnTool.CLOSE_FORM: has_visitor and bool(memory.form),
        }
        self.offered = {own_name(tool, context): tool for tool in OwnTool if applies[tool]}
        self.offers_person = False
        self.has_closed_form = False
        self.shown: dict[str, State] = {}
        """The requests that the visitor was told about, by id, with their states after that."""
        self._answered: dict[tuple[OwnTool, str], str] = {}

    @property
    def has_told_visitor(self) -> bool:
        return bool(self.shown) or self.has_closed_form

    async def call(self, name: str, arguments: dict[str, Json]) -> str:
        if not (tool := self.offered.get(name)):
            return "Invalid: there is no such tool."
        if tool is OwnTool.OFFER_PERSON:
            self.offers_person = True
            return "The visitor will see a button to reach the team."
        if tool is OwnTool.CLOSE_FORM:
            self.has_closed_form = self.has_closed_form or await self._gate.cancel(self._context)
            is_closed = self.has_closed_form
            return "It is closed unsent, and the visitor has been told." if is_closed else "No form is open."
        given = validate(OWN_PARAMS[tool], arguments)
        if tool is OwnTool.SEARCH:
            return await self._knowledge.search(given["query"], given.get("part"))
        found = [one for one in self._requests[tool] if given.get("request") in (None, one.id)]
        if len(found) != 1:
            ids = ", ".join(f"{one.id} ({one.action})" for one in self._requests[tool])
            return f"Invalid: request must be one of {ids}. If unsure, ask the visitor. Nothing was done."
        if (same := (tool, found[0].id)) not in self._answered:  # A repeated call must not fill the chat.
            self._answered[same] = await self._on_request(tool, found[0])
        return self._answered[same]

    async def _on_request(self, tool: OwnTool, request: Request) -> str:
        await (self._gate.withdraw if tool is OwnTool.WITHDRAW else self._gate.report)(
            self._context, request.id
        )
        state = self.shown[request.id] = await self._store.read(_state, request.id)
        if tool is OwnTool.WITHDRAW:
            too_late = f'Not withdrawn: it is too late. Its state is "{state}". The visitor has been told.'
            return _AFTER_WITHDRAWING.get(state, too_late)
        meaning = f": {MEANINGS[state]}" if state in MEANINGS else ""
        return f'Its state is "{state}"{meaning}. The visitor has been told; do not repeat it.'


def _state(tx: Tx, approval_id: str) -> State:
    return transitions.state_of(tx, tx.one(Approval, approval_id))
