"""Checks the keys that say who approves a request, and what proves it done."""

from collections.abc import Iterator

from visto.config.actions import Action
from visto.config.expressions import paths_in_expression
from visto.config.values import Fault, suggest


def approval_faults(action: Action) -> Iterator[Fault]:
    yield from _auto_approve(action)
    yield from _second_approval(action)
    yield from _verify(action)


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
