"""The file that `visto simulate` plays, read and checked against the configuration."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)
from pydantic_core import to_jsonable_python

from visto.actions import Invalid, validate
from visto.config import Agent, Config, ConfigError, ModelSettings
from visto.config.loading import expand, faults_in, read
from visto.config.values import Fault, Language, Settings, suggest
from visto.i18n import words
from visto.protocol import Json, Payload

# ruff: noqa: RUF012 (Pydantic copies a field's default.)


def _one_or_many(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Texts = Annotated[list[Words], BeforeValidator(_one_or_many)]
Data = Annotated[dict[str, Json], AfterValidator(to_jsonable_python)]
"""TOML's dates become text, as everywhere else."""


class Expectation(Settings):
    action: Words | None = None
    data: Data = {}
    no_action: Annotated[bool | list[str], BeforeValidator(_one_or_many)] = False
    text: Texts = []
    no_text: Texts = []
    language: Language | None = None

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if self.data and not self.action:
            raise ValueError('"data" belongs to an action. Name it with action = "…"')
        if not (self.action or self.no_action or self.text or self.no_text or self.language):
            raise ValueError("it expects nothing. Give action, no_action, text, no_text or language")
        return self


Expectations = Annotated[
    list[Expectation], BeforeValidator(lambda given: [given] if isinstance(given, dict) else given)
]


class Move(Settings):
    """What the customer does in one turn."""

    say: Words | None = None
    submit: Data | None = None
    confirm: Literal[True] | None = None
    expect: Expectations = []

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if [self.say, self.submit, self.confirm].count(None) != 2:
            raise ValueError("a turn has exactly one of say, submit and confirm")
        return self


class Visitor(Settings):
    id: Words
    email: str | None = None
    name: str | None = None
    claims: Data = {}


class Conversation(Settings):
    name: Words
    agent: str | None = None
    language: Language | None = None
    visitor: Visitor | None = None
    responses: Data = {}
    turns: list[Move] = Field([], max_length=100)
    customer: Words | None = None
    max_turns: int = Field(8, gt=0, le=50)
    expect: Expectations = []

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if bool(self.turns) == bool(self.customer):
            raise ValueError("give either turns, or a customer for a model to play")
        if not (self.expect or any(turn.expect for turn in self.turns)):
            raise ValueError('it expects nothing. Add an "expect" to it or to one of its turns')
        return self


class Script(Settings):
    agent: str | None = None
    responses: Data = {}
    model: ModelSettings | None = None
    conversations: list[Conversation] = Field(min_length=1)


def load_script(file: Path, config: Config) -> Script:
    """Every conversation of the result names its agent."""
    given, faults = read(file), list[Fault]()
    if "model" in given:  # Elsewhere "${…}" may be just what a customer writes.
        given["model"] = expand(given["model"], ("model",), os.environ, faults)
    try:
        script = Script.model_validate(given)
    except ValidationError as error:
        raise ConfigError(file, faults or faults_in(error)) from None
    agent = script.agent or next(iter(config.agents))
    cast = [one.model_copy(update={"agent": one.agent or agent}) for one in script.conversations]
    faults += dict.fromkeys(_faults(script, cast, config))
    if faults:
        raise ConfigError(file, faults)
    return script.model_copy(update={"conversations": cast})


def expected_data(agent: Agent, expectation: Expectation) -> Payload:
    """In its normal form, so that 12.5 and "12,50" both meet "12.50"."""
    name = expectation.action or ""
    params = agent.actions[name].params if name in agent.actions else agent.procedures[name].params
    named = {key: param for key, param in params.items() if key in expectation.data}
    return validate(named, expectation.data, typed=True)


def _faults(script: Script, cast: list[Conversation], config: Config) -> Iterator[Fault]:
    for number, conversation in enumerate(cast):
        place = f"conversations.{number}"
        if not (agent := config.agents.get(name := conversation.agent or "")):
            key = f"{place}.agent" if script.conversations[number].agent else "agent"
            yield Fault(key, f'no agent "{name}". {suggest(name, config.agents)}')
            continue
        player = script.model or agent.model
        if conversation.customer and not (player and player.provider != "ag-ui"):
            yield Fault(f"{place}.customer", "no model can play it. Add a [model] table, like an agent's")
        if conversation.language and conversation.language not in agent.languages:
            yield Fault(f"{place}.language", f"the agent speaks only {', '.join(agent.languages)}")
        yield from _responses(f"{place}.responses", conversation.responses, [agent])
        yield from _expectations(f"{place}.expect", conversation.expect, agent)
        for turn, move in enumerate(conversation.turns):
            yield from _expectations(f"{place}.turns.{turn}.expect", move.expect, agent)
    yield from _responses("responses", script.responses, [*config.agents.values()])


def _responses(place: str, responses: Mapping[str, Json], agents: list[Agent]) -> Iterator[Fault]:
    answered = {
        name
        for agent in agents
        for name, action in agent.actions.items()
        if not (action.is_filed or action.link)
    }
    for name in sorted(responses.keys() - answered):
        problem = f'no read or browser action "{name}", and nothing else is ever answered'
        yield Fault(f"{place}.{name}", f"{problem}. {suggest(name, answered)}")


def _expectations(place: str, expectations: list[Expectation], agent: Agent) -> Iterator[Fault]:
    known = [*agent.actions, *agent.procedures]
    for one in expectations:
        for name in one.no_action if isinstance(one.no_action, list) else ():
            if name not in known:
                yield Fault(f"{place}.no_action", f'no action or procedure "{name}". {suggest(name, known)}')
        if one.action and one.action not in known:
            hint = suggest(one.action, known)
            yield Fault(f"{place}.action", f'no action or procedure "{one.action}". {hint}')
        elif one.action:
            try:
                expected_data(agent, one)
            except Invalid as unfit:
                yield from (
                    Fault(f"{place}.data.{key}", why) for key, why in unfit.fields(words("en")).items()
                )
