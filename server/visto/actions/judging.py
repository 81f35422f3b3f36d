"""Decides what a target's reply proves, and what of it is kept and shown."""

import json
import re

from visto.actions import graphql
from visto.actions.connections import Reply
from visto.actions.connections.calls import Failure
from visto.actions.connections.replies import parse_body
from visto.actions.rendering import Scope
from visto.config import Action
from visto.config.expressions import Path, evaluate, holds, paths_in_template
from visto.protocol import Json, Verdict

_HTML = re.compile(r"<(!doctype html|html|head|body|title|meta|script|form|div|br|h1|p)[\s/>]", re.IGNORECASE)
_FAILED = ("failed", "failure", "fail", "error", "declined", "denied", "refused", "rejected")
_APOLOGY = re.compile(
    r"\W*(an? )?(\w*(error|exception)|\w* ?(fail(ed|ure)|error)"
    r"|could ?n.?t|can ?no?t|can.t|unable|invalid|sorry)\b",
    re.IGNORECASE,
)
_ERROR_LINE = re.compile(r"^[^\w\n]{0,9}\w{0,40}(error|exception):", re.IGNORECASE | re.MULTILINE)

MAX_RESULT_CHARS = 8000


def is_a_page(body: Json) -> bool:
    """Whether the reply is HTML, such as a sign-in page or a gateway's notice. That proves nothing."""
    return isinstance(body, str) and body.lstrip().startswith("<") and bool(_HTML.search(body, 0, 2000))


def says_no(body: Json, *, to_a_write: bool) -> bool:
    """Whether a reply reports an error.

    A read may return a record that itself failed or holds an error, so a reply with an `id` counts as a
    record.
    """
    if is_a_page(body):
        return True
    if not to_a_write:
        return isinstance(body, dict) and "id" not in body and _has_error(body)
    if body is False or (isinstance(body, dict) and "id" not in body and _was_not_done(body)):
        return True
    return any(_has_error(table) or _has_failed(table) for table in _tables(body))


def is_something(value: Json) -> bool:
    """Stricter than JMESPath's truth: a count of zero is nothing, and so is a table of nulls."""
    if isinstance(value, dict | list):
        return any(map(is_something, value.values() if isinstance(value, dict) else value))
    return bool(value)


def _tables(body: Json) -> list[dict[str, Json]]:
    """The reply or its items, the record that it wraps, its `data`, and each GraphQL mutation's part."""
    data = body.get("data") if isinstance(body, dict) else None
    found = [
        *(body if isinstance(body, list) else [body, data]),
        *(body.values() if isinstance(body, dict) and "id" not in body else ()),
        *(data.values() if isinstance(data, dict) else ()),
    ]
    return [table for table in found if isinstance(table, dict)]


def _has_error(table: dict[str, Json]) -> bool:
    return any(
        (name in ("ok", "success") and value in (False, "false"))
        or ((name in ("error", "errors") or name.endswith("usererrors")) and is_something(value))
        for key, value in table.items()
        for name in [key.lower().replace("_", "")]
    )


def _was_not_done(table: dict[str, Json]) -> bool:
    """As in {"refunded": false}."""
    said = [value for name, value in table.items() if name.endswith("ed") and name not in _FAILED]
    return any(value is False for value in said) and not any(value is True for value in said)


def _has_failed(table: dict[str, Json]) -> bool:
    return any(
        name.lower() in ("status", "state", "result") and isinstance(value, str) and value.lower() in _FAILED
        for name, value in table.items()
    )


def judge(action: Action, scope: Scope, reply: Reply) -> Verdict:
    if not reply.left or reply.status == 429:
        return Verdict.UNSENT
    if reply.status is None or (reply.error and (action.succeeded_when or action.failed_when)):
        return Verdict.UNKNOWN
    succeeded, failed = (_says(when, scope, reply) for when in (action.succeeded_when, action.failed_when))
    succeeded = succeeded and not reply.failure
    usual = _by_tool(action, reply) if action.tool else _by_graphql(action, reply)
    if usual is Verdict.UNSENT or (
        not reply.error and _says(action.not_sent_when, scope, reply, always=False)
    ):
        return Verdict.UNKNOWN if succeeded else Verdict.UNSENT
    failed = failed or (succeeded and usual is Verdict.REFUSED)
    if succeeded or failed:
        return (
            Verdict.UNKNOWN if succeeded and failed else Verdict.SUCCEEDED if succeeded else Verdict.REFUSED
        )
    if usual in (Verdict.REFUSED, Verdict.UNKNOWN):
        return usual
    if 200 <= reply.status < 300:
        # An error in a 2xx is no proof of failure either: GraphQL reports errors beside what it has done.
        is_unclear = action.succeeded_when or says_no(reply.body, to_a_write=action.writes)
        return Verdict.UNKNOWN if is_unclear else Verdict.SUCCEEDED
    if 400 <= reply.status < 500 and reply.status not in (408, 409):
        return Verdict.REFUSED
    return Verdict.UNKNOWN


