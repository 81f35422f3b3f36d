"""A read whose response reaches a visitor or a model must say who may see it, and how much of it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from visto.config.actions import Action
from visto.config.expressions import paths_in_template
from visto.config.handlers import context_for, find_handler
from visto.config.values import Fault

_OPEN_TO_ALL = Fault(
    "require",
    "anyone could look up any record. Keep it to its owner with "
    'require = "response.email == visitor.email", or use {visitor.id} in the call. '
    "If every record is for everyone, write public = true",
)
_SHOWS_ALL = Fault(
    "result",
    "say what may be shown of the response, with result or answer. "
    'To show all of it, write result = "response"',
)
_OPEN_FACTS = Fault(
    "require",
    "anyone could see the facts of any record. Keep it to its owner with "
    'require = "facts.email == visitor.email". If every record is for everyone, write public = true',
)


def offered_read_faults(action: Action, siblings: Mapping[str, Action]) -> Iterator[Fault]:
    if not action.offered:
        return
    yield from read_faults(action, siblings)
    if not (action.writes or action.is_in_page or action.result or action.answer):
        yield _SHOWS_ALL


def read_faults(action: Action, siblings: Mapping[str, Action]) -> Iterator[Fault]:
    """For an action that a visitor can reach: it is offered, or a procedure's step."""
    if action.writes:
        return
    if not action.is_in_page and _is_open(action):
        yield _OPEN_TO_ALL
    source = siblings.get(action.facts.action) if action.facts else None
    quotes_facts = any(path[0] == "facts" for path in paths_in_template([action.link, action.answer]))
    if quotes_facts and source and _is_open(source) and not (action.require or action.public):
        yield _OPEN_FACTS


def _is_open(read: Action) -> bool:
    """Whether the visitor chooses the record, and nothing checks that it is theirs."""
    sent = {path[0] for path in read.sends}
    if read.handler:
        with suppress(Exception):  # A handler that cannot be loaded has a fault of its own.
            sent |= {*context_for(find_handler(read.handler))}
    return bool(read.params or "contact" in sent) and not (read.public or read.require or "visitor" in sent)
