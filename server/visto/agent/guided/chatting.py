"""Replies to what asks for no answer and no action: small talk, a request's state, or the unknown."""

from visto.agent.guided import phrases as moves
from visto.agent.guided import replies
from visto.agent.guided.naming import names_in
from visto.agent.guided.own_requests import AboutRequests, about_requests
from visto.agent.guided.reading import Reading
from visto.agent.guided.subjects import Found, Wanted
from visto.agent.guided.taking_up import asked_before, take_action, take_up, worth_offering
from visto.agent.guided.typed_values import typed_values
from visto.agent.small_talk import SmallTalk
from visto.agent.turn import AgentReply
from visto.i18n import phrases as lists
from visto.protocol import State


async def small_talk(reading: Reading) -> bool:
    context, said, words = reading.context, reading.said, reading.context.words
    is_yes = said.has((moves.YES, moves.SENDING)) and said.is_only(moves.YES, moves.SENDING, moves.OKAY)
    is_calling = said.is_just(moves.ANYONE_THERE, moves.ENQUIRING, lists.PEOPLE)
    if context.waits_for_person and (
        is_calling or context.small_talk is SmallTalk.GREETING or not said.words
    ):
        reading.act.say(AgentReply(context.still_waiting))
    elif context.asks_for_person:
        pass  # The hand-over has answered it.
    elif context.small_talk not in (None, SmallTalk.PERSON) or is_calling:
        reading.act.say(replies.chat(context, reading.knowledge, context.small_talk or SmallTalk.GREETING))
    elif said.is_just(moves.WAITING, moves.NO, moves.CORRECTING) and not said.is_question:
        reading.act.say(AgentReply(words.gettext("Take your time.")))
    elif not (said.words or "?" in said.text):
        reading.act.say(replies.noted(context))
    elif said.is_just(moves.HELP) or (
        said.is_question and said.is_only(moves.CORRECTING) and len(said.words) < 3
    ):
        reading.act.say(replies.help_with(context, reading.knowledge))
    elif is_yes and not said.is_question and (offer := reading.buttons):
        await _accept(reading, offer)
    elif said.has((moves.YES, moves.OKAY, moves.NO)) and said.is_only(moves.YES, moves.OKAY, moves.NO):
        reading.act.say(replies.noted(context))
    else:
        return False
    return True


async def _accept(reading: Reading, offer: list[str]) -> None:
    """A yes to buttons takes the one that there is."""
    context, language = reading.context, reading.said.language
    labels = [label for label in offer if label not in replies.person_button(context)]
    subject = reading.knowledge.chosen(labels[0], language) if len(labels) == 1 else None
    if not labels:
        await reading.act.gate.call_team(context)
    elif isinstance(subject, str):
        await take_action(reading, subject, asked_before(reading, labels[0]))
    elif len(labels) == 1 and (answer := reading.knowledge.spelling.verbatim(labels[0], language)):
        await take_up(reading, Found([Wanted(answer.matches[0], reading.said)]))
    else:
        reading.act.say(AgentReply(context.words.gettext("Which of these do you mean?"), choices=offer))


async def tell_of(reading: Reading, about: AboutRequests) -> None:
    if not about.requests:
        return reading.act.say(replies.no_request(reading.context, []))
    for request in about.requests:
        if about.wants_back and len(about.requests) == 1:
            await reading.act.gate.withdraw(reading.context, request.id)
        else:
            await reading.act.gate.report(reading.context, request.id, offer_withdrawal=about.wants_back)
    if reading.said.parts[1:]:
        found = await reading.subjects.find(reading.said)
        told = {reading.subject_of(one) for one in about.requests}
        rest = [one for one in found.wanted if not about_requests(reading.context, reading.focus, one.said)]
        is_asked = [one for one in rest if one.subject not in told and (one.said.is_question or one.is_named)]
        await take_up(reading, Found([one for one in is_asked if one.said.text != reading.said.text]))
    return None


async def fall_back(reading: Reading, found: Found) -> None:
    context, said, act = reading.context, reading.said, reading.act
    pending = [one for one in reading.focus.requests if one.state is State.PENDING]
    named = [one for one in reading.focus.requests if names_in(one.title, said.languages).occur_in(said)]
    read = reading.subjects.read_for(said)
    if (
        read
        and isinstance(read.subject, str)
        and typed_values(act.params_of(read.subject), {}, said).is_only_data
    ):
        await take_action(reading, read.subject, said.text)
    elif named and not said.has_in_own_language(moves.ENQUIRING):
        await act.gate.report(context, named[0].id)
    elif found.asked_about and not named and said.has(moves.ASKING_AFTER):
        act.say(replies.no_request(context, worth_offering(reading, found.asked_about)))
    elif pending and said.has(moves.GIVING_UP):
        await tell_of(reading, AboutRequests(pending[::-1], wants_back=True))
    elif found.negated and said.has(moves.ASKING_AFTER):
        act.say(replies.no_request(context, worth_offering(reading, found.negated)))
    elif found.negated and not (said.is_question and found.nearest):
        act.say(AgentReply(context.words.gettext("All right, I will not do that. Is there anything else?")))
    elif said.has(moves.WAITING) and not said.is_question:
        act.say(AgentReply(context.words.gettext("Take your time.")))
    elif said.has(lists.THANKS) and not (said.is_question or found.likely or said.has(moves.WISHING)):
        act.say(replies.chat(context, reading.knowledge, SmallTalk.THANKS))
    elif said.has(moves.GIVING_UP) and not said.is_question:
        act.say(replies.noted(context))
    else:
        for_amount = worth_offering(reading, reading.subjects.writes_for_amount(said))
        asked_about = worth_offering(reading, found.asked_about)
        act.say(replies.unsure(context, [*found.nearest[:1], *for_amount, *found.nearest, *asked_about]))
