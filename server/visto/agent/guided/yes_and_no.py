"""Short replies to a form or a confirmation. Each function says whether it has dealt with the message."""

from visto.actions import Invalid
from visto.agent.focus import Form
from visto.agent.guided import phrases as moves
from visto.agent.guided.filling import fill, show
from visto.agent.guided.reading import Reading
from visto.agent.guided.said import RECORDS
from visto.agent.guided.typed_values import Typed, as_free_text
from visto.i18n import phrases as lists


async def short_reply(reading: Reading) -> bool:
    """Yes, no and stop. None of them needs the encoder."""
    said, names = reading.said, reading.names
    if not names or said.is_question:
        return False
    typed = (
        as_free_text(reading.params_of(reading.form), reading.form.values, said) if reading.form else Typed()
    )
    if reading.form and any(isinstance(value, bool) for value in typed.values.values()):
        return await fill(reading, reading.form, typed)
    is_clear = said.has((moves.YES, moves.SENDING))
    if (is_clear or said.has(moves.OKAY)) and not said.has_in_own_language(moves.RESERVATIONS):
        around = (moves.YES, moves.SENDING, moves.OKAY, moves.REQUESTS, *RECORDS)
        is_plain = said.is_only(*around, besides=names.words) and not said.has(moves.NO)
        if is_plain and not (said.kinds and not names.occur_in(said)):
            return await _agree(reading, is_clear=is_clear)
    is_stop = said.is_just(moves.ENDING, moves.REQUESTS, moves.NO, moves.CORRECTING)
    if is_stop and moves.ENDING in names.kinds and len(said.words) > 2 and not said.has(moves.REQUESTS):
        return False  # "I want to cancel" asks for this very form.
    is_no = said.is_just(moves.NO, moves.CORRECTING) and reading.is_the_last_question(alone=True)
    return (is_stop or is_no) and await give_up(reading)


async def give_up(reading: Reading) -> bool:
    if reading.unconfirmed:
        await reading.act.gate.withdraw(reading.context, reading.unconfirmed.id)
    return bool(reading.unconfirmed) or await reading.act.gate.cancel(reading.context)


async def _agree(reading: Reading, *, is_clear: bool) -> bool:
    is_meant = reading.is_the_last_question(alone=not is_clear)
    if not is_meant and (reading.said.has(lists.THANKS) or reading.buttons):
        return False
    is_meant = is_meant and (is_clear or not reading.said.has(lists.THANKS))
    if reading.unconfirmed:
        move = reading.act.gate.confirm if is_meant else reading.act.gate.report
        await move(reading.context, reading.unconfirmed.id)
    elif reading.form:
        await _send(reading, reading.form, is_meant=is_meant)
    return True


async def _send(reading: Reading, form: Form, *, is_meant: bool) -> None:
    words = reading.context.words
    if (reading.context.turn.message.extras or {}).get("form_edited"):
        show(
            reading,
            form,
            Typed(),
            words.gettext("You have changed the form. Please press its button to send it."),
        )
    elif not is_meant:
        await fill(reading, form, Typed())
    else:
        try:
            await reading.act.send(form)
        except Invalid as invalid:
            wrong = {key: why for key, why in invalid.sentences.items() if form.values.get(key) is not None}
            await fill(reading, form, Typed(wrong=wrong))
