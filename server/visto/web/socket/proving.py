"""A guest's address and code, whether they come in a `prove` frame or are typed as a message."""

from collections.abc import Sequence

from visto.agent import resuming
from visto.agent.handlers import Handlers
from visto.chat import arrivals, log, sessions
from visto.chat.arrivals import Stored
from visto.chat.guests import addresses, codes
from visto.chat.sessions import Session
from visto.db import Tx
from visto.db.tables import AwaitedProof, Conversation, GuestCode, Message
from visto.errors import Forbidden, Problem
from visto.i18n import N_, words
from visto.notify import guest_mails, mail_opt_in
from visto.protocol import Prove, Say
from visto.web.services import Services

FEW_WORDS = 6
"""A longer message says more than "my code is …", so the agent answers it too."""

_NOT_SIX_DIGITS = N_("The code has six digits.")
_WRONG = N_("That is not the code. Please check the latest email.")
_SPENT = N_("This code is no longer valid. Please ask for a new one.")


class Proving:
    def __init__(self, services: Services, session: Session, handlers: Handlers) -> None:
        self._store, self._session, self._handlers = services.store, session, handlers
        self._agent, self._limits = services.config.agents[session.agent], services.config.limits

    async def prove(self, frame: Prove) -> Stored | None:
        if not self._agent.guests or self._session.identity:
            raise Forbidden(self._say(N_("This chat sends no codes.")), code="not_allowed")
        if frame.code is not None:
            return _committed(await self._store.write(self._take_code, frame.code))
        if not (email := addresses.read(frame.email or "")):
            raise Problem(self._say(N_("Write an email address such as name@example.com.")))
        await self._store.write(self._send_code, email)
        return None

    async def say(self, frame: Say) -> Stored:
        """No message is stored with a code in it."""
        may_matter = self._agent.guests and len(frame.text) <= self._limits.message_chars
        if not (may_matter and ("@" in frame.text or codes.guesses_in(frame.text))):
            return await self._handlers.say(frame)
        result = await self._store.write(self._take_message, frame)
        return await self._handlers.say(result) if isinstance(result, Say) else _committed(result)

    async def cancel(self) -> None:
        await self._store.write(self._give_up)

    def _give_up(self, tx: Tx) -> None:
        if conversation := self._lock(tx):
            resuming.give_up(tx, conversation)

    def _send_code(self, tx: Tx, email: str) -> None:
        guest_mails.send_code(tx, self._session, arrivals.enter(tx, self._session, self._limits), email)

    def _take_code(self, tx: Tx, typed: str) -> Stored | Problem:
        if not (conversation := self._lock(tx)):
            return Problem(self._say(_SPENT))
        if len(guesses := codes.guesses_in(typed)) != 1:
            return Problem(self._say(_NOT_SIX_DIGITS))
        former = addresses.last_proved(tx, conversation.id)
        if not (proof := self._answer(tx, conversation, guesses)):
            return self._refusal(tx)
        return Stored(_accept(tx, proof, former))

    def _take_message(self, tx: Tx, frame: Say) -> Stored | Problem | Say:
        """Gives the frame back, without any code, if it is the agent's to answer."""
        if not (conversation := self._lock(tx)):
            return frame
        if earlier := log.sent_as(tx, conversation.id, frame.id):
            return Stored(earlier, is_repeat=True)
        sent, former = codes.of(tx, conversation.id), addresses.last_proved(tx, conversation.id)
        text = codes.hide(self._store.signer, sent, frame.text)
        is_short = len(text.split()) <= FEW_WORDS or codes.is_bare(frame.text)
        is_all = is_short and "?" not in text and not frame.files
        is_asked = addresses.may_prove(self._agent, conversation) and tx.get(AwaitedProof, conversation.id)
        emails = [email for word in frame.text.split() if (email := addresses.read(word.strip(",;:!()")))]
        if is_asked and is_all and len(emails) == 1 and text == frame.text:
            message = arrivals.receive(tx, conversation, frame.id, text, for_agent=False)
            guest_mails.send_code(tx, self._session, conversation, emails[0])
            return Stored(message)
        # Whether a number is hidden tells whether it is the code, so each one has to cost a try.
        if proof := self._answer(tx, conversation, codes.guesses_in(frame.text)):
            if is_all:
                arrivals.receive(tx, conversation, frame.id, text, for_agent=False)
            proved = _accept(tx, proof, former)
            return Stored(proved) if is_all else frame.model_copy(update={"text": text})
        is_unanswered = is_asked and sent and not sent[-1].proved_at
        is_meant = codes.is_bare(frame.text) or codes.is_called_one(frame.text) or text != frame.text
        if is_unanswered and is_all and is_meant:
            return self._refusal(tx)
        if is_all and text != frame.text:
            arrivals.count(tx, self._session, self._limits)
            return Stored(arrivals.receive(tx, conversation, frame.id, text, for_agent=False))
        return frame.model_copy(update={"text": text})

    def _answer(self, tx: Tx, conversation: Conversation, guesses: Sequence[str]) -> GuestCode | None:
        if not addresses.may_prove(self._agent, conversation):
            return None
        return codes.answer(tx, self._store.signer, conversation.id, guesses)

    def _lock(self, tx: Tx) -> Conversation | None:
        conversation = tx.lock(Conversation, self._session.conversation)
        return conversation and sessions.check(self._session, conversation)

    def _refusal(self, tx: Tx) -> Problem:
        return Problem(self._say(_WRONG if codes.live(tx, self._session.conversation) else _SPENT))

    def _say(self, sentence: str) -> str:
        return words(self._session.language).gettext(sentence)


def _accept(tx: Tx, proof: GuestCode, former: str | None) -> Message:
    mail_opt_in.give_back(tx, proof.email)
    return resuming.resume(tx, log.lock(tx, proof.conversation_id), proof.email, former)


def _committed(result: Stored | Problem) -> Stored:
    """A refusal is raised only after its transaction, which would otherwise undo the used try."""
    if isinstance(result, Problem):
        raise result
    return result
