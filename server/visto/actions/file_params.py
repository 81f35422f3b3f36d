"""The files that an action's data names."""

from collections.abc import Mapping

from visto.actions.refusals import Invalid
from visto.chat.files import stored
from visto.config import Param
from visto.db import Tx
from visto.db.tables import File
from visto.protocol import Json, Payload


def takes_files(params: Mapping[str, Param]) -> bool:
    return any(part.type == "file" for param in params.values() for _, part in param.parts())


def ids_in(param: Param, value: Json) -> list[str]:
    """`value` is in its normal form."""
    if param.of:
        return [id for item in value for id in ids_in(param.of, item)]
    if param.fields:
        return [id for name, item in value.items() for id in ids_in(param.fields[name], item)]
    return [value] if param.type == "file" else []


def use_files(tx: Tx, conversation_id: str, params: Mapping[str, Param], payload: Payload) -> list[File]:
    """Keep them with the conversation. Raises `Invalid` for one that was not uploaded in it."""
    found = {
        name: stored.use(tx, conversation_id, ids_in(params[name], value)) for name, value in payload.items()
    }
    if foreign := [name for name, files in found.items() if files is None]:
        raise Invalid(dict.fromkeys(foreign, stored.gone))
    return [*{file.id: file for files in found.values() for file in files or ()}.values()]


def without_files(params: Mapping[str, Param], payload: Payload) -> Payload:
    """For a default body, since a target knows nothing of Visto's ids."""

    def inside(param: Param, value: Json) -> Json:
        if param.of and isinstance(value, list):
            return [inside(param.of, item) for item in value]
        return without_files(param.fields, value) if param.fields and isinstance(value, dict) else value

    return {
        name: inside(param, payload[name])
        for name, param in params.items()
        if name in payload and (param.of or param).type != "file"
    }
