"""What is said to a file. No agent can look at one."""

from collections.abc import Mapping

from visto.actions.file_params import takes_files
from visto.agent import focus
from visto.agent.attachments import files_of, with_files
from visto.agent.guided import replies
from visto.agent.prefill import prefill
from visto.agent.turn import AgentReply, TurnContext
from visto.config import Param
from visto.db import Tx
from visto.masking import is_credential
from visto.protocol import Json, State


def filled_form(tx: Tx, context: TurnContext) -> AgentReply | None:
    """The open form with this message's files in it, if it has room for any."""
    known = focus.read(tx, context.turn.message)
    if not known.form or known.form.action not in context.on_offer:
        return None
    form = next((one.extras or {})["form"] for one in known.messages if one.seq == known.form.seq)
    filled = with_files(form, [file["id"] for file in files_of(context.turn.message)])
    if filled == form:
        return None
    filled = _with_typed_values(filled, context.on_offer[known.form.action].params, context.text)
    sentence = context.words.gettext("I have added that to the form. Please check it and send it.")
    return AgentReply(sentence, form=filled)


def _with_typed_values(form: dict[str, Json], params: Mapping[str, Param], text: str) -> dict[str, Json]:
    typed = {name: value for name, value in prefill(params, text).values.items() if not is_credential(name)}
    return form | {
        "fields": [
            field | {"value": typed.get(field["name"])} if field["value"] is None else field
            for field in form["fields"]
        ]
    }


def received(tx: Tx, context: TurnContext) -> AgentReply:
    """For files that came without words, or with none that were understood."""
    words, known = context.words, focus.read(tx, context.turn.message)
    if known.form and any(file["id"] in str(known.form.values) for file in files_of(context.turn.message)):
        return AgentReply(words.gettext("Please check this form and send it."))
    if context.waits_for_person or any(one.state is State.PENDING for one in known.requests):
        return AgentReply(words.gettext("Thank you. The team will see it with this conversation."))
    if known.form:
        sentence = words.gettext("Thank you. It is kept with this conversation, but is not in the form.")
        return AgentReply(sentence)
    names = [name for name, one in context.on_offer.items() if takes_files(one.params)]
    return AgentReply(
        words.gettext("Thank you. I cannot look at files myself. What is it about?"),
        choices=[*replies.buttons(context, names)[:3], *replies.person_button(context)],
    )