def _by_tool(action: Action, reply: Reply) -> Verdict | None:
    """A tool can raise any error after it has acted, and a server turns some of those into a 4xx."""
    if reply.failure:
        return Verdict.REFUSED if reply.status in (401, 403) else Verdict.UNKNOWN
    # Many tools report an error in their text, without `isError`. Python's SDK wraps a text as `result`.
    said = (
        reply.body["result"] if isinstance(reply.body, dict) and [*reply.body] == ["result"] else reply.body
    )
    said = parse_body(said.encode()) if isinstance(said, str) else said
    is_apology = (isinstance(said, str) and _APOLOGY.match(said)) or (action.writes and _has_error_line(said))
    return Verdict.UNKNOWN if is_apology or says_no(said, to_a_write=action.writes) else None


def _has_error_line(said: Json) -> bool:
    """A result may have several texts, of which the first only says what the tool set out to do."""
    texts = said if isinstance(said, list) else [said]
    return any(isinstance(text, str) and _ERROR_LINE.search(text) for text in texts)


def _by_graphql(action: Action, reply: Reply) -> Verdict | None:
    """None where the status has to say it."""
    if not action.operation or (reply.status or 0) >= 500 or reply.status in (408, 409):
        return None
    verdict = graphql.verdict_of(action.operation, reply.body)
    if 200 <= (reply.status or 0) < 300 or verdict in (Verdict.UNSENT, Verdict.REFUSED):
        return verdict
    return Verdict.UNKNOWN if graphql.has_run(reply.body) else None


def _says(expression: str | None, scope: Scope, reply: Reply, *, always: bool = True) -> bool:
    """Without `always`, a condition that an empty reply would meet counts for no reply at all."""
    if not (expression and holds(expression, _document(scope, reply))):
        return False
    # A gateway's error page also meets `response.status != 'paid'`, and knows nothing of the payment.
    is_an_answer = (
        always and 200 <= (reply.status or 0) < 300 and not (reply.failure or is_a_page(reply.body))
    )
    return is_an_answer or not holds(expression, _document(scope, Reply()))


def _document(scope: Scope, reply: Reply) -> dict[str, Json]:
    return scope.document(response=reply.body, status=reply.status, is_error=reply.failure is Failure.OF_TOOL)


def result_of(action: Action, scope: Scope, body: Json, status: int | None) -> Json:
    """What is kept of a successful reply."""
    if action.result:
        body = evaluate(action.result, scope.document(response=body, status=status))
    return bounded(body)


def shown_of(action: Action, result: Json) -> Json:
    """What a model may see of a result: all that `result` picked, or else the fields that `answer` names."""
    if action.result:
        return result
    return _only(result, {path[1:] for path in paths_in_template(action.answer) if path[0] == "result"})


def refusal_of(action: Action, scope: Scope, reply: Reply) -> Json:
    """What a visitor and a model may see of a refusal."""
    if not action.refusal:
        return None
    return bounded(evaluate(action.refusal, _document(scope, reply)), 500)


def _only(value: Json, paths: set[Path]) -> Json:
    def below(step: str) -> set[Path]:
        return {path[1:] for path in paths if path[0] == step}

    if () in paths:
        return value
    if paths and isinstance(value, dict):
        return {name: _only(item, below(name)) for name, item in value.items() if below(name)}
    if paths and isinstance(value, list):
        last = max((int(path[0]) for path in paths if path[0].isdecimal()), default=-1)
        return [_only(item, below(str(at))) for at, item in enumerate(value[: last + 1])]
    return None


def bounded(value: Json, room: int = MAX_RESULT_CHARS) -> Json:
    """Cut a value to size. A table keeps its short fields, so an id survives a long list beside it."""
    text = json.dumps(value, ensure_ascii=False)
    if len(text) <= room:
        return value
    if isinstance(value, dict) and (share := room // len(value)) >= 60:
        return {name[:50]: bounded(item, share - len(name[:50])) for name, item in value.items()}
    return (value if isinstance(value, str) else text)[: room - 1] + "…"
