"""What makes a GraphQL action valid: each variable gets a value, of a type that it can take."""

from collections.abc import Iterator

from visto.config.actions import Action
from visto.config.expressions import Path, pieces
from visto.config.graphql import Variable
from visto.config.values import Fault, suggest
from visto.protocol import Json

_TAKES = {"Int": ("integer",), "Float": ("integer", "number", "money"), "Boolean": ("boolean",)}


def graphql_faults(action: Action) -> Iterator[Fault]:
    if not (operation := action.operation):
        if action.variables:
            yield Fault("variables", "these are for an action with graphql. Use body")
        return
    if action.method != "POST":
        yield Fault("method", "GraphQL is sent with POST. Remove this key")
    if action.encoding != "json":
        yield Fault("encoding", "GraphQL is sent as JSON. Remove this key")
    if action.body is not None:
        yield Fault("body", "a GraphQL action makes its own body. Shape the data in variables")
    if operation.is_mutation and action.effect == "read":
        yield Fault("effect", "a mutation is a write. Remove this key")
    for name in sorted(action.variables.keys() - operation.variables.keys()):
        yield Fault(f"variables.{name}", f"graphql has no ${name}. {suggest(name, operation.variables)}")
    for name, variable in operation.variables.items():
        if fault := _fault(action, variable, action.variable_templates.get(name)):
            yield Fault("graphql", f"${name} {fault}")


def _fault(action: Action, variable: Variable, template: Json) -> str | None:
    if template is None:
        return "has no value. Add a param so named, or set it in variables" if variable.is_required else None
    name, *form = only_placeholder(template) or ("",)
    if not (param := action.params.get(name)):
        return None
    if variable.is_required and not param.required:
        return f'is required, so the param "{name}" must be too'
    if param.of and not variable.is_list:
        return f'is no list, but the param "{name}" is'
    kind = (param.of or param).type
    if not form and kind not in _TAKES.get(variable.type, (kind,)):
        cents = f'. For cents, set it to "{{{name}.minor}}" in variables' if kind == "money" else ""
        return f'takes {variable.type}, but the param "{name}" is {kind}{cents}'
    return None


def only_placeholder(template: Json) -> Path | None:
    match pieces(template) if isinstance(template, str) else []:
        case [tuple() as path]:
            return path
    return None
