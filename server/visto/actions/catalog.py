"""Looks actions up. Callers ask each time, because actions can change while serving."""

from collections.abc import Mapping

from visto.actions.refusals import NoSuchAction
from visto.config import Action, Config
from visto.store import Tx


class NamedAction(Action):
    """An action together with its place in the catalog."""

    agent: str
    name: str
    facts_from: "NamedAction | None" = None
    """The read that its facts come from; None if that is disabled."""

    @classmethod
    def among(cls, siblings: Mapping[str, Action], agent: str, name: str) -> "NamedAction":
        action = siblings[name]
        source = action.facts.action if action.facts else ""
        read = cls.among(siblings, agent, source) if source in siblings and siblings[source].enabled else None
        keys = {key: getattr(action, key) for key in Action.model_fields}
        return cls.model_construct(**keys, agent=agent, name=name, facts_from=read)


class Catalog:
    def __init__(self, config: Config) -> None:
        self.config = config
        self._actions = {
            id: {name: NamedAction.among(agent.actions, id, name) for name in agent.actions}
            for id, agent in config.agents.items()
        }

    def actions(self, tx: Tx, agent: str) -> Mapping[str, NamedAction]:
        """All of an agent's actions, disabled ones too. It is the same object until one of them changes."""
        return self._actions.get(agent, {})

    def enabled(self, tx: Tx, agent: str, name: str) -> NamedAction | None:
        action = self.actions(tx, agent).get(name)
        return action if action and action.enabled else None

    def offered(self, tx: Tx, agent: str) -> dict[str, NamedAction]:
        return {name: action for name, action in self.actions(tx, agent).items() if action.is_offered}

    def offer(self, tx: Tx, agent: str, name: str) -> NamedAction:
        """An action that a visitor, a model or a member may ask for by name."""
        if not (action := self.offered(tx, agent).get(name)):
            raise NoSuchAction
        return action
