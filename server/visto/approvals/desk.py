"""What a member does that needs the record read first, and so more than one transaction."""

from collections.abc import Mapping

from visto.actions import Asker, Catalog, NamedAction, Reader, prepare, validate
from visto.actions.refusals import NoSuchAction
from visto.approvals import decisions, filing, steps, versions
from visto.approvals.filing import Filed, Terms
from visto.approvals.lists import approval_for
from visto.errors import Conflict, NotFound
from visto.masking import mask
from visto.protocol import Channel, Json, Payload, State
from visto.store import Store, Tx
from visto.store.tables import Approval, Conversation
from visto.team import Access, Permission


class Desk:
    """`typed` is for values from a form, which are as people type them."""

    def __init__(self, store: Store, catalog: Catalog, reader: Reader) -> None:
        self._store, self._catalog, self._reader = store, catalog, reader

    async def edit(
        self,
        access: Access,
        approval_id: str,
        version: int,
        changes: Mapping[str, Json],
        *,
        typed: bool = False,
    ) -> Approval:
        """The fields given replace the stored ones. One given as it was shown, such as "Hidden", is kept."""

        def look(tx: Tx) -> tuple[NamedAction, Payload, Asker]:
            approval = approval_for(tx, access, approval_id)
            decisions.check_open(tx, self._catalog, access, approval, version, State.PENDING)
            return self._contents(tx, approval)

        action, stored, asker = await self._store.read(look)
        shown = mask(stored)
        changed = {
            name: value for name, value in changes.items() if name not in shown or value != shown[name]
        }
        kept = {
            name: value for name, value in stored.items() if name in action.params and name not in changed
        }
        # Apart, because a stored "1.250" is exact and would be ambiguous as typed text.
        retyped = {name: param for name, param in action.params.items() if name not in kept}
        payload = validate(action.params, kept | validate(retyped, changed, typed=typed))
        draft = await prepare(self._reader, action, payload, asker, approval_id)
        return await self._store.write(decisions.edit, self._catalog, access, draft, version)

    async def file(
        self,
        access: Access,
        conversation_id: str,
        name: str,
        given: Mapping[str, Json],
        *,
        typed: bool = False,
    ) -> Filed:
        def look(tx: Tx) -> tuple[NamedAction, Asker]:
            access.require(Permission.DECIDE)
            conversation = tx.get(Conversation, conversation_id)
            if (
                not conversation
                or not access.sees(conversation.agent)
                or conversation.channel is Channel.TEMPORARY
            ):
                raise NotFound("No such conversation.")
            action = self._catalog.offer(tx, conversation.agent, name)
            if not action.is_filed:
                raise NoSuchAction
            return action, Asker.of(tx, conversation)

        action, asker = await self._store.read(look)
        return await self._file(access, action, validate(action.params, given, typed=typed), asker)

    async def file_again(self, access: Access, approval_id: str) -> Filed:
        """A new request with the data of an expired one, hidden values included."""

        def look(tx: Tx) -> tuple[NamedAction, Payload, Asker]:
            approval = approval_for(tx, access, approval_id)
            if steps.state_of(tx, approval) is not State.EXPIRED:
                raise Conflict("Only an expired request can be filed again.", code="not_expired")
            return self._contents(tx, approval)

        action, payload, asker = await self._store.read(look)
        return await self._file(access, action, validate(action.params, payload), asker)

    async def _file(self, access: Access, action: NamedAction, payload: Payload, asker: Asker) -> Filed:
        draft = await prepare(self._reader, action, payload, asker)
        # A visitor's allowance is theirs to spend, so what a member files always waits for a decision.
        terms = Terms(access.email, member_decides=action.needs_approval)

        def store(tx: Tx) -> Filed:
            access.fresh(tx).require(Permission.DECIDE)
            return filing.file(tx, access.config.agents[action.agent], draft, terms)

        return await self._store.write(store)

    def _contents(self, tx: Tx, approval: Approval) -> tuple[NamedAction, Payload, Asker]:
        if not (action := self._catalog.enabled(tx, approval.agent, approval.action)):
            raise Conflict("The action was removed or disabled.", code="action_gone")
        return action, versions.current(tx, approval).payload, versions.asker_of(approval)
