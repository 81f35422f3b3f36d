"""Checks data against an action's params and gives each value its one normal form."""

from collections.abc import Mapping

from visto.actions.refusals import Invalid, Sentence
from visto.actions.values import Unfit, normalise
from visto.config import Param
from visto.i18n.emails import comparable
from visto.protocol import Json, Payload, storable
from visto.store.ids import digest


def validate(params: Mapping[str, Param], given: Mapping[str, Json], *, typed: bool = False) -> Payload:
    """`typed` is for forms, whose values are as people type them; programs and models must be exact."""
    payload: Payload = {}
    faults: dict[str, Sentence] = {}
    for name, param in params.items():
        value = given.get(name)
        if value is None or value == [] or (isinstance(value, str) and not value.strip()):
            if param.required:
                faults[name] = lambda words: words.gettext("This is required.")
            continue
        try:
            payload[name] = normalise(param, value, typed=typed)
        except Unfit as unfit:
            faults[name] = unfit.sentence
    for name in [name for name in given if name not in params][:10]:
        faults[storable(name[:64])] = lambda words: words.gettext("There is no such field.")
    if faults:
        raise Invalid(faults)
    return payload


def fingerprint(params: Mapping[str, Param], payload: Payload) -> str:
    return digest({name: comparable(value) for name, value in payload.items() if params[name].dedupe})
