"""Holds a model's words against the conversation, and says what is true in place of a false claim."""

import asyncio
import json
from collections.abc import Iterator

from visto.agent.claims import Deed, Evidence, Unfounded, checked
from visto.agent.gate import Gate
from visto.agent.model.memory import REQUESTS, Memory, requests_of
from visto.agent.model.tools import Tools
from visto.agent.turn import TurnContext
from visto.db import Store
from visto.i18n.spelling import as_label
from visto.protocol import Role, State

TOLD = 10
"""How many of the latest messages of the team and the agent may be repeated."""


class Truth:
    """That of one turn."""

    def __init__(self, store: Store, gate: Gate, context: TurnContext, memory: Memory, tools: Tools) -> None:
        self._store, self._gate, self._context = store, gate, context
        self._memory, self._tools, self._requests = memory, tools, memory.requests
        self.has_told_visitor = False

    async def evidence(self) -> Evidence:
        """As things stand after the tool calls so far."""
        if self._tools.has_told_visitor:
            await self._read_requests()
        return self._evidence()

    async def checked(self, text: str) -> str:
        """The text without its false claims, which the visitor gets the server's own sentences for."""
        kept, faults = await asyncio.to_thread(checked, text, self._evidence())
        if faults:  # A request may have been carried out while the model was writing.
            await self._read_requests()
            kept, faults = await asyncio.to_thread(checked, text, self._evidence())
            await self._correct(faults)
        return kept

    async def _read_requests(self) -> None:
        self._requests = await self._store.read(requests_of, self._context.turn.conversation.id)

    async def _correct(self, faults: list[Unfounded]) -> None:
        deeds = [fault.deed for fault in faults]
        earlier = {request.id for request in self._memory.requests} - self._tools.own.shown.keys()
        for id in dict.fromkeys(deed.id for deed in deeds if deed and deed.id):
            if id in earlier and id not in self._tools.repeated:  # Of any other, this turn has told already.
                await self._gate.report(self._context, id)
            self.has_told_visitor = True
        for sentence in dict.fromkeys(self._denial(deed) for deed in deeds if not (deed and deed.id)):
            await self._gate.tell(self._context, sentence)
            self.has_told_visitor = True

    def _denial(self, deed: Deed | None) -> str:
        words, asked = self._context.words, {request.action for request in self._requests}
        if deed and not deed.state and deed.action not in asked and len(self._requests) < REQUESTS:
            return words.gettext(
                "“{action}” has not been requested or carried out in this chat.",
                action=words.pick(deed.title),
            )
        return words.gettext(
            "Part of the assistant’s reply was left out: it called something done, "
            "and there is no record of that."
        )

    def _evidence(self) -> Evidence:
        context, memory = self._context, self._memory
        said = [one.text for one in memory.messages if one.role in (Role.STAFF, Role.AGENT)][-TOLD:]
        results = [one.facts.get("result") for one in self._requests if one.state is State.SUCCEEDED]
        return Evidence(
            [*dict.fromkeys([context.words.language, *context.agent.languages, "en"])],
            memory.today,
            [*self._deeds()],
            [
                {call.name: [call.arguments, json.loads(call.answer)]}
                for call in (*self._tools.look_ups, *memory.look_ups)
            ],
            [*said, *results],
        )

    def _deeds(self) -> Iterator[Deed]:
        actions = self._context.actions
        titles = {name: action.title or as_label(name) for name, action in actions.items()}
        if self._tools.own.has_closed_form and self._memory.form:
            yield Deed(self._memory.form.action, self._memory.form.title, State.WITHDRAWN)
        for call in reversed(self._tools.in_page):
            yield Deed(call.name, titles[call.name], State.SUCCEEDED, call.arguments)
        for one in reversed(self._requests):
            yield Deed(one.action, one.title, one.state, [one.facts["data"], one.facts.get("result")], one.id)
        for call in self._memory.in_page:
            yield Deed(call.name, titles.get(call.name, ""), State.SUCCEEDED, call.arguments)
        yield from (Deed(name, titles[name]) for name, one in actions.items() if one.writes or one.browser)
