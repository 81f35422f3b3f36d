"""Every operation of the staff API."""

import sys
from functools import cache

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from visto.protocol import Json
from visto.web.api import (
    actions,
    approvals,
    conversations,
    deliveries,
    knowledge,
    playground,
    profile,
    reports,
    team,
)
from visto.web.api.openapi import describe
from visto.web.api.operations import Operation, Operations
from visto.web.api.serving import Endpoint
from visto.web.services import prefix_of

_document = Operations("Document")

GROUPS = [
    approvals.operations,
    approvals.intake_operations,
    conversations.operations,
    reports.privacy_operations,
    actions.operations,
    knowledge.operations,
    playground.operations,
    reports.insights_operations,
    reports.audit_operations,
    deliveries.operations,
    team.operations,
    profile.operations,
    _document,
]


@_document.get("/openapi.json", None, is_public=True)
async def get_openapi(request: Request) -> Response:
    """This document."""
    return JSONResponse(_described() | {"servers": [{"url": prefix_of(request) or "/"}]})


def every_operation() -> list[Operation]:
    return [operation for group in GROUPS for operation in group]


def api_routes() -> list[BaseRoute]:
    by_path: dict[str, list[Operation]] = {}
    for operation in sorted(every_operation(), key=lambda operation: len(operation.path_params)):
        by_path.setdefault(operation.path, []).append(operation)
    by_path |= {"": [], "/{unknown:path}": []}
    # The API keeps the limit on bodies itself, because Starlette's refusal is not a problem document.
    return [
        Route(f"/api{path}", Endpoint(operations), max_body_size=sys.maxsize)
        for path, operations in by_path.items()
    ]


@cache
def _described() -> dict[str, Json]:
    return describe(GROUPS)
