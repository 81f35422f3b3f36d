"""The form in which a visitor gives an action's data."""

from collections.abc import Mapping

from visto.actions.labels import FieldLabel
from visto.agent.prefill import Prefilled
from visto.config import Param
from visto.i18n import Text, Words, languages, words
from visto.masking import is_credential
from visto.protocol import Json


def form_for(
    name: str, title: Text, params: Mapping[str, Param], given: Prefilled, theirs: Words
) -> dict[str, Json]:
    own = _wording(title, params, given, theirs)
    fields = [_field(key, param, given) | own["fields"][key] for key, param in params.items()]
    others = {language: _wording(title, params, given, words(language)) for language in languages()}
    translations = {language: wording for language, wording in others.items() if wording != own}
    form = {"action": name, "title": own["title"], "fields": fields}
    return form | {"translations": translations} if translations else form


def _wording(title: Text, params: Mapping[str, Param], given: Prefilled, words: Words) -> dict[str, Json]:
    fields = {name: _worded(name, param, words) for name, param in params.items()}
    for name in fields.keys() & given.unclear:
        fields[name]["hint"] = words.gettext(
            "Your message could be read in more than one way. Which did you mean?"
        )
    return {"title": words.pick(title), "fields": fields}


def _worded(name: str, param: Param, words: Words) -> dict[str, Json]:
    """What differs by language. That includes the params inside it, which have labels of their own."""

    def inner(name: str, param: Param) -> dict[str, Json]:
        return _field(name, param, Prefilled({}, [])) | _worded(name, param, words)

    labels = param.choices if isinstance(param.choices, dict) else {}
    optional = {
        "labels": {value: words.pick(label) for value, label in labels.items()},
        "fields": [inner(key, field) for key, field in (param.fields or {}).items()],
        "item": param.of and _has_parts(param) and inner(name, param.of),
    }
    label = words.pick(FieldLabel.of(name, param).label)
    return {"label": label, **{key: value for key, value in optional.items() if value}}


def _has_parts(param: Param) -> bool:
    """Whether a text box cannot hold it."""
    return any(
        part.fields or part.choices_from or isinstance(part.choices, dict) for _, part in param.parts()
    )


def _field(name: str, param: Param, given: Prefilled) -> dict[str, Json]:
    optional = {
        "of": param.of and param.of.type,
        "choices": param.choices and [*param.choices],
        "currency": param.code,
        "looked_up": param.is_looked_up,
        "picked": bool(param.choices_from),
        "allow_empty": param.allow_empty,
        "secret": is_credential(name),
        "sensitive": param.sensitive,
    }
    return {
        "name": name,
        "type": param.type,
        "value": None if is_credential(name) else given.values.get(name),
        "required": param.required,
        **{key: value for key, value in optional.items() if value},
    }
