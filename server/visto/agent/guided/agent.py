"""Reads a message against the conversation's focus first, and only then as a new subject."""

from dataclasses import replace

from visto.actions import Refusal
from visto.agent import focus as focusing
from visto.agent import turn
from visto.agent.attachments import files_of
from visto.agent.focus import Focus
from visto.agent.gate import Gate
from visto.agent.guided import about_files, replies
from visto.agent.guided.acting import Acting
from visto.agent.guided.chatting import fall_back, small_talk, tell_of
from visto.agent.guided.filling import data_alone
from visto.agent.guided.in_focus import longer_reply
from visto.agent.guided.own_requests import about_requests
from visto.agent.guided.reading import Reading
from visto.agent.guided.subjects import Found
from visto.agent.guided.taking_up import asked_before, follow_up, take_action, take_up
from visto.agent.guided.yes_and_no import short_reply
from visto.agent.prefill import Prefilled
from visto.agent.small_talk import SmallTalk
from visto.agent.turn import AgentReply, TurnContext
from visto.chat import trace
from visto.chat.trace import Move
from visto.db import Store
from visto.knowledge.answers import Answer
from visto.knowledge.index import KnowledgeIndex
from visto.knowledge.indexes import KnowledgeIndexes
from visto.protocol import Role


class GuidedAgent:
    def __init__(self, store: Store, gate: Gate, indexes: KnowledgeIndexes) -> None:
        self._store, self._gate, self._indexes = store, gate, indexes

    async def answer(self, context: TurnContext) -> list[AgentReply]:
        act = Acting(self._store, self._gate, context)
        try:
            if submission := context.turn.message.submission:
                await act.take_form(submission["action"], submission["payload"])
            elif draft := context.turn.draft:
                await act.take_draft(draft["action"], Prefilled(draft["payload"], draft.get("unclear", [])))
            elif files_of(context.turn.message):
                await self._answer_files(context, act)
            else:
                await self._answer_text(context, act)
        except Refusal as refusal:
            await act.refuse(refusal)
        turn.note_replies(act.replies)
        return act.replies

    async def _answer_files(self, context: TurnContext, act: Acting) -> None:
        has_words = any(map(str.isalnum, context.text))
        if has_words:
            await self._answer_text(context, act)
        is_a_caption = "?" not in context.text and [one.is_unanswered for one in act.replies] == [True]
        if is_a_caption or not has_words:
            act.replies = [await self._store.read(about_files.received, context)]

    async def _answer_text(self, context: TurnContext, act: Acting) -> None:
        knowledge = await self._indexes.of(context.turn.conversation.agent, context.actions)
        message, language = context.turn.message, context.words.language
        chosen, verbatim = knowledge.chosen(context.text, language), None
        if not isinstance(chosen, str) and (verbatim := knowledge.spelling.verbatim(context.text, language)):
            chosen = chosen or verbatim.sure
        if isinstance(chosen, Answer) and chosen.is_passage and message.seq > 1:
            chosen = await _passage_asked_for(
                knowledge, chosen, await self._store.read(focusing.read, message)
            )
        if isinstance(chosen, Answer):
            trace.note(Move.ANSWER, chosen.questions[0])
            question = verbatim.matches[0].example if verbatim and verbatim.sure else chosen.title
            person = replies.person_button(context) if context.small_talk is SmallTalk.PERSON else []
            return act.say(replace(replies.written(chosen, question, context.words), choices=person))
        focus = await self._store.read(focusing.read, message) if message.seq > 1 else Focus()
        return await _answer(Reading(context, knowledge, focus, act))


async def _passage_asked_for(knowledge: KnowledgeIndex, first: Answer, focus: Focus) -> Answer:
    """A button names an article. The question before it says which of its passages is wanted."""
    for asked in [one for one in focus.messages if one.role is Role.VISITOR][-1:]:
        for match in (await knowledge.judge(asked.text, asked.language)).matches:
            if isinstance(match.subject, Answer) and match.subject.title == first.title:
                return match.subject
    return first


async def _answer(reading: Reading) -> None:
    context, said = reading.context, reading.said
    await reading.act.look_up_choices(reading.focus.form)
    if isinstance(name := reading.knowledge.chosen(context.text, said.language), str):
        trace.note(Move.MATCH, name, result={"outcome": "taken", "example": context.text})
        return await take_action(reading, name, asked_before(reading, context.text))
    if await short_reply(reading) or await small_talk(reading) or await data_alone(reading):
        return trace.note(Move.MATCH, result={"outcome": "chat", "example": ""})
    about = about_requests(context, reading.focus, said)
    is_verbatim = reading.knowledge.spelling.verbatim(said.text, said.language)
    if about and (about.requests or not (is_verbatim or reading.open_subject)):
        return await tell_of(reading, about)
    found = await reading.subjects.find(said)
    if await longer_reply(reading, found):
        return None
    found.wanted = found.wanted or await follow_up(reading, found)
    _note_matches(found)
    return await (take_up(reading, found) if found.wanted else fall_back(reading, found))


def _note_matches(found: Found) -> None:
    for match in [one.match for one in found.wanted] or found.nearest:
        name = match.subject.title if isinstance(match.subject, Answer) else match.subject
        trace.note(
            Move.MATCH,
            name,
            result={"outcome": "taken" if found.wanted else "near", "example": match.example},
        )
