"""The headers that authenticate a connection, with OAuth2 tokens fetched and renewed."""

import asyncio
from base64 import b64encode
from datetime import datetime, timedelta
from urllib.parse import quote_plus

import httpx2
from pydantic import BaseModel, Field, ValidationError

from visto.clock import Clock
from visto.config.connections import BasicAuth, Connection, OAuth2
from visto.masking import HIDDEN, is_credential


class NoToken(Exception):
    """No OAuth2 token was granted. The message gives the server's reason, and holds no secret."""


class _Grant(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: float = Field(3600, ge=0, le=10**9)


class _Denial(BaseModel):
    error: str
    error_description: str | None = None


class Tokens:
    """One client's OAuth2 token, fetched when it is first needed and renewed before it expires."""

    def __init__(self, auth: OAuth2, clock: Clock) -> None:
        self._auth, self._clock = auth, clock
        self._token: tuple[str, datetime] | None = None
        self._renewing = asyncio.Lock()

    async def current(self, http: httpx2.AsyncClient) -> str:
        async with self._renewing:
            if not self._token or self._token[1] <= self._clock():
                grant = await _fetch(http, self._auth)
                # Renewed a little early, so that it does not lapse on the way.
                self._token = grant.access_token, self._clock() + timedelta(seconds=grant.expires_in * 0.9)
            return self._token[0]

    def discard(self) -> None:
        self._token = None


class Credentials:
    def __init__(self, connection: Connection, clock: Clock) -> None:
        self._connection = connection
        self._tokens = Tokens(connection.auth, clock) if isinstance(connection.auth, OAuth2) else None

    async def headers(self, http: httpx2.AsyncClient) -> dict[str, str]:
        headers = {name: value.get_secret_value() for name, value in self._connection.headers.items()}
        match self._connection.auth:
            case BasicAuth(username=username, password=password):
                pair = f"{username.get_secret_value()}:{password.get_secret_value()}"
                headers["Authorization"] = f"Basic {b64encode(pair.encode()).decode()}"
            case OAuth2() as auth if self._tokens:
                token = await self._tokens.current(http)
                headers[auth.header] = f"Bearer {token}" if auth.header.lower() == "authorization" else token
        return headers

    def secrets_in(self, headers: dict[str, str]) -> list[str]:
        """What a target that echoes these headers would give away."""
        auth = self._connection.auth
        own = auth.header if isinstance(auth, OAuth2) else None
        found = [
            value.rpartition(" ")[2]
            for name, value in headers.items()
            if name == own or is_credential(name, value)
        ]
        if isinstance(auth, BasicAuth):
            found.append(auth.password.get_secret_value() or auth.username.get_secret_value())
        return [secret for secret in found if len(secret) >= 6]

    def discard_token(self) -> bool:
        """Forget a token that the target refused; false if there is none to renew."""
        if self._tokens:
            self._tokens.discard()
        return bool(self._tokens)


async def token_fault(http: httpx2.AsyncClient, auth: OAuth2) -> str | None:
    """Ask for a token, and say why none came."""
    try:
        await _fetch(http, auth)
    except NoToken as refusal:
        return str(refusal)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        return f"the token address could not be reached ({type(error).__name__})"
    return None


async def _fetch(http: httpx2.AsyncClient, auth: OAuth2) -> _Grant:
    form = {"grant_type": "client_credentials"} | ({"scope": auth.scope} if auth.scope else {}) | auth.params
    secret = auth.client_secret.get_secret_value()
    if auth.client_auth == "basic":
        # The server form-decodes both (RFC 6749, 2.3.1), so a bare "+" would arrive as a space.
        pair = quote_plus(auth.client_id), quote_plus(secret)
        response = await http.post(auth.token_url, data=form, auth=pair)
    else:
        response = await http.post(
            auth.token_url, data=form | {"client_id": auth.client_id, "client_secret": secret}
        )
    try:
        return _Grant.model_validate_json(response.content)
    except ValidationError:
        reason = _reason(response, secret)
        raise NoToken(f"the token address answered {response.status_code} without a token{reason}") from None


def _reason(response: httpx2.Response, secret: str) -> str:
    try:
        denial = _Denial.model_validate_json(response.content)
    except ValidationError:
        return ""
    reason = f"{denial.error} ({denial.error_description})" if denial.error_description else denial.error
    basic = response.request.headers.get("Authorization", "").removeprefix("Basic ")
    for spelling in filter(None, (basic, quote_plus(secret), secret)):
        reason = reason.replace(spelling, HIDDEN)
    return ": " + "".join(filter(str.isprintable, " ".join(reason.split())[:300]))
