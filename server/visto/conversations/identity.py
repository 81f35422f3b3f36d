"""Verified visitors: the site's own server vouches for them with a signed token."""

from datetime import UTC, datetime

import jwt
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import to_json

from visto.config import Agent
from visto.errors import Unauthorized
from visto.protocol import Json, Name, Storable

_LEEWAY = 60
_MAX_CHARS = 8192
_LATEST = 10**11  # As seconds this is in the year 5138, and as milliseconds in 1973.
_TIMES_AND_AUDIENCE = ("verify_exp", "verify_nbf", "verify_iat", "verify_aud", "verify_sub")


class _Claims(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    sub: Name
    exp: float
    nbf: float = 0
    aud: str | list[str] | None = None
    email: Storable | None = Field(None, max_length=320)
    name: Storable | None = Field(None, max_length=500)


def verify(agent: Agent, token: str, now: datetime) -> dict[str, Json]:
    """The `visitor` of placeholders and expressions."""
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
