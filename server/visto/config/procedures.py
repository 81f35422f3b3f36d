"""A fixed series of steps that the server takes for a visitor."""

from functools import cached_property
from typing import Annotated, Self

from pydantic import Field, model_validator

from visto.config.actions import Action
from visto.config.expressions import Expression, Path, Templated, paths_in_expression, paths_in_template
from visto.config.params import Param
from visto.config.values import Duration, Examples, Name, Settings, Text
from visto.i18n.spelling import as_label


class Step(Settings):
    say: Annotated[Text, Templated] | None = None
    ask: list[str] | None = Field(None, min_length=1)
    action: str | None = None
    when: Expression | None = None
    confirm: bool | None = None
    approval: bool | None = None
    decide_within: Duration | None = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if [self.say, self.ask, self.action].count(None) != 2:
            raise ValueError("a step has exactly one of say, ask and action")
        for key in ("confirm", "approval", "decide_within"):
            if getattr(self, key) is not None and self.action is None:
                raise ValueError(f'"{key}" is for a step with an action. Remove it')
        return self

    @cached_property
    def tests(self) -> set[Path]:
        """The fields that `when` reads."""
        return paths_in_expression(self.when) if self.when else set()

    @cached_property
    def quotes(self) -> set[Path]:
        """The placeholders in `say`."""
        return paths_in_template(self.say)

    @property
    def tests_response(self) -> bool:
        return any(path[0] == "response" for path in self.tests)

    def files(self, action: Action) -> bool:
        """Whether the step stores a request, instead of being done at once."""
        return bool(action.is_filed or self.approval or self.confirm)


class Procedure(Settings):
    title: Text | None = None
    description: str = ""
    examples: Examples = {}
    params: dict[Name, Param] = {}
    steps: list[Step] = Field(min_length=1, max_length=50)

    @cached_property
    def visitor_fields(self) -> set[Path]:
        """The fields of a verified visitor that it uses. A `when` may still test whether there is one."""
        paths = {path for step in self.steps for path in step.tests | step.quotes}
        return {path for path in paths if path[0] == "visitor" and len(path) > 1}

    def title_or(self, name: str) -> Text:
        return self.title or as_label(name)

    def sees_response_of(self, number: int) -> list[Step]:
        """The steps that may see this step's `response`."""
        later = self.steps[number + 1 :]
        last = next((n for n, step in enumerate(later) if step.action and not step.when), len(later))
        return later[: last + 1]
