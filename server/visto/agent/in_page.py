"""Links and browser actions, which happen in the visitor's page. The visitor can forge what comes back."""

import asyncio
from contextlib import suppress

from visto.actions import Asker, Draft, Labels, NamedAction, Reader, Refusal, prepare
from visto.actions.judging import result_of
from visto.actions.rendering import render_path
from visto.agent.turn import AgentReply
from visto.chat import markup, page_calls
from visto.db import SignalKind, Store
from visto.db.ids import digest
from visto.i18n import N_, Words
from visto.i18n.spelling import as_label
from visto.protocol import Json, Payload

_POLL = 0.5


def offer_link(draft: Draft, words: Words) -> AgentReply:
    action, labels, document = draft.action, Labels.of(draft.action), draft.scope.document()
    label = words.pick(action.title or as_label(action.name))
    return AgentReply(
        labels.answer_for(draft.payload, document, words) or words.gettext("Here is the link."),
        labels.answer_for(draft.payload, document, words, markup.literal),
        links=[{"label": label, "url": render_path(action.link or "", draft.scope)}],
    )


class PageFailed(Refusal):
    sentence = N_("That did not work on this page. Please reload it and try again.")

    def __init__(self, cause: str) -> None:
        super().__init__()
        self.cause = cause


class BrowserActions:
    def __init__(self, store: Store, reader: Reader) -> None:
        self._store, self._reader = store, reader

    async def run(self, occasion: Json, action: NamedAction, payload: Payload, asker: Asker) -> Json:
        """Run the action. A repeat of the same call, as after a crash, gives the first answer instead."""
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
        with self._store.signals.listen(changed.set, SignalKind.PAGE, conversation_id):
            while not (answer := await self._store.read(page_calls.outcome, id)):
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), _POLL)
                changed.clear()
        return answer
