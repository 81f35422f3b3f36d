"""Applies `require`, and explains a refusal only to whoever may see the record."""

from visto.actions.connections import Reply
from visto.actions.labels import Labels
from visto.actions.refusals import NotPermitted, Sentence
from visto.actions.rendering import Scope
from visto.actions.tracing import rule_holds
from visto.config import Action
from visto.config.expressions import Path, look_up
from visto.config.rules import REPLY, Rule, owner_rules
from visto.protocol import Json


def before_sending(action: Action, scope: Scope) -> NotPermitted | None:
    """Why `require` forbids the call, if it does. One that uses a read's reply is checked afterwards."""
    waits = any(path[0] in REPLY for path in action.requires)
    return None if waits else before_showing(action, scope, Reply())


def before_showing(action: Action, scope: Scope, reply: Reply) -> NotPermitted | None:
    """Why `require` keeps this reply from the asker, if it does."""
    if not is_theirs(action, scope, reply):
        return NotPermitted(not_found(action, scope))
    document = scope.document(response=reply.body, status=reply.status)
    broken = next((rule for rule in action.rules if not rule_holds(action, rule.that, document)), None)
    if not broken:
        return None
    if not broken.otherwise:
        return NotPermitted()
    return NotPermitted(_sentence(action, broken, scope, reply), is_about_the_record=True)


def is_theirs(action: Action, scope: Scope, reply: Reply) -> bool:
    """Asked before any other rule, wherever these stand in the list."""
    document = scope.document(response=reply.body, status=reply.status)
    return all(rule_holds(action, rule.that, document) for rule in action.first_rules)


def check_owner(action: Action, scope: Scope) -> None:
    """For data that may be incomplete."""
    if not all(rule_holds(action, check, scope.document()) for check in action.owner_checks):
        raise NotPermitted(not_found(action, scope))


def not_found(action: Action, scope: Scope) -> Sentence | None:
    """The one sentence for a stranger's record and a missing one. None stands for the neutral one."""
    rule = next((rule for rule in owner_rules(action.rules) if rule.otherwise), None)
    return _sentence(action, rule, Scope(scope.params, scope.payload, scope.asker), Reply()) if rule else None


def _sentence(action: Action, rule: Rule, scope: Scope, reply: Reply) -> Sentence | None:
    """None if a placeholder has no value, since the sentence would then be untrue."""
    params = {name: param.for_facts(scope.facts) for name, param in scope.params.items()}
    labels = Labels.of_params("", params, rule.otherwise).with_facts_of(action)
    document = scope.document(response=reply.body, status=reply.status)
    if any(_quoted(path, scope, document) in (None, "", []) for path in rule.quotes):
        return None
    return lambda words: labels.answer_for(scope.payload, document, words) or ""


def _quoted(path: Path, scope: Scope, document: Json) -> Json:
    if path[0] not in scope.params:
        return look_up(document, path)
    value = scope.payload.get(path[0])
    # In `{amount.currency}`, the second name is a way to write the value and not a field of it.
    return look_up(value, path[1:]) if isinstance(value, dict) else value
