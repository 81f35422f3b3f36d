"""Files are rows, so every node, backup and copy has them."""

from collections.abc import Sequence
from datetime import timedelta
from hashlib import sha256

from sqlmodel import col, select

from visto.chat.files.formats import Upload
from visto.config.root import Limits
from visto.db import Tx, rates, scrubbing
from visto.db.ids import Signer
from visto.db.tables import File, FileContent
from visto.errors import RateLimited
from visto.i18n import Words
from visto.protocol import Json

UNUSED_LIFE = timedelta(days=1)


def count_upload(tx: Tx, limits: Limits, conversation_id: str, address: str, words: Words) -> None:
    """Count it before it is read, so that one which is refused afterwards counts too."""
    hour, day = timedelta(hours=1), timedelta(days=1)
    if not (
        rates.allow(tx, "uploads from", address, limit=limits.uploads_per_hour, per=hour)
        and rates.allow(tx, "uploads to", conversation_id, limit=limits.uploads_per_conversation, per=day)
    ):
        raise RateLimited(words.gettext("Too many files were sent. Please try again later."))


def id_for(signer: Signer, conversation_id: str, upload: Upload) -> str:
    """The same content has one id in a conversation, so sending it again stores nothing."""
    return signer.sign("file", conversation_id, sha256(upload.content).hexdigest())


def add(tx: Tx, id: str, conversation_id: str, upload: Upload) -> File:
    until = tx.now + UNUSED_LIFE
    while not (file := tx.lock(File, id)):
        if tx.insert_if_new(
            File,
            id=id,
            conversation_id=conversation_id,
            name=upload.name,
            type=upload.type,
            created_at=tx.now,
            unused_until=until,
        ):
            tx.insert(FileContent, file_id=id, content=upload.content)
    return tx.update(File, id, name=upload.name, unused_until=until) if file.unused_until else file


def use(tx: Tx, conversation_id: str, ids: Sequence[str]) -> list[File] | None:
    """Keep these for as long as their conversation. None unless it has them all."""
    found = [tx.lock(File, id) for id in dict.fromkeys(ids)]
    own = [file for file in found if file and file.conversation_id == conversation_id]
    if len(own) < len(found):
        return None
    return [tx.update(File, file.id, unused_until=None) if file.unused_until else file for file in own]


def gone(words: Words) -> str:
    return words.gettext("This file is not in the conversation. Please attach it again.")


def as_extras(files: Sequence[File]) -> dict[str, Json]:
    """The part of a message's frame that names them."""
    return {"files": [*map(describe, files)]} if files else {}


def describe(file: File) -> dict[str, str]:
    return {"id": file.id, "name": file.name, "type": file.type}


def read(tx: Tx, file: File) -> Upload | None:
    """None if it has just been removed."""
    row = tx.get(FileContent, file.id)
    return Upload(file.name, file.type, row.content) if row else None


def sent_in(tx: Tx, conversation_id: str) -> list[File]:
    used = select(File).where(col(File.conversation_id) == conversation_id, col(File.unused_until).is_(None))
    return tx.all(used.order_by(col(File.created_at), col(File.id)))


def erase(tx: Tx, conversation_id: str) -> None:
    tx.delete(File, col(File.conversation_id) == conversation_id)


def unused(tx: Tx, limit: int) -> list[str]:
    """Those whose time is up."""
    return [*tx.execute(select(File.id).where(col(File.unused_until) <= tx.now).limit(limit)).scalars()]


def drop_unused(tx: Tx, id: str) -> None:
    tx.delete(File, col(File.id) == id, col(File.unused_until) <= tx.now)
    scrubbing.ask(tx)
