"""The file that `visto simulate` plays."""

# ruff: noqa: RUF012 (Pydantic copies a field's default.)

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator
from pydantic_core import to_jsonable_python

from visto.config import ModelSettings
from visto.config.values import Language, Settings
from visto.protocol import Json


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
