"""The choices and the currency for a form that is being filled in, of an action or of a procedure."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from visto.actions import Asker, NamedAction, Reader, Refusal
from visto.actions.lookups import Lookup
from visto.actions.tracing import note_refusal
from visto.actions.visitor_needs import check_asker
from visto.config import Param, Procedure
from visto.protocol import Json


@dataclass(frozen=True)
class LookedUp:
    params: dict[str, Param]
    depends_on: list[str]
    """The fields whose values it took."""
    refusal: Refusal | None = None
    """Why some of it is still open."""

    @property
    def found(self) -> dict[str, dict[str, Json]]:
        """By the path of a field, such as "lines.item"."""
        return {path: one for name, param in self.params.items() for path, one in _found(name, param)}


async def look_up(
    reader: Reader,
    subject: NamedAction | Procedure,
    actions: Mapping[str, NamedAction],
    given: Mapping[str, Json],
    asker: Asker,
) -> LookedUp:
    params, keys, refusal = dict(subject.params), set[str](), None
    waiting = {name for name, param in params.items() if param.is_looked_up}
    for action in _actions_of(subject, actions):
        if not (names := {name for name, one in action.params.items() if one.is_looked_up} & waiting):
            continue
        waiting -= names
        keys.update(key for name in action.params for key in action.keys_of(name, action.choice_reads))
        keys.update(action.facts_from.params if action.facts_from else ())
        lookup = Lookup(reader, action, given, asker, typed=True)
        try:
            check_asker(action, asker)
            await lookup.for_a_form()
        except Refusal as refused:
            note_refusal(refusal := refused)
        params |= {name: _like(params[name], lookup.params[name]) for name in names}
    return LookedUp(params, [name for name in params if name in keys], refusal)


def _actions_of(subject: NamedAction | Procedure, actions: Mapping[str, NamedAction]) -> list[NamedAction]:
    if isinstance(subject, NamedAction):
        return [subject]
    taken = (actions.get(step.action or "") for step in subject.steps)
    return [action for action in taken if action and action.enabled]


def _like(param: Param, filled: Param) -> Param:
    """A procedure's param keeps its own label and limits."""
    of = param.of and filled.of and _like(param.of, filled.of)
    fields = {name: _like(one, (filled.fields or {})[name]) for name, one in (param.fields or {}).items()}
    choices = filled.choices if param.choices_from else param.choices
    copy = param.model_copy(update={"of": of, "fields": fields or None, "choices": choices})
    return copy.in_currency(filled.code) if param.currency_path and filled.code else copy


def _found(path: str, param: Param) -> Iterator[tuple[str, dict[str, Json]]]:
    item = param.of or param
    if item.choices_from and item.choices is not None:
        yield path, {"choices": [{"value": one, "label": label} for one, label in item.choice_labels.items()]}
    if item.code:
        yield path, {"currency": item.code}
    for name, field in (item.fields or {}).items():
        yield from _found(f"{path}.{name}", field)
