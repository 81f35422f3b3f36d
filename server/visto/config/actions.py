"""An action: something that an agent may ask for."""

from collections.abc import Mapping
from datetime import timedelta
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, TypeAdapter, field_validator, model_validator

from visto.config.expressions import Expression, Path, Templated, paths_in_expression, paths_in_template
from visto.config.facts import Facts
from visto.config.graphql import Graphql, Operation, operation_in
from visto.config.money import Limit
from visto.config.params import Param
from visto.config.rules import Require, Rule, owner_rules
from visto.config.values import Duration, Examples, Name, Settings, Text, fault_at

__all__ = ["Action", "Param"]

Table = Annotated[dict[str, JsonValue], Templated]


class Reconcile(Settings):
    path: Annotated[str, Templated] | None = None
    action: str | None = None
    find: Expression
    pending: Expression | None = None

    @model_validator(mode="after")
    def _asks_in_one_way(self) -> Self:
        if (self.path is None) == (self.action is None):
            raise fault_at("path", "give either a path to GET, or the name of a read as action")
        return self


class AutoApprove(Settings):
    param: str
    up_to_per_day: Limit

    @field_validator("up_to_per_day")
    @classmethod
    def _above_zero(cls, limit: Limit) -> Limit:
        if min(limit.values() if isinstance(limit, dict) else [limit]) <= 0:
            raise ValueError("write an amount greater than 0")
        return limit


