"""The agent that needs no model: written answers, buttons, and forms that the visitor submits."""

from collections.abc import Mapping

from visto.actions import Invalid, Labels, NamedAction, Refusal, validate
from visto.actions.labels import show_value
from visto.actions.refusals import NoSuchAction
from visto.agent import trace
from visto.agent.forms import form_for
from visto.agent.gate import Gate
from visto.agent.knowledge import Answer
from visto.agent.library import Library, Shelf, Subject, label_of
from visto.agent.matching import Judgement
from visto.agent.prefill import Prefilled, prefill
from visto.agent.procedures import Opening, needs, standing
from visto.agent.situation import Saying, Situation
from visto.agent.small_talk import SmallTalk, without_greeting
from visto.config import Param
from visto.conversations import log, markup
from visto.conversations.playground import Move
from visto.i18n import Words
from visto.i18n.spelling import as_label
from visto.masking import mask
from visto.protocol import Channel, Json, Payload, Role
from visto.store import Store, Tx


def person_button(situation: Situation) -> list[str]:
    is_possible = situation.channel in (Channel.CHAT, Channel.PLAYGROUND)
    return [situation.words.gettext("Talk to a person")] if is_possible else []


class GuidedAgent:
    def __init__(self, store: Store, gate: Gate, library: Library) -> None:
        self._store, self._gate, self._library = store, gate, library

    def at_once(self, situation: Situation) -> Saying | None:
        """What `answer` would say, if the index alone can tell: nothing has to be read or noted for it."""
        shelf = self._library.ready(situation)
        if not shelf or situation.channel is not Channel.CHAT or situation.small_talk:
            return None
        if shelf.chosen(situation.text, situation.words.language):
            return None
        judgement = _judge(situation, shelf)
        if isinstance(judgement.sure, Answer):
            return Saying(judgement.sure.text)
        return None if judgement.sure or situation.procedures else _unsure(situation, judgement)

    async def answer(self, situation: Situation) -> list[Saying]:
        sayings = await self._answer(situation)
        await trace.note_sayings(self._store, situation, sayings)
        return sayings

    async def _answer(self, situation: Situation) -> list[Saying]:
        try:
            if submission := situation.turn.message.submission:
                return await self._take_form(situation, submission["action"], submission["payload"])
            return await self._answer_text(situation)
        except Refusal as refusal:
            await trace.note(self._store, situation, Move.REFUSED, result=refusal.say(situation.words))
            return [_plain(refusal.say(situation.words))]

    async def _take_form(self, situation: Situation, name: str, payload: Payload) -> list[Saying]:
        if not (procedure := situation.procedures.get(name)):
            return [await self._look_up(situation, name, payload)]
        values = validate(needs.offered_params(procedure, {}), payload)
        await self._gate.open_procedure(situation, Opening(name, values))
        return []

    async def _answer_text(self, situation: Situation) -> list[Saying]:
        shelf = await self._library.shelf(situation)
        if chosen := shelf.chosen(situation.text, situation.words.language):
            return await self._take_up(situation, chosen, await self._store.read(_asked_before, situation))
        if talk := situation.small_talk:
            return [] if talk is SmallTalk.PERSON else [_chat(situation, talk)]
        judgement = _judge(situation, shelf)
        if judgement.sure:
            return await self._take_up(situation, judgement.sure, situation.text)
        return [] if await self._prefills_open_form(situation) else [_unsure(situation, judgement)]

    async def _prefills_open_form(self, situation: Situation) -> bool:
        """People often type what a procedure's form asks for."""
        if not situation.procedures:
            return False
        form = await self._store.read(standing.asked, situation.agent, situation.turn.conversation.id)
        if not form or form[0] not in situation.procedures:
            return False
        if (typed := await self._prefill(situation, form[1], situation.text)).values or typed.unclear:
            await self._gate.open_procedure(situation, Opening(form[0], suggested=typed))
        return bool(typed.values or typed.unclear)

    async def _take_up(self, situation: Situation, subject: Subject, text: str) -> list[Saying]:
        if isinstance(subject, Answer):
            await trace.note(self._store, situation, Move.ANSWER, subject.questions[0])
            return [Saying(subject.text)]
        if procedure := situation.procedures.get(subject):
            opening = Opening(subject, suggested=await self._prefill(situation, procedure.params, text))
            await self._gate.open_procedure(situation, opening)
            return []
        action, words = situation.actions[subject], situation.words
        given = await self._prefill(situation, action.params, text)
        self._gate.check(situation, action)
        payload = _complete(action, given)
        if payload is not None and not action.is_filed:
            # No form or request will hold these, so only this note keeps them from the transcript.
            private = [value for name, value in payload.items() if action.params[name].sensitive]
            await self._gate.hide_credentials(situation, {"secret": private})
            return [await self._look_up(situation, subject, payload)]
        if payload is not None and situation.channel is Channel.INTAKE:
            await self._gate.file(situation, action, payload)
            return []
        form = form_for(subject, label_of(subject, situation.on_offer, words), action.params, given, words)
        return [Saying(_introduce(form, situation), form=form)]

    async def _prefill(self, situation: Situation, params: Mapping[str, Param], text: str) -> Prefilled:
        typed = prefill(params, text)
        await self._gate.hide_credentials(situation, typed.values)
        return typed

    async def _look_up(self, situation: Situation, name: str, given: Payload) -> Saying:
        action, words = situation.offered.get(name), situation.words
        if not action or action.is_filed:
            raise NoSuchAction
        payload = validate(action.params, given)
        if action.link:
            return await self._gate.link(situation, action, payload)
        run = self._gate.run_in_page if action.browser else self._gate.read
        result = await run(situation, action, payload)
        await trace.note(self._store, situation, Move.READ, name, payload, result)
        asker, labels = situation.asker, Labels.of(action)
        context = {"result": result, "visitor": asker.visitor, "contact": asker.contact}
        if text := labels.answer_for(payload, context | {"conversation": {"id": asker.conversation}}, words):
            return Saying(text, labels.answer_for(payload, context, words, markup.literal))
        if action.browser and result is None:
            return Saying(words.gettext("Done."))
        return _plain(_spell_out(mask(result), words))


