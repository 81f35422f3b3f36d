"""Refuses an expression that can never see the data that it names."""

from collections.abc import Iterator, Mapping

from visto.config.actions import Action
from visto.config.expressions import paths_in_expression
from visto.config.graphql import Selection
from visto.config.money import currency_path
from visto.config.params import Param
from visto.config.shapes import Shape, Walk
from visto.config.values import Fault, suggest

_VISITOR: Shape = {"id": {}, "email": {}, "name": {}, "claims": None}


def blind_spots(action: Action, siblings: Mapping[str, Action], key: str, expression: str) -> list[str]:
    roots = {path[0] for path in paths_in_expression(expression)}
    absent = [f"{root}: {cause}" for root, cause in _absent(action, key) if root in roots]
    return absent or [*dict.fromkeys(Walk(expression, _document(action, siblings, key)).faults)]


def fact_faults(action: Action, siblings: Mapping[str, Action]) -> Iterator[Fault]:
    if not action.facts or (picked := _picked(action, siblings)) is None:
        return
    for name, fact in action.facts.fields.items():
        if name not in picked:
            yield Fault(f"facts.fields.{name}", f'facts.pick gives no "{name}". {suggest(name, picked)}')
        if (path := currency_path(fact.currency)) and path[1] not in picked:
            hint = suggest(path[1], picked)
            yield Fault(f"facts.fields.{name}.currency", f'facts.pick gives no "{path[1]}". {hint}')


def choice_faults(action: Action, siblings: Mapping[str, Action]) -> Iterator[Fault]:
    for name, param in action.params.items():
        for key, part in param.parts(f"params.{name}"):
            if source := part.choices_from:
                response = _of_response(siblings.get(source.action))
                walk = Walk(source.pick, _document(action, siblings, key) | {"response": response})
                # A name that the document lacks has a fault of its own.
                faults = (fault for fault in walk.faults if "there is no" not in fault)
                yield from (Fault(f"{key}.choices_from.pick", fault) for fault in faults)


def _absent(action: Action, key: str) -> Iterator[tuple[str, str]]:
    if key == "facts.pick":
        yield "facts", "this expression makes the facts. Use response"
    if key == "facts.pick" or not action.is_filed:
        yield "idempotency_key", "only a stored request has one"
    elif action.manual and not key.startswith("require"):
        yield from (
            (root, "a member does this by hand, so no reply comes") for root in ("response", "status")
        )
    if action.is_in_page and key in ("result", "refusal"):
        yield "status", "no HTTP call is made"
        if action.link is not None:
            yield "response", "a link gets no reply"


def _document(action: Action, siblings: Mapping[str, Action], key: str) -> dict[str, Shape]:
    replying: Action | None = action
    if key in ("facts.pick", "verify"):
        replying = siblings.get(action.facts.action) if action.facts else None
    elif key.startswith("reconcile."):
        replying = siblings.get(action.reconcile.action or "") if action.reconcile else None
    return {
        "params": {name: _of_param(param) for name, param in action.params.items()},
        "visitor": _VISITOR,
        "contact": None,
        "facts": None if key == "facts.pick" else _picked(action, siblings),
        "response": _of_response(replying),
        "status": {},
        "idempotency_key": {},
        **({"is_error": {}} if action.tool else {}),
    }


def _picked(action: Action, siblings: Mapping[str, Action]) -> Shape:
    return Walk(action.facts.pick, _document(action, siblings, "facts.pick")).shape if action.facts else None


def _of_param(param: Param) -> Shape:
    return {name: _of_param(field) for name, field in ((param.of or param).fields or {}).items()}


def _of_response(action: Action | None) -> Shape:
    if not (action and action.operation):
        return None
    return {"data": _of_selection(action.operation.selection), "errors": None, "extensions": None}


def _of_selection(selection: Selection) -> Shape:
    """What has no selection may still have fields, as a JSON scalar does."""
    return {name: _of_selection(inner) for name, inner in selection.items()} or None