class Action(Settings):
    title: Text | None = None
    description: str = ""
    examples: Examples = {}
    params: dict[Name, Param] = {}
    answer: Annotated[Text, Templated] | None = None
    enabled: bool = True
    offered: bool = True
    verified: bool = False
    public: bool = False

    connection: str | None = None
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] | None = None
    path: Annotated[str, Templated] | None = None
    body: Table | None = None
    query: Table | None = None
    headers: Annotated[dict[str, str], Templated] = {}
    encoding: Literal["json", "form"] = "json"
    graphql: Graphql | None = None
    variables: Table = {}
    tool: str | None = None
    handler: str | None = None
    manual: bool = False
    browser: bool = False
    link: Annotated[str, Templated] | None = None
    effect: Literal["read", "write"] | None = None
    timeout: Duration = timedelta(seconds=30)

    approval: bool | None = None
    approvers: list[str] | None = Field(None, min_length=1)
    auto_approve: AutoApprove | None = None
    second_approval: bool | str = False
    confirm: bool = False
    decide_within: Duration = timedelta(hours=24)
    run_within: Duration = timedelta(minutes=15)
    facts: Facts | None = None
    require: Require = None

    succeeded_when: Expression | None = None
    failed_when: Expression | None = None
    not_sent_when: Expression | None = None
    result: Expression | None = None
    refusal: Expression | None = None
    idempotent: bool = False
    reconcile: Reconcile | None = None
    verify: Expression | None = None

    @model_validator(mode="before")
    @classmethod
    def _graphql_is_posted(cls, given: Any) -> Any:
        return {"method": "POST", **given} if isinstance(given, dict) and given.get("graphql") else given

    @field_validator("method", mode="before")
    @classmethod
    def _any_case(cls, method: Any) -> Any:
        return method.upper() if isinstance(method, str) else method

    @field_validator("second_approval", mode="before")
    @classmethod
    def _switch_or_expression(cls, given: Any) -> Any:
        if not isinstance(given, bool | str):
            raise ValueError('write true, or an expression such as "params.amount > `200`"')
        if isinstance(given, bool) or given.strip().lower() in ("true", "false"):
            return str(given).strip().lower() == "true"
        return TypeAdapter(Expression).validate_python(given)

    @field_validator("run_within")
    @classmethod
    def _while_keys_are_remembered(cls, span: timedelta) -> timedelta:
        if span > timedelta(hours=23):
            raise ValueError('at most "23h", because targets forget idempotency keys after a day')
        return span

    @property
    def is_in_page(self) -> bool:
        return self.browser or self.link is not None

    @property
    def operation(self) -> Operation | None:
        return None if self.graphql is None else operation_in(self.graphql)

    @property
    def variable_templates(self) -> dict[str, JsonValue]:
        """Each GraphQL variable is set in `variables`, or else is the param of its name."""
        declared = self.operation.variables if self.operation else ()
        return {name: f"{{{name}}}" for name in declared if name in self.params} | self.variables

    @property
    def writes(self) -> bool:
        if self.tool:
            return self.effect != "read"
        if self.operation and not self.effect:
            return self.operation.is_mutation
        return self.effect == "write" if self.effect else self.method != "GET" and not self.is_in_page

    @property
    def needs_approval(self) -> bool:
        return self.second_approval is True or (self.writes if self.approval is None else self.approval)

    @property
    def second_approval_when(self) -> str | None:
        return self.second_approval if isinstance(self.second_approval, str) else None

    @property
    def is_offered(self) -> bool:
        return self.enabled and self.offered

    @property
    def is_repeatable(self) -> bool:
        return self.idempotent or not self.writes

    @property
    def is_filed(self) -> bool:
        """Whether asking for it stores a request, instead of being answered at once."""
        return self.writes or self.needs_approval or self.confirm or bool(self.second_approval)

    @property
    def looks_up(self) -> bool:
        """Whether reads have to say which data it takes."""
        return any(param.is_looked_up for param in self.params.values())

    @property
    def takes_currency_from_facts(self) -> bool:
        return any(part.currency_path for param in self.params.values() for _, part in param.parts())

    def choice_sources(self, *names: str) -> list[str]:
        """The names of the reads that give the choices of these params."""
        parts = (part for name in names for _, part in self.params[name].parts())
        return [part.choices_from.action for part in parts if part.choices_from]

    def keys_of(self, name: str, reads: Mapping[str, "Action"]) -> list[str]:
        """The params that this one's choices depend on."""
        needed = {key for read in self.choice_sources(name) if read in reads for key in reads[read].params}
        return [key for key in self.params if key in needed and key != name]

    @cached_property
    def owner_checks(self) -> list[str]:
        """The conditions that compare the record with the visitor, and need none of the data."""
        checks = [
            rule
            for rule in self.rules
            if {path[0] for path in rule.tests} == {"facts", "visitor"}
            and (rule in self.first_rules or not rule.otherwise)
        ]
        is_enough = all(rule in checks for rule in owner_rules(self.rules))
        return [rule.that for rule in checks] if is_enough else []

    @cached_property
    def sends(self) -> set[Path]:
        """The placeholders in its call."""
        return paths_in_template(
            [self.path, self.link, self.body, self.query, self.headers, self.variable_templates]
        )

    @cached_property
    def requires(self) -> set[Path]:
        """The fields that `require` reads."""
        return {path for rule in self.rules for path in rule.tests}

    @cached_property
    def rules(self) -> list[Rule]:
        return [Rule(that=self.require)] if isinstance(self.require, str) else self.require or []

    @cached_property
    def first_rules(self) -> list[Rule]:
        """Those that may keep a stranger out. Until they hold, no other rule gives its `otherwise`."""
        picked = paths_in_expression(self.facts.pick) if self.facts else ()
        pick_compares = any(path[0] == "visitor" for path in picked)
        owners = owner_rules(self.rules)
        if not owners:
            return [rule for rule in self.rules if not rule.otherwise and (rule.matches or pick_compares)]
        return [
            rule
            for rule in self.rules
            if rule in owners
            or (not rule.otherwise and (pick_compares or any(path[0] == "visitor" for path in rule.tests)))
        ]

    @property
    def visitor_needs(self) -> set[Path]:
        """`visitor_fields`, and `visitor` as a whole if they must have signed in."""
        return self.visitor_fields | ({("visitor",)} if self.verified else set())

    @cached_property
    def visitor_fields(self) -> set[Path]:
        """The fields of a verified visitor that it uses. All of them must be present."""
        expressions = [self.succeeded_when, self.failed_when, self.not_sent_when, self.result, self.refusal]
        expressions += [
            self.verify,
            self.facts.pick if self.facts else None,
            *((self.reconcile.find, self.reconcile.pending) if self.reconcile else ()),
        ]
        paths = self.sends | self.requires
        paths |= paths_in_template([self.answer, self.reconcile and self.reconcile.path])
        paths |= {path for rule in self.rules for path in rule.quotes}
        paths |= {
            path for expression in expressions if expression for path in paths_in_expression(expression)
        }
        return {path for path in paths if path[0] == "visitor"}
