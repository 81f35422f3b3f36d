"""Who pressed: the confirmed email address of a Slack user in the app's own workspace."""

import asyncio
from typing import Any

from visto.config.expressions import look_up
from visto.errors import Forbidden, Unavailable
from visto.i18n import N_
from visto.notify.queue import Undelivered
from visto.notify.slack_app.api import Api

TRIES = 3
PATIENCE = 20
"""Seconds. After that, the member may have moved on, and a decision would surprise them."""


class Users:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._own: dict[str, Any] | None = None

    async def email_of(self, id: str) -> str:
        """Asked at each press, so that a deactivated account or a changed address counts at once."""
        try:
            async with asyncio.timeout(PATIENCE):
                own = self._own = self._own or await self._ask("auth.test")
                user = (await self._ask("users.info", user=id)).get("user")
        except (TimeoutError, Undelivered) as failure:
            sentence = N_(
                "Slack did not tell Visto who you are. Nothing was done: try again, or use the inbox."
            )
            raise Unavailable(sentence) from failure
        if not isinstance(user, dict) or user.get("deleted") or user.get("is_bot") or not _is_ours(user, own):
            raise Forbidden(N_("Only people in this Slack workspace can decide here."), code="stranger")
        if not isinstance(email := look_up(user, ("profile", "email")), str) or not email:
            sentence = N_(
                "Slack does not show Visto your email address. The app needs the scope users:read.email."
            )
            raise Forbidden(sentence, code="no_email")
        if user.get("is_email_confirmed") is not True:
            raise Forbidden(N_("Confirm your email address in Slack, then try again."), code="unconfirmed")
        return email

    async def _ask(self, method: str, **arguments: str) -> dict[str, Any]:
        for _ in range(TRIES - 1):
            try:
                return (await self._api.ask(method, **arguments)).fields
            except Undelivered as failure:
                if failure.is_final or failure.retry_after.total_seconds() > PATIENCE:
                    raise
                await asyncio.sleep(failure.retry_after.total_seconds() or 0.25)
        return (await self._api.ask(method, **arguments)).fields


def _is_ours(user: dict[str, Any], own: dict[str, Any]) -> bool:
    """In a shared channel, another company's admin chooses the addresses of its users."""
    if user.get("is_stranger"):
        return False
    if (enterprise := own.get("enterprise_id")) and look_up(
        user, ("enterprise_user", "enterprise_id")
    ) == enterprise:
        return True
    return user.get("team_id") == own.get("team_id")
