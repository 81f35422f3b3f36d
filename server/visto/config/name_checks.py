"""Checks the names in an action's placeholders and expressions."""

from collections.abc import Collection, Iterator, Mapping

from visto.config.actions import Action
from visto.config.expressions import Path, fields_of, holds, paths_in_expression, paths_in_template
from visto.config.reach_checks import blind_spots
from visto.config.values import Fault, suggest

_CONTEXT = ("visitor", "contact", "facts", "conversation", "idempotency_key")
_DOCUMENT = ("params", "visitor", "contact", "facts", "response", "status", "idempotency_key")
_ABOUT_A_FAILURE = ("failed_when", "not_sent_when", "refusal")
_FIELDS = {"visitor": ("id", "email", "name", "claims"), "conversation": ("id",), "idempotency_key": ()}
_FORMS = {"money": ("minor", "text", "currency"), "date": ("unix",)}


def name_faults(action: Action, siblings: Mapping[str, Action]) -> Iterator[Fault]:
    yield from _placeholders(action)
    yield from _expressions(action, siblings)
    for name in action.params.keys() & {*_CONTEXT, "result"}:
        yield Fault(f"params.{name}", "this name is taken by a placeholder. Choose another")


def _placeholders(action: Action) -> Iterator[Fault]:
    templates = {key: getattr(action, key) for key in ("path", "link", "body", "query", "headers", "answer")}
    templates["reconcile.path"] = action.reconcile and action.reconcile.path
    if isinstance(action.answer, dict):
        del templates["answer"]
        templates |= {f"answer.{language}": text for language, text in action.answer.items()}
    templates["variables"] = action.variables
    templates |= {f"require.{number}.otherwise": rule.otherwise for number, rule in enumerate(action.rules)}
    has_response = any(path[0] == "response" for path in action.requires)
    for key, template in templates.items():
        known = [*action.params, *_CONTEXT, *(["result"] if key.startswith("answer") else [])]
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
        known = [*_DOCUMENT, *(["is_error"] if action.tool and key in _ABOUT_A_FAILURE else [])]
        unknown = [f"{'.'.join(path)}: {fault}" for path in paths if (fault := _unknown(action, path, known))]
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
