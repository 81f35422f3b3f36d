"""Slack's Web API. The asynchronous client of slack-sdk needs aiohttp, so the calls go through httpx."""

import asyncio
import re
from dataclasses import dataclass
from typing import Any

import httpx2
from pydantic import SecretStr

from visto.config.notifications import Slack
from visto.db.tables.deliveries import Cause
from visto.notify import queue
from visto.notify.queue import Undelivered
from visto.protocol import Json

_TEMPORARY = {"ratelimited", "rate_limited", "internal_error", "fatal_error", "service_unavailable"}
_TEMPORARY |= {"request_timeout", "team_added_to_org", "org_login_required", "update_failed"}
# An operator can mend these, and then the waiting messages should still arrive.
_MENDABLE = {"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"}
_MENDABLE |= {"missing_scope", "not_in_channel", "channel_not_found"}


@dataclass(frozen=True)
class Answer:
    fields: dict[str, Any]
    scopes: set[str] | None
    """Those of the token, if Slack has named them."""


class Api:
    def __init__(self, settings: Slack, http: httpx2.AsyncClient) -> None:
        self.settings, self.http = settings, http

    async def post(self, method: str, body: dict[str, Json], token: SecretStr | None = None) -> Answer:
        return await self._call(method, token or self.settings.bot_token, json=body)

    async def ask(self, method: str, **arguments: str) -> Answer:
        """For the methods that read, which take a form and no JSON."""
        return await self._call(method, self.settings.bot_token, data=arguments)

    async def socket_address(self) -> str:
        return str((await self.post("apps.connections.open", {}, self.settings.app_token)).fields.get("url"))

    async def _call(self, method: str, token: SecretStr, **content: Any) -> Answer:
        """Raises `Undelivered`. If Slack has named an error, that word is its `detail`."""
        headers = {"Authorization": f"Bearer {token.get_secret_value()}"}
        if "json" in content:
            headers["Content-Type"] = "application/json; charset=utf-8"
        url = f"{self.settings.api_url}/{method}"
        try:
            async with asyncio.timeout(queue.TIMEOUT):
                response = await self.http.post(url, headers=headers, timeout=None, **content)
        except TimeoutError:
            raise Undelivered(Cause.TIMED_OUT) from None
        except httpx2.HTTPError as error:
            raise queue.unreachable(error) from None
        fields, scopes = _fields(response), response.headers.get("x-oauth-scopes")
        if response.is_success and fields.get("ok") is True:
            return Answer(fields, None if scopes is None else set(scopes.replace(",", " ").split()))
        word = str(fields.get("error", ""))
        if not (response.is_success and re.fullmatch(r"[a-z_]{1,50}", word)):
            raise Undelivered(Cause.REFUSED, f"HTTP {response.status_code}", False, queue.pause_in(response))
        raise Undelivered(Cause.REFUSED, word, word not in _TEMPORARY | _MENDABLE, queue.pause_in(response))


def _fields(response: httpx2.Response) -> dict[str, Any]:
    try:
        fields = response.json()
    except ValueError:
        return {}
    return fields if isinstance(fields, dict) else {}
