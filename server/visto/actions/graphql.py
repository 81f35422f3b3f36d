"""What a GraphQL reply proves. Servers answer 200 to nearly everything, and errors may follow an effect."""

from visto.config.graphql import Operation, lists_errors
from visto.protocol import Json, Verdict

_THROTTLED = {"THROTTLED", "RATE_LIMITED"}
# Codes that are given before anything runs: by Apollo, by Shopify, and by graphql-ruby's validation.
_NEVER_RAN = {
    *("GRAPHQL_PARSE_FAILED", "GRAPHQL_VALIDATION_FAILED", "MAX_COST_EXCEEDED", "INVALID_VARIABLE"),
    *("undefinedField", "argumentNotAccepted", "argumentLiteralsIncompatible", "selectionMismatch"),
    *("missingRequiredArguments", "missingRequiredInputObjectAttribute", "variableMismatch"),
}


def verdict_of(operation: Operation, body: Json) -> Verdict:
    if not isinstance(body, dict):
        return Verdict.UNKNOWN
    data, errors = body.get("data"), body.get("errors")
    if errors:
        is_readable = isinstance(errors, list) and all(isinstance(error, dict) for error in errors)
        return _of_errors(operation, body, errors) if is_readable and not _has_data(body) else Verdict.UNKNOWN
    if not (isinstance(data, dict) and data):
        return Verdict.UNKNOWN
    if not operation.is_mutation:
        return Verdict.SUCCEEDED if _has_data(body) else Verdict.REFUSED
    verdicts = {_of_mutation(data.get(name)) for name in operation.selection if name != "__typename"}
    return verdicts.pop() if len(verdicts) == 1 else Verdict.UNKNOWN


def has_run(body: Json) -> bool:
    """A server gives the fields of `data`, even as nulls, only once it has begun to carry the request out."""
    return isinstance(body, dict) and isinstance(body.get("data"), dict) and bool(body["data"])


def _has_data(body: Json) -> bool:
    data = body.get("data") if isinstance(body, dict) else None
    return isinstance(data, dict) and any(value is not None for value in data.values())


def _of_errors(operation: Operation, body: dict[str, Json], errors: list[dict[str, Json]]) -> Verdict:
    """Null data proves nothing: an error after the effect leaves null too. Only the kind of error can."""
    if not has_run(body) and all(_code(error) in _THROTTLED and not error.get("path") for error in errors):
        return Verdict.UNSENT
    if "data" not in body and all(map(_is_about_the_query, errors)):
        return Verdict.REFUSED
    fields = [*operation.selection]
    if all(_code(error) == "ACCESS_DENIED" and error.get("path") == fields for error in errors):
        return Verdict.REFUSED
    return Verdict.UNKNOWN


def _is_about_the_query(error: dict[str, Json]) -> bool:
    if code := _code(error):
        return code in _NEVER_RAN
    return bool(error.get("locations")) and not error.get("path")


def _code(error: dict[str, Json]) -> str:
    extensions = error.get("extensions")
    return str((extensions.get("code") if isinstance(extensions, dict) else None) or error.get("type") or "")


def _of_mutation(payload: Json) -> Verdict:
    if not isinstance(payload, dict):
        return Verdict.UNKNOWN if payload in (None, False, []) else Verdict.SUCCEEDED
    made = [value for name, value in payload.items() if not lists_errors(name) and name != "__typename"]
    has_made = any(value is not None and value is not False and value != [] for value in made)
    if any(value for name, value in payload.items() if lists_errors(name)):
        return Verdict.UNKNOWN if has_made else Verdict.REFUSED
    # Some schemas answer with an error type in place of the result, and a fragment then selects nothing.
    is_an_error = not payload or str(payload.get("__typename")).endswith("Error")
    return Verdict.UNKNOWN if is_an_error or (made and not has_made) else Verdict.SUCCEEDED