def _judge(situation: Situation, shelf: Shelf) -> Judgement[Subject]:
    text = without_greeting(situation.text, situation.agent.languages)
    return shelf.index.judge(text, situation.words.language)


def _unsure(situation: Situation, judgement: Judgement[Subject]) -> Saying:
    words = situation.words
    if choices := [*dict.fromkeys(label_of(near, situation.on_offer, words) for near in judgement.nearest)]:
        sentence = words.gettext("I am not sure that I understood. Did you mean one of these?")
        return Saying(sentence, choices=choices, is_unanswered=True)
    sentence = words.gettext("Sorry, I do not have an answer to that.")
    return Saying(sentence, choices=person_button(situation), is_unanswered=True)


def _plain(text: str) -> Saying:
    return Saying(text, markup.literal(text))


def _chat(situation: Situation, talk: SmallTalk) -> Saying:
    words = situation.words
    if talk is SmallTalk.THANKS:
        return Saying(words.gettext("You are welcome! Is there anything else I can do for you?"))
    if talk is SmallTalk.GOODBYE:
        return Saying(words.gettext("Goodbye! Come back whenever you need anything."))
    choices = [label_of(name, situation.on_offer, words) for name in situation.on_offer][:3]
    return Saying(words.gettext("Hello! How can I help you?"), choices=choices)


def _asked_before(tx: Tx, situation: Situation) -> str:
    """The message that a chosen button answers, which may hold the data."""
    match log.before(tx, situation.turn.conversation.id, situation.turn.message.seq, 2):
        case [asked, offer] if asked.role is Role.VISITOR and situation.text in (offer.extras or {}).get(
            "choices", ()
        ):
            return asked.text
    return ""


def _complete(action: NamedAction, given: Prefilled) -> Payload | None:
    try:
        return None if given.unclear else validate(action.params, given.values)
    except Invalid:
        return None


def _introduce(form: dict[str, Json], situation: Situation) -> str:
    words = situation.words
    missing = [field["label"] for field in form["fields"] if field["required"] and field["value"] is None]
    if situation.channel is Channel.INTAKE and missing:
        return words.gettext(
            "For “{action}”, this is still needed: {fields}.",
            action=form["title"],
            fields=words.list(missing),
        )
    if missing:
        return words.gettext("I can help with that. Please fill in this form.")
    return words.gettext("I can help with that. Please check this form and send it.")


def _spell_out(result: Json, words: Words) -> str:
    """A result whose action has no `answer`."""
    if not isinstance(result, dict) or not result:
        return show_value(result or None, words)
    pairs = ((as_label(name), show_value(value, words)) for name, value in result.items())
    return "\n".join(words.gettext("{label}: {value}", label=label, value=value) for label, value in pairs)
