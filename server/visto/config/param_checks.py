"""What makes params valid that depend on a read, or that stand inside another."""

from collections.abc import Callable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from visto.config.actions import Action
from visto.config.expressions import fields_of, paths_in_expression
from visto.config.params import ChoicesFrom, Param
from visto.config.procedures import Procedure
from visto.config.values import Fault, suggest
from visto.masking import is_credential

_IN_PICK = ("response", "params", "visitor", "contact")


def param_faults(
    action: Action, siblings: Mapping[str, Action], is_open: Callable[[Action], bool]
) -> Iterator[Fault]:
    for name, param in action.params.items():
        yield from _hiding(name, param)
        for key, part in param.parts(f"params.{name}"):
            if part.currency_path and (fault := _currency(action, part.currency_path[1])):
                yield Fault(f"{key}.currency", fault)
            if source := part.choices_from:
                yield from (Fault(f"{key}.choices_from.pick", fault) for fault in _pick(source))
                faults = _read(action, name, source, siblings, is_open)
                yield from (Fault(f"{key}.choices_from.action", fault) for fault in faults)
    try:
        TopologicalSorter({name: action.keys_of(name, siblings) for name in action.params}).prepare()
    except CycleError as cycle:
        first, second, *_ = cycle.args[1]
        yield Fault(f"params.{first}", f'its choices and those of "{second}" each need the other first')
    rule = action.auto_approve
    amount = action.params.get(rule.param) if rule else None
    if rule and amount and isinstance(rule.up_to_per_day, dict) and not amount.currency_path:
        yield Fault(
            "auto_approve.up_to_per_day",
            'a table by currency is for money with currency = "{facts.…}". Write one number',
        )


def procedure_param_faults(procedure: Procedure, actions: Mapping[str, Action]) -> Iterator[Fault]:
    """A procedure reads nothing itself: its form gets the choices and the currency from a step's action."""
    taken = [actions[step.action] for step in procedure.steps if step.action and step.action in actions]
    for name, param in procedure.params.items():
        yield from _hiding(name, param)
        theirs = [_open_parts(action.params[name]) for action in taken if name in action.params]
        if param.is_looked_up and _open_parts(param) not in theirs:
            yield Fault(
                f"params.{name}", "write its choices_from and its currency as the action of a step has them"
            )


def _open_parts(param: Param) -> dict[str, object]:
    return {key: (part.choices_from, part.currency_path) for key, part in param.parts()}


def _hiding(name: str, param: Param) -> Iterator[Fault]:
    """Values are hidden by whole params."""
    for key, part in param.parts(f"params.{name}"):
        if part.choices_from and (param.sensitive or is_credential(name)):
            yield Fault(
                f"{key}.choices_from", "its labels cannot be hidden, so the param cannot be sensitive"
            )
        for inner, field in (part.fields or {}).items():
            if field.sensitive or field.must_be_mentioned:
                yield Fault(
                    f"{key}.fields.{inner}", f'set sensitive and must_be_mentioned on "{name}" itself'
                )
            if is_credential(inner):
                yield Fault(f"{key}.fields.{inner}", "to be hidden, a credential must be a param of its own")


def _currency(action: Action, fact: str) -> str | None:
    if not action.facts:
        return "the action has no facts. Add them, or write a code"
    known = fields_of(action.facts.pick)
    return None if known is None or fact in known else f'facts has no "{fact}". {suggest(fact, known)}'


def _pick(source: ChoicesFrom) -> Iterator[str]:
    for root in sorted({path[0] for path in paths_in_expression(source.pick)} - {*_IN_PICK}):
        yield f'there is no "{root}". {suggest(root, _IN_PICK)}'


def _read(
    action: Action,
    name: str,
    source: ChoicesFrom,
    siblings: Mapping[str, Action],
    is_open: Callable[[Action], bool],
) -> Iterator[str]:
    reads = {key: one for key, one in siblings.items() if not (one.is_filed or one.facts or one.is_in_page)}
    if not (read := reads.get(source.action)):
        problem = f'"{source.action}" is not a read on the server without approval or facts of its own'
        yield f"{problem}. {suggest(source.action, reads)}"
        return
    for key, needed in read.params.items():
        if needed.required and key == name:
            yield f'"{source.action}" needs "{key}", so it cannot list the choices for it'
        elif needed.required and not (key in action.params and action.params[key].required):
            yield f'"{source.action}" needs "{key}". Give this action a required param so named'
    if is_open(read) and not _keeps_it_to_its_owner(action, name, read, siblings):
        yield (
            f'anyone could see the choices of any record. Give "{source.action}" '
            'require = "response.email == visitor.email", or public = true if every record is for everyone'
        )


def _keeps_it_to_its_owner(action: Action, name: str, read: Action, siblings: Mapping[str, Action]) -> bool:
    """Whether the read's record was itself picked from a list, or is the one whose owner is checked."""
    if any(path[0] == "contact" for path in read.sends):
        return False
    record = siblings.get(action.facts.action) if action.facts else None
    checked = record.params if record and action.owner_checks and name not in record.params else {}
    keys = [key for key in read.params if key in action.params and key != name]
    is_checked = bool(checked) and checked.keys() & action.params.keys() == {*keys}
    return bool(keys) and (is_checked or all(action.params[key].choices_from for key in keys))
