"""Reads a request's query and body into their models, or says what is wrong with them."""

import json
from collections import Counter
from decimal import Decimal
from typing import NoReturn, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import Request

from visto.errors import Problem
from visto.protocol import Json, storable

MAX_BYTES = 1_000_000
MAX_DEPTH = 32

M = TypeVar("M", bound=BaseModel)


class TooLarge(Problem):
    status, code = 413, "too_large"


def read_query(request: Request, model: type[M]) -> M:
    """An empty value counts as none, as in `?state=&agent=`."""
    given = [(storable(name), storable(value)) for name, value in request.query_params.multi_items() if value]
    return _validate(model, _each_once(given))


async def read_body(request: Request, model: type[M]) -> M:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > MAX_BYTES:
            raise TooLarge(f"A body has at most {MAX_BYTES:,} bytes.")
    data = _parse(content or b"{}")
    if not isinstance(data, dict):
        raise Problem("The body must be a JSON object.")
    _check(data)
    return _validate(model, data)


def _parse(content: bytes | bytearray) -> Json:
    try:
        # Decimal, because a float would turn 12.500000000000000001 into an amount that nobody wrote.
        return json.loads(
            content, parse_float=Decimal, parse_constant=_no_number, object_pairs_hook=_each_once
        )
    except RecursionError:
        raise _too_deep() from None
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise Problem(f"The body is not JSON: {error}.") from None
    except (ValueError, ArithmeticError):
        raise Problem("A number in the body has too many digits.") from None


def _no_number(word: str) -> NoReturn:
    raise Problem(f"The body is not JSON: {word} is not a number.")


def _each_once(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    if len(named := dict(pairs)) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise Problem(f"{name[:64]}: this is given twice.")
    return named


def _check(data: Json, path: tuple[str, ...] = ()) -> None:
    if len(path) > MAX_DEPTH:
        raise _too_deep()
    if isinstance(data, str) and storable(data) != data:
        raise Problem(f"{'.'.join(path)}: this holds a NUL or half of a surrogate pair, which is not text.")
    if isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            inner = (*path, str(key)[:64])
            _check(key, inner)
            _check(value, inner)


def _too_deep() -> Problem:
    return Problem(f"The body is nested more than {MAX_DEPTH} levels deep.")


def _validate(model: type[M], data: Json) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc']))[:100] or 'body'}: {fault['msg']}."
            for fault in error.errors()[:10]
        )
        raise Problem(" ".join(faults)) from None
