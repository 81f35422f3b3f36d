"""What a procedure and each of its steps need from the visitor."""

from collections.abc import Iterable, Mapping

from visto.actions import NamedAction, validate
from visto.config import Param, Procedure, Step
from visto.protocol import Json, Payload


def offered_params(procedure: Procedure, actions: Mapping[str, NamedAction]) -> dict[str, Param]:
    """The params as an agent may give them: all optional, and checked as strictly as in the actions."""
    guarded = {
        name
        for step in procedure.steps
        if step.action and step.action in actions
        for name, param in actions[step.action].params.items()
        if param.must_be_mentioned
    }
    return {
        name: param.model_copy(
            update={"required": False, "must_be_mentioned": param.must_be_mentioned or name in guarded}
        )
        for name, param in procedure.params.items()
    }


def read_form(procedure: Procedure, asked: Iterable[str], typed: Mapping[str, Json]) -> Payload:
    """A submitted form's data. Only the fields that were asked for can be missing."""
    params = offered_params(procedure, {}) | {name: procedure.params[name] for name in asked}
    return validate(params, typed, typed=True)


def for_test(procedure: Procedure, step: Step, given: Payload) -> list[str]:
    """The fields to ask for before the step's `when` can be judged."""
    tested = {path[1] for path in step.tests if path[0] == "params" and len(path) > 1}
    return _required(procedure, _missing(procedure, tested, given))


def for_step(procedure: Procedure, step: Step, action: NamedAction | None, given: Payload) -> list[str]:
    """The fields to ask for before the step is done, whether or not an earlier step should have."""
    if step.ask:
        missing = [name for name in dict.fromkeys(step.ask) if name not in given]
        is_untouched = given.keys().isdisjoint(step.ask)
        return missing if is_untouched or _required(procedure, missing) else []
    missing = _missing(procedure, action.params if action else {path[0] for path in step.quotes}, given)
    if not (required := _required(procedure, missing)):
        return []
    asked_elsewhere = {name for other in procedure.steps for name in other.ask or ()}
    return [name for name in missing if name in required or name not in asked_elsewhere]


def _missing(procedure: Procedure, names: Iterable[str], given: Payload) -> list[str]:
    wanted = set(names) - given.keys()
    return [name for name in procedure.params if name in wanted]


def _required(procedure: Procedure, names: Iterable[str]) -> list[str]:
    return [name for name in names if procedure.params[name].required]
