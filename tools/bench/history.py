"""Fills a database with a year of seeded conversations, faster than the socket could."""

from collections import defaultdict
from datetime import timedelta
from itertools import accumulate
from random import Random
from typing import Any

import sqlalchemy as sa
from sqlmodel import select

from visto.approvals import references
from visto.chat import markup
from visto.db import Tx
from visto.db.rows import table_of
from visto.db.tables import (
    Approval,
    AuditEntry,
    Conversation,
    Message,
    ReadMark,
    SearchEntry,
    Table,
    Unanswered,
    Version,
)
from visto.db.tables.helpdesk import RequestEntry
from visto.helpdesk import search
from visto.helpdesk.request_words import AMOUNT, DATA, QUOTE

MESSAGES_EACH = 10
COMMON = "the my order a is it to refund please and shipping you not arrived broken sartén".split()  # noqa: SIM905
_SYLLABLES = [
    first + vowel + last for first in "bcdfglmnprstv" for vowel in "aeiou" for last in ("", "n", "r")
]

Rows = dict[type[Table], list[dict[str, Any]]]


class History:
    """Words follow Zipf's law. One conversation in five has a request, one in twenty an unanswered text."""

    def __init__(self, count: int, reader: str) -> None:
        self._count, self._reader, self._random = count, reader, Random(1)
        made_up = (
            "".join(self._random.choices(_SYLLABLES, k=self._random.randint(1, 3))) for _ in range(50_000)
        )
        self._words = [*dict.fromkeys([*COMMON, *made_up])]
        self._weights = [*accumulate(1 / rank for rank in range(1, len(self._words) + 1))]

    def add(self, tx: Tx, numbers: range, request: str) -> None:
        rows: Rows = defaultdict(list)
        approval = tx.execute(select(Approval).filter_by(id=request)).mappings().one()
        version = tx.execute(select(Version).filter_by(approval_id=request)).mappings().one()
        for number in numbers:
            conversation = self._conversation(tx, rows, number)
            if number % 5 == 0:
                self._request(rows, conversation, {**approval}, {**version}, number)
        for table, values in rows.items():
            tx.connection.execute(sa.insert(table_of(table)), values)

    def _conversation(self, tx: Tx, rows: Rows, number: int) -> dict[str, Any]:
        id, at = self._random.randbytes(16).hex(), tx.now - timedelta(days=365 * (1 - number / self._count))
        conversation = {
            "id": id,
            "agent": "helper" if number < 20 else "support",
            "channel": "chat",
            "status": "open" if number % 200 == 0 else "closed" if number % 5 == 0 else "agent",
            "needs_person_since": at if number % 1000 == 0 else None,
            "language": "en",
            "created_at": at,
            "updated_at": at,
            **dict.fromkeys(("seq", "answered", "indexed"), MESSAGES_EACH),
        }
        texts = [f"{self._text()} {100_000 + number}", *(self._text() for _ in range(MESSAGES_EACH - 1))]
        rows[Conversation].append(conversation)
        rows[Message] += [
            {"conversation_id": id, "seq": seq, "role": "visitor" if seq % 2 else "agent", "kind": "text"}
            | {"text": text, "html": markup.from_plain(text), "language": "en", "at": at}
            for seq, text in enumerate(texts, 1)
        ]
        words = " ".join(sorted(search.words_of(" ".join(texts))))
        its_own = {"conversation_id": id, "agent": conversation["agent"]}
        rows[SearchEntry].append(its_own | {"position": int(at.timestamp() * 1000), "words": words})
        if number % 20 == 1:
            rows[Unanswered].append(its_own | {"seq": 3, "at": at})
        if number % 10:
            rows[ReadMark].append({"conversation_id": id, "member_id": self._reader, "seq": MESSAGES_EACH})
        return conversation

    def _request(
        self,
        rows: Rows,
        conversation: dict[str, Any],
        approval: dict[str, Any],
        version: dict[str, Any],
        number: int,
    ) -> None:
        id, at = self._random.randbytes(16).hex(), conversation["created_at"]
        events = [("visitor", "requested", "pending")]
        if conversation["status"] == "open":
            approval |= {"expires_at": at + timedelta(days=3650), "due_at": at + timedelta(days=3650)}
        else:
            decider = self._random.choice(["rule", "maya@example.com"])
            events += [
                (decider, "approved", "approved"),
                ("system", "started", "executing"),
                ("system", "succeeded", "succeeded"),
            ]
            approval |= {
                "state": "succeeded",
                "decided_by": decider,
                "decided_at": at,
                "ended_at": at,
                "due_at": None,
            }
            if number % 1000 == 5:
                approval |= {"state": "failed", "why": "action_gone", "needs_attention": True}
        payload = version["payload"] | {"order_id": str(100_000 + number)}
        said = search.words_of(rows[Message][-MESSAGES_EACH]["text"])
        words = [f"{AMOUNT}12x500", *(DATA + word for word in (id, "refund", payload["order_id"]))]
        words += [QUOTE + word for word in said]
        own = {
            "is_indexed": True,
            "reference_key": references.key_of(payload),
            "id": id,
            "fingerprint": id,
            "conversation_id": conversation["id"],
            "agent": conversation["agent"],
        }
        rows[Approval].append(approval | own | {"created_at": at})
        rows[Version].append(version | {"approval_id": id, "fingerprint": id, "payload": payload})
        position = int(at.timestamp() * 1000)
        rows[RequestEntry].append({"position": position, "approval_id": id, "words": " ".join(sorted(words))})
        about = {"approval_id": id, "conversation_id": conversation["id"], "agent": conversation["agent"]}
        rows[AuditEntry] += [
            about
            | {"at": at + timedelta(seconds=n), "actor": actor, "event": event, "state": state, "version": 1}
            for n, (actor, event, state) in enumerate(events)
        ]

    def _text(self) -> str:
        return " ".join(
            self._random.choices(self._words, cum_weights=self._weights, k=self._random.randint(5, 25))
        )
