"""Refuses an `otherwise` that could tell someone about a record that is not theirs."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from visto.config.actions import Action
from visto.config.handlers import context_for, find_handler
from visto.config.params import Param
from visto.config.rules import RECORD, REPLY, owner_rules
from visto.config.values import Fault

_QUOTES_A_STRANGER = (
    "this rule says whose record it is, so strangers read this sentence, and it cannot quote the record. "
    "Move the rest of the rule into one of its own"
)
_SECOND_SENTENCE = (
    "a stranger's record and a missing one get one sentence, and an earlier rule has it. Remove this one"
)
_OPEN = (
    "this would tell anyone about any record. Keep it to its owner with a rule such as "
    '{{ that = "{root}.email == visitor.email" }}. If every record is for everyone, write public = true'
)


def rule_faults(action: Action, siblings: Mapping[str, Action]) -> Iterator[Fault]:
    owners = owner_rules(action.rules)
    sentence = next((rule.otherwise for rule in owners if rule.otherwise), None)
    source = siblings.get(action.facts.action) if action.facts else None
    for number, rule in enumerate(action.rules):
        if not rule.otherwise:
            continue
        key, roots = f"require.{number}.otherwise", {path[0] for path in rule.tests | rule.quotes}
        if rule in owners and any(path[0] in RECORD for path in rule.quotes):
            yield Fault(key, _QUOTES_A_STRANGER)
        elif rule in owners and rule.otherwise != sentence:
            yield Fault(key, _SECOND_SENTENCE)
        elif owners or action.public:
            continue
        elif "facts" in roots and source and not (_may_be_told(source) or _is_picked(action, source)):
            yield Fault(key, _OPEN.format(root="facts"))
        elif roots & REPLY and not _may_be_told(action):
            yield Fault(key, _OPEN.format(root="response"))


def _may_be_told(read: Action) -> bool:
    """Whether its record is public, or the visitor's own, or the same whoever asks."""
    sent = roots_sent_by(read)
    is_chosen = bool(read.params) or "contact" in sent
    return bool(read.public or "visitor" in sent or owner_rules(read.rules) or not is_chosen)


def _is_picked(action: Action, read: Action) -> bool:
    """Whether all that names the record comes from `choices_from`, whose lists are the visitor's own."""
    params = [action.params.get(name) for name in read.params]
    return "contact" not in roots_sent_by(read) and all(param and _is_chosen(param) for param in params)


def _is_chosen(param: Param) -> bool:
    """A chosen item may have a quantity beside it."""
    item = param.of or param
    if not item.fields:
        return bool(item.choices_from)
    free = [field for field in item.fields.values() if not _is_chosen(field)]
    return len(free) < len(item.fields) and [field.type for field in free] in ([], ["integer"])


def roots_sent_by(read: Action) -> set[str]:
    sent = {path[0] for path in read.sends}
    if read.handler:
        with suppress(Exception):  # A handler that cannot be loaded has a fault of its own.
            sent |= {*context_for(find_handler(read.handler))}
    return sent
