"""The gate that every request passes before it is stored, whoever asks."""

from dataclasses import dataclass

from visto.actions.catalog import NamedAction
from visto.actions.judging import may_be_sent
from visto.actions.reads import Facts, Reader, check_asker, check_unmasked
from visto.actions.refusals import NotPermitted
from visto.actions.rendering import render, render_masked
from visto.actions.scope import Asker, Scope
from visto.actions.validation import fingerprint
from visto.protocol import Json, Payload
from visto.store import new_id


@dataclass(frozen=True)
class Draft:
    """One version of a request, complete but not yet stored."""

    id: str
    """The approval's id, known in advance because the call may hold it as `{idempotency_key}`."""
    action: NamedAction
    payload: Payload
    asker: Asker
    facts: Facts

    @property
    def scope(self) -> Scope:
        return Scope(self.action.params, self.payload, self.asker, self.id, self.facts.values)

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
    def is_permitted(self) -> bool:
        return may_be_sent(self.action, self.scope)


async def prepare(
    reader: Reader, action: NamedAction, payload: Payload, asker: Asker, id: str | None = None
) -> Draft:
    """Check who asks, read the facts and apply `require`. The payload must have been validated."""
    check_asker(action, asker)
    check_unmasked(payload)
    draft = Draft(id or new_id(), action, payload, asker, await reader.facts(action, payload, asker))
    if not draft.is_permitted:
        raise NotPermitted
    return draft
