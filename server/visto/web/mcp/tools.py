"""Answers an outside agent's tool calls. Only `request_status` ever waits for a decision."""

import json
from typing import NamedTuple

from visto.actions import Asker, Invalid, NamedAction, validate
from visto.actions.judging import bounded
from visto.actions.masks import Mask
from visto.agent import lookups
from visto.approvals.over_mcp import following, offer, submitting
from visto.db import Tx, new_id
from visto.errors import Problem
from visto.protocol import FINAL, Json, Payload
from visto.team import api_tokens
from visto.team.outside_agents import OutsideAgent
from visto.web.mcp.descriptions import OWN_PARAMS, OwnTool, options_of, own_names
from visto.web.services import Services

_REPEATED = (
    "You have asked for this before, so nothing new was filed. This is the earlier request, or the one that "
    "the team filed in its place. The team may have changed its data: its status shows the `payload`."
)
_REPLACED = 'The team has filed this again as "{request}". Ask for its status, and do not file it anew.'
_AGAIN = 'If it is really wanted once more, call again with visto_again = "{request}".'


class Answer(NamedTuple):
    data: dict[str, Json]
    remark: str | None = None


class Tools:
    def __init__(self, services: Services, caller: OutsideAgent) -> None:
        self._store, self._catalog, self._reader = services.store, services.catalog, services.reader
        self._caller = caller

    async def call(self, name: str, arguments: dict[str, Json]) -> Answer:
        if not self._caller.access.only_files:
            await self._store.write(api_tokens.limit_to_filing, self._caller.token, self._caller.access)
        tool = await self._store.read(self._find, name)
        if isinstance(tool, OwnTool):
            return await self._own(tool, validate(OWN_PARAMS[tool], arguments))
        options = options_of(tool)
        given = {key: value for key, value in arguments.items() if key not in options}
        chosen = validate(options, {key: arguments.get(key) for key in options})
        try:
            payload = validate(offer.params_of(tool.params), given)
            return await (self._file(tool, payload, chosen) if tool.is_filed else self._read(tool, payload))
        except Invalid as invalid:
            raise Problem(f"Invalid. {invalid.detail}{await self._choices(tool, given)}") from None

    def _find(self, tx: Tx, name: str) -> NamedAction | OwnTool:
        agent = self._caller.agent
        own = {called: tool for tool, called in own_names(offer.actions(tx, self._catalog, agent)).items()}
        return own.get(name) or offer.action(tx, self._catalog, agent, name)

    async def _own(self, tool: OwnTool, given: Payload) -> Answer:
        store, caller, id = self._store, self._caller, given["request"]
        if tool is OwnTool.STATUS:
            now = await following.status(store, caller, id, given.get("wait_seconds", 0))
            return Answer(now._asdict(), now.filed_again_as and _REPLACED.format(request=now.filed_again_as))
        return Answer({"request": id, "state": (await store.write(following.withdraw, caller, id)).state})

    async def _read(self, action: NamedAction, payload: Payload) -> Answer:
        result = Mask().data(await self._reader.read(action, payload, Asker(new_id())))
        return Answer(result if isinstance(result, dict) else {"result": result})

    async def _file(self, action: NamedAction, payload: Payload, options: Payload) -> Answer:
        thread, note, again = (options.get(f"visto_{name}") for name in ("thread", "note", "again"))
        call = submitting.Call(action, payload, thread, note, again)
        request, state, is_new = await submitting.submit(self._store, self._reader, self._caller, call)
        remark = f"{_REPEATED} {_AGAIN.format(request=request)}" if state in FINAL else _REPEATED
        return Answer({"request": request, "state": state}, None if is_new else remark)

    async def _choices(self, action: NamedAction, given: dict[str, Json]) -> str:
        """An agent has no form to pick from, so it learns the values when it gives a wrong one, or none."""
        if not action.looks_up:
            return ""
        found = (await lookups.look_up(self._reader, action, {}, given, Asker(new_id()))).found
        listed = json.dumps(bounded(Mask().data(found)), ensure_ascii=False)
        return f" These values are possible: {listed}." if found else ""
