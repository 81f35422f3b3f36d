"""Answers a call. It checks the token (401), then the permission (403), and then the input (404, 422)."""

import logging
from http import HTTPStatus
from typing import TypeVar

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json
from sqlalchemy.exc import OperationalError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from visto.actions import Invalid
from visto.approvals import AlreadyDecided
from visto.db.engines import cause_of
from visto.errors import Forbidden, NotFound, Problem, Unauthorized, Unavailable
from visto.i18n import words
from visto.protocol import Json, State, each_once, read_json, storable
from visto.team import Access, api_tokens
from visto.team.access import ONLY_FILES
from visto.web.api.operations import Caller, Made, Operation
from visto.web.services import base_url_of, services_of

MAX_BYTES = 1_000_000

M = TypeVar("M", bound=BaseModel)

PROBLEM_TYPE = "application/problem+json"

_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_log = logging.getLogger(__name__)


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


async def read_bytes(request: Request) -> bytes:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > MAX_BYTES:
            raise TooLarge(f"A body has at most {MAX_BYTES:,} bytes.")
    return bytes(content)


async def read_body(request: Request, model: type[M]) -> M:
    content = await read_bytes(request)
    try:
        data = read_json(content or b"{}")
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


class ProblemView(BaseModel):
    """An error, as RFC 9457 describes it."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str = Field(description="What a program should go by.")
    fields: dict[str, str] | None = Field(None, description="For an invalid payload: each field's fault.")
    state: State | None = Field(None, description="For `already_decided`: the request's state.")
    decided_by: str | None = Field(None, description="For `already_decided`: who decided, if anyone did.")


class WrongMethod(Problem):
    status, code = 405, "method_not_allowed"


class _Broken(Problem):
    status, code = 500, "internal_error"


class Endpoint:
    """One path, with its operations by method."""

    def __init__(self, operations: list[Operation]) -> None:
        self._by_method = {operation.method: operation for operation in operations}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._answer(Request(scope, receive))
        except ClientDisconnect:
            return
        except Problem as problem:
            response = self._refuse(problem)
        except OperationalError as error:
            _log.error("%s %s failed: %s", scope["method"], scope["route"].path, cause_of(error))
            response = self._refuse(Unavailable("The database cannot be used just now. Try again."))
        except Exception:
            _log.exception("%s %s failed", scope["method"], scope["route"].path)
            response = self._refuse(_Broken("The server failed. Its log has the cause."))
        response.headers.update(_HEADERS)
        await response(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        if not self._by_method:
            raise NotFound("No such route. /api/openapi.json lists them.")
        if not (operation := self._by_method.get("GET" if request.method == "HEAD" else request.method)):
            raise WrongMethod(f"This route takes {' or '.join(self._by_method)}.")
        if operation.is_public:
            return _respond(operation, await operation.handler(request))
        access = await _authenticate(request)
        if operation.permission:
            access.require(operation.permission)
        # Such as making another token, or an intake, which has none of the limits of MCP.
        if access.only_files and operation.method != "GET":
            raise Forbidden(ONLY_FILES)
        given: dict[str, Json] = {name: storable(value) for name, value in request.path_params.items()}
        if operation.query:
            given["query"] = read_query(request, operation.query)
        if operation.body:
            given["body"] = await read_body(request, operation.body)
        caller = Caller(access, services_of(request), base_url_of(request))
        return _respond(operation, await operation.handler(caller, **given))

    def _refuse(self, problem: Problem) -> Response:
        view = ProblemView(
            title=HTTPStatus(problem.status).phrase,
            status=problem.status,
            detail=storable(problem.detail),
            code=problem.code,
            fields=problem.fields(words("en")) if isinstance(problem, Invalid) else None,
        )
        headers = {401: {"WWW-Authenticate": "Bearer"}, 405: {"Allow": ", ".join(self._by_method)}}
        said = view.model_dump(exclude_none=True)
        if isinstance(problem, AlreadyDecided):
            said |= {"state": problem.state, "decided_by": problem.decided_by}
        return Response(to_json(said), problem.status, headers.get(problem.status), PROBLEM_TYPE)


async def _authenticate(request: Request) -> Access:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthorized('Send "Authorization: Bearer TOKEN". `visto token create EMAIL` makes a token.')
    services = services_of(request)
    return await services.store.read(api_tokens.for_staff_api, services.config, token.strip())


def _respond(operation: Operation, result: BaseModel | Made[BaseModel] | Response | None) -> Response:
    status = operation.statuses[0]
    if isinstance(result, Made):
        status, result = 201 if result.is_new else 200, result.value
    if isinstance(result, BaseModel):
        return Response(result.model_dump_json(by_alias=True), status, media_type="application/json")
    return result or Response(status_code=status)
