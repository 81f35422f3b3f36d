"""What makes an action valid beyond the type of each key."""

import re
from collections.abc import Collection, Iterator, Mapping

from visto.config.actions import Action
from visto.config.cents_checks import cents_faults
from visto.config.expressions import Path, fields_of, holds, paths_in_expression, paths_in_template
from visto.config.graphql_checks import graphql_faults
from visto.config.param_checks import param_faults
from visto.config.reach_checks import blind_spots, choice_faults, fact_faults
from visto.config.rule_checks import roots_sent_by, rule_faults
from visto.config.values import Fault, suggest

_CONTEXT = ("visitor", "contact", "facts", "conversation", "idempotency_key")
_DOCUMENT = ("params", "visitor", "contact", "facts", "response", "status", "idempotency_key")
_FIELDS = {"visitor": ("id", "email", "name", "claims"), "conversation": ("id",), "idempotency_key": ()}
_FORMS = {"money": ("minor", "text", "currency"), "date": ("unix",)}
_HTTP_KEYS = ("connection", "method", "path", "body", "query", "headers", "reconcile", "graphql", "variables")
_OWN_HEADERS = ("host", "content-length", "transfer-encoding", "idempotency-key")
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_APPROVAL_KEYS = ("approval", "approvers", "auto_approve", "second_approval", "confirm")
_CALL_KEYS = (
    *("connection", "method", "path", "body", "query", "headers", "handler", "manual"),
    *("graphql", "variables", "not_sent_when"),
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
    yield from _placeholders(action)
    yield from _expressions(action, siblings)
    yield from rule_faults(action, siblings)
    yield from _reads(action, siblings)
    yield from fact_faults(action, siblings)
    yield from choice_faults(action, siblings)
    yield from param_faults(action, siblings, _is_open)
    yield from _auto_approve(action)
    yield from _second_approval(action)
    yield from _verify(action)
    yield from cents_faults(action, siblings)
    yield from _offered_read_faults(action, siblings)
    for name in action.params.keys() & {*_CONTEXT, "result"}:
        yield Fault(f"params.{name}", "this name is taken by a placeholder. Choose another")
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
    yield from graphql_faults(action)
    for key in ("connection",) if action.graphql else ("connection", "method", "path"):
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


def _placeholders(action: Action) -> Iterator[Fault]:
    templates = {key: getattr(action, key) for key in ("path", "link", "body", "query", "headers", "answer")}
    templates["reconcile.path"] = action.reconcile and action.reconcile.path
    templates["variables"] = action.variables
    templates |= {f"require.{number}.otherwise": rule.otherwise for number, rule in enumerate(action.rules)}
    has_response = any(path[0] == "response" for path in action.requires)
    for key, template in templates.items():
        known = [*action.params, *_CONTEXT, *(["result"] if key == "answer" else [])]
        known += ["response"] if has_response and key.startswith("require.") else []
        for path in sorted(paths_in_template(template)):
            if fault := _unknown(action, path, known):
                yield Fault(key, f"{{{'.'.join(path)}}}: {fault}")
    for name, *_ in paths_in_template((action.path or action.link or "").partition("?")[0]):
        if name in action.params and not action.params[name].required:
            yield Fault(f"params.{name}.required", "it is part of the path, so it must be required")


def _expressions(action: Action, siblings: Mapping[str, Action]) -> Iterator[Fault]:
    expressions = {
        key: getattr(action, key)
        for key in ("succeeded_when", "failed_when", "not_sent_when", "result", "refusal")
    }
    expressions |= {"second_approval": action.second_approval_when, "verify": action.verify}
    for number, rule in enumerate(action.rules):
        expressions["require" if isinstance(action.require, str) else f"require.{number}.that"] = rule.that
    expressions["facts.pick"] = action.facts and action.facts.pick
    expressions["reconcile.find"] = action.reconcile and action.reconcile.find
    expressions["reconcile.pending"] = action.reconcile and action.reconcile.pending
    for key, expression in expressions.items():
        paths = sorted(paths_in_expression(expression) if expression else ())
        unknown = [
            f"{'.'.join(path)}: {fault}" for path in paths if (fault := _unknown(action, path, _DOCUMENT))
        ]
        for fault in unknown or (blind_spots(action, siblings, key, expression) if expression else ()):
            yield Fault(key, fault)
    if action.not_sent_when and holds(action.not_sent_when, {}):
        yield Fault(
            "not_sent_when",
            "an empty reply meets this too, so a call that worked could be sent again. Name what the target "
            "says when it throttles, such as response.error.code == 'rate_limit'",
        )
    if action.writes and any(path[0] in ("response", "status") for path in action.requires):
        yield Fault("require", "it is checked before the write, when there is no response. Use facts")


def _unknown(action: Action, path: Path, known: Collection[str]) -> str | None:
    root, *rest = path
    if root not in known:
        return f'there is no "{root}". {suggest(root, known)}'
    if root == "facts" and not action.facts:
        return "the action has no facts. Add them, or remove this"
    fields: Collection[str] | None = _FIELDS.get(root)
    if root in action.params:
        fields = action.params[root].fields or _FORMS.get(action.params[root].type, ())
    elif root == "params":
        fields = action.params
    elif root == "facts" and action.facts and action.facts.pick:
        fields = fields_of(action.facts.pick)
    if rest and fields is not None and rest[0] not in fields:
        return f'{root} has no "{rest[0]}". {suggest(rest[0], fields)}'
    return None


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


def _second_approval(action: Action) -> Iterator[Fault]:
    if action.second_approval_when and _reads_the_reply(action.second_approval_when):
        yield Fault("second_approval", "it is checked before the call, when there is no response. Use facts")
    if action.second_approval is True and action.auto_approve:
        yield Fault(
            "auto_approve",
            "no rule approves what needs a second approval. Remove it, or give second_approval an expression",
        )


def _verify(action: Action) -> Iterator[Fault]:
    if not action.verify or action.is_in_page:
        return
    if action.manual or not action.writes:
        yield Fault("verify", "it checks a write that Visto has sent. Remove this key")
    elif not action.facts:
        yield Fault("verify", "it reads the record again with the action's facts. Add facts")
    elif not _reads_the_reply(action.verify):
        yield Fault("verify", "it must look at response, which is the record after the call")


def _reads_the_reply(expression: str) -> bool:
    return any(path[0] in ("response", "status") for path in paths_in_expression(expression))


def _auto_approve(action: Action) -> Iterator[Fault]:
    if not (rule := action.auto_approve):
        return
    amounts = [
        name
        for name, param in action.params.items()
        if param.required and param.type in ("money", "number", "integer")
    ]
    if rule.param not in amounts:
        yield Fault(
            "auto_approve.param", f'no required amount "{rule.param}". {suggest(rule.param, amounts)}'
        )
    if not any(path[0] == "visitor" for path in action.sends | action.requires):
        yield Fault(
            "auto_approve", "use visitor in the call or in require, or anyone could spend on any record"
        )
