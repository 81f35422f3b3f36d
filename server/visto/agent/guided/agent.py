"""Reads a message against the conversation's focus first, and only then as a new subject."""

from dataclasses import replace

from visto.actions import Refusal
from visto.agent import focus as focusing
from visto.agent import turn
from visto.agent.attachments import files_of
from visto.agent.focus import Focus
from visto.agent.gate import Gate
from visto.agent.guided import about_files, replies
from visto.agent.guided import phrases as moves
from visto.agent.guided.acting import Acting
from visto.agent.guided.in_focus import InFocus
from visto.agent.guided.naming import names_in
from visto.agent.guided.own_requests import AboutRequests, about_requests
from visto.agent.guided.said import Said
from visto.agent.guided.subjects import Found, Subjects, Wanted
from visto.agent.guided.typed_values import prefill_request, typed_values
from visto.agent.prefill import Prefilled
from visto.agent.small_talk import SmallTalk, without_greeting
from visto.agent.turn import AgentReply, TurnContext
from visto.chat import hand_over
from visto.chat.playground import Move
from visto.db import Store
from visto.i18n import phrases as lists
from visto.knowledge.answers import Answer
from visto.knowledge.index import KnowledgeIndex
from visto.knowledge.indexes import KnowledgeIndexes
from visto.protocol import FINAL, Role, State

READ_CHARS = 1000
"""Moves are looked for in this much of a message. Its data is taken from all of it."""
_LONGEST_FOLLOW_UP = 5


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
        await turn.note_replies(self._store, context, act.replies)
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
            await act.note(Move.ANSWER, chosen.questions[0])
            question = verbatim.matches[0].example if verbatim and verbatim.sure else chosen.title
            person = replies.person_button(context) if context.small_talk is SmallTalk.PERSON else []
            return act.say(replace(replies.written(chosen, question, context.words), choices=person))
        focus = await self._store.read(focusing.read, message) if message.seq > 1 else Focus()
        return await _Turn(context, knowledge, focus, act).answer()


async def _passage_asked_for(knowledge: KnowledgeIndex, first: Answer, focus: Focus) -> Answer:
    """A button names an article. The question before it says which of its passages is wanted."""
    for asked in [one for one in focus.messages if one.role is Role.VISITOR][-1:]:
        for match in (await knowledge.judge(asked.text, asked.language)).matches:
            if isinstance(match.subject, Answer) and match.subject.title == first.title:
                return match.subject
    return first


