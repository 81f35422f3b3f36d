"""Mistakes that mypy must find. If it stops finding one, its `ignore` is unused, which fails `make lint`."""

from visto.db import Tx
from visto.db.tables import Conversation, Setting


def mistakes(tx: Tx) -> None:
    tx.update(Conversation, "id", seq="3")  # type: ignore[arg-type]
    tx.insert(Setting, name="a", valeu="b")  # type: ignore[call-arg]
