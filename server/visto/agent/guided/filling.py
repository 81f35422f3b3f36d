"""Puts typed values into the open form, or into the last action, and says what is still needed."""

from collections.abc import Mapping

from visto.actions import Labels
from visto.actions.refusals import Sentence
from visto.agent.focus import Form
from visto.agent.guided import phrases as moves
from visto.agent.guided.reading import Reading
from visto.agent.guided.typed_values import Typed, typed_values
from visto.agent.prefill import Prefilled
from visto.agent.turn import TurnContext
from visto.protocol import State


async def data_alone(reading: Reading) -> bool:
    """A message that is nothing but values is for the open form, or else for the last action."""
    if reading.form:
        is_known = any(str(value) in reading.said.text for value in reading.form.values.values() if value)
        return (
            reading.typed.is_only_data
            and bool(reading.typed or is_known)
            and await fill(reading, reading.form, reading.typed)
        )
    return await redo(reading, only_data=True)


async def fill(reading: Reading, form: Form, typed: Typed) -> bool:
    words, params = reading.context.words, reading.params_of(form)
    await reading.act.gate.hide_credentials(reading.context, typed.values)
    values = {key: value for key, value in (form.values | typed.values).items() if value is not None}
    missing = [key for key in params if params[key].required and key not in values]
    labels = {key: words.pick(one.label) for key, one in Labels.of_params("", params).fields.items()}
    if typed.wrong:
        show(reading, form, typed, "\n".join(_explain(labels, typed.wrong, reading.context)))
    elif not (missing or typed.unclear or reading.subjects.is_write(form.action)):
        await reading.act.take_up(form.action, Prefilled(values, []), closes_form=True)
    elif needed := [labels[key] for key in params if key in missing or key in typed.unclear]:
        sentence = words.gettext(
            "For “{action}”, this is still needed: {fields}.",
            action=form.title,
            fields=words.list(needed),
        )
        show(reading, form, typed, sentence)
    else:
        show(reading, form, typed, words.gettext("Please check this form and send it."))
    return True


def show(reading: Reading, form: Form, typed: Typed, text: str) -> None:
    values = {key: value for key, value in (form.values | typed.values).items() if key not in typed.unclear}
    reading.act.show_form(form.action, Prefilled(values, typed.unclear), text, [*reading.params_of(form)])


async def redo(reading: Reading, *, only_data: bool) -> bool:
    """The last action again, with a value changed: "and 48213?", or "sorry, it is 48213"."""
    last = reading.focus.last_action
    if reading.unconfirmed and (subject := reading.open_subject):
        last = subject, reading.unconfirmed.payload
    if not last or last[0] not in reading.context.on_offer:
        return False
    name, params = last[0], reading.act.params_of(last[0])
    before = {key: value for key, value in last[1].items() if key in params}
    typed = typed_values(params, before, reading.said)
    if not (typed.values or (typed.wrong and typed.is_only_data)) or (only_data and not typed.is_only_data):
        return False
    pending = [one for one in reading.focus.requests[:1] if one.state is State.PENDING]
    if reading.said.opens_with(moves.FOLLOWING_UP) and reading.subjects.is_write(name):
        before = {}  # One more of the kind has its own amount and reason.
    elif pending and reading.subject_of(pending[0]) == name:
        await reading.act.gate.report(reading.context, pending[0].id, offer_withdrawal=True)
        return True  # A new form beside it would invite a second request for the same thing.
    if typed.wrong:
        title = reading.context.words.pick(reading.context.on_offer[name].title or name)
        return await fill(reading, Form(name, title, dict.fromkeys(params) | before, 0), typed)
    await reading.act.take_up(name, Prefilled(before | typed.values, typed.unclear))
    return True


def _explain(labels: Mapping[str, str], wrong: Mapping[str, Sentence], context: TurnContext) -> list[str]:
    words = context.words
    return [
        words.gettext("{label}: {value}", label=labels[key], value=why(words)) for key, why in wrong.items()
    ]
