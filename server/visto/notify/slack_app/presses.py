"""Takes a press from either transport. Slack waits only three seconds, so the work runs on its own."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from contextvars import Context
from typing import Any, TypeVar
from urllib.parse import urlsplit

from pydantic import SecretStr
from pydantic_core import to_json

from visto.actions import Catalog
from visto.approvals import versions
from visto.db import Store, Tx
from visto.db.tables import Approval
from visto.errors import Problem
from visto.i18n import N_
from visto.notify import queue, slack
from visto.notify.queue import Undelivered
from visto.notify.slack_app import cards, deciding, interactions
from visto.notify.slack_app.api import Api
from visto.notify.slack_app.interactions import REJECT, Press
from visto.notify.slack_app.users import PATIENCE, Users
from visto.protocol import Json

T = TypeVar("T")

BEFORE_DIALOG = 1.0
"""Seconds to wait for a refusal before opening the dialog. Slack opens none after three."""
BEFORE_CLOSING = 1.5
"""Seconds to wait for a refusal before closing the dialog. A later one is a private message."""

_BROKEN = N_("The server failed. Check in the inbox whether your decision was saved.")
_SLACKS_HOSTS = ("hooks.slack.com", "hooks.slack-gov.com")

log = logging.getLogger("visto")


class Presses:
    def __init__(self, store: Store, catalog: Catalog, api: Api) -> None:
        self._store, self._catalog, self.api, self._users = store, catalog, api, Users(api)
        self._tasks: set[asyncio.Task[Any]] = set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """A press that was acknowledged is finished before a reload or a shutdown ends."""
        try:
            yield
        finally:
            with suppress(TimeoutError):
                async with asyncio.timeout(PATIENCE + 5):
                    while self._tasks:
                        await asyncio.wait(self._tasks)
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    async def take(self, payload: Json) -> Json:
        """Returns the body of the acknowledgement, if it has one."""
        if not (press := interactions.read(payload)):
            return None
        if press.choice == REJECT and not press.is_dialog:
            self._start(self._ask_for_reason(press))
            return None
        refusal = self._start(self._judge(press, decides=True))
        if press.is_dialog and await _is_done_within(BEFORE_CLOSING, refusal):
            return interactions.refusal_in_dialog(sentence) if (sentence := refusal.result()) else None
        self._start(self._tell_if_refused(press, refusal))
        return None

    def _start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        self._tasks.add(task := asyncio.create_task(work, context=Context()))
        task.add_done_callback(self._ended)
        return task

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("A press in Slack could not be answered", exc_info=error)

    async def _judge(self, press: Press, *, decides: bool) -> str | None:
        """Returns the refusal, if there is one."""
        store, catalog, email, refusal = self._store, self._catalog, None, None
        try:
            try:
                email = await self._users.email_of(press.user)
                if decides:
                    await store.write(deciding.decide, catalog, press, email)
                else:
                    await store.read(deciding.check, catalog, press, email)
            except Problem as problem:
                cause = problem.__cause__.detail if isinstance(problem.__cause__, Undelivered) else None
                fields = {"approval": press.seen.approval_id, "slack_user": press.user, "cause": cause}
                log.warning("A press in Slack was refused: %s", problem.code, extra={"fields": fields})
                refusal = await store.read(deciding.say, catalog, press, email, problem)
            self._start(store.write(deciding.note_message, catalog, press, refresh=bool(refusal)))
        except Exception:
            log.exception("A press in Slack failed")
            return cards.words_of(catalog.config, next(iter(catalog.config.agents))).gettext(_BROKEN)
        return refusal

    async def _ask_for_reason(self, press: Press) -> None:
        """The dialog shows no data, and its answer is checked again. So it need not wait for a slow Slack."""
        refusal = self._start(self._judge(press, decides=False))
        if not (await _is_done_within(BEFORE_DIALOG, refusal) and refusal.result()):
            view, if_unopened = await self._store.read(self._dialog, press)
            try:
                await self.api.post("views.open", {"trigger_id": press.trigger_id, "view": view})
            except Undelivered as failure:
                if failure.detail != "exchanged_trigger_id":  # That is a repeated delivery.
                    await self._tell(press, await refusal or if_unopened)
                return
        await self._tell_if_refused(press, refusal)

    def _dialog(self, tx: Tx, press: Press) -> tuple[Json, str]:
        words, approval = (
            deciding.words_for(tx, self._catalog, press, None),
            tx.get(Approval, press.seen.approval_id),
        )
        title = words.pick(versions.labels_of(approval).title) if approval else "–"
        if_unopened = words.gettext("Slack did not open the dialog. Nothing was done: press Reject again.")
        return interactions.dialog(press, title, words), if_unopened

    async def _tell_if_refused(self, press: Press, refusal: asyncio.Task[str | None]) -> None:
        if sentence := await refusal:
            await self._tell(press, sentence)

    async def _tell(self, press: Press, sentence: str) -> None:
        """Only whoever pressed sees it. The press's own address works even if the token does not."""
        message = {"text": slack.plain(sentence, 1000)["text"], "blocks": [slack.section(sentence)]}
        try:
            try:
                await self.api.post(
                    "chat.postEphemeral", message | {"channel": press.channel, "user": press.user}
                )
            except Undelivered:
                if not self._is_slacks(press.response_url):
                    raise
                body = to_json(message | {"response_type": "ephemeral", "replace_original": False})
                await queue.post(self.api.http, SecretStr(press.response_url), body, {}, ())
        except Undelivered as failure:
            log.warning("A refusal did not reach Slack: %s (%s)", failure.cause, failure.detail)

    def _is_slacks(self, url: str) -> bool:
        own = urlsplit(self.api.settings.api_url)
        return url.startswith(
            (f"{own.scheme}://{own.netloc}/", *(f"https://{host}/" for host in _SLACKS_HOSTS))
        )


async def _is_done_within(seconds: float, task: asyncio.Task[Any]) -> bool:
    await asyncio.wait([task], timeout=seconds)
    return task.done()
