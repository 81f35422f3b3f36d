"""Which conversation a client may use, and who a verified visitor is."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

import jwt
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import to_json
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from visto.chat import credentials, events
from visto.chat.playground import TEST_CUSTOMER
from visto.config import Agent
from visto.db import Tx, new_id
from visto.db.ids import Signer, digest
from visto.db.tables import Conversation, Erased, Visitor
from visto.errors import Problem, Unauthorized
from visto.protocol import Channel, Json, Name, Storable

_LEEWAY = 60
_MAX_CHARS = 8192
_LATEST = 10**11  # As seconds this is in the year 5138, and as milliseconds in 1973.
_TIMES_AND_AUDIENCE = ("verify_exp", "verify_nbf", "verify_iat", "verify_aud", "verify_sub")


class SessionEnded(Problem):
    """The conversation was erased, or belongs to a verified visitor whom this client has not proved to be."""


class IdentityExpired(Unauthorized):
    def __init__(self) -> None:
        super().__init__("The identity has expired.", code="bad_identity")


@dataclass
class Session:
    """A client's access to a conversation. The conversation is stored only once it has a message."""

    agent: str
    channel: Channel
    language: str
    identity: dict[str, Json] | None = None
    conversation: str = field(default_factory=new_id)
    contact: dict[str, str] | None = None
    address: str = ""
    expires_at: datetime | None = None
    """When the JWT behind `identity` does."""
    is_opened: bool = False
    """Whether a member opened this playground chat. Its `identity` is then a test customer's."""

    def check_expiry(self, now: datetime) -> None:
        if self.expires_at and now >= self.expires_at:
            raise IdentityExpired

    @property
    def visitor_id(self) -> str | None:
        if self.identity and self.is_opened:
            return TEST_CUSTOMER + self.conversation
        return visitor_id_of(self.agent, self.identity["id"]) if self.identity else None

    def token(self, signer: Signer) -> str:
        # The signature covers the visitor's id, so the token opens nothing without their JWT.
        signature = signer.sign(*_signed(self.agent, self.channel, self.conversation, self.visitor_id))
        return ".".join(filter(None, [self.conversation, signature, self.visitor_id]))

    def named_by(self, signer: Signer, token: str | None) -> str | None:
        id, signature, _ = _split(token or "")
        signed = (_signed(self.agent, self.channel, id, holder) for holder in {None, self.visitor_id})
        return id if any(signer.verify(signature, *parts) for parts in signed) else None


@dataclass(frozen=True)
class Holder:
    """Whom a token was given to."""

    conversation: str
    visitor_id: str | None


def holder_of(signer: Signer, agent: str, token: str) -> Holder | None:
    """Checks a token that comes without a hello, as an upload's does."""
    id, signature, visitor_id = _split(token)
    is_signed = any(signer.verify(signature, *_signed(agent, channel, id, visitor_id)) for channel in Channel)
    return Holder(id, visitor_id or None) if is_signed else None


def _split(token: str) -> tuple[str, str, str]:
    id, signature, visitor_id, *_ = *token.split(".", 2), "", ""
    return id, signature, visitor_id


def _signed(agent: str, channel: Channel, id: str, visitor_id: str | None) -> tuple[str, ...]:
    return "seat", agent, channel, id, visitor_id or ""


def visitor_id_of(agent: str, sub: str) -> str:
    return digest([agent, sub])


def take(tx: Tx, signer: Signer, session: Session, token: str | None) -> Conversation | None:
    """Point the session at the conversation that it may open. For a verified visitor, this writes."""
    named = session.named_by(signer, token)
    conversation = (tx.lock if session.identity else tx.get)(Conversation, named) if named else None
    if conversation and (conversation.opened_by or conversation.visitor_id not in (None, session.visitor_id)):
        named = conversation = None
    if named and not conversation and tx.get(Erased, named):
        named = None
    if not conversation and session.visitor_id and session.channel is Channel.CHAT:
        conversation = tx.first(_latest_of(session.visitor_id))
        # The id is derived, so that a visitor's two devices share a conversation before its first message.
        named = signer.sign("first conversation", session.visitor_id)
        while not conversation and tx.get(Erased, named):
            named = signer.sign("next conversation", named)
    if not conversation:
        session.conversation = named or session.conversation
        return None
    session.conversation, session.language = conversation.id, conversation.language
    return _bind(tx, session, conversation) if session.identity else conversation


