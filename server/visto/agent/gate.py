"""How either agent reaches an action during a turn."""

from collections.abc import Callable

from visto import approvals
from visto.actions import Catalog, Draft, NamedAction, Reader, prepare
from visto.actions.reads import check_asker
from visto.agent.links import offer_link
from visto.agent.page import Page
from visto.agent.procedures import Opening, Procedures
from visto.agent.situation import Saying, Situation
from visto.approvals import Filed, Terms, filing, intake
from visto.conversations import credentials, hand_over, log, turns
from visto.masking import credentials_in
from visto.protocol import Channel, Json, Payload, Role
from visto.store import Store, Tx, audit

Doubt = Callable[[Tx, Situation, Draft], bool]
"""Says whether the visitor must confirm a draft that its action would let through, or refuses it."""


class Gate:
    def __init__(self, store: Store, catalog: Catalog, reader: Reader) -> None:
        self._store, self._reader = store, reader
        self._page, self._procedures = Page(store, reader), Procedures(store, catalog, reader)

    def check(self, situation: Situation, action: NamedAction) -> None:
        """Refuse what is bound to be refused, before anyone is asked for data."""
        filing.check_accepted(situation.agent, situation.channel, action.needs_approval)
        check_asker(action, situation.asker)

    async def hide_credentials(self, situation: Situation, data: Json) -> None:
        """Call it with whatever is taken from the chat for an action, even if that is then refused."""

        def remember(tx: Tx) -> None:
            turns.hold(tx, situation.turn)
            credentials.remember(tx, situation.turn.message, data)

        if any(credentials_in(data)):
            await self._store.write(remember)

    async def read(self, situation: Situation, action: NamedAction, payload: Payload) -> Json:
        return await self._reader.read(action, payload, situation.asker)

    async def run_in_page(
        self, situation: Situation, action: NamedAction, payload: Payload, nth: int = 0
    ) -> Json:
        """`nth` tells a turn's calls apart."""
        return await self._page.run([situation.turn.message.seq, nth], action, payload, situation.asker)

    async def link(self, situation: Situation, action: NamedAction, payload: Payload) -> Saying:
        return offer_link(await prepare(self._reader, action, payload, situation.asker), situation.words)

    async def open_procedure(self, situation: Situation, opening: Opening) -> str:
        return await self._procedures.open(situation, opening)

    async def file(
        self, situation: Situation, action: NamedAction, payload: Payload, doubt: Doubt | None = None
    ) -> Filed:
        # What is drafted from an intake's text has been checked by nobody, and nobody is there to confirm it.
        is_intake = situation.channel is Channel.INTAKE
        id = intake.request_id(situation.asker, action, payload) if is_intake else None
        draft = await prepare(self._reader, action, payload, situation.asker, id)

        def store(tx: Tx) -> Filed:
            turns.mark_filed(tx, situation.turn)
            is_doubted = bool(doubt and doubt(tx, situation, draft))
            confirm = not is_intake and (action.confirm or is_doubted)
            terms = Terms(audit.AGENT, situation.turn.message.seq, confirm, member_decides=is_intake)
            return approvals.file(tx, situation.agent, draft, terms)

        return await self._store.write(store)

    async def tell(self, situation: Situation, sentence: str) -> None:
        """Say something in the system's own voice, which the visitor can rely on."""
        await self._store.write(
            lambda tx: log.post(tx, turns.hold(tx, situation.turn).id, Role.SYSTEM, sentence)
        )

    async def call_team(self, situation: Situation) -> None:
        await self._store.write(
            lambda tx: hand_over.to_team(tx, turns.hold(tx, situation.turn).id, situation.words)
        )
