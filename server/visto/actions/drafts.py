"""A request before it is stored, and the checks that it has to pass."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from visto.actions.catalog import NamedAction
from visto.actions.facts import Facts
from visto.actions.fingerprints import fingerprint
from visto.actions.lookups import Lookup
from visto.actions.refusals import Invalid, NotPermitted, Refusal
from visto.actions.rendering import Asker, Scope, render, render_masked
from visto.actions.requirements import before_sending, check_owner
from visto.actions.visitor_needs import check_asker
from visto.db import new_id
from visto.masking import HIDDEN, is_credential
from visto.protocol import Json, Payload

if TYPE_CHECKING:
    from visto.actions.reads import Reader


@dataclass(frozen=True)
class Draft:
    """One version of a request, complete but not yet stored."""

    id: str
    """The approval's id, known in advance because the call may hold it as `{idempotency_key}`."""
    action: NamedAction
    payload: Payload
    asker: Asker
    facts: Facts
    now: datetime

    @property
    def scope(self) -> Scope:
        return Scope(self.action.params, self.payload, self.asker, self.id, self.facts.values, self.now)

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.action.params, self.payload)

    @property
    def call(self) -> dict[str, Json]:
        return render(self.action, self.scope).model_dump()

    @property
    def shown_call(self) -> dict[str, Json]:
        return render_masked(self.action, self.scope)

    @property
    def refusal(self) -> NotPermitted | None:
        return before_sending(self.action, self.scope)


async def prepare(
    reader: "Reader", action: NamedAction, payload: Payload, asker: Asker, id: str | None = None
) -> Draft:
    """Check who asks, read the facts and apply `require`. The payload must have been validated."""
    check_asker(action, asker)
    check_unmasked(payload)
    return check_draft(await complete(reader, action, payload, asker, id or new_id()))


async def complete(reader: "Reader", action: NamedAction, payload: Payload, asker: Asker, id: str) -> Draft:
    """Read the facts, and check the data against the choices and the currency that reads give."""
    if not action.looks_up:
        return Draft(id, action, payload, asker, await reader.facts(action, payload, asker), reader.clock())
    lookup = Lookup(reader, action, payload, asker, typed=False)
    await lookup.check_record_keys()
    action = action.with_params(lookup.params)
    draft = Draft(id, action, payload, asker, await reader.facts(action, payload, asker), reader.clock())
    check_owner(action, draft.scope)
    try:
        payload = await lookup.check_all(draft.facts.values)
    except Refusal:
        if action.facts and not action.owner_checks:  # Its sentence could tell of a stranger's record.
            check_draft(draft)
        raise
    return replace(draft, action=action.with_params(lookup.params), payload=payload)


def check_draft(draft: Draft) -> Draft:
    check_unmasked(draft.payload)
    if refusal := draft.refusal:
        raise refusal
    return draft


def check_unmasked(payload: Payload) -> None:
    """Refuse a masked value.

    Models and programs see a mask in place of a credential, and may send it back.
    """
    if masked := [name for name, value in payload.items() if value == HIDDEN and is_credential(name)]:
        raise Invalid(dict.fromkeys(masked, lambda words: words.gettext("Enter the whole value again.")))
