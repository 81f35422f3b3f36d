"""Tells search that a locked conversation changed by more than a new message."""

from sqlmodel import col

from visto.masking import credentials_in
from visto.protocol import Json
from visto.store import Tx
from visto.store.tables import Conversation, SearchEntry


def ask(tx: Tx, conversation_id: str) -> None:
    tx.update(Conversation, conversation_id, indexed=0)


def drop_if_secret(tx: Tx, conversation_id: str, payload: Json) -> None:
    """Earlier messages may hold these values. From this commit on, no search may confirm one."""
    if any(credentials_in(payload)):
        tx.delete(SearchEntry, col(SearchEntry.conversation_id) == conversation_id)
        ask(tx, conversation_id)
