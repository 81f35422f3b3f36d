"""An approval's data, call and facts. A change makes a new version, which needs a decision of its own."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import groupby, pairwise
from typing import TypedDict, Unpack

import sqlalchemy as sa
from sqlmodel import col, select

from visto.actions import Asker, Draft, Invalid, Labels, NamedAction, Refusal, Scope, validate
from visto.actions.file_params import use_files
from visto.actions.refusals import Sentence
from visto.actions.visitor_needs import check_asker
from visto.approvals import references
from visto.chat import credentials
from visto.db import Tx, audit
from visto.db.tables import Approval, Version
from visto.protocol import Json, Payload, State

_NOT_APPROVED = (State.UNCONFIRMED, State.PENDING, State.REJECTED, State.EXPIRED, State.WITHDRAWN)
_HISTORIES = (
    select(Version)
    .where(col(Version.approval_id).in_(sa.bindparam("ids")))
    .order_by(col(Version.approval_id), col(Version.number))
)


class Current(TypedDict, total=False):
    """The columns that make a version its approval's current one."""

    version: int
    fingerprint: str
    labels: dict[str, Json]
    facts_key: str | None
    reference_key: str | None
    is_indexed: bool


class Seen(TypedDict, total=False):
    """What may differ in a copy of a version."""

    facts: Json
    address: str | None


def current(tx: Tx, approval: Approval) -> Version:
    return tx.one(Version, (approval.id, approval.version))


def history(tx: Tx, approval: Approval) -> list[Version]:
    return tx.all(_HISTORIES, ids=[approval.id]) if approval.version > 1 else [current(tx, approval)]


def editors(history: Sequence[Version]) -> list[str]:
    """Who changed the data, in order. A version may also differ only in its call or facts."""
    return [*dict.fromkeys(new.author for old, new in pairwise(history) if new.payload != old.payload)]


def histories(tx: Tx, approvals: Sequence[Approval]) -> dict[str, list[Version]]:
    found = tx.all(_HISTORIES, ids=[approval.id for approval in approvals])
    return {id: [*history] for id, history in groupby(found, lambda version: version.approval_id)}


def was_edited(tx: Tx, approval: Approval) -> bool:
    """Whether its data is no longer what was asked for."""
    return approval.version > 1 and current(tx, approval).payload != tx.one(Version, (approval.id, 1)).payload


def visitors_payload(tx: Tx, approval: Approval, state: State, number: int) -> Payload:
    """The data that the visitor may see. They see a member's edit only once it is approved."""
    return tx.one(Version, (approval.id, 1 if state in _NOT_APPROVED else number)).payload


def fits(approval: Approval, version: Version, action: NamedAction) -> bool:
    """Whether its data still means to the action what it meant when it was shown."""
    try:
        check_asker(action, asker_of(approval))
    except Refusal:
        return False
    return not unfit_fields(approval, version, action)


def unfit_fields(approval: Approval, version: Version, action: NamedAction) -> Mapping[str, Sentence]:
    """By name, what the action now finds wrong with the data."""
    action = action.for_facts(version.facts)
    shown, now = labels_of(approval).fields, Labels.of(action).fields
    try:
        valid = validate(action.params, version.payload)
    except Invalid as invalid:
        return invalid.sentences
    return {
        name: lambda words: words.gettext("This would now mean something else.")
        for name, value in version.payload.items()
        if valid.get(name) != value or shown[name].currencies != now[name].currencies
    }


def keeps_currency(approval: Approval, action: NamedAction, facts: Json) -> bool:
    """Whether a record's currency is still the one that the request was filed with."""
    if not action.takes_currency_from_facts:
        return True
    filed, now = labels_of(approval).fields, Labels.of(action.for_facts(facts)).fields
    names = [name for name, param in action.params.items() if param.is_looked_up and name in filed]
    return all(filed[name].currencies == now[name].currencies for name in names)


def is_at(version: Version, action: NamedAction) -> bool:
    """Whether the connection still has the stored address.

    A different connection counts as a changed call.
    """
    return version.call["connection"] != action.connection or version.address in (None, action.address)


def labels_of(approval: Approval) -> Labels:
    return Labels.model_validate(approval.labels)


def asker_of(approval: Approval) -> Asker:
    return Asker(approval.conversation_id, **approval.asker)


def scope_of(approval: Approval, version: Version, action: NamedAction, now: datetime) -> Scope:
    return Scope(action.params, version.payload, asker_of(approval), approval.id, version.facts, now)


def add(tx: Tx, draft: Draft, number: int, author: str) -> Current:
    """Store a draft. Returns the changes that make it its approval's current version."""
    use_files(tx, draft.asker.conversation, draft.action.params, draft.payload)
    credentials.drop_if_secret(tx, draft.asker.conversation, draft.payload)
    version = tx.insert(
        Version,
        approval_id=draft.id,
        number=number,
        payload=draft.payload,
        fingerprint=draft.fingerprint,
        call=draft.call,
        shown_call=draft.shown_call,
        address=draft.action.address,
        facts=draft.facts.values,
        facts_key=draft.facts.key,
        author=author,
        at=tx.now,
    )
    labels = Labels.of(draft.action.for_facts(draft.facts.values))
    if number > 1:
        labels = labels.keeping(labels_of(tx.one(Approval, draft.id)))
    return {
        "version": number,
        "fingerprint": version.fingerprint,
        "labels": labels.model_dump(),
        "facts_key": version.facts_key,
        "reference_key": references.key_of(version.payload),
        "is_indexed": False,
    }


def copy(tx: Tx, approval: Approval, **seen: Unpack[Seen]) -> Current:
    """Like `add`, with the same data and call.

    The new number stops decisions from pages that are out of date.
    """
    old = current(tx, approval)
    tx.insert(
        Version,
        approval_id=old.approval_id,
        number=old.number + 1,
        payload=old.payload,
        fingerprint=old.fingerprint,
        call=old.call,
        shown_call=old.shown_call,
        address=seen.get("address", old.address),
        facts=seen.get("facts", old.facts),
        facts_key=old.facts_key,
        author=audit.SYSTEM,
        at=tx.now,
    )
    return {"version": old.number + 1}