def start(tx: Tx, session: Session, source: str | None = None) -> Conversation:
    tx.insert_if_new(
        Conversation,
        id=session.conversation,
        agent=session.agent,
        channel=session.channel,
        language=session.language,
        contact=session.contact,
        created_at=tx.now,
        updated_at=tx.now,
        source=source,
    )
    conversation = tx.lock(Conversation, session.conversation)
    # After the insert, which has waited for an erasure under way.
    if not conversation or tx.get(Erased, session.conversation):
        raise SessionEnded("This conversation was erased.")
    if session.identity and not conversation.visitor_id:
        conversation = _bind(tx, session, conversation)
    return check(session, conversation)


def store_identity(tx: Tx, session: Session) -> None:
    """Store the claims of a renewed JWT, which may have changed."""
    if conversation := tx.lock(Conversation, session.conversation):
        _bind(tx, session, check(session, conversation))


def check(session: Session, conversation: Conversation) -> Conversation:
    if conversation.visitor_id not in (None, session.visitor_id):
        raise SessionEnded("This conversation now belongs to a signed-in visitor.")
    return conversation


def stored(tx: Tx, session: Session) -> Conversation | None:
    conversation = tx.get(Conversation, session.conversation)
    return conversation and check(session, conversation)


def _latest_of(visitor_id: str) -> SelectOfScalar[Conversation]:
    theirs = select(Conversation).where(col(Conversation.visitor_id) == visitor_id)
    chats = theirs.where(col(Conversation.channel) == Channel.CHAT)
    return chats.order_by(col(Conversation.updated_at).desc()).limit(1).with_for_update(key_share=True)


def _bind(tx: Tx, session: Session, conversation: Conversation) -> Conversation:
    assert session.visitor_id and session.identity is not None
    while not tx.update_if(Visitor, session.visitor_id, {}, identity=session.identity):
        tx.insert_if_new(Visitor, id=session.visitor_id, agent=session.agent, identity=session.identity)
    if conversation.seq and not conversation.visitor_id:
        credentials.ask_reindex(tx, conversation.id)
    conversation = tx.update(Conversation, session.conversation, visitor_id=session.visitor_id)
    events.publish_status(tx, conversation)
    return conversation


class _Claims(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    sub: Name
    exp: float
    nbf: float = 0
    aud: str | list[str] | None = None
    email: Storable | None = Field(None, max_length=320)
    name: Storable | None = Field(None, max_length=500)


def verify(agent: Agent, token: str, now: datetime) -> dict[str, Json]:
    """Check a JWT, and give the `visitor` that placeholders and expressions see."""
    if not agent.identity_secret:
        raise _refused("this agent has no identity_secret")
    if len(token) > _MAX_CHARS:
        raise _refused(f"it is longer than {_MAX_CHARS} characters")
    options: Json = dict.fromkeys(_TIMES_AND_AUDIENCE, False)  # Times are checked below, by Visto's clock.
    try:
        given = jwt.decode(token, agent.identity_secret.get_secret_value(), ["HS256"], options)
        to_json(given)
        claims = _Claims.model_validate(given)
    except ValidationError as error:
        raise _refused(f"its claim {error.errors()[0]['loc'][0]} is missing or malformed") from None
    except (jwt.PyJWTError, ValueError, RecursionError):
        raise _refused("it is not an HS256 JWT signed with the agent's identity_secret") from None
    audiences = [claims.aud] if isinstance(claims.aud, str) else claims.aud
    if audiences is not None and agent.identity_audience not in audiences:
        raise _refused("its aud is not the agent's identity_audience")
    if claims.exp >= _LATEST:
        raise _refused("its exp must be in seconds, not milliseconds")
    if not claims.nbf - _LEEWAY <= now.timestamp() < claims.exp:
        raise _refused("it has expired, or is not valid yet")
    return {"id": claims.sub, "email": claims.email, "name": claims.name, "claims": given}


def expiry_of(visitor: dict[str, Json]) -> datetime:
    return datetime.fromtimestamp(float(visitor["claims"]["exp"]), UTC)


def _refused(cause: str) -> Unauthorized:
    return Unauthorized(f"The identity was refused: {cause}.", code="bad_identity")
