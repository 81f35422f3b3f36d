"""Takes up an action in one turn: answers a read, shows a form, or starts a procedure."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from visto.actions import Invalid, Labels, NamedAction, Refusal, validate
from visto.actions.refusals import NoSuchAction, NotPermitted, NotProved, Unreadable
from visto.actions.tracing import note_refusal
from visto.agent import turn
from visto.agent.focus import Form
from visto.agent.forms import form_for
from visto.agent.gate import Gate
from visto.agent.guided import replies
from visto.agent.guided.unmarked import prefill_request
from visto.agent.prefill import Prefilled
from visto.agent.procedures import Opening, needs, status
from visto.agent.turn import AgentReply, TurnContext
from visto.chat import markup, trace
from visto.chat.trace import Move
from visto.config import Param
from visto.db import Store
from visto.i18n.spelling import as_label
from visto.masking import mask
from visto.protocol import Channel, Json, Payload


class Acting:
    """Collects the turn's replies, so that they keep their order with those that the gate posts itself."""

    def __init__(self, store: Store, gate: Gate, context: TurnContext) -> None:
        self._store, self.gate, self._context = store, gate, context
        self.replies: list[AgentReply] = []
        self._looked_up: dict[str, Mapping[str, Param]] = {}
        self._wanted: dict[str, Json] | None = context.turn.message.submission
        """What was last taken up, to go on with if a guest has to prove an address first."""

    def say(self, reply: AgentReply) -> None:
        self.replies.append(reply)

    async def refuse(self, refusal: Refusal) -> None:
        note_refusal(refusal, Move.REFUSED)
        if isinstance(refusal, NotProved) and self._context.may_prove:
            await self.post_replies()
            await self.gate.ask_for_proof(self._context, self._wanted)
        else:
            self.say(replies.plain(refusal.say(self._context.words)))

    async def post_replies(self) -> None:
        """Call it before the gate posts anything."""
        if self.replies:
            turn.note_replies(self.replies)
            await self.gate.post(self._context, self.replies)
            self.replies = []

    def params_of(self, name: str) -> Mapping[str, Param]:
        return self._looked_up.get(name) or self._context.on_offer[name].params

    async def look_up_choices(self, form: Form | None) -> None:
        """So that a reply to the open form can name one of them."""
        subject = form and self._context.on_offer.get(form.action)
        if form and subject and any(param.is_looked_up for param in subject.params.values()):
            known = await self._store.read(status.known, self._context.turn.conversation.id, form.action)
            found = await self.gate.look_up(self._context, form.action, known | form.values)
            self._looked_up[form.action] = found.params

    def has_data(self, name: str, text: str) -> bool:
        return bool(prefill_request(self.params_of(name), text).values)

    def is_complete(self, name: str, text: str) -> bool:
        return _complete(self.params_of(name), prefill_request(self.params_of(name), text)) is not None

    async def take_up(self, name: str, given: Prefilled, closes_form: bool = False) -> None:
        context = self._context
        self._wanted = {"action": name, "payload": given.values, "unclear": given.unclear}
        await self.gate.hide_credentials(context, given.values)
        if name in context.procedures:
            return await self._open(Opening(name, suggested=given))
        action = context.actions[name]
        self.gate.check(context, action)
        payload = _complete(action.params, given)
        if payload is not None and not action.is_filed:
            # No form or request will store these values, so record them here to hide them in the transcript.
            private = [value for key, value in payload.items() if action.params[key].sensitive]
            await self.gate.hide_credentials(context, {"secret": private})
            await self._look_up(action, payload, closes_form)
        elif payload is not None and context.channel is Channel.INTAKE:
            await self.gate.file(context, action, payload)
        else:
            self.show_form(name, await self._with_plain_amounts(action, given))
        return None

    async def _with_plain_amounts(self, action: NamedAction, given: Prefilled) -> Prefilled:
        """An amount such as "12.50 €" becomes "12.50" if the record is in euros."""
        amounts = [key for key, one in action.params.items() if one.currency_path and given.values.get(key)]
        if not amounts:
            return given
        params = (await self.gate.look_up(self._context, action.name, given.values)).params
        values = dict(given.values)
        for key in amounts:
            if params[key].code:
                with suppress(Invalid):
                    values |= validate({key: params[key]}, {key: values[key]}, typed=True)
        return replace(given, values=values)

    async def take_draft(self, name: str, given: Prefilled) -> None:
        if name not in self._context.on_offer:
            raise NoSuchAction
        await self.take_up(name, given)

    async def take_form(self, name: str, payload: Payload) -> None:
        """A write's form is filed as it arrives, unless a guest had to prove an address first."""
        if procedure := self._context.procedures.get(name):
            return await self._open(Opening(name, validate(needs.offered_params(procedure, {}), payload)))
        if not (action := self._context.offered.get(name)):
            raise NoSuchAction
        if action.is_filed:
            return await self._file_kept_form(action, payload)
        return await self._look_up(action, validate(action.params, payload))

    async def send(self, form: Form) -> None:
        """Do what pressing Send would."""
        name, context = form.action, self._context
        given = {key: value for key, value in form.values.items() if value is not None}
        self._wanted = {"action": name, "payload": given}
        payload = validate({key: self.params_of(name)[key] for key in form.values}, form.values, typed=True)
        if name in context.procedures:
            await self._open(Opening(name, payload, is_sent=True))
        elif context.actions[name].is_filed:
            await self.post_replies()
            await self.gate.send_form(context, context.actions[name], payload, form)
        else:
            await self._look_up(context.actions[name], payload, closes_form=True)

    def show_form(self, name: str, given: Prefilled, text: str = "", fields: list[str] | None = None) -> None:
        action, words = self._context.on_offer[name], self._context.words
        params = {key: action.params[key] for key in fields or action.params}
        form = form_for(name, action.title or as_label(name), params, given, words)
        self.say(replace(replies.plain(text or _introduce(form, self._context)), form=form))

    async def _file_kept_form(self, action: NamedAction, payload: Payload) -> None:
        if not self._context.turn.is_resumed:
            raise NoSuchAction
        try:
            await self.gate.file_form(self._context, action, validate(action.params, payload))
        except Refusal as refusal:
            note_refusal(refusal)
            self.show_form(action.name, Prefilled(payload, []), refusal.say(self._context.words))

    async def _open(self, opening: Opening) -> None:
        await self.post_replies()
        await self.gate.open_procedure(self._context, opening)

    async def _look_up(self, action: NamedAction, payload: Payload, closes_form: bool = False) -> None:
        context, words = self._context, self._context.words
        try:
            reply = await self._read(action, payload)
        except Invalid as invalid:
            if not action.looks_up or context.channel is Channel.INTAKE:
                raise
            note_refusal(invalid)
            faults = invalid.fields(words)
            fitting = {name: value for name, value in payload.items() if name not in faults}
            return self.show_form(action.name, Prefilled(fitting, []), " ".join(faults.values()))
        except (NotPermitted, Unreadable) as refusal:
            if not action.params or context.channel is Channel.INTAKE:
                raise
            note_refusal(refusal, Move.REFUSED)
            return self.show_form(action.name, Prefilled(payload, []), refusal.say(words))
        return self.say(
            replace(reply, closes_form=closes_form, read={"action": action.name, "payload": payload})
        )

    async def _read(self, action: NamedAction, payload: Payload) -> AgentReply:
        context, words = self._context, self._context.words
        if action.link:
            return await self.gate.link(context, action, payload)
        run = self.gate.run_in_page if action.browser else self.gate.read
        result = await run(context, action, payload)
        trace.note(Move.READ, action.name, payload, result)
        if action.looks_up and action.answer:
            action = action.with_params((await self.gate.look_up(context, action.name, payload)).params)
        asker, labels = context.asker, Labels.of(action)
        document = {"result": result, "visitor": asker.visitor, "contact": asker.contact}
        if text := labels.answer_for(payload, document | {"conversation": {"id": asker.conversation}}, words):
            return AgentReply(text, labels.answer_for(payload, document, words, markup.literal))
        if action.browser and result is None:
            return AgentReply(words.gettext("Done."))
        return replies.plain(replies.spell_out(mask(result), words))


def _complete(params: Mapping[str, Param], given: Prefilled) -> Payload | None:
    try:
        return None if given.unclear else validate(params, given.values)
    except Invalid:
        return None


def _introduce(form: dict[str, Json], context: TurnContext) -> str:
    words = context.words
    missing = [field["label"] for field in form["fields"] if field["required"] and field["value"] is None]
    if context.channel is Channel.INTAKE and missing:
        return words.gettext(
            "For “{action}”, this is still needed: {fields}.",
            action=form["title"],
            fields=words.list(missing),
        )
    if missing:
        return words.gettext("I can help with that. Please fill in this form.")
    return words.gettext("I can help with that. Please check this form and send it.")
