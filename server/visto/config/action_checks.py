"""What makes an action valid beyond the type of each key."""

import re
from collections.abc import Collection, Iterator, Mapping

from visto.config.actions import Action
from visto.config.approval_checks import approval_faults
from visto.config.cents_checks import cents_faults
from visto.config.connections import HEADER_NAME
from visto.config.expressions import paths_in_template
from visto.config.graphql_checks import graphql_faults
from visto.config.name_checks import name_faults
from visto.config.param_checks import param_faults
from visto.config.reach_checks import choice_faults, fact_faults
from visto.config.rule_checks import roots_sent_by, rule_faults
from visto.config.tool_checks import tool_faults
from visto.config.values import Fault, suggest

_HTTP_KEYS = (
    *("connection", "method", "path", "body", "query", "headers", "reconcile"),
    *("graphql", "variables", "tool"),
)
_OWN_HEADERS = ("host", "content-length", "transfer-encoding", "idempotency-key")
_APPROVAL_KEYS = ("approval", "approvers", "auto_approve", "second_approval", "confirm")
_CALL_KEYS = (
    *("connection", "method", "path", "body", "query", "headers", "handler", "manual"),
    *("graphql", "variables", "tool", "not_sent_when"),
    *("succeeded_when", "failed_when", "idempotent", "reconcile", "verify"),
)
# No placeholder comes before the host has ended, so no value can choose where the link leads.
_LINK = re.compile(r"https?://[\w.\[\]:-]+([/?#][^\s\\]*)?", re.IGNORECASE)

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


def action_faults(
    action: Action, siblings: Mapping[str, Action], connections: Collection[str], deciders: Collection[str]
) -> Iterator[Fault]:
    """Keys are relative to the action. `deciders` are the roles that may decide."""
    yield from _page_faults(action) if action.is_in_page else _target(action, connections)
    yield from name_faults(action, siblings)
    yield from rule_faults(action, siblings)
    yield from _reads(action, siblings)
    yield from fact_faults(action, siblings)
    yield from choice_faults(action, siblings)
    yield from param_faults(action, siblings, _is_open)
    yield from approval_faults(action)
    yield from cents_faults(action, siblings)
    yield from _offered_read_faults(action, siblings)
    for role in set(action.approvers or ()) - set(deciders):
        yield Fault("approvers", f'no role "{role}" that may decide. {suggest(role, deciders)}')


def _page_faults(action: Action) -> Iterator[Fault]:
    kind = "a browser action" if action.browser else "a link"
    if action.browser and action.link is not None:
        yield Fault("link", "an action runs in the browser or is a link, not both. Remove one")
    for key in _APPROVAL_KEYS:
        if getattr(action, key):
            yield Fault(key, f"{kind} cannot require approval or confirmation. Remove this key")
    if action.effect == "write":
        yield Fault("effect", f"{kind} cannot be a write. Make the change with an action on the server")
    for key in _CALL_KEYS:
        if getattr(action, key):
            yield Fault(key, f"{kind} makes no call from the server. Remove this key")
    if any(path[0] in ("response", "status") for path in action.requires):
        yield Fault("require", f"{kind} has no response that can be trusted. Use facts")
    if action.link is not None and not _LINK.fullmatch(action.link):
        yield Fault(
            "link", 'write it as "https://example.com/orders/{order_id}": http or https, and a fixed host'
        )


def _offered_read_faults(action: Action, siblings: Mapping[str, Action]) -> Iterator[Fault]:
    if not action.offered:
        return
    yield from read_faults(action, siblings)
    if not (action.writes or action.is_in_page or action.result or action.answer):
        yield _SHOWS_ALL


def read_faults(action: Action, siblings: Mapping[str, Action]) -> Iterator[Fault]:
    """Check a read that a visitor can reach, because it is offered or is a procedure's step."""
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
    sent = roots_sent_by(read)
    return bool(read.params or "contact" in sent) and not (read.public or read.require or "visitor" in sent)


def _target(action: Action, connections: Collection[str]) -> Iterator[Fault]:
    if not (action.handler or action.manual):
        yield from _http(action, connections)
        return
    kind = "handler" if action.handler else "manual"
    for key in _HTTP_KEYS:
        if getattr(action, key):
            yield Fault(key, f"a {kind} action makes no HTTP call. Remove this key")
    if action.handler and action.manual:
        yield Fault("manual", "an action is done by a handler or by hand, not both. Remove one")
    if action.manual and (not action.writes or not action.needs_approval or action.auto_approve):
        yield Fault("manual", "a member does it by hand, so it must be a write that always needs approval")


def _http(action: Action, connections: Collection[str]) -> Iterator[Fault]:
    is_a_tool = action.tool is not None
    yield from tool_faults(action) if is_a_tool else graphql_faults(action)
    for key in ("connection",) if action.graphql or is_a_tool else ("connection", "method", "path"):
        if getattr(action, key) is None:
            yield Fault(key, "missing. An action needs connection, method and path, or a handler, or manual")
    if action.connection and action.connection not in connections:
        hint = suggest(action.connection, connections)
        yield Fault("connection", f'no connection "{action.connection}". {hint}')
    for key, path in (
        ("path", action.path),
        ("reconcile.path", action.reconcile.path if action.reconcile else None),
    ):
        if path is not None and (not path.startswith("/") or re.search(r"[#\s\\]|/\.\.?(/|\?|$)", path)):
            yield Fault(key, 'write it as "/orders/{order_id}": a leading slash, and no spaces, # or ..')
    if action.method == "GET" and action.body is not None:
        yield Fault("body", "a GET has no body. Use query")
    for name in action.headers:
        if not HEADER_NAME.fullmatch(name) or name.lower() in _OWN_HEADERS:
            yield Fault(f"headers.{name}", "not a header that an action can set. Remove it")


def _reads(action: Action, siblings: Mapping[str, Action]) -> Iterator[Fault]:
    if action.facts:
        yield from _read(action, siblings, "facts.action", action.facts.action)
    if action.reconcile and action.reconcile.action:
        yield from _read(action, siblings, "reconcile.action", action.reconcile.action)


def _read(action: Action, siblings: Mapping[str, Action], at: str, name: str) -> Iterator[Fault]:
    reads = {key: other for key, other in siblings.items() if not other.is_filed and not other.facts}
    if name in siblings and siblings[name].is_in_page:
        yield Fault(at, f'"{name}" is a browser action or a link, which cannot give facts')
        return
    if name not in reads:
        problem = f'"{name}" is not a read without approval or facts of its own'
        yield Fault(at, f"{problem}. {suggest(name, reads)}")
        return
    for param, needed in reads[name].params.items():
        if needed.required and not (param in action.params and action.params[param].required):
            yield Fault(at, f'"{name}" needs "{param}". Give this action a required param so named')
