"""What Visto needs to know of a GraphQL query or mutation. The parser is imported only once one is used."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Annotated, NamedTuple

from pydantic import AfterValidator

if TYPE_CHECKING:
    from graphql import FieldNode, FragmentDefinitionNode, SelectionSetNode

Selection = dict[str, "Selection"]
"""The fields that are asked for, under the names that they have in the reply."""

_MAX_TOKENS = 5000


class Variable(NamedTuple):
    type: str
    """Without brackets and exclamation marks."""
    is_list: bool
    is_required: bool


@dataclass(frozen=True)
class Operation:
    is_mutation: bool
    variables: Mapping[str, Variable]
    selection: Selection


def lists_errors(field: str) -> bool:
    """Such as Shopify's `userErrors` and `orderCancelUserErrors`, or Saleor's `errors`."""
    return field.lower().replace("_", "").endswith("usererrors") or field == "errors"


@cache
def operation_in(text: str) -> Operation:
    import graphql

    try:
        document = graphql.parse(text, max_tokens=_MAX_TOKENS)
    except graphql.GraphQLSyntaxError as error:
        line = error.locations[0].line if error.locations else 1
        raise ValueError(f"not GraphQL, in its line {line}: {error.message}") from None
    except RecursionError:
        raise ValueError("nested too deeply") from None
    operations = [one for one in document.definitions if isinstance(one, graphql.OperationDefinitionNode)]
    if len(operations) != 1 or operations[0].operation is graphql.OperationType.SUBSCRIPTION:
        raise ValueError("write exactly one query or mutation")
    rules = [
        *(graphql.KnownFragmentNamesRule, graphql.NoFragmentCyclesRule),
        *(graphql.NoUndefinedVariablesRule, graphql.NoUnusedVariablesRule),
    ]
    # These rules need no schema, but `validate` wants one.
    for fault in graphql.validate(graphql.build_schema("type Query { any: ID }"), document, rules):
        raise ValueError(fault.message)
    [operation], variables = operations, {}
    for declared in operation.variable_definitions or ():
        kind = graphql.print_ast(declared.type)
        is_required = kind.endswith("!") and not declared.default_value
        variables[declared.variable.name.value] = Variable(kind.strip("[]!"), "[" in kind, is_required)
    fragments = {
        one.name.value: one for one in document.definitions if isinstance(one, graphql.FragmentDefinitionNode)
    }
    is_mutation = operation.operation is graphql.OperationType.MUTATION
    return Operation(is_mutation, variables, _selection(operation.selection_set, fragments, {}))


def _selection(
    node: "SelectionSetNode", fragments: Mapping[str, "FragmentDefinitionNode"], found: Selection
) -> Selection:
    for field in _fields(node, fragments):
        name = (field.alias or field.name).value
        if lists_errors(field.name.value) and not lists_errors(name):
            raise ValueError(f'as "{name}", the {field.name.value} would go unnoticed. Remove the alias')
        inner = found.setdefault(name, {})
        if field.selection_set:
            _selection(field.selection_set, fragments, inner)
    return found


def _fields(
    node: "SelectionSetNode", fragments: Mapping[str, "FragmentDefinitionNode"]
) -> Iterator["FieldNode"]:
    import graphql

    for part in node.selections:
        if isinstance(part, graphql.FieldNode):
            yield part
        elif isinstance(part, graphql.InlineFragmentNode):
            yield from _fields(part.selection_set, fragments)
        elif isinstance(part, graphql.FragmentSpreadNode):
            yield from _fields(fragments[part.name.value].selection_set, fragments)


def _checked(text: str) -> str:
    operation_in(text)
    return text


Graphql = Annotated[str, AfterValidator(_checked)]
