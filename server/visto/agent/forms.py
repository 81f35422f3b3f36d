"""The form in which a visitor gives an action's data."""

from collections.abc import Mapping

from visto.actions.labels import FieldLabel
from visto.agent.prefill import Prefilled
from visto.config import Param
from visto.i18n import Text, Words
from visto.masking import is_credential
from visto.protocol import Json


def form_for(
    name: str, title: Text, params: Mapping[str, Param], given: Prefilled, words: Words
) -> dict[str, Json]:
    fields = [_field(key, param, given, words) for key, param in params.items()]
    return {"action": name, "title": words.pick(title), "fields": fields}


def _field(name: str, param: Param, given: Prefilled, words: Words) -> dict[str, Json]:
    is_unclear = name in given.unclear
    optional = {
        "choices": param.choices,
        "currency": param.currency,
        "secret": is_credential(name),
        "hint": is_unclear
        and words.gettext("Your message could be read in more than one way. Which did you mean?"),
    }
    return {
        "name": name,
        "label": words.pick(FieldLabel.of(name, param).label),
        "type": param.type,
        "value": None if is_credential(name) else given.values.get(name),
        "required": param.required,
        **{key: value for key, value in optional.items() if value},
    }
