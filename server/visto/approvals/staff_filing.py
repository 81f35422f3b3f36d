"""A member's filing, editing and resolving, which read from the target and so span several transactions."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from visto.actions import Asker, Catalog, Draft, Invalid, NamedAction, Reader, prepare, validate
from visto.actions.lookups import Lookup
from visto.actions.refusals import NoSuchAction, OtherCurrency
from visto.actions.visitor_needs import check_asker
from visto.approvals import decisions, failures, filing, pauses, transitions, versions
from visto.approvals.decisions import Resolution
from visto.approvals.filing import Filed, Terms
from visto.approvals.lists import approval_for
from visto.config import Param
from visto.db import Store, Tx
from visto.db.tables import Approval, Conversation, Version
from visto.errors import Conflict, NotFound
from visto.i18n import N_
from visto.masking import HIDDEN, is_credential
from visto.protocol import Json, Payload, State
from visto.team import Access, Permission

CARRIED_OUT = N_("The target has carried it out after all.")
PATIENCE = 10
"""Seconds that the target has to answer before a resolution. After that, the member's word stands."""


class StaffFiling:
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
        """The fields given replace the stored ones. One given as "Hidden" is kept."""

        def look(tx: Tx) -> tuple[Approval, NamedAction, Payload, Asker]:
            approval = approval_for(tx, access, approval_id)
            decisions.check_open(tx, self._catalog, access, approval, version, State.PENDING)
            return approval, *self._contents(tx, approval)

        approval, action, stored, asker = await self._store.read(look)
        reader = self._reader.as_of(approval.created_at)
        payload = await _edited(reader, action, stored, changes, asker, typed=typed)
        draft = await prepare(reader, action, payload, asker, approval_id)
        _check_currency(approval, action, draft)
        return await self._store.write(decisions.edit, self._catalog, access, draft, version)

    async def resolve(
        self, access: Access, approval_id: str, version: int, resolution: Resolution, note: str | None = None
    ) -> Approval:
        """The target is asked once more first. If it has carried the request out, that is the result."""

        def look(tx: Tx) -> tuple[NamedAction | None, Approval, Version]:
            approval = approval_for(tx, access, approval_id)
            decisions.check_open(tx, self._catalog, access, approval, version, State.PAUSED)
            return pauses.action_to_ask(tx, self._catalog, approval), approval, versions.current(tx, approval)

        def record(tx: Tx, action: NamedAction, answers: pauses.Answers) -> Approval | None:
            approval = transitions.lock(tx, approval_id)
            is_as_seen = approval and (approval.state, approval.version) == (State.PAUSED, version)
            return pauses.record(tx, action, approval, answers) if approval and is_as_seen else None

        action, approval, shown = await self._store.read(look)
        if action:
            answers = pauses.Answers()
            with suppress(TimeoutError):
                answers = await asyncio.wait_for(pauses.ask(self._reader, action, approval, shown), PATIENCE)
            checked = await self._store.write(record, action, answers)
            if checked and checked.state is State.SUCCEEDED:
                if resolution is Resolution.FAILED:
                    raise Conflict(CARRIED_OUT, code="carried_out")
                return checked
            if checked and resolution is Resolution.SUCCEEDED:  # A changed record only bears that out.
                version = checked.version
        return await self._store.write(
            decisions.resolve, self._catalog, access, approval_id, version, resolution, note
        )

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
            if not (conversation and access.sees_conversation(conversation)):
                raise NotFound("No such conversation.")
            action = self._catalog.offer(tx, conversation.agent, name)
            if not action.is_filed:
                raise NoSuchAction
            return action, Asker.of(tx, conversation, self._catalog.config.agents[conversation.agent])

        action, asker = await self._store.read(look)
        payload = validate(await _params(self._reader, action, given, asker, typed=typed), given, typed=typed)
        return await self._file(access, await prepare(self._reader, action, payload, asker))

    async def file_again(
        self,
        access: Access,
        approval_id: str,
        changes: Mapping[str, Json] | None = None,
        *,
        typed: bool = False,
    ) -> Filed:
        """A new request with the data of a failed or expired one. `changes` are as for `edit`."""

        def look(tx: Tx) -> tuple[Approval, NamedAction, Payload, Asker]:
            approval = approval_for(tx, access, approval_id)
            failures.check_repeatable(tx, self._catalog, access, approval)
            return approval, *self._contents(tx, approval)

        approval, action, stored, asker = await self._store.read(look)
        if changes:
            payload = await _edited(self._reader, action, stored, changes, asker, typed=typed)
        else:
            payload = validate(action.params, stored)
        draft = await prepare(self._reader, action, payload, asker)
        _check_currency(approval, action, draft)
        return await self._store.write(failures.file_again, self._catalog, access, approval_id, draft)

    async def _file(self, access: Access, draft: Draft) -> Filed:
        action = draft.action
        # The allowance is only for the visitor's own requests, so a member's always waits for a decision.
        terms = Terms(access.email, member_decides=action.needs_approval)

        def store(tx: Tx) -> Filed:
            access.fresh(tx).require(Permission.DECIDE)
            return filing.file(tx, access.config.agents[action.agent], draft, terms)

        return await self._store.write(store)

    def _contents(self, tx: Tx, approval: Approval) -> tuple[NamedAction, Payload, Asker]:
        if not (action := self._catalog.enabled(tx, approval.agent, approval.action)):
            raise Conflict("The action was removed or disabled.", code="action_gone")
        return action, versions.current(tx, approval).payload, versions.asker_of(approval)


async def _edited(
    reader: Reader,
    action: NamedAction,
    stored: Payload,
    changes: Mapping[str, Json],
    asker: Asker,
    *,
    typed: bool,
) -> Payload:
    changed = _changed(action, stored, changes)
    kept = {name: value for name, value in stored.items() if name in action.params and name not in changed}
    # Checked separately, because a stored "1.250" is exact but would be ambiguous as typed text.
    params = await _params(reader, action, kept | changed, asker, typed=typed)
    retyped = {name: param for name, param in params.items() if name not in kept}
    return validate(action.params, kept | validate(retyped, changed, typed=typed))


async def _params(
    reader: Reader, action: NamedAction, given: Mapping[str, Json], asker: Asker, *, typed: bool
) -> Mapping[str, Param]:
    """With their choices, so that a member may type a label."""
    if not (typed and action.looks_up):
        return action.params
    check_asker(action, asker)
    lookup = Lookup(reader, action, given, asker, typed=True)
    await lookup.for_a_form()
    return lookup.params


def _check_currency(approval: Approval, action: NamedAction, draft: Draft) -> None:
    if not versions.keeps_currency(approval, action, draft.facts.values):
        raise OtherCurrency


def _changed(action: NamedAction, stored: Payload, given: Mapping[str, Json]) -> dict[str, Json]:
    """The fields that were changed. A mask never counts as a value, even if someone has typed into it."""

    def is_kept(name: str, value: Json) -> bool:
        is_choice = name in action.params and HIDDEN in (action.params[name].choices or ())
        is_same = name in stored and value == stored[name]
        return is_same or (value == HIDDEN and name in action.params and not is_choice)

    changed = {name: value for name, value in given.items() if not is_kept(name, value)}
    if mixed := [name for name, value in changed.items() if is_credential(name) and HIDDEN in str(value)]:
        raise Invalid(dict.fromkeys(mixed, lambda words: words.gettext("Enter the whole value again.")))
    return changed
