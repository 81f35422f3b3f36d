"""Which calls a stand-in's route is for."""

import re
from urllib.parse import unquote

from visto.testing.http import Call

ANY = "*"

_HTTP = re.compile(r"(\*|GET|POST|PUT|PATCH|DELETE)? ?(/[^?\s]*)?")
_GRAPHQL = re.compile(r"(query|mutation)( \w+)?")


def checked(route: str) -> str:
    __tracebackhide__ = True
    # A route that can never match would let "no call was made" pass for the wrong reason.
    if not (route and (_HTTP.fullmatch(route) or is_graphql(route))):
        examples = '"POST /refunds", "GET /orders/{id}" or, for GraphQL, "mutation refundCreate"'
        raise ValueError(f'Write a route as {examples}, not "{route}".')
    return route


def is_graphql(route: str) -> bool:
    return bool(_GRAPHQL.fullmatch(route))


def params_in(route: str, call: Call) -> dict[str, str] | None:
    """The values of the route's {placeholders}, or None if the call is not for that route."""
    if is_graphql(route):
        return {} if route in _graphql_routes(call) else None
    method, slash, path = route.partition("/")
    pattern = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>[^/]+)", re.escape(slash + path)) or ".*"
    match = re.fullmatch(pattern, call.path) if method.strip() in (call.method, ANY, "") else None
    return {name: unquote(value) for name, value in match.groupdict().items()} if match else None


def route_of(call: Call) -> str:
    """The route that a test would write for this call."""
    return next(iter(_graphql_routes(call)), f"{call.method} {call.path}")


def _graphql_routes(call: Call) -> list[str]:
    """By the operation's name, by each field at its top, and by its kind alone."""
    if b'"query"' not in call.content:
        return []
    import graphql

    try:
        document = graphql.parse(call.body["query"])
    except (graphql.GraphQLError, ValueError, TypeError, KeyError):
        return []
    routes = []
    for one in document.definitions:
        if isinstance(one, graphql.OperationDefinitionNode):
            fields = [field for field in one.selection_set.selections if isinstance(field, graphql.FieldNode)]
            names = [name.value for name in (one.name, *(field.name for field in fields)) if name]
            routes += [*(f"{one.operation.value} {name}" for name in names), one.operation.value]
    return routes
