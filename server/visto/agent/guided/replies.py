"""The guided agent's own sentences."""

from collections.abc import Sequence

from babel import Locale

from visto.actions.labels import show_value
from visto.agent.small_talk import SmallTalk
from visto.agent.turn import AgentReply, TurnContext
from visto.chat import markup
from visto.i18n import Words
from visto.i18n.spelling import as_label
from visto.knowledge.answers import Answer
from visto.knowledge.index import KnowledgeIndex, Subject, label_of, main_topics
from visto.knowledge.matching import Match, base_language
from visto.protocol import Channel, Json


def person_button(context: TurnContext) -> list[str]:
    is_possible = context.channel in (Channel.CHAT, Channel.PLAYGROUND) and not context.waits_for_person
    return [context.words.gettext("Talk to a person")] if is_possible else []


def plain(text: str) -> AgentReply:
    return AgentReply(text, markup.literal(text))


def written(answer: Answer, question: str, words: Words, *, is_foreign: bool = False) -> AgentReply:
    """It names the question that it answers, so that a mix-up shows.

    `is_foreign` is about the message's language, which a short one does not give to the conversation.
    """
    text = answer.text
    if is_foreign and answer.language and base_language(answer.language) != base_language(words.language):
        name = Locale.parse(base_language(answer.language)).get_language_name(words.locale)
        note = words.gettext("I have this answer only in {language}:", language=name)
        text = f"{note}\n\n{text}"
    return AgentReply(text, source=answer.source(question))


def buttons(context: TurnContext, subjects: Sequence[Match[Subject] | str]) -> list[str]:
    """An answer's button has the heading that was nearest."""
    labels = (
        one.example
        if isinstance(one, Match) and isinstance(one.subject, Answer)
        else label_of(one.subject if isinstance(one, Match) else one, context.on_offer, context.words)
        for one in subjects
    )
    return [*dict.fromkeys(labels)]


def unsure(context: TurnContext, nearest: Sequence[Match[Subject] | str]) -> AgentReply:
    words = context.words
    if choices := buttons(context, nearest)[:3]:
        sentence = words.gettext("I am not sure that I understood. Did you mean one of these?")
        return AgentReply(sentence, choices=[*choices, *person_button(context)], is_unanswered=True)
    if context.waits_for_person:
        sentence = words.gettext("I do not have an answer to that, but the team will read it too.")
    else:
        sentence = words.gettext("Sorry, I do not have an answer to that.")
    return AgentReply(sentence, choices=person_button(context), is_unanswered=True)


def unsure_of_the_rest(context: TurnContext, nearest: Sequence[Match[Subject]]) -> AgentReply:
    sentence = context.words.gettext("I am not sure about your other question.")
    return AgentReply(
        sentence, choices=buttons(context, nearest) or person_button(context), is_unanswered=True
    )


def chat(context: TurnContext, knowledge: KnowledgeIndex, talk: SmallTalk) -> AgentReply:
    words = context.words
    if talk is SmallTalk.THANKS:
        return AgentReply(words.gettext("You are welcome! Is there anything else I can do for you?"))
    if talk is SmallTalk.GOODBYE:
        return AgentReply(words.gettext("Goodbye! Come back whenever you need anything."))
    topics = main_topics(context.on_offer, knowledge.answers, words)
    return AgentReply(words.gettext("Hello! How can I help you?"), choices=topics)


def help_with(context: TurnContext, knowledge: KnowledgeIndex) -> AgentReply:
    topics = main_topics(context.on_offer, knowledge.answers, context.words)
    sentence = context.words.gettext("I am an automatic assistant. Tell me what you need, or choose a topic.")
    return AgentReply(sentence, choices=[*topics, *person_button(context)])


def noted(context: TurnContext) -> AgentReply:
    return AgentReply(context.words.gettext("All right. Tell me if you need anything else."))


def no_request(context: TurnContext, actions: Sequence[str]) -> AgentReply:
    sentence = context.words.gettext("I see no such request in this conversation.")
    return AgentReply(sentence, choices=[*buttons(context, actions), *person_button(context)])


def spell_out(result: Json, words: Words) -> str:
    """Word a result whose action has no `answer`."""
    if not isinstance(result, dict) or not result:
        return show_value(result or None, words)
    pairs = ((as_label(name), show_value(value, words)) for name, value in result.items())
    return "\n".join(words.gettext("{label}: {value}", label=label, value=value) for label, value in pairs)
