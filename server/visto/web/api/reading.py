"""Reads a request's query and body into their models, or says what is wrong with them."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import Request

from visto.errors import Problem
from visto.protocol import Json, each_once, read_json, storable

MAX_BYTES = 1_000_000

M = TypeVar("M", bound=BaseModel)


class TooLarge(Problem):
    status, code = 413, "too_large"


def read_query(request: Request, model: type[M]) -> M:
    """An empty value counts as none, as in `?state=&agent=`."""
    given = [(storable(name), storable(value)) for name, value in request.query_params.multi_items() if value]
    try:
        named = each_once(given)
    except ValueError as error:
        raise Problem(f"In the query, {error}.") from None
    return _validate(model, named)


async def read_body(request: Request, model: type[M]) -> M:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > MAX_BYTES:
            raise TooLarge(f"A body has at most {MAX_BYTES:,} bytes.")
    try:
        data = read_json(bytes(content) or b"{}")
    except ValueError as error:
        raise Problem(f"The body cannot be read as JSON: {error}.") from None
    if not isinstance(data, dict):
        raise Problem("The body must be a JSON object.")
    _check_text(data)
    return _validate(model, data)


def _check_text(data: Json, path: tuple[str, ...] = ()) -> None:
    if isinstance(data, str) and storable(data) != data:
        raise Problem(f"{'.'.join(path)}: this holds a NUL or half of a surrogate pair, which is not text.")
    if isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            inner = (*path, str(key)[:64])
            _check_text(key, inner)
            _check_text(value, inner)


def _validate(model: type[M], data: Json) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc']))[:100] or 'body'}: {fault['msg']}."
            for fault in error.errors()[:10]
        )
        raise Problem(" ".join(faults)) from None
