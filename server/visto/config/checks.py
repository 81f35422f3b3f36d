"""What makes a configuration valid across its sections, procedures included."""

import re
from collections.abc import Collection, Iterator, Mapping

from visto.config.action_checks import action_faults, read_faults
from visto.config.actions import Action
from visto.config.agents import Agent, is_site
from visto.config.expressions import Path
from visto.config.handlers import handler_faults
from visto.config.param_checks import procedure_param_faults
from visto.config.procedures import Procedure, Step
from visto.config.root import BUILT_IN, Config
from visto.config.tool_checks import connection_faults
from visto.config.values import Fault, suggest

_CONTEXT = ("visitor", "contact", "conversation", "response")
_FIELDS = {"visitor": ("id", "email", "name", "claims"), "conversation": ("id",)}


def config_faults(config: Config) -> Iterator[Fault]:
    for name in config.roles.keys() & BUILT_IN.keys():
        yield Fault(f"roles.{name}", "this role is built in. Give yours another name")
    if (folder := config.model_folder) and not (folder / "sentencepiece.bpe.model").is_file():
        given = config.server.matching
        cause = f'"{given}" does not hold the model' if folder.is_dir() else f'no folder "{given}"'
        fix = 'Write "meaning", "spelling", or a folder that `visto download FOLDER` has filled'
        yield Fault("server.matching", f"{cause}. {fix}")
    for name, agent in config.agents.items():
        for key, message in _agent_faults(config, agent):
            yield Fault(f"agents.{name}.{key}", message)


def _agent_faults(config: Config, agent: Agent) -> Iterator[Fault]:
    for path in agent.knowledge:
        if not is_site(path) and not (config.folder / path).exists():
            yield Fault("knowledge", missing_knowledge(path))
    if agent.guests and not config.mail:
        yield Fault("guests", "a guest gets their code by mail. Add a [mail] section, or remove this")
    if agent.notify.slack_channel and not config.slack:
        yield Fault(
            "notify.slack_channel", "the Slack app posts there. Add a [slack] section, or remove this"
        )
    yield from procedure_faults(agent)
    for name, action in agent.actions.items():
        faults = action_faults(action, agent.actions, config.connections, config.deciding_roles)
        for key, message in (
            *faults,
            *connection_faults(action, config.connections),
            *handler_faults(action),
        ):
            yield Fault(f"actions.{name}.{key}", message)
        if not agent.can_learn(action.visitor_needs):
            yield Fault("identity_secret", f'missing. "{name}" is only for verified visitors, who need it')


def missing_knowledge(path: str) -> str:
    fix = "Paths are relative to this file"
    if re.match(r"[\w-]+(\.[\w-]+)+/|www\.", path):
        fix += ', and an address starts with "https://"'
    return f'no file or folder "{path}". {fix}'


def procedure_faults(agent: Agent) -> Iterator[Fault]:
    """Keys are relative to the agent."""
    taken = {step.action for procedure in agent.procedures.values() for step in procedure.steps}
    for name, action in agent.actions.items():
        if name in taken and not action.offered:
            for key, message in read_faults(action, agent.actions):
                yield Fault(f"actions.{name}.{key}", message)
    for name, procedure in agent.procedures.items():
        if name in agent.actions:
            yield Fault(f"procedures.{name}", "an action has this name too. Rename one of them")
        if not agent.can_learn(procedure.visitor_fields):
            yield Fault("identity_secret", f'missing. "{name}" is only for verified visitors, who need it')
        for param in procedure.params.keys() & _CONTEXT:
            yield Fault(
                f"procedures.{name}.params.{param}", "this name is taken by a placeholder. Choose another"
            )
        for key, message in procedure_param_faults(procedure, agent.actions):
            yield Fault(f"procedures.{name}.{key}", message)
        for number, step in enumerate(procedure.steps):
            for key, message in (*_names(procedure, step), *_action(procedure, number, agent.actions)):
                yield Fault(f"procedures.{name}.steps.{number}.{key}", message)


def _names(procedure: Procedure, step: Step) -> Iterator[Fault]:
    params = procedure.params
    for name in step.ask or ():
        if name not in params:
            yield Fault("ask", f'the procedure has no param "{name}". {suggest(name, params)}')
    for path in sorted(step.quotes):
        if fault := _unknown(path, [*params, *_CONTEXT], _FIELDS | dict.fromkeys(params, ())):
            yield Fault("say", f"{{{'.'.join(path)}}}: {fault}")
    earlier = procedure.steps[: next(at for at, one in enumerate(procedure.steps) if one is step)]
    for key, paths in (("say", step.quotes), ("when", step.tests)):
        if any(path[0] == "response" for path in paths) and not any(one.action for one in earlier):
            yield Fault(key, "no action comes before this step, so there is no response")
    for path in sorted(step.tests):
        if fault := _unknown(path, ["params", *_CONTEXT], {**_FIELDS, "params": params}):
            yield Fault("when", f"{'.'.join(path)}: {fault}")


def _unknown(path: Path, roots: Collection[str], fields: Mapping[str, Collection[str]]) -> str | None:
    root, *rest = path
    if root not in roots:
        return f'there is no "{root}". {suggest(root, roots)}'
    if rest and root in fields and rest[0] not in fields[root]:
        return f'{root} has no "{rest[0]}". {suggest(rest[0], fields[root])}'
    return None


def _action(procedure: Procedure, number: int, actions: Mapping[str, Action]) -> Iterator[Fault]:
    step = procedure.steps[number]
    if step.action is None:
        return
    if not (action := actions.get(step.action)):
        yield Fault("action", f'no action "{step.action}". {suggest(step.action, actions)}')
        return
    yield from _params(procedure, step, action)
    for key in ("approval", "confirm"):
        if action.is_in_page and getattr(step, key):
            yield Fault(key, "a browser action or a link cannot require approval or confirmation. Remove it")
    if action.browser and any(
        one.action and one.tests_response for one in procedure.sees_response_of(number)
    ):
        yield Fault("action", "a visitor can forge its response, so no later action's `when` may read that")


def _params(procedure: Procedure, step: Step, action: Action) -> Iterator[Fault]:
    for name, needed in action.params.items():
        given = procedure.params.get(name)
        is_sure = given and (given.required or ("params", name) in step.tests)
        if needed.required and not is_sure:
            yield Fault(
                "action", f'"{step.action}" needs "{name}". Give the procedure a required param so named'
            )
        elif given and given.kind != needed.kind:
            yield Fault("action", f'"{step.action}" takes "{name}" as {needed.kind}, not as {given.kind}')
