"""What a reader must not see. Pages, the API, reports and notifications hide values only through a `Mask`."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from visto import masking
from visto.actions import sensitive
from visto.actions.labels import Labels
from visto.chat import credentials
from visto.db import Tx
from visto.db.tables import Conversation
from visto.protocol import Json, Payload
from visto.team import Access, Permission


@dataclass(frozen=True)
class Mask:
    """Made once for a conversation or a request. Even an empty one hides what looks like a credential."""

    values: frozenset[str] = frozenset()
    """Hidden wherever they turn up."""
    names: frozenset[str] = frozenset()
    """Of fields that are hidden whatever they hold."""
    is_for_decider: bool = False

    @classmethod
    def of(cls, tx: Tx, reader: Access | None, conversation: Conversation) -> Self:
        return cls.of_each(tx, reader, [conversation])[conversation.id]

    @classmethod
    def of_each(cls, tx: Tx, reader: Access | None, conversations: Sequence[Conversation]) -> dict[str, Self]:
        """Only deciders see `sensitive` values. None reads for the outside: search, mail and webhooks."""
        ids = [conversation.id for conversation in conversations]
        if reader and reader.may(Permission.DECIDE):
            return cls.for_deciders(tx, ids)
        secret, private = credentials.of_each(tx, ids), sensitive.values_in(tx, conversations)
        return {id: cls(frozenset(secret[id] + private[id])) for id in ids}

    @classmethod
    def for_deciders(cls, tx: Tx, conversation_ids: Collection[str]) -> dict[str, Self]:
        """Each hides only its conversation's credentials."""
        secret = credentials.of_each(tx, conversation_ids) if conversation_ids else {}
        return {id: cls(frozenset(secret[id]), is_for_decider=True) for id in conversation_ids}

    @classmethod
    def of_request(cls, labels: Labels, payloads: Iterable[Payload], *, is_for_decider: bool) -> Self:
        """From all its versions, since targets echo what they were sent."""
        names = {name for name, field in labels.fields.items() if field.sensitive and not is_for_decider}
        values: set[str] = set()
        for payload in payloads:
            values.update(masking.credentials_in(payload))
            values.update(
                masking.credentials_in([payload[name] for name in names & payload.keys()], "secret")
            )
        return cls(frozenset(values), frozenset(names), is_for_decider)

    def text(self, text: str) -> str:
        return masking.mask_text(text, self.values)

    def rest(self, text: str) -> str:
        """Without even the mark of what is hidden, for a search index."""
        return self.text(text).replace(masking.HIDDEN, " ")

    def data(self, data: Json) -> Json:
        """For data that nobody decides on, such as a target's reply."""
        return masking.mask(data, self.values, self.names)

    def payload(self, payload: Payload) -> Payload:
        """No value that a visitor chose may hide from a decider what they decide on."""
        return masking.mask_params(payload) if self.is_for_decider else self.data(payload)

    def record(self, record: Json) -> Json:
        """Like `payload`, for what a decision rests on: the facts, and who asks."""
        return masking.mask_fields(record) if self.is_for_decider else self.data(record)

    def untouched(self, fields: dict[str, Json]) -> dict[str, Json]:
        """Only the fields in which nothing is hidden, to fill a form with."""
        return {name: value for name, value in self.data(fields).items() if masking.HIDDEN not in str(value)}
