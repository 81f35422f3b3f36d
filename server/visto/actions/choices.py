"""Finds the choice that a person means, and says which ones there are."""

from visto.config import Param
from visto.i18n import Text, Words
from visto.i18n.spelling import fold

_NAMED_IN_A_SENTENCE = 20


def spellings(value: str, label: Text) -> list[str]:
    return [*dict.fromkeys([value, *([label] if isinstance(label, str) else label.values())])]


def meant(param: Param, typed: str) -> str | None:
    """The one choice with this value or label. For a shop's long labels, some of their words will do."""
    choices = param.choice_labels
    if typed in choices:
        return typed
    wanted = _words(typed)
    alike = [
        value
        for value, label in choices.items()
        if any(one.casefold() == typed.casefold() for one in spellings(value, label))
    ]
    if not alike and param.choices_from and wanted:
        alike = [value for value, label in choices.items() if wanted == {fold(value)}]
        alike = alike or [value for value, label in choices.items() if wanted <= _words(str(label))]
    return alike[0] if len(alike) == 1 else None


def choose_one(param: Param, words: Words) -> str:
    labels = [words.pick(label) for label in param.choice_labels.values()]
    if not labels:
        return words.gettext("There is nothing to choose from.")
    if param.choices_from and len(labels) > _NAMED_IN_A_SENTENCE:
        labels[_NAMED_IN_A_SENTENCE:] = ["…"]
    return words.gettext("Choose one of: {choices}.", choices=", ".join(labels))


def _words(text: str) -> set[str]:
    return {word.strip("#.,:;!()·–-") for word in fold(text).split()} - {""}
