"""Takes a visitor's forms, and looks up their choices."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from visto import approvals
from visto.actions import Asker, Catalog, Draft, Labels, NamedAction, Reader, Refusal, prepare, validate
from visto.actions.drafts import check_draft, check_unmasked
from visto.actions.facts import Facts
from visto.actions.file_params import use_files
from visto.actions.refusals import NotProved
from visto.actions.tracing import note_refusal
from visto.actions.visitor_needs import check_asker, check_visitor
from visto.agent import lookups
from visto.agent.procedures import needs, status
from visto.approvals import Terms, filing
from visto.chat import arrivals, log, sessions, trace
from visto.chat.arrivals import Stored
from visto.chat.files import stored as stored_files
from visto.chat.guests import addresses, asking
from visto.chat.sessions import Session
from visto.chat.trace import Move
from visto.config import Procedure
from visto.config.agents import GUEST_FIELD
from visto.db import Store, Tx, audit, new_id
from visto.db.tables import Conversation, File
from visto.i18n import N_, words
from visto.protocol import Channel, Choices, Json, Payload, Submit

_PROVE_FIRST = N_("Your email address has to be confirmed first. Please ask for this again in the chat.")


class Submissions:
    def __init__(self, store: Store, catalog: Catalog, reader: Reader, session: Session) -> None:
        self._store, self._catalog, self._reader, self.session = store, catalog, reader, session
        self._agent, self._limits = catalog.config.agents[session.agent], catalog.config.limits

    @asynccontextmanager
    async def traced(self) -> AsyncIterator[None]:
        """For what a visitor does outside a turn."""
        session = self.session
        async with trace.recording(self._store):
            if session.channel is Channel.PLAYGROUND:
                trace.begin(session.conversation, session.language, shows_records=bool(session.identity))
            try:
                yield
            except Refusal as refusal:
                note_refusal(refusal)
                raise

    async def submit(self, frame: Submit) -> Stored:
        """A form and the request that it files commit together; a refused one stores nothing."""
        async with self.traced():
            trace.note(Move.SUBMITTED, frame.action)
            return await self._submit(frame)

    async def _submit(self, frame: Submit) -> Stored:
        if procedure := self._agent.procedures.get(frame.action):
            if any(param.is_looked_up for param in procedure.params.values()):
                found = await self._look_up(frame)
                procedure = procedure.model_copy(update={"params": found.params})
            return await self._store.write(self._store_procedure_form, frame, procedure)
        admitted = await self._store.write(self._admit_form, frame)
        if isinstance(admitted, Stored):
            return admitted
        action, payload, asker = admitted
        draft = await prepare(self._reader, action, payload, asker)

        def store(tx: Tx) -> Stored:
            conversation = arrivals.enter(tx, self.session, self._limits)
            if earlier := log.sent_as(tx, conversation.id, frame.id):
                return Stored(earlier, is_repeat=True)
            return self._store_form(
                tx, frame, draft.action, draft.payload, draft if action.is_filed else None
            )

        return await self._store.write(store)

    async def choices(self, frame: Choices) -> dict[str, Json]:
        async with self.traced():
            found = await self._look_up(frame)
        answer = {"type": "choices", "id": frame.id, "fields": found.found, "depends_on": found.depends_on}
        theirs = words(self.session.language)
        if isinstance(found.refusal, NotProved) and self._agent.guests:
            return answer | {"message": theirs.gettext(_PROVE_FIRST)}
        return answer | ({"message": found.refusal.say(theirs)} if found.refusal else {})

    async def _look_up(self, frame: Choices | Submit) -> lookups.LookedUp:
        session = self.session

        def admit(tx: Tx) -> tuple[NamedAction | Procedure, Mapping[str, NamedAction], Payload, Asker]:
            conversation = sessions.stored(tx, self.session)
            subject = self._agent.procedures.get(frame.action) or self._catalog.offer(
                tx, session.agent, frame.action
            )
            asker = self._asker(tx, conversation)
            if isinstance(subject, Procedure):
                # A guest's form is kept. Its turn asks for the address.
                is_kept = self._agent.guests and isinstance(frame, Submit)
                check_visitor(subject.visitor_fields - ({GUEST_FIELD} if is_kept else set()), asker)
            # By address until there is a conversation, or new sockets could try order numbers without limit.
            arrivals.count(
                tx, session, self._limits, "choices", conversation.id if conversation else session.address
            )
            known = status.known(tx, session.conversation, frame.action)
            return subject, self._catalog.actions(tx, session.agent), known | frame.payload, asker

        return await lookups.look_up(self._reader, *await self._store.write(admit))

    def _admit_form(self, tx: Tx, frame: Submit) -> Stored | tuple[NamedAction, Payload, Asker]:
        """Check a form. Also store it, unless its facts have to be read first."""
        session, stored = self.session, tx.lock(Conversation, self.session.conversation)
        conversation = stored and sessions.check(session, stored)
        if earlier := log.sent_as(tx, session.conversation, frame.id):
            return Stored(earlier, is_repeat=True)
        action = self._catalog.offer(tx, session.agent, frame.action)
        payload = validate(action.params, frame.payload, typed=True)
        asker = self._asker(tx, conversation)
        try:
            check_asker(action, asker)
        except NotProved:
            if not self._agent.guests:
                raise
            return self._keep_form(tx, frame, action, payload)
        # Another tab may be sending it too. Enter before counting, as a message does, or the two deadlock.
        is_first = not (conversation or (action.is_filed and action.facts) or action.looks_up)
        if is_first and (earlier := log.sent_as(tx, arrivals.enter(tx, session, self._limits).id, frame.id)):
            return Stored(earlier, is_repeat=True)
        arrivals.count(tx, session, self._limits)
        if not (action.is_filed or action.looks_up):
            return self._store_form(tx, frame, action, payload, None)
        if not (action.facts or action.looks_up):
            draft = check_draft(Draft(new_id(), action, payload, asker, Facts(), tx.now))
            return self._store_form(tx, frame, action, payload, draft)
        if not conversation:  # Otherwise new sockets could try order numbers without limit.
            arrivals.count(tx, session, self._limits, "first forms", session.address)
        return action, payload, asker

    def _store_form(
        self, tx: Tx, frame: Submit, action: NamedAction, payload: Payload, draft: Draft | None
    ) -> Stored:
        conversation = arrivals.enter(tx, self.session, self._limits)
        text = Labels.of(action).summary(payload, words(conversation.language))
        extras = _sent(frame, use_files(tx, conversation.id, action.params, payload))
        if not draft:
            submission = {"action": action.name, "payload": payload}
            return Stored(
                arrivals.receive(tx, conversation, frame.id, text, submission=submission, extras=extras)
            )
        message = arrivals.receive(tx, conversation, frame.id, text, for_agent=False, extras=extras)
        approvals.file(tx, self._agent, draft, Terms(audit.VISITOR, message.seq))
        return Stored(message)

    def _keep_form(self, tx: Tx, frame: Submit, action: NamedAction, payload: Payload) -> Stored:
        """Store a guest's form, which is dealt with once they have proved an address."""
        conversation = arrivals.enter(tx, self.session, self._limits)
        if earlier := log.sent_as(tx, conversation.id, frame.id):
            return Stored(earlier, is_repeat=True)
        filing.check_accepted(self._agent, conversation.channel, action.needs_approval)
        check_unmasked(payload)
        arrivals.count(tx, self.session, self._limits)
        # Nothing is looked up before the proof, so a choice has only its id yet.
        named = {name: value for name, value in payload.items() if not action.choice_sources(name)}
        text = Labels.of(action).summary(named, words(conversation.language))
        extras = _sent(frame, use_files(tx, conversation.id, action.params, payload))
        form = {"action": action.name, "payload": payload}
        message = arrivals.receive(
            tx, conversation, frame.id, text, submission=form, for_agent=False, extras=extras
        )
        asking.offer(tx, self._agent, conversation, message.seq, form)
        return Stored(message)

    def _store_procedure_form(self, tx: Tx, frame: Submit, procedure: Procedure) -> Stored:
        conversation = arrivals.enter(tx, self.session, self._limits)
        if earlier := log.sent_as(tx, conversation.id, frame.id):
            return Stored(earlier, is_repeat=True)
        name = frame.action
        form = status.asked(tx, self._agent, conversation.id)
        payload = needs.read_form(procedure, form[1] if form and form[0] == name else (), frame.payload)
        arrivals.count(tx, self.session, self._limits)
        extras = _sent(frame, use_files(tx, conversation.id, procedure.params, payload))
        labels = Labels.of_params(procedure.title_or(name), procedure.params)
        text = labels.summary(payload, words(conversation.language))
        submission: dict[str, Json] = {"action": name, "payload": payload}
        if picked := [key for key in payload if self._agent.procedures[name].params[key].is_looked_up]:
            submission["labels"] = [(key, labels.fields[key].model_dump()) for key in picked]
        return Stored(
            arrivals.receive(tx, conversation, frame.id, text, submission=submission, extras=extras)
        )

    def _asker(self, tx: Tx, conversation: Conversation | None) -> Asker:
        session = self.session
        guest = addresses.identity(tx, session.conversation) if self._agent.guests else None
        contact = conversation.contact if conversation else session.contact
        return Asker(session.conversation, session.identity or guest, contact or {})


def _sent(frame: Submit, files: list[File]) -> dict[str, Json]:
    return {"submitted": frame.action, "closes_form": True, **stored_files.as_extras(files)}
