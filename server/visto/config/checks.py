"""What makes a configuration valid across its sections."""

from collections.abc import Iterator

from visto.config.action_checks import action_faults
from visto.config.agents import Agent
from visto.config.handlers import handler_faults
from visto.config.procedure_checks import procedure_faults
from visto.config.roles import BUILT_IN
from visto.config.root import Config
from visto.config.values import Fault


def config_faults(config: Config) -> Iterator[Fault]:
    for name in config.roles.keys() & BUILT_IN.keys():
        yield Fault(f"roles.{name}", "this role is built in. Give yours another name")
    for name, agent in config.agents.items():
        for key, message in _agent_faults(config, agent):
            yield Fault(f"agents.{name}.{key}", message)


def _agent_faults(config: Config, agent: Agent) -> Iterator[Fault]:
    for path in agent.knowledge:
        if not (config.folder / path).exists():
            yield Fault("knowledge", f'no file or folder "{path}". Paths are relative to this file')
    yield from procedure_faults(agent)
    for name, action in agent.actions.items():
        faults = action_faults(action, agent.actions, config.connections, config.deciding_roles)
        for key, message in (*faults, *handler_faults(action)):
            yield Fault(f"actions.{name}.{key}", message)
        if (action.verified or action.visitor_fields) and not agent.identity_secret:
            yield Fault("identity_secret", f'missing. "{name}" is only for verified visitors, who need it')
