"""The agent that needs no model: written answers, buttons, and forms that the visitor submits."""

from collections.abc import Mapping

from visto.actions import Invalid, Labels, NamedAction, Refusal, validate
from visto.actions.labels import show_value
from visto.actions.refusals import NoSuchAction
from visto.agent import turn
from visto.agent.forms import form_for
from visto.agent.gate import Gate
from visto.agent.prefill import Prefilled, prefill
from visto.agent.procedures import Opening, needs, status
from visto.agent.small_talk import SmallTalk, without_greeting
from visto.agent.turn import AgentReply, TurnContext
from visto.chat import log, markup
from visto.chat.playground import Move
from visto.config import Param
from visto.db import Store, Tx
from visto.i18n import Words
from visto.i18n.spelling import as_label
from visto.knowledge.files import Answer
from visto.knowledge.index import KnowledgeIndex, KnowledgeIndexes, Subject, label_of
from visto.knowledge.matching import Judgement
from visto.masking import mask
from visto.protocol import Channel, Json, Payload, Role


def person_button(context: TurnContext) -> list[str]:
    is_possible = context.channel in (Channel.CHAT, Channel.PLAYGROUND)
    return [context.words.gettext("Talk to a person")] if is_possible else []


class GuidedAgent:
    def __init__(self, store: Store, gate: Gate, indexes: KnowledgeIndexes) -> None:
        self._store, self._gate, self._indexes = store, gate, indexes

    async def answer(self, context: TurnContext) -> list[AgentReply]:
        replies = await self._answer(context)
        await turn.note_replies(self._store, context, replies)
        return replies

    async def _answer(self, context: TurnContext) -> list[AgentReply]:
        try:
            if submission := context.turn.message.submission:
                return await self._take_form(context, submission["action"], submission["payload"])
            return await self._answer_text(context)
        except Refusal as refusal:
            await turn.note(self._store, context, Move.REFUSED, result=refusal.say(context.words))
            return [_plain(refusal.say(context.words))]

    async def _take_form(self, context: TurnContext, name: str, payload: Payload) -> list[AgentReply]:
        if not (procedure := context.procedures.get(name)):
            return [await self._look_up(context, name, payload)]
        values = validate(needs.offered_params(procedure, {}), payload)
        await self._gate.open_procedure(context, Opening(name, values))
        return []

    async def _answer_text(self, context: TurnContext) -> list[AgentReply]:
        knowledge = await self._indexes.of(context.turn.conversation.agent, context.actions)
        if chosen := knowledge.chosen(context.text, context.words.language):
            asked = "" if isinstance(chosen, Answer) else await self._store.read(_asked_before, context)
            return await self._take_up(context, chosen, asked)
        if talk := context.small_talk:
            return [] if talk is SmallTalk.PERSON else [_chat(context, talk)]
        judgement = _judge(context, knowledge)
        if judgement.sure:
            return await self._take_up(context, judgement.sure, context.text)
        return [] if await self._prefills_open_form(context) else [_unsure(context, judgement)]

    async def _prefills_open_form(self, context: TurnContext) -> bool:
        """People often type what a procedure's form asks for."""
        if not context.procedures:
            return False
        form = await self._store.read(status.asked, context.agent, context.turn.conversation.id)
        if not form or form[0] not in context.procedures:
            return False
        if (typed := await self._prefill(context, form[1], context.text)).values or typed.unclear:
            await self._gate.open_procedure(context, Opening(form[0], suggested=typed))
        return bool(typed.values or typed.unclear)

    async def _take_up(self, context: TurnContext, subject: Subject, text: str) -> list[AgentReply]:
        if isinstance(subject, Answer):
            await turn.note(self._store, context, Move.ANSWER, subject.questions[0])
            return [AgentReply(subject.text, source={"title": subject.questions[0]})]
        if procedure := context.procedures.get(subject):
            opening = Opening(subject, suggested=await self._prefill(context, procedure.params, text))
            await self._gate.open_procedure(context, opening)
            return []
        action, words = context.actions[subject], context.words
        given = await self._prefill(context, action.params, text)
        self._gate.check(context, action)
        payload = _complete(action, given)
        if payload is not None and not action.is_filed:
            # No form or request will store these values, so record them here to hide them in the transcript.
            private = [value for name, value in payload.items() if action.params[name].sensitive]
            await self._gate.hide_credentials(context, {"secret": private})
            return [await self._look_up(context, subject, payload)]
        if payload is not None and context.channel is Channel.INTAKE:
            await self._gate.file(context, action, payload)
            return []
        form = form_for(subject, action.title or as_label(subject), action.params, given, words)
        return [AgentReply(_introduce(form, context), form=form)]

    async def _prefill(self, context: TurnContext, params: Mapping[str, Param], text: str) -> Prefilled:
        typed = prefill(params, text)
        await self._gate.hide_credentials(context, typed.values)
        return typed

    async def _look_up(self, context: TurnContext, name: str, given: Payload) -> AgentReply:
        action, words = context.offered.get(name), context.words
        if not action or action.is_filed:
            raise NoSuchAction
        payload = validate(action.params, given)
        if action.link:
            return await self._gate.link(context, action, payload)
        run = self._gate.run_in_page if action.browser else self._gate.read
        result = await run(context, action, payload)
        await turn.note(self._store, context, Move.READ, name, payload, result)
        asker, labels = context.asker, Labels.of(action)
        document = {"result": result, "visitor": asker.visitor, "contact": asker.contact}
        if text := labels.answer_for(payload, document | {"conversation": {"id": asker.conversation}}, words):
            return AgentReply(text, labels.answer_for(payload, document, words, markup.literal))
        if action.browser and result is None:
            return AgentReply(words.gettext("Done."))
        return _plain(_spell_out(mask(result), words))