class _Turn:
    def __init__(self, context: TurnContext, knowledge: KnowledgeIndex, focus: Focus, act: Acting) -> None:
        self._context, self._knowledge, self._focus, self._act = context, knowledge, focus, act
        languages = tuple(context.agent.languages)
        text = without_greeting(context.text[:READ_CHARS], languages, context.own_name)
        self._said = Said(text, context.words.language, languages)
        self._subjects = Subjects(context, knowledge, languages)
        self._in_focus = InFocus(context, focus, self._said, self._subjects, act)

    async def answer(self) -> None:
        context, said, in_focus = self._context, self._said, self._in_focus
        await self._act.look_up_choices(self._focus.form)
        if isinstance(name := self._knowledge.chosen(context.text, said.language), str):
            return await self._take_action(name, self._asked_before(context.text))
        if await in_focus.short_reply() or await self._small_talk() or await in_focus.data_alone():
            return None
        about = about_requests(context, self._focus, said)
        is_verbatim = self._knowledge.spelling.verbatim(said.text, said.language)
        if about and (about.requests or not (is_verbatim or in_focus.open_subject)):
            return await self._tell_of(about)
        found = await self._subjects.find(said)
        if await in_focus.reply(found):
            return None
        found.wanted = found.wanted or await self._follow_up(found)
        return await (self._take_up(found) if found.wanted else self._fall_back(found))

    async def _small_talk(self) -> bool:
        context, said, words = self._context, self._said, self._context.words
        is_yes = said.has((moves.YES, moves.SENDING)) and said.is_only(moves.YES, moves.SENDING, moves.OKAY)
        is_calling = said.is_just(moves.ANYONE_THERE, moves.ENQUIRING, lists.PEOPLE)
        if context.waits_for_person and (
            is_calling or context.small_talk is SmallTalk.GREETING or not said.words
        ):
            self._act.say(AgentReply(hand_over.still_waiting(words)))
        elif context.asks_for_person:
            pass  # The hand-over has answered it.
        elif context.small_talk not in (None, SmallTalk.PERSON) or is_calling:
            self._act.say(replies.chat(context, self._knowledge, context.small_talk or SmallTalk.GREETING))
        elif said.is_just(moves.WAITING, moves.NO, moves.CORRECTING) and not said.is_question:
            self._act.say(AgentReply(words.gettext("Take your time.")))
        elif not (said.words or "?" in said.text):
            self._act.say(replies.noted(context))
        elif said.is_just(moves.HELP) or (
            said.is_question and said.is_only(moves.CORRECTING) and len(said.words) < 3
        ):
            self._act.say(replies.help_with(context, self._knowledge))
        elif is_yes and not said.is_question and (offer := self._offered()):
            await self._accept(offer)
        elif said.has((moves.YES, moves.OKAY, moves.NO)) and said.is_only(moves.YES, moves.OKAY, moves.NO):
            self._act.say(replies.noted(context))
        else:
            return False
        return True

    def _offered(self) -> list[str]:
        return [
            label for one in self._focus.last_replies[-1:] for label in (one.extras or {}).get("choices", ())
        ]

    async def _accept(self, offer: list[str]) -> None:
        """A yes to buttons takes the one that there is."""
        context, language = self._context, self._said.language
        labels = [label for label in offer if label not in replies.person_button(context)]
        subject = self._knowledge.chosen(labels[0], language) if len(labels) == 1 else None
        if not labels:
            await self._act.gate.call_team(context)
        elif isinstance(subject, str):
            await self._take_action(subject, self._asked_before(labels[0]))
        elif len(labels) == 1 and (answer := self._knowledge.spelling.verbatim(labels[0], language)):
            await self._take_up(Found([Wanted(answer.matches[0], self._said)]))
        else:
            self._act.say(AgentReply(context.words.gettext("Which of these do you mean?"), choices=offer))

    def _asked_before(self, label: str) -> str:
        """The visitor's message before they chose a button, which may hold the data."""
        asked = [one.text for one in self._focus.messages if one.role is Role.VISITOR]
        return asked[-1] if asked and label in self._offered() else ""

    async def _tell_of(self, about: AboutRequests) -> None:
        if not about.requests:
            return self._act.say(replies.no_request(self._context, []))
        for request in about.requests:
            if about.wants_back and len(about.requests) == 1:
                await self._act.gate.withdraw(self._context, request.id)
            else:
                await self._act.gate.report(self._context, request.id, offer_withdrawal=about.wants_back)
        if self._said.parts[1:]:
            found = await self._subjects.find(self._said)
            told = {self._in_focus.subject_of(one) for one in about.requests}
            rest = [one for one in found.wanted if not about_requests(self._context, self._focus, one.said)]
            is_asked = [
                one for one in rest if one.subject not in told and (one.said.is_question or one.is_named)
            ]
            await self._take_up(Found([one for one in is_asked if one.said.text != self._said.text]))
        return None

    async def _follow_up(self, found: Found) -> list[Wanted]:
        """Read "and to Portugal?" together with the question that was last answered."""
        said = self._said
        sources = [(one.extras or {}).get("source", {}) for one in self._focus.last_replies]
        questions = [source["title"] for source in sources if source] or self._offered()[:1]
        is_short = len(said.words) <= _LONGEST_FOLLOW_UP and said.opens_with(moves.FOLLOWING_UP)
        if not (questions and is_short) or said.kinds or self._subjects.read_for(said):
            return []
        if found.likely and isinstance(found.likely.subject, Answer):
            return [Wanted(found.likely, said)]
        joined = await self._knowledge.judge(f"{questions[-1]} {said.text}", said.language)
        return [Wanted(joined.matches[0], said)] if isinstance(joined.sure, Answer) else []

    async def _take_up(self, found: Found) -> None:
        """Answers come first, since a conversation has room for one form."""
        context, act = self._context, self._act
        names = {one.subject: one.said.text for one in found.wanted if isinstance(one.subject, str)}
        for one in found.wanted:
            if isinstance(one.subject, Answer):
                await act.note(Move.ANSWER, one.subject.questions[0])
                offer = [] if names else replies.buttons(context, self._worth_offering(found.asked_about))
                offer += replies.person_button(context) if context.small_talk is SmallTalk.PERSON else []
                act.say(
                    replace(replies.written(one.subject, one.match.example, context.words), choices=offer)
                )
        # Data may stand in any part of the message, unless two parts each have their own.
        texts = {
            name: own if names.keys() - {name} and act.has_data(name, own) else context.text
            for name, own in names.items()
        }
        at_once = [
            name for name in names if not self._subjects.is_write(name) and act.is_complete(name, texts[name])
        ]
        with_form = sorted(
            names.keys() - {*at_once},
            key=lambda name: (not self._subjects.is_write(name), [*names].index(name)),
        )
        for name in at_once:
            try:
                await self._take_action(name, texts[name])
            except Refusal as refusal:
                await act.refuse(refusal)
        if found.unanswered is not None and not with_form[1:]:
            act.say(replies.unsure_of_the_rest(context, found.unanswered))
        if later := replies.buttons(context, with_form[1:]):
            sentence = context.words.gettext("One thing at a time. After this form, I can go on with:")
            act.say(AgentReply(sentence, choices=later))
        for name in with_form[:1]:
            await self._take_action(name, texts[name])

    def _worth_offering(self, names: list[str]) -> list[str]:
        busy = {self._in_focus.subject_of(one) for one in self._focus.requests if one.state not in FINAL}
        return [] if self._in_focus.open_subject else [name for name in names if name not in busy]

    async def _take_action(self, name: str, text: str) -> None:
        params, in_focus = self._act.params_of(name), self._in_focus
        typed = prefill_request(params, text)
        values = typed.values
        waiting = self._focus.unconfirmed
        if waiting and in_focus.subject_of(waiting) == name and values.items() <= waiting.payload.items():
            await self._act.post_replies()
            return await self._act.gate.report(self._context, waiting.id)
        values = {
            key: value for key, value in in_focus.carried_to(name).items() if key not in typed.unclear
        } | values
        is_open = bool(self._focus.form and self._focus.form.action == name)
        return await self._act.take_up(name, Prefilled(values, typed.unclear), closes_form=is_open)

    async def _fall_back(self, found: Found) -> None:
        context, said, act = self._context, self._said, self._act
        pending = [one for one in self._focus.requests if one.state is State.PENDING]
        named = [one for one in self._focus.requests if names_in(one.title, said.languages).occur_in(said)]
        read = self._subjects.read_for(said)
        if (
            read
            and isinstance(read.subject, str)
            and typed_values(act.params_of(read.subject), {}, said).is_only_data
        ):
            await self._take_action(read.subject, said.text)
        elif named and not said.has_in_own_language(moves.ENQUIRING):
            await act.gate.report(context, named[0].id)
        elif found.asked_about and not named and said.has(moves.ASKING_AFTER):
            act.say(replies.no_request(context, self._worth_offering(found.asked_about)))
        elif pending and said.has(moves.GIVING_UP):
            await self._tell_of(AboutRequests(pending[::-1], wants_back=True))
        elif found.negated and said.has(moves.ASKING_AFTER):
            act.say(replies.no_request(context, self._worth_offering(found.negated)))
        elif found.negated and not (said.is_question and found.nearest):
            act.say(
                AgentReply(context.words.gettext("All right, I will not do that. Is there anything else?"))
            )
        elif said.has(moves.WAITING) and not said.is_question:
            act.say(AgentReply(context.words.gettext("Take your time.")))
        elif said.has(lists.THANKS) and not (said.is_question or found.likely or said.has(moves.WISHING)):
            act.say(replies.chat(context, self._knowledge, SmallTalk.THANKS))
        elif said.has(moves.GIVING_UP) and not said.is_question:
            act.say(replies.noted(context))
        else:
            act.say(replies.unsure(context, [*found.nearest, *self._worth_offering(found.asked_about)]))
