"""Runs a browser action in the visitor's page. The visitor can forge whatever comes back."""

import asyncio
from contextlib import suppress

from visto.actions import Asker, NamedAction, Reader, Refusal, prepare
from visto.actions.judging import result_of
from visto.conversations import page_calls
from visto.i18n import N_
from visto.protocol import Json, Payload
from visto.store import Store, Topic
from visto.store.ids import digest

_POLL = 0.5


class PageFailed(Refusal):
    sentence = N_("That did not work on this page. Please reload it and try again.")

    def __init__(self, cause: str) -> None:
        super().__init__()
        self.cause = cause


class Page:
    def __init__(self, store: Store, reader: Reader) -> None:
        self._store, self._reader = store, reader

    async def run(self, occasion: Json, action: NamedAction, payload: Payload, asker: Asker) -> Json:
        """The same occasion again, as after a crash, gives the first answer and does not run it twice."""
        draft = await prepare(self._reader, action, payload, asker)
        id = self._store.signer.sign(
            "page call", asker.conversation, digest([occasion, action.name, payload])
        )
        await self._store.write(
            page_calls.place, id, asker.conversation, action.name, payload, action.timeout
        )
        answer = await self._answer(id, asker.conversation)
        if "error" in answer:
            raise PageFailed(answer["error"])
        return result_of(action, draft.scope, answer["result"], None)

    async def _answer(self, id: str, conversation_id: str) -> dict[str, Json]:
        changed = asyncio.Event()
        with self._store.signals.listen(changed.set, Topic.PAGE, conversation_id):
            while not (answer := await self._store.read(page_calls.outcome, id)):
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), _POLL)
                changed.clear()
        return answer