def _judge(context: TurnContext, knowledge: KnowledgeIndex) -> Judgement[Subject]:
    text = without_greeting(context.text, context.agent.languages)
    return knowledge.index.judge(text, context.words.language)


def _unsure(context: TurnContext, judgement: Judgement[Subject]) -> AgentReply:
    words = context.words
    if choices := [*dict.fromkeys(label_of(near, context.on_offer, words) for near in judgement.nearest)]:
        sentence = words.gettext("I am not sure that I understood. Did you mean one of these?")
        return AgentReply(sentence, choices=choices, is_unanswered=True)
    sentence = words.gettext("Sorry, I do not have an answer to that.")
    return AgentReply(sentence, choices=person_button(context), is_unanswered=True)


def _plain(text: str) -> AgentReply:
    return AgentReply(text, markup.literal(text))


def _chat(context: TurnContext, talk: SmallTalk) -> AgentReply:
    words = context.words
    if talk is SmallTalk.THANKS:
        return AgentReply(words.gettext("You are welcome! Is there anything else I can do for you?"))
    if talk is SmallTalk.GOODBYE:
        return AgentReply(words.gettext("Goodbye! Come back whenever you need anything."))
    choices = [label_of(name, context.on_offer, words) for name in context.on_offer][:3]
    return AgentReply(words.gettext("Hello! How can I help you?"), choices=choices)


def _asked_before(tx: Tx, context: TurnContext) -> str:
    """The visitor's message before they chose a button, which may hold the data."""
    match log.before(tx, context.turn.conversation.id, context.turn.message.seq, 2):
        case [asked, offer] if asked.role is Role.VISITOR and context.text in (offer.extras or {}).get(
            "choices", ()
        ):
            return asked.text
    return ""


def _complete(action: NamedAction, given: Prefilled) -> Payload | None:
    try:
        return None if given.unclear else validate(action.params, given.values)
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


def _spell_out(result: Json, words: Words) -> str:
    """Word a result whose action has no `answer`."""
    if not isinstance(result, dict) or not result:
        return show_value(result or None, words)
    pairs = ((as_label(name), show_value(value, words)) for name, value in result.items())
    return "\n".join(words.gettext("{label}: {value}", label=label, value=value) for label, value in pairs)
