"""Which conversation a client may sit in."""

from dataclasses import dataclass, field
from datetime import datetime

from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from visto.conversations import reindexing
from visto.errors import Problem, Unauthorized
from visto.protocol import Channel, Json
from visto.store import Topic, Tx, new_id
from visto.store.ids import Signer, digest
from visto.store.tables import Conversation, Erased, Visitor


class Unseated(Problem):
    """The conversation was erased, or belongs to a verified visitor whom this client has not proved to be."""


class IdentityExpired(Unauthorized):
    def __init__(self) -> None:
        super().__init__("The identity has expired.", code="bad_identity")


@dataclass
class Seat:
    """A client's claim to a conversation, which is stored only once it holds a message."""

    agent: str
    channel: Channel
    language: str
    identity: dict[str, Json] | None = None
    conversation: str = field(default_factory=new_id)
    contact: dict[str, str] | None = None
    address: str = ""
    expires_at: datetime | None = None
    """When the JWT behind `identity` does."""

    def check_expiry(self, now: datetime) -> None:
        if self.expires_at and now >= self.expires_at:
            raise IdentityExpired

    @property
    def visitor_id(self) -> str | None:
        return visitor_id_of(self.agent, self.identity["id"]) if self.identity else None

    def token(self, signer: Signer) -> str:
        # A verified visitor's token is signed over who they are, so alone it opens nothing.
        return f"{self.conversation}.{signer.sign(*self._parts(self.conversation, self.visitor_id))}"

    def named_by(self, signer: Signer, token: str | None) -> str | None:
        id, _, signature = (token or "").partition(".")
        holders = {None, self.visitor_id}
        return id if any(signer.verify(signature, *self._parts(id, holder)) for holder in holders) else None

    def _parts(self, id: str, visitor_id: str | None) -> tuple[str, ...]:
        return "seat", self.agent, self.channel, id, visitor_id or ""


def visitor_id_of(agent: str, sub: str) -> str:
    return digest([agent, sub])


def take(tx: Tx, signer: Signer, seat: Seat, token: str | None) -> Conversation | None:
    """Point the seat at the conversation that it may open. For a verified visitor, this writes."""
    named = seat.named_by(signer, token)
    conversation = (tx.lock if seat.identity else tx.get)(Conversation, named) if named else None
    if conversation and conversation.visitor_id not in (None, seat.visitor_id):
        named = conversation = None
    if named and not conversation and tx.get(Erased, named):
        named = None
    if not conversation and seat.visitor_id and seat.channel is Channel.CHAT:
        conversation = tx.first(_latest_of(seat.visitor_id))
        # Derived, so that two devices which are both waiting for a first message share one conversation.
        named = signer.sign("first conversation", seat.visitor_id)
        while not conversation and tx.get(Erased, named):
            named = signer.sign("next conversation", named)
    if not conversation:
        seat.conversation = named or seat.conversation
        return None
    seat.conversation, seat.language = conversation.id, conversation.language
    return _bind(tx, seat, conversation) if seat.identity else conversation


def start(tx: Tx, seat: Seat, **columns: Json) -> Conversation:
    tx.insert_if_new(
        Conversation,
        id=seat.conversation,
        agent=seat.agent,
        channel=seat.channel,
        language=seat.language,
        contact=seat.contact,
        created_at=tx.now,
        updated_at=tx.now,
        **columns,
    )
    conversation = tx.lock(Conversation, seat.conversation)
    # After the insert, which has waited for an erasure under way.
    if not conversation or tx.get(Erased, seat.conversation):
        raise Unseated("This conversation was erased.")
    if seat.identity and not conversation.visitor_id:
        conversation = _bind(tx, seat, conversation)
    return check(seat, conversation)


def store_identity(tx: Tx, seat: Seat) -> None:
    """After a renewal, whose claims may differ."""
    if conversation := tx.lock(Conversation, seat.conversation):
        _bind(tx, seat, check(seat, conversation))


def check(seat: Seat, conversation: Conversation) -> Conversation:
    if conversation.visitor_id not in (None, seat.visitor_id):
        raise Unseated("This conversation now belongs to a signed-in visitor.")
    return conversation


def _latest_of(visitor_id: str) -> SelectOfScalar[Conversation]:
    theirs = select(Conversation).where(col(Conversation.visitor_id) == visitor_id)
    chats = theirs.where(col(Conversation.channel) == Channel.CHAT)
    return chats.order_by(col(Conversation.updated_at).desc()).limit(1).with_for_update(key_share=True)


def _bind(tx: Tx, seat: Seat, conversation: Conversation) -> Conversation:
    assert seat.visitor_id
    while not tx.update_if(Visitor, seat.visitor_id, {}, identity=seat.identity):
        tx.insert_if_new(Visitor, id=seat.visitor_id, agent=seat.agent, identity=seat.identity)
    if conversation.seq and not conversation.visitor_id:
        reindexing.ask(tx, conversation.id)
    tx.signal(Topic.CONVERSATION, seat.conversation)
    return tx.update(Conversation, seat.conversation, visitor_id=seat.visitor_id)
