"""A longer message in the middle of a form or a confirmation."""

from visto.agent.guided import phrases as moves
from visto.agent.guided.filling import fill, redo
from visto.agent.guided.reading import Reading
from visto.agent.guided.replies import person_button
from visto.agent.guided.said import Said
from visto.agent.guided.subjects import Found
from visto.agent.guided.typed_values import as_free_text
from visto.agent.guided.yes_and_no import give_up
from visto.agent.turn import AgentReply
from visto.knowledge.matching import VERBATIM


async def longer_reply(reading: Reading, found: Found) -> bool:
    """Whether it has dealt with the message. It drops from `found` what is not asked for after all."""
    said, subject = reading.said, reading.open_subject
    others = [one for one in found.wanted if one.subject != subject]
    if subject in found.negated and len(others) == len(found.wanted):
        return await give_up(reading) and not others
    if any(reading.subjects.is_write(one.subject) and one.is_named for one in others):
        return False
    is_asking = any(one.said.is_question or one.match.score == VERBATIM for one in others)
    if _says_it_lacks(reading) or (not is_asking and await _takes_values(reading)):
        return True
    is_repeated = any(one.subject == subject and one.is_named for one in found.wanted)
    if reading.names and not is_repeated and _gives_up(said):
        found.wanted = [one for one in others if one.said.is_question]
        return await give_up(reading) and not found.wanted
    if not (form := reading.form) or is_asking:
        return False
    # A remark on the order must not put another form in this one's place.
    remarks = [one for one in others if isinstance(one.subject, str) and not one.said.has(moves.WISHING)]
    found.wanted = [one for one in found.wanted if one not in remarks]
    if (
        is_repeated
        or found.negated
        or said.has(moves.WAITING)
        or not reading.is_the_last_question(alone=True)
    ):
        return False
    typed = as_free_text(reading.params_of(form), form.values, said)
    return bool(typed and not (others and typed.wrong)) and await fill(reading, form, typed)


def _says_it_lacks(reading: Reading) -> bool:
    is_lacking = (
        reading.form and reading.said.has(moves.LACKING) and not (reading.typed or reading.said.kinds)
    )
    if not (is_lacking and reading.is_the_last_question(alone=True)):
        return False
    sentence = reading.context.words.gettext("If you do not have it, a person from the team can help.")
    reading.act.say(AgentReply(sentence, choices=person_button(reading.context)))
    return True


async def _takes_values(reading: Reading) -> bool:
    said, typed = reading.said, reading.typed
    if not reading.form:
        return said.has(moves.CORRECTING) and await redo(reading, only_data=False)
    has_values = typed.values or typed.wrong or (typed.unclear and not said.has(moves.GIVING_UP))
    return bool(has_values) and await fill(reading, reading.form, typed)


def _gives_up(said: Said) -> bool:
    """Unlike "can I keep it if it is broken?"."""
    return any(one.has((moves.GIVING_UP, moves.WITHDRAWING)) and not one.only_asks for one in said.clauses)
