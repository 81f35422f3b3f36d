"""What a visitor can do in a conversation, through a socket or in a simulation."""

from visto import approvals
from visto.actions import Catalog, Reader
from visto.agent import budget, focus, small_talk
from visto.agent.submissions import Submissions
from visto.chat import arrivals, events, hand_over, log, page_calls, ratings, sessions
from visto.chat.arrivals import Stored
from visto.chat.files import stored as stored_files
from visto.chat.sessions import Session
from visto.db import SignalKind, Store, Tx
from visto.db.tables import Conversation, Message
from visto.errors import Problem, Unauthorized
from visto.i18n import detection, negotiate, words
from visto.protocol import Json, Result, Say

HISTORY_PAGE = 50


class Handlers:
    def __init__(self, store: Store, catalog: Catalog, reader: Reader, session: Session) -> None:
        self._store, self._catalog, self.session = store, catalog, session
        self._agent, self._limits = catalog.config.agents[session.agent], catalog.config.limits
        self.forms = Submissions(store, catalog, reader, session)

    async def say(self, frame: Say) -> Stored:
        theirs, limit = words(self.session.language), self._limits.message_chars
        if len(frame.text) > limit:
            raise Problem(
                theirs.gettext("Use at most {limit} characters.", limit=theirs.number(limit)), code="too_long"
            )
        if not (frame.text.strip() or frame.files):
            raise Problem(theirs.gettext("The message is empty."))
        language = await detection.detect_soon(frame.text, self._agent.languages)

        def store(tx: Tx) -> Stored:
            conversation = arrivals.enter(tx, self.session, self._limits)
            if earlier := log.sent_as(tx, conversation.id, frame.id):
                return Stored(earlier, is_repeat=True)
            arrivals.count(tx, self.session, self._limits)
            if (files := stored_files.use(tx, conversation.id, frame.files)) is None:
                raise Problem(stored_files.gone(theirs))
            extras = stored_files.as_extras(files) | ({"form_edited": True} if frame.form_edited else {})
            message = arrivals.receive(
                tx, conversation, frame.id, frame.text, language=language, extras=extras
            )
            if message.awaits:
                budget.count_message(tx, self._catalog.config, self.session)
            elif conversation.taken_by and not self._only_thanks(tx, frame):
                hand_over.call_back(tx, self._catalog.config, conversation, words(message.language))
            return Stored(message)

        return await self._store.write(store)

    async def confirm(self, approval_id: str) -> None:
        async with self.forms.traced():
            await self._store.write(
                lambda tx: approvals.confirm(tx, self._catalog, self._own(tx), approval_id)
            )

    async def withdraw(self, approval_id: str) -> None:
        await self._store.write(lambda tx: approvals.withdraw(tx, self._own(tx), approval_id))

    async def cancel(self) -> None:
        await self._store.write(
            lambda tx: sessions.stored(tx, self.session) and focus.cancel(tx, self.session.conversation)
        )

    async def rate(self, seq: int, is_helpful: bool) -> None:
        def store(tx: Tx) -> None:
            conversation = tx.lock(Conversation, self.session.conversation)
            ratings.rate(tx, conversation and sessions.check(self.session, conversation), seq, is_helpful)

        await self._store.write(store)

    async def answer_page_call(self, frame: Result) -> None:
        await self._store.write(lambda tx: page_calls.answer(tx, self._own(tx), frame))

    async def renew(self, token: str) -> None:
        session, visitor = self.session, sessions.verify(self._agent, token, self._store.clock())
        if session.is_opened or not session.identity or session.identity["id"] != visitor["id"]:
            raise Unauthorized("This socket is another visitor's. Open a new one.", code="bad_identity")
        session.identity, session.expires_at = visitor, sessions.expiry_of(visitor)
        await self._store.write(sessions.store_identity, session)

    async def set_language(self, language: str) -> None:
        self.session.language = language = negotiate([language, self.session.language], self._agent.languages)

        def store(tx: Tx) -> None:
            if stored := sessions.stored(tx, self.session):
                events.publish_status(tx, tx.update(Conversation, stored.id, language=language))

        await self._store.write(store)

    async def set_contact(self, contact: dict[str, str]) -> None:
        self.session.contact = contact

        def store(tx: Tx) -> None:
            if stored := sessions.stored(tx, self.session):
                tx.update(Conversation, stored.id, contact=contact, indexed=0)
                tx.signal(SignalKind.CONVERSATION, stored.id)

        await self._store.write(store)

    async def history(self, before: int) -> dict[str, Json]:
        def read(tx: Tx) -> list[Message]:
            conversation = sessions.stored(tx, self.session)
            return (
                log.before(tx, conversation.id, min(before, conversation.seq + 1), HISTORY_PAGE)
                if conversation
                else []
            )

        messages = await self._store.read(read)
        more = bool(messages) and messages[0].seq > 1
        return {"type": "history", "messages": [log.frame(message) for message in messages], "more": more}

    def _only_thanks(self, tx: Tx, frame: Say) -> bool:
        if frame.files or not (reply := hand_over.last_reply(tx, self.session.conversation)):
            return False
        author = (reply.extras or {}).get("author") or ""
        return small_talk.only_thanks(frame.text, self._agent.languages, author, was_asked="?" in reply.text)

    def _own(self, tx: Tx) -> str:
        sessions.stored(tx, self.session)
        return self.session.conversation
