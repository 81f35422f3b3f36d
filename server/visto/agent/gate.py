"""How either agent reaches an action during a turn."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from visto import approvals
from visto.actions import Catalog, Draft, NamedAction, Reader, prepare
from visto.actions.visitor_needs import check_asker
from visto.agent import focus, lookups
from visto.agent.focus import Form
from visto.agent.in_page import BrowserActions, offer_link
from visto.agent.procedures import Opening, Procedures
from visto.agent.turn import AgentReply, TurnContext, post
from visto.approvals import Filed, Terms, filing, intake, transitions
from visto.chat import credentials, hand_over, log, turns
from visto.chat.guests import asking
from visto.chat.markup import literal
from visto.db import Store, Tx, audit
from visto.db.tables import Approval
from visto.masking import credentials_in
from visto.protocol import Channel, Json, Payload, Role, State

T = TypeVar("T")
Doubt = Callable[[Tx, TurnContext, Draft], bool]
"""Says whether the visitor must confirm a draft that its action would let through, or refuses it."""


class Gate:
    def __init__(self, store: Store, catalog: Catalog, reader: Reader) -> None:
        self._store, self._catalog, self._reader = store, catalog, reader
        self._browser, self._procedures = BrowserActions(store, reader), Procedures(store, catalog, reader)

    def check(self, context: TurnContext, action: NamedAction) -> None:
        """Refuse early what would be refused anyway, before the visitor is asked for data."""
        filing.check_accepted(context.agent, context.channel, action.needs_approval)
        check_asker(action, context.asker)

    async def hide_credentials(self, context: TurnContext, data: Json) -> None:
        """Call it with whatever is taken from the chat for an action, even if that is then refused."""

        def remember(tx: Tx) -> None:
            turns.lock(tx, context.turn)
            credentials.remember(tx, context.turn.message, data)

        if any(credentials_in(data)):
            await self._store.write(remember)

    async def read(self, context: TurnContext, action: NamedAction, payload: Payload) -> Json:
        return await self._reader.read(action, payload, context.asker)

    async def look_up(self, context: TurnContext, name: str, given: Mapping[str, Json]) -> lookups.LookedUp:
        """The choices and the currency that an action or a procedure has for this data."""
        subject = context.procedures.get(name) or context.actions[name]
        return await lookups.look_up(self._reader, subject, context.actions, given, context.asker)

    async def run_in_page(
        self, context: TurnContext, action: NamedAction, payload: Payload, nth: int = 0
    ) -> Json:
        """Run a browser action or a link. `nth` tells the calls of one turn apart."""
        return await self._browser.run([context.turn.message.seq, nth], action, payload, context.asker)

    async def link(self, context: TurnContext, action: NamedAction, payload: Payload) -> AgentReply:
        return offer_link(await prepare(self._reader, action, payload, context.asker), context.words)

    async def open_procedure(self, context: TurnContext, opening: Opening) -> str:
        return await self._procedures.open(context, opening)

    async def file(
        self, context: TurnContext, action: NamedAction, payload: Payload, doubt: Doubt | None = None
    ) -> Filed:
        if context.may_prove and not context.asker.visitor:  # So that no code is asked for in vain.
            self.check(context, action)
        # Nobody has checked a draft made from an intake's text, and no visitor is there to confirm it.
        is_intake = context.channel is Channel.INTAKE
        id = intake.request_id(context.asker, action, payload) if is_intake else None
        draft = await prepare(self._reader, action, payload, context.asker, id)

        def store(tx: Tx) -> Filed:
            turns.mark_filed(tx, context.turn)
            is_doubted = bool(doubt and doubt(tx, context, draft))
            confirm = not is_intake and (action.confirm or is_doubted)
            terms = Terms(audit.AGENT, context.turn.message.seq, confirm, member_decides=is_intake)
            return approvals.file(tx, context.agent, draft, terms)

        return await self._store.write(store)

    async def send_form(
        self, context: TurnContext, action: NamedAction, payload: Payload, form: Form
    ) -> None:
        """File a form that the visitor has said yes to, unless it has been sent or closed meanwhile."""
        draft = await prepare(self._reader, action, payload, context.asker)

        def send(tx: Tx, conversation_id: str) -> None:
            if focus.read(tx, context.turn.message).form == form:
                terms = Terms(audit.VISITOR, context.turn.message.seq)
                sent = {"submitted": action.name, "closes_form": True}
                sentence = context.words.gettext("I have sent the form “{title}”.", title=form.title)
                log.post(tx, conversation_id, Role.AGENT, sentence, markdown=literal(sentence), extras=sent)
                approvals.file(tx, context.agent, draft, terms)

        await self._once(context, send)

    async def file_form(self, context: TurnContext, action: NamedAction, payload: Payload) -> None:
        """File a form that a guest had sent before they proved their address."""
        draft = await prepare(self._reader, action, payload, context.asker)
        terms = Terms(audit.VISITOR, context.turn.message.seq)
        await self._once(context, lambda tx, _: approvals.file(tx, context.agent, draft, terms))

    async def ask_for_proof(
        self, context: TurnContext, wanted: dict[str, Json] | None, *, by_model: bool = False
    ) -> None:
        """Ask a guest to prove an address, after which this turn's message is answered once more."""
        turn = context.turn

        def ask(tx: Tx) -> None:
            asking.offer(tx, context.agent, turns.lock(tx, turn), turn.message.seq, wanted, by_model=by_model)

        await self._store.write(ask)

    async def post(self, context: TurnContext, replies: Sequence[AgentReply]) -> None:
        """For replies that must come before what the gate is about to post."""

        def store(tx: Tx) -> None:
            for reply in replies:
                post(tx, turns.lock(tx, context.turn).id, reply, context.words.language)

        await self._store.write(store)

    async def cancel(self, context: TurnContext) -> bool:
        """End the open form or procedure, and tell the visitor. False if there is none."""
        return await self._once(context, focus.cancel)

    async def report(self, context: TurnContext, approval_id: str, offer_withdrawal: bool = False) -> None:
        await self._store.write(
            lambda tx: filing.report(
                tx,
                turns.lock(tx, context.turn).id,
                approval_id,
                context.schedule,
                offer_withdrawal=offer_withdrawal,
            )
        )

    async def withdraw(self, context: TurnContext, approval_id: str) -> None:
        """Withdraw an unconfirmed request. One that the team has takes the visitor's own press."""

        def withdraw(tx: Tx, conversation_id: str) -> None:
            approval = tx.get(Approval, approval_id)
            if approval and transitions.state_of(tx, approval) is State.UNCONFIRMED:
                filing.withdraw(tx, conversation_id, approval_id)
            else:
                filing.report(tx, conversation_id, approval_id, context.schedule, offer_withdrawal=True)

        await self._once(context, withdraw)

    async def confirm(self, context: TurnContext, approval_id: str) -> None:
        await self._once(context, lambda tx, id: filing.confirm(tx, self._catalog, id, approval_id))

    async def _once(self, context: TurnContext, change: Callable[[Tx, str], T]) -> T:
        """Make a change whose turn must not be taken again, since it would find something else open."""

        def store(tx: Tx) -> T:
            turns.mark_filed(tx, context.turn)
            return change(tx, context.turn.conversation.id)

        return await self._store.write(store)

    async def tell(self, context: TurnContext, sentence: str) -> None:
        """Post a system message, which the visitor can rely on, unlike the agent's words."""
        await self._store.write(
            lambda tx: log.post(tx, turns.lock(tx, context.turn).id, Role.SYSTEM, sentence)
        )

    async def call_team(self, context: TurnContext) -> None:
        await self._store.write(
            lambda tx: hand_over.to_team(
                tx, self._catalog.config, turns.lock(tx, context.turn).id, context.words
            )
        )
