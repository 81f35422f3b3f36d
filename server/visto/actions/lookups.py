"""Reads what an action's params leave open: the choices of `choices_from`, and a record's currency."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from visto.actions.catalog import NamedAction
from visto.actions.refusals import Invalid, Unreadable
from visto.actions.rendering import Asker, Scope
from visto.actions.requirements import check_owner
from visto.actions.validation import validate
from visto.config import Param
from visto.config.expressions import evaluate
from visto.config.params import ChoicesFrom
from visto.protocol import Json, Payload

if TYPE_CHECKING:
    from visto.actions.reads import Reader

MAX_CHOICES = 1000
_LABEL_CHARS = 200

log = logging.getLogger("visto")


class Lookup:
    """Fills in `params` for data that may be incomplete. What depends on a missing value stays open."""

    def __init__(
        self, reader: "Reader", action: NamedAction, given: Mapping[str, Json], asker: Asker, *, typed: bool
    ) -> None:
        self._reader, self._action, self._given, self._asker = reader, action, given, asker
        self._typed = typed
        self.params = dict(action.params)
        self._record_keys = [*action.facts_from.params] if action.facts_from else []
        self._done: set[str] = set()
        self._responses: dict[str, Json] = {}

    async def for_a_form(self) -> None:
        """All that the asker may see before they have given the rest of the data."""
        action = self._action
        await self._fill_in(self._record_keys)
        await self._fill_in(name for name in self.params if not self._is_about_the_record(name))
        if action.facts and (action.owner_checks or action.takes_currency_from_facts):
            if (keys := self._values(self._record_keys)) is None:
                return
            # Without such a check, only the whole `require` can tell whether the record is theirs.
            is_kept = action.owner_checks or (action.facts_from and action.facts_from.visitor_fields)
            if is_kept or not action.require or self._are_chosen(keys):
                facts = await self._reader.facts(action.with_params(self.params), keys, self._asker)
                check_owner(action, self._scope(keys, facts.values))
                self._use_currency(facts.values)
        await self._fill_in(self.params)

    async def check_record_keys(self) -> None:
        """Before the facts are read, so that a stranger's record and a missing one are refused alike."""
        await self._fill_in(self._record_keys)
        self._validate(self._record_keys)

    async def check_all(self, facts: Json) -> Payload:
        self._use_currency(facts)
        if any(part.currency_path for name in self._given for _, part in self.params[name].parts()):
            log.error("The facts of %s.%s name no currency", self._action.agent, self._action.name)
            raise Unreadable
        await self._fill_in(self._given)
        return self._validate(self.params)

    def _use_currency(self, facts: Json) -> None:
        self.params = {name: param.for_facts(facts) for name, param in self.params.items()}

    def _are_chosen(self, keys: Payload) -> bool:
        return all(self.params[name].choices_from for name in keys)

    def _is_about_the_record(self, name: str) -> bool:
        return any(key in self._record_keys or self._is_about_the_record(key) for key in self._keys_of(name))

    def _keys_of(self, name: str) -> list[str]:
        return self._action.keys_of(name, self._action.choice_reads)

    async def _fill_in(self, names: Iterable[str]) -> None:
        for name in [*names]:
            if name in self.params and name not in self._done:
                self._done.add(name)
                await self._fill_in(self._keys_of(name))
                if (keys := self._values(self._keys_of(name))) is not None:
                    self.params[name] = await self._with_choices(self.params[name], keys)

    async def _with_choices(self, param: Param, keys: Payload) -> Param:
        if param.choices_from:
            return param.model_copy(update={"choices": await self._choices(param.choices_from, keys)})
        of = param.of and await self._with_choices(param.of, keys)
        fields = {name: await self._with_choices(field, keys) for name, field in (param.fields or {}).items()}
        return param.model_copy(update={"of": of, "fields": fields or None})

    async def _choices(self, source: ChoicesFrom, keys: Payload) -> dict[str, str]:
        if not (read := self._action.choice_reads.get(source.action)):
            raise Unreadable
        if read.name not in self._responses:
            self._responses[read.name] = await self._reader.response(read, keys, self._asker)
        items = evaluate(source.pick, self._scope(keys).document(response=self._responses[read.name]))
        if not (isinstance(items, list) and len(items) <= MAX_CHOICES and all(map(_is_a_choice, items))):
            log.error(
                "The choices from %s.%s are not a list of up to %s {value, label}. Check its `pick`",
                *(read.agent, read.name, MAX_CHOICES),
            )
            raise Unreadable
        return _labelled(items)

    def _scope(self, keys: Payload, facts: Json = None) -> Scope:
        return Scope(self.params, keys, self._asker, facts=facts, now=self._reader.clock())

    def _values(self, names: Iterable[str]) -> Payload | None:
        try:
            return self._validate(names)
        except Invalid:
            return None

    def _validate(self, names: Iterable[str]) -> Payload:
        params = {name: self.params[name] for name in names if name in self.params}
        return validate(params, {name: self._given.get(name) for name in params}, typed=self._typed)


def _is_a_choice(item: Json) -> bool:
    return isinstance(item, dict) and type(item.get("value")) in (str, int) and item["value"] != ""


def _labelled(items: list[dict[str, Json]]) -> dict[str, str]:
    """Two choices with one label get their values added, so that nobody approves the wrong one."""
    labels = {str(item["value"]): _one_line(item.get("label")) or _one_line(item["value"]) for item in items}
    uses = Counter(labels.values())
    return {
        value: label if uses[label] == 1 else f"{label} ({_one_line(value)})"
        for value, label in labels.items()
    }


def _one_line(label: Json) -> str:
    text = " ".join(str(label)[:_LABEL_CHARS].split()) if type(label) in (str, int, float) else ""
    return "".join(one for one in text if unicodedata.category(one) not in ("Cc", "Cf", "Cs"))
