"""The credentials that a conversation is known to hold, to hide them wherever its text repeats them."""

from collections import defaultdict
from collections.abc import Collection

import sqlalchemy as sa
from sqlmodel import col, select

from visto.db import Tx
from visto.db.tables import Approval, Conversation, Message, Run, SearchEntry, Version
from visto.db.tables.helpdesk import RequestEntry
from visto.masking import credentials_in
from visto.protocol import Json, storable

_IDS: sa.BindParameter[list[str]] = sa.bindparam("ids", expanding=True)
_DATA: sa.Executable = sa.union_all(
    select(Approval.conversation_id, Version.payload)
    .join(Version)
    .where(col(Approval.conversation_id).in_(_IDS)),
    select(Message.conversation_id, Message.submission).where(
        col(Message.conversation_id).in_(_IDS), col(Message.submission).is_not(None)
    ),
    select(Run.conversation_id, Run.given).where(col(Run.conversation_id).in_(_IDS)),
)
_REMEMBERED = select(Message.conversation_id, Message.credentials).where(
    col(Message.conversation_id).in_(_IDS), col(Message.credentials).is_not(None)
)


def ask_reindex(tx: Tx, conversation_id: str) -> None:
    tx.update(Conversation, conversation_id, indexed=0)


def drop_if_secret(tx: Tx, conversation_id: str, payload: Json) -> None:
    """Earlier messages may hold these values. From this commit on, no search may confirm one."""
    if any(credentials_in(payload)):
        tx.delete(SearchEntry, col(SearchEntry.conversation_id) == conversation_id)
        ask_reindex(tx, conversation_id)
        unindex_requests(tx, col(Approval.conversation_id) == conversation_id)


def unindex_requests(tx: Tx, which: sa.ColumnElement[bool]) -> None:
    tx.delete(RequestEntry, col(RequestEntry.approval_id).in_(select(Approval.id).where(which)))
    tx.execute(sa.update(Approval).where(which, col(Approval.is_indexed)).values(is_indexed=False))


def remember(tx: Tx, message: Message, data: Json) -> None:
    """For data that no request may come to hold, such as a read's. The conversation must be locked."""
    key = (message.conversation_id, message.seq)
    known = [*(tx.one(Message, key).credentials or ()), *map(storable, credentials_in(data))]
    tx.update(Message, key, credentials=[*dict.fromkeys(known)])
    drop_if_secret(tx, message.conversation_id, data)


def of(tx: Tx, conversation_id: str) -> list[str]:
    return of_each(tx, [conversation_id])[conversation_id]


def of_each(tx: Tx, ids: Collection[str]) -> defaultdict[str, list[str]]:
    known: defaultdict[str, list[str]] = defaultdict(list)
    for id, data in tx.execute(_DATA, ids=[*ids]):
        known[id] += credentials_in(data)
    for id, values in tx.execute(_REMEMBERED, ids=[*ids]):
        known[id] += values
    return known
