"""`visto try`: shows an action's call and judges a saved response, without sending anything."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from visto.actions import Asker, NamedAction, Scope, validate
from visto.actions.connections import Call, Reply
from visto.actions.connections.replies import parse_body
from visto.actions.judging import judge, result_of
from visto.actions.rendering import render, render_masked, render_path
from visto.actions.requirements import before_sending, before_showing
from visto.approvals import signatures
from visto.cli.options import config_option, with_saved
from visto.clock import system_clock
from visto.config import Config, ConfigError, load
from visto.config.connections import OAuth2
from visto.config.expressions import Path as Placeholder
from visto.config.expressions import look_up, paths_in_expression
from visto.config.values import suggest
from visto.errors import Problem
from visto.i18n import words
from visto.masking import HIDDEN, mask, mask_params
from visto.protocol import Json, Verdict

_CONTEXT = ("visitor", "contact", "facts")
_VERDICTS = {
    Verdict.SUCCEEDED: "succeeded",
    Verdict.REFUSED: "failed: a definite no",
    Verdict.UNSENT: "not taken: it would be tried again later",
    Verdict.UNKNOWN: "uncertain: it would be reconciled, repeated if idempotent, or else paused",
}


@click.command("try")
@click.argument("agent")
@click.argument("name", metavar="ACTION")
@click.argument("pairs", metavar="[NAME=VALUE]...", nargs=-1)
@click.option(
    "--response", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A saved body to judge."
)
@click.option(
    "--status", type=click.IntRange(100, 599), default=200, show_default=True, help="Its HTTP status."
)
@config_option
def try_action(
    agent: str, name: str, pairs: tuple[str, ...], response: Path | None, status: int, file: Path
) -> None:
    """Print the call that an action would make. Nothing is sent.

    Besides its params, you can give visitor.email=…, contact.name=… or facts.total=….
    """
    config, broken = with_saved(load(file))
    if faults := [fault for fault in broken if fault.key.startswith(f"agents.{agent}.actions.{name}.")]:
        raise ConfigError(file, faults)
    action = _action(config, agent, name)
    scope, is_complete = _scope(action, pairs)
    render(action, scope)
    call = Call.model_validate(render_masked(action, scope))
    for line in _in_page(action, scope) if action.is_in_page else _describe(config, action, call):
        click.echo(line)
    if not action.enabled:
        click.echo("\nThis action is switched off.")
    reply = Reply(status, parse_body(response.read_bytes())) if response else None
    verdict = judge(action, scope, reply) if reply else None
    if action.require:
        shown = reply if verdict is Verdict.SUCCEEDED else None
        click.echo(f"\nrequire {_standing(action, scope, is_complete, shown)}.")
        refusal = before_showing(action, scope, shown) if shown else before_sending(action, scope)
        if is_complete and refusal and refusal.otherwise:
            click.echo(f"The visitor reads: {refusal.say(words(config.agents[agent].languages[0]))}")
    if action.second_approval:
        click.echo(f"\n{_second_approval(action, scope)}.")
    if reply and verdict:
        click.echo(f"\nWith status {status}, this response means {_VERDICTS[verdict]}.")
        if verdict is Verdict.SUCCEEDED and (not is_complete or not before_showing(action, scope, reply)):
            result = mask(result_of(action, scope, reply.body, status))
            click.echo(f"Result: {json.dumps(result, ensure_ascii=False)}")
    if action.verify:
        click.echo(f"\nThe visitor hears that it is done only once the record meets: {action.verify}")


def _second_approval(action: NamedAction, scope: Scope) -> str:
    paths = paths_in_expression(action.second_approval_when) if action.second_approval_when else ()
    for path in sorted(path for path in paths if path[0] in _CONTEXT):
        if look_up(scope.document(), path) in (None, f"<{'.'.join(path)}>"):
            return f"second_approval is not checked: give {'.'.join(path)}"
    is_needed = signatures.is_asked_for(action, scope)
    return "Two members must approve this" if is_needed else "This needs no second approval"


def _standing(action: NamedAction, scope: Scope, is_complete: bool, reply: Reply | None) -> str:
    if not is_complete:
        return "is not checked: give the values that it reads"
    if not any(path[0] in ("response", "status") for path in action.requires):
        return "does not hold, so this would be refused" if before_sending(action, scope) else "holds"
    if not reply:
        return "is not checked: it reads the response, so give a successful one with --response"
    return (
        "holds"
        if not before_showing(action, scope, reply)
        else "does not hold for this response, so it would not be shown"
    )


def _action(config: Config, agent: str, name: str) -> NamedAction:
    if agent not in config.agents:
        raise Problem(f'No agent "{agent}". {suggest(agent, config.agents)}')
    if name not in (actions := config.agents[agent].actions):
        raise Problem(f'No action "{name}". {suggest(name, actions)}')
    return NamedAction.among(actions, agent, name, config.connections)


def _scope(action: NamedAction, pairs: tuple[str, ...]) -> tuple[Scope, bool]:
    """The scope, and whether all that `require` reads was given.

    Other missing values show as placeholders.
    """
    given: dict[str, Json] = {}
    context: dict[str, Json] = {}
    for pair in pairs:
        key, is_pair, value = pair.partition("=")
        if not is_pair:
            raise Problem(f'Write "{pair}" as NAME=VALUE.')
        if (path := tuple(key.split(".")))[0] in _CONTEXT and len(path) > 1:
            _put(context, path, parse_body(value.encode()) if path[0] == "facts" else value)
        elif key in given and not (key in action.params and action.params[key].of):
            raise Problem(f'"{key}" is given twice.')
        else:
            given[key] = f"{given[key]}\n{value}" if key in given else value
    gaps = {
        path
        for path in action.sends | action.requires
        if path[0] in _CONTEXT and look_up(context, path) is None
    }
    for path in sorted(gaps, reverse=True):
        _put(context, path, f"<{'.'.join(path)}>")
    asker = Asker("<conversation.id>", context.get("visitor"), context.get("contact", {}))
    action = action.for_facts(context.get("facts"))
    if action.takes_currency_from_facts:
        path = next(
            part.currency_path
            for one in action.params.values()
            for _, part in one.parts()
            if part.currency_path
        )
        raise Problem(f"Its currency comes from the record. Give one, as {'.'.join(path)}=EUR.")
    payload = validate(action.params, given, typed=True)
    return Scope(
        action.params, payload, asker, "<idempotency_key>", context.get("facts"), system_clock()
    ), not gaps & action.requires


def _put(document: dict[str, Json], path: Placeholder, value: Json) -> None:
    for step in path[:-1]:
        if not isinstance(document := document.setdefault(step, {}), dict):
            raise Problem(f'"{step}" is given both as a value and as a table.')
    document.setdefault(path[-1], value)


def _in_page(action: NamedAction, scope: Scope) -> Iterator[str]:
    shown = replace(scope, payload=mask_params(scope.payload))
    if action.link:
        yield f"Shows a button to {render_path(action.link, shown)}"
    else:
        yield f"Runs in the visitor's page, with:\n\n{json.dumps(shown.payload, ensure_ascii=False)}"


def _describe(config: Config, action: NamedAction, call: Call) -> Iterator[str]:
    if call.connection:
        connection = config.connections[call.connection]
        address = connection.address
        yield f"{call.summary} at {address}" if call.tool else f"{call.method} {address}{call.target}"
        signed = connection.auth.header if isinstance(connection.auth, OAuth2) else "Authorization"
        hidden = [*connection.headers, *([signed] if connection.auth else [])]
        headers = call.headers | dict.fromkeys(hidden, HIDDEN)
        headers |= {"Content-Type": call.content_type} if call.content else {}
        headers |= {"Idempotency-Key": "<idempotency_key>"} if action.writes else {}
        yield from (f"{name}: {value}" for name, value in headers.items())
    else:
        yield f"Calls {call.handler} with:" if call.handler else "A member does this by hand, with:"
    if call.content:
        yield f"\n{call.content.decode()}"
