"""Tells whether two requests hold the same data."""

from collections.abc import Mapping

from visto.config import Param
from visto.db.ids import digest
from visto.i18n.spelling import comparable
from visto.protocol import Json, Payload


def fingerprint(params: Mapping[str, Param], payload: Payload) -> str:
    return digest(comparable(_telling(params, payload)))


def _telling(params: Mapping[str, Param], payload: Payload) -> Payload:
    """What tells two requests apart. The order in which items were ticked does not."""

    def of(param: Param, value: Json) -> Json:
        if param.of:
            items = [of(param.of, item) for item in value]
            return sorted(items, key=digest) if param.chosen_part else items
        return _telling(param.fields, value) if param.fields else value

    return {name: of(params[name], value) for name, value in payload.items() if params[name].dedupe}
