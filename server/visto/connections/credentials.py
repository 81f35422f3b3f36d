"""The headers that authenticate a connection, with OAuth2 tokens fetched and renewed."""

import asyncio
from base64 import b64encode
from datetime import datetime, timedelta

import httpx2
from pydantic import BaseModel, Field, ValidationError

from visto.clock import Clock
from visto.config.connections import BasicAuth, Connection, OAuth2


class NoToken(Exception):
    pass


class _Grant(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: float = Field(3600, ge=0, le=10**9)


class Credentials:
    def __init__(self, connection: Connection, clock: Clock) -> None:
        self._connection, self._clock = connection, clock
        self._token: tuple[str, datetime] | None = None
        self._renewing = asyncio.Lock()

    async def headers(self, http: httpx2.AsyncClient) -> dict[str, str]:
        headers = {name: value.get_secret_value() for name, value in self._connection.headers.items()}
        match self._connection.auth:
            case BasicAuth(username=username, password=password):
                pair = f"{username.get_secret_value()}:{password.get_secret_value()}"
                headers["Authorization"] = f"Basic {b64encode(pair.encode()).decode()}"
            case OAuth2() as auth:
                headers["Authorization"] = f"Bearer {await self._current_token(http, auth)}"
        return headers

    def discard_token(self) -> bool:
        """Forget a token that the target refused; false if there is none to renew."""
        self._token = None
        return isinstance(self._connection.auth, OAuth2)

    async def _current_token(self, http: httpx2.AsyncClient, auth: OAuth2) -> str:
        async with self._renewing:
            if not self._token or self._token[1] <= self._clock():
                grant = await _fetch(http, auth)
                # Renewed a little early, so that it does not lapse on the way.
                self._token = grant.access_token, self._clock() + timedelta(seconds=grant.expires_in * 0.9)
            return self._token[0]


async def _fetch(http: httpx2.AsyncClient, auth: OAuth2) -> _Grant:
    form = {"grant_type": "client_credentials"} | ({"scope": auth.scope} if auth.scope else {})
    secret = auth.client_secret.get_secret_value()
    if auth.client_auth == "basic":
        response = await http.post(auth.token_url, data=form, auth=(auth.client_id, secret))
    else:
        response = await http.post(
            auth.token_url, data=form | {"client_id": auth.client_id, "client_secret": secret}
        )
    try:
        return _Grant.model_validate_json(response.content)
    except ValidationError:
        raise NoToken(f"the token address answered {response.status_code} without a token") from None
