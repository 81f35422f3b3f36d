"""The vocabulary that is stored and sent, and the frames that a visitor's client may send."""

import json
import re
from collections import Counter
from decimal import Decimal, InvalidOperation
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, model_validator

Json = Any
Payload = dict[str, Json]
"""An action's data, validated and normalised: money and dates are strings."""


class State(StrEnum):
    UNCONFIRMED = "unconfirmed"
    PENDING = "pending"
    APPROVED = "approved"
    EXECUTING = "executing"
    UNCERTAIN = "uncertain"
    PAUSED = "paused"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    REJECTED = "rejected"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"
    REHEARSED = "rehearsed"


DONE = frozenset({State.SUCCEEDED, State.REHEARSED})
"""A chat goes on from a rehearsal as it would from a success."""
FINAL = frozenset(
    {State.SUCCEEDED, State.FAILED, State.REJECTED, State.EXPIRED, State.WITHDRAWN, State.REHEARSED}
)
UNFINISHED = frozenset(State) - FINAL


class Verdict(StrEnum):
    """What is known about one call to a target."""

    SUCCEEDED = "succeeded"
    REFUSED = "refused"
    UNSENT = "unsent"
    UNKNOWN = "unknown"


class Role(StrEnum):
    VISITOR = "visitor"
    AGENT = "agent"
    STAFF = "staff"
    SYSTEM = "system"


class Kind(StrEnum):
    TEXT = "text"
    CONFIRM = "confirm"
    RECEIPT = "receipt"
    NOTICE = "notice"
    OUTCOME = "outcome"


class Status(StrEnum):
    AGENT = "agent"
    OPEN = "open"
    CLOSED = "closed"


class Channel(StrEnum):
    CHAT = "chat"
    INTAKE = "intake"
    MCP = "mcp"
    PLAYGROUND = "playground"
    TEMPORARY = "temporary"


MAX_DEPTH = 20
MAX_FILES = 10
"""In one message."""

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Replace the characters that PostgreSQL and UTF-8 cannot hold."""
    return _UNSTORABLE.sub("\ufffd", text)


def read_json(text: str | bytes) -> Json:
    """JSON from outside, with its decimals exact. Raises ValueError for anything else."""
    try:
        value = json.loads(text, parse_float=Decimal, parse_constant=_not_json, object_pairs_hook=each_once)
    except (RecursionError, InvalidOperation):
        raise ValueError("it is nested too deeply, or holds a number that is too large") from None
    level = [value]
    for _ in range(MAX_DEPTH):
        nests = (item for item in level if isinstance(item, dict | list))
        level = [inner for item in nests for inner in (item.values() if isinstance(item, dict) else item)]
    if level:
        raise ValueError(f"it is nested over {MAX_DEPTH} levels deep")
    return value


def each_once(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    """Of two values for one name, nobody knows which was meant."""
    if len(named := dict(pairs)) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f'"{storable(name[:64])}" is given twice')
    return named


def _not_json(name: str) -> None:
    raise ValueError(f"{name} is not a JSON number")


Storable = Annotated[str, AfterValidator(storable)]
Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(storable)]
Short = Annotated[str, Field(max_length=1000), AfterValidator(storable)]


class Hello(BaseModel):
    type: Literal["hello"]
    token: Short | None = None
    after: int | None = Field(None, ge=0)
    last: int | None = Field(None, ge=1, le=200)
    languages: list[Short] | None = Field(None, max_length=50)
    identity: str | None = None
    temporary: bool | None = None
    playground: Short | None = None
    acknowledges: bool | None = None


class Identify(BaseModel):
    type: Literal["identify"]
    identity: str


class Say(BaseModel):
    type: Literal["message"]
    id: Name
    text: Storable = ""
    files: list[Name] = Field([], max_length=MAX_FILES)
    form_edited: bool = False


class Submit(BaseModel):
    type: Literal["submit"]
    id: Name
    action: Name
    payload: dict[Short, Json] = Field(max_length=500)


class Choices(BaseModel):
    type: Literal["choices"]
    id: Name
    action: Name
    payload: dict[Short, Json] = Field({}, max_length=500)


class Confirm(BaseModel):
    type: Literal["confirm"]
    approval: Name


class Withdraw(BaseModel):
    type: Literal["withdraw"]
    approval: Name


class Cancel(BaseModel):
    type: Literal["cancel"]
    prove: bool = False


class Rate(BaseModel):
    type: Literal["rate"]
    seq: int = Field(ge=1, lt=2**31, strict=True)
    helpful: bool = Field(strict=True)


class SetLanguage(BaseModel):
    type: Literal["language"]
    language: Name


class SetContact(BaseModel):
    type: Literal["contact"]
    contact: dict[Name, Annotated[str, Field(max_length=500), AfterValidator(storable)]] = Field(
        max_length=20
    )


class MailMe(BaseModel):
    type: Literal["mail_me"]
    email: Short


class Prove(BaseModel):
    type: Literal["prove"]
    email: Short | None = None
    code: Short | None = None

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if (self.email is None) == (self.code is None):
            raise ValueError("give either email or code")
        return self


class History(BaseModel):
    type: Literal["history"]
    before: int = Field(ge=1, lt=2**31)


class Result(BaseModel):
    type: Literal["result"]
    id: Name
    result: Json = None
    error: Storable | None = None


class Ack(BaseModel):
    type: Literal["ack"]
    seq: int


class Typing(BaseModel):
    type: Literal["typing"]


class Ping(BaseModel):
    type: Literal["ping"]


Frame = (
    Hello
    | Identify
    | Say
    | Submit
    | Choices
    | Confirm
    | Withdraw
    | Cancel
    | Rate
    | SetLanguage
    | SetContact
    | MailMe
    | Prove
    | History
    | Result
    | Ack
    | Typing
    | Ping
)
FRAMES: TypeAdapter[Frame] = TypeAdapter(Annotated[Frame, Field(discriminator="type")])
