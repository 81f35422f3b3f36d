"""Reads what a member says an action is, with the file's own types, and words what is wrong with it."""

import json
import re
from collections.abc import Iterable
from functools import partial

from pydantic import ValidationError

from visto.actions import Invalid
from visto.config import Action
from visto.config.loading import faults_in
from visto.config.values import Fault
from visto.i18n import N_, Words
from visto.protocol import Json

MAX_CHARS = 20_000


def read(given: dict[str, Json]) -> dict[str, Json]:
    """The definition as it is stored. Unlike the file, it never passes through the environment."""
    text = json.dumps(given, default=float, ensure_ascii=False)
    if len(text) > MAX_CHARS:
        raise refusal([Fault("definition", N_("An action has at most 20,000 characters."))])
    try:
        action = Action.model_validate(json.loads(text))
    except ValidationError as error:
        raise refusal(faults_in(error)) from None
    return action.model_dump(mode="json", exclude_defaults=True)


def check_name(name: str) -> None:
    if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name):
        raise refusal([Fault("name", N_("Use up to 64 letters, digits, underscores and hyphens."))])


def refusal(faults: Iterable[Fault]) -> Invalid:
    return Invalid({key or "definition": partial(say, message) for key, message in [*faults][:20]})


def say(message: str, words: Words) -> str:
    """The checks that the file shares speak English, as `visto check` does."""
    if (translated := words.gettext(message)) != message or (message[0].isupper() and message[-1] == "."):
        return translated
    return words.gettext("Not valid: {cause}", cause=message)
