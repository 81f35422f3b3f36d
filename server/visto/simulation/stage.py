"""The real agents on a throwaway database. Nothing here executes or announces: those workers are left out."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import NamedTuple

from visto.actions import Asker, Catalog, NamedAction, Reader, Scope
from visto.actions.reads import Facts
from visto.actions.targets import Targets
from visto.agent import Previews, Turns
from visto.approvals import Desk
from visto.config import Action, Config
from visto.connections import Call, Client, Reply, new_http_client
from visto.protocol import Json, Payload
from visto.store import Store
from visto.web.services import Services

_NO_RATES = {"messages_per_minute": 0, "conversations_per_hour": 0, "model_turns_per_day": 0}


class Asked(NamedTuple):
    """An action or a procedure that the agent asked for."""

    name: str
    data: Payload


class ReadsOnly(Targets):
    responses: Mapping[str, Json] = {}

    async def send(self, action: Action, call: Call, scope: Scope) -> Reply:
        if action.writes:
            raise PermissionError("A simulation sends no write")
        if isinstance(action, NamedAction) and action.name in self.responses:
            return Reply(200, self.responses[action.name])
        return await super().send(action, call, scope)


class WatchedReader(Reader):
    def __init__(self, targets: Targets) -> None:
        super().__init__(targets)
        self.asked: list[Asked] = []

    async def facts(self, action: NamedAction, payload: Payload, asker: Asker) -> Facts:
        """Every action passes here first. One that is filed counts only once it has been stored."""
        if not action.is_filed:
            self.asked.append(Asked(action.name, payload))
        return await super().facts(action, payload, asker)


@dataclass(frozen=True)
class Stage:
    services: Services
    turns: Turns
    targets: ReadsOnly
    reader: WatchedReader


@asynccontextmanager
async def set_stage(config: Config) -> AsyncIterator[Stage]:
    config = config.model_copy(update={"limits": config.limits.model_copy(update=_NO_RATES)})
    async with AsyncExitStack() as running:
        folder = running.enter_context(TemporaryDirectory(prefix="visto-"))
        store, catalog = running.enter_context(Store(f"sqlite:///{folder}/visto.db")), Catalog(config)
        http = await running.enter_async_context(new_http_client())
        targets = ReadsOnly(Client(config.connections, http, store.clock))
        reader, previews = WatchedReader(targets), Previews()
        turns = Turns(store, catalog, reader, previews)
        running.push_async_callback(turns.close)
        services = Services(config, store, catalog, reader, Desk(store, catalog, reader), previews, turns)
        yield Stage(services, turns, targets, reader)
