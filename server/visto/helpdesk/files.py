"""A member sees a file once the visitor has sent it, and only if they may read its conversation."""

from collections.abc import Iterable
from contextlib import suppress

from pydantic import BaseModel, Field

from visto.actions.masks import Mask
from visto.chat.files import stored
from visto.chat.files.formats import Upload
from visto.db import Tx
from visto.db.tables import File
from visto.errors import NotFound
from visto.helpdesk import lists
from visto.team import Access, Permission


class FileView(BaseModel):
    id: str
    name: str
    type: str = Field(description="`image/jpeg`, `image/png` or `application/pdf`.")


def views(files: Iterable[dict[str, str]], mask: Mask) -> list[FileView]:
    """The value of a `sensitive` file param is an id, so the mask that hides it hides the file."""
    shown = (file for file in files if file["id"] not in mask.values)
    return [FileView(id=file["id"], name=mask.text(file["name"]), type=file["type"]) for file in shown]


def of_conversation(tx: Tx, access: Access, id: str) -> list[FileView]:
    """Empty for a member who may not read it."""
    if access.may(Permission.READ) and (files := stored.sent_in(tx, id)):
        with suppress(NotFound):
            mask = Mask.of(tx, access, lists.conversation_for(tx, access, id))
            return views(map(stored.describe, files), mask)
    return []


def read(tx: Tx, access: Access, id: str) -> Upload:
    access.require(Permission.READ)
    file = tx.get(File, id)
    is_shown = file and any(one.id == id for one in of_conversation(tx, access, file.conversation_id))
    if not (file and is_shown and (upload := stored.read(tx, file))):
        raise NotFound("No such file.")
    return upload
