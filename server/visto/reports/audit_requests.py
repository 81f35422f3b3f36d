"""What an audit entry's request was about. It is read from the request, so an erasure takes it away."""

from collections.abc import Sequence

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema
from sqlmodel import col, select

from visto.actions import Labels
from visto.actions.masks import Mask
from visto.actions.money import amount_of, currency_of
from visto.approvals import versions
from visto.db import Tx
from visto.db.tables import Approval, AuditEntry, Version
from visto.protocol import Json, Payload, State
from visto.team import Access, Permission


class Edit(BaseModel):
    before: Json
    after: Json


class About(BaseModel):
    """Credentials and `sensitive` values read "Hidden"."""

    action: str | None = None
    amount: str | None = Field(None, description="Of the request's first money param, in this version.")
    currency: str | None = None
    edit: dict[str, Edit] | None = Field(
        None, description="The params that a member changed, also when filing it again."
    )
    reason: str | None = Field(None, description="Why a member rejected it.")
    data: Payload | None = Field(None, description="This version's data, if you may `decide`.")
    labels: SkipJsonSchema[Labels | None] = Field(None, exclude=True)


def of_each(tx: Tx, access: Access, entries: Sequence[AuditEntry]) -> list[About]:
    ids = {id for entry in entries for id in (entry.approval_id, _replacement_in(entry)) if id}
    approvals = tx.all(select(Approval).where(col(Approval.id).in_(ids))) if ids else []
    histories = versions.histories(tx, approvals) if approvals else {}
    chats = Mask.for_deciders(tx, {approval.conversation_id for approval in approvals})
    requests = {one.id: _Request(one, histories[one.id], chats[one.conversation_id]) for one in approvals}
    return [
        request.about(entry, access, requests.get(_replacement_in(entry)))
        if (request := requests.get(entry.approval_id or ""))
        else About(action=(entry.details or {}).get("action"))
        for entry in entries
    ]


def _replacement_in(entry: AuditEntry) -> str:
    return str((entry.details or {}).get("filed_again_as", ""))


class _Request:
    def __init__(self, approval: Approval, history: list[Version], chat: Mask) -> None:
        self._approval, self._history, self._labels = approval, history, versions.labels_of(approval)
        self._payloads = {version.number: version.payload for version in history}
        # The log is exported and passed on, so it hides `sensitive` values from deciders too.
        own = Mask.of_request(self._labels, self._payloads.values(), is_for_decider=False)
        self._mask = Mask(own.values | chat.values, own.names)
        self._shown = {number: self._mask.payload(payload) for number, payload in self._payloads.items()}

    def about(self, entry: AuditEntry, access: Access, replacement: "_Request | None") -> About:
        if not access.sees_request(self._approval):  # A test customer's.
            return About(action=self._approval.action, labels=self._labels)
        number = entry.version or self._approval.version
        amount, currency = self._money(self._mask.untouched(self._payloads[number]))
        edit = self._edit(number - 1, self, number) if entry.event == "edited" else None
        if replacement:  # It may have been there before, if it had the same data.
            then = max((old.number for old in replacement._history if old.at <= entry.at), default=1)
            edit = self._edit(number, replacement, then) or None
        return About(
            action=self._approval.action,
            amount=amount,
            currency=currency,
            edit=edit,
            reason=self._mask.data(self._approval.reason) if entry.state is State.REJECTED else None,
            data=self._shown[number] if access.may(Permission.DECIDE) else None,
            labels=self._labels,
        )

    def _money(self, payload: Payload) -> tuple[str | None, str | None]:
        for name, field in self._labels.fields.items():
            value = payload.get(name)
            if field.type == "money" and isinstance(value, str):
                return str(amount_of(value)), currency_of(value) or field.currency
        return None, None

    def _edit(self, number: int, new: "_Request", new_number: int) -> dict[str, Edit]:
        before, after = self._payloads[number], new._payloads[new_number]
        mask = Mask(self._mask.values | new._mask.values, self._mask.names | new._mask.names)
        was, now = mask.payload(before), mask.payload(after)
        return {
            name: Edit(before=was.get(name), after=now.get(name))
            for name in before | after
            if before.get(name) != after.get(name)
        }
