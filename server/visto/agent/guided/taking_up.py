"""Gives the answers and starts the actions that a message asks for."""

from dataclasses import replace

from visto.actions import Refusal
from visto.agent.guided import phrases as moves
from visto.agent.guided import replies
from visto.agent.guided.reading import Reading
from visto.agent.guided.subjects import Found, Wanted
from visto.agent.guided.unmarked import prefill_request
from visto.agent.prefill import Prefilled
from visto.agent.small_talk import SmallTalk
from visto.agent.turn import AgentReply
from visto.chat import trace
from visto.chat.trace import Move
from visto.knowledge.answers import Answer
from visto.protocol import FINAL, Payload, Role

_LONGEST_FOLLOW_UP = 5


async def take_up(reading: Reading, found: Found) -> None:
    """Answers come first, since a conversation has room for one form."""
    context, act = reading.context, reading.act
    names = {one.subject: one.said.text for one in found.wanted if isinstance(one.subject, str)}
    for one in found.wanted:
        if isinstance(one.subject, Answer):
            trace.note(Move.ANSWER, one.subject.questions[0])
            offer = [] if names else replies.buttons(context, worth_offering(reading, found.asked_about))
            offer += replies.person_button(context) if context.small_talk is SmallTalk.PERSON else []
            reply = replies.written(
                one.subject, one.match.example, context.words, is_foreign=one.match.is_foreign
            )
            act.say(replace(reply, choices=offer))
    # Data may stand in any part of the message, unless two parts each have their own.
    texts = {
        name: own if names.keys() - {name} and act.has_data(name, own) else context.text
        for name, own in names.items()
    }
    at_once = [
        name for name in names if not reading.subjects.is_write(name) and act.is_complete(name, texts[name])
    ]
    with_form = sorted(
        names.keys() - {*at_once},
        key=lambda name: (not reading.subjects.is_write(name), [*names].index(name)),
    )
    for name in at_once:
        try:
            await take_action(reading, name, texts[name])
        except Refusal as refusal:
            await act.refuse(refusal)
    if found.unanswered is not None and not with_form[1:]:
        act.say(replies.unsure_of_the_rest(context, found.unanswered))
    if later := replies.buttons(context, with_form[1:]):
        sentence = context.words.gettext("One thing at a time. After this form, I can go on with:")
        act.say(AgentReply(sentence, choices=later))
    for name in with_form[:1]:
        await take_action(reading, name, texts[name])


async def take_action(reading: Reading, name: str, text: str) -> None:
    params = reading.act.params_of(name)
    typed = prefill_request(params, text)
    values = typed.values
    waiting = reading.focus.unconfirmed
    if waiting and reading.subject_of(waiting) == name and values.items() <= waiting.payload.items():
        await reading.act.post_replies()
        return await reading.act.gate.report(reading.context, waiting.id)
    values = {
        key: value for key, value in _carried_to(reading, name).items() if key not in typed.unclear
    } | values
    is_open = bool(reading.focus.form and reading.focus.form.action == name)
    return await reading.act.take_up(name, Prefilled(values, typed.unclear), closes_form=is_open)


async def follow_up(reading: Reading, found: Found) -> list[Wanted]:
    """Read "and to Portugal?" together with the question that was last answered."""
    said = reading.said
    sources = [(one.extras or {}).get("source", {}) for one in reading.focus.last_replies]
    questions = [source["title"] for source in sources if source] or reading.buttons[:1]
    is_short = len(said.words) <= _LONGEST_FOLLOW_UP and said.opens_with(moves.FOLLOWING_UP)
    if not (questions and is_short) or said.kinds or reading.subjects.read_for(said):
        return []
    if found.likely and isinstance(found.likely.subject, Answer):
        return [Wanted(found.likely, said)]
    joined = await reading.knowledge.judge(f"{questions[-1]} {said.text}", said.language)
    is_elsewhere = found.nearest and joined.sure not in [one.subject for one in found.nearest]
    return [Wanted(joined.matches[0], said)] if isinstance(joined.sure, Answer) and not is_elsewhere else []


def asked_before(reading: Reading, label: str) -> str:
    """The visitor's message before they chose a button, which may hold the data."""
    asked = [one.text for one in reading.focus.messages if one.role is Role.VISITOR]
    return asked[-1] if asked and label in reading.buttons else ""


def worth_offering(reading: Reading, names: list[str]) -> list[str]:
    busy = {reading.subject_of(one) for one in reading.focus.requests if one.state not in FINAL}
    return [] if reading.open_subject else [name for name in names if name not in busy]


def _carried_to(reading: Reading, name: str) -> Payload:
    """What the talk has just been about, for the fields of the same name in a write's form."""
    last, params = reading.focus.last_action, reading.act.params_of(name)
    if reading.form and reading.form.action == name:
        return {key: value for key, value in reading.form.values.items() if value is not None}
    if not last or last[0] == name or not reading.subjects.is_write(name) or reading.said.has(moves.ANOTHER):
        return {}
    theirs = reading.act.params_of(last[0]) if last[0] in reading.context.on_offer else {}
    alike = (key for key in last[1].keys() & params.keys() & theirs.keys() if params[key].pattern)
    return {key: last[1][key] for key in alike if params[key].pattern == theirs[key].pattern}
