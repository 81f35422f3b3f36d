"""The OpenAPI 3.1 document, from the declared operations."""

import inspect
from collections.abc import Mapping
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from visto.protocol import Json
from visto.web.api.operations import Operation, Operations
from visto.web.api.serving import PROBLEM_TYPE, ProblemView

_Used = tuple[type[BaseModel], JsonSchemaMode]
_References = Mapping[Any, Json]


def describe(groups: list[Operations]) -> dict[str, Json]:
    models = [used for group in groups for operation in group for used in _models(operation)]
    references, schemas = models_json_schema(
        [*dict.fromkeys(models), (ProblemView, "serialization")], ref_template="#/components/schemas/{model}"
    )
    paths: dict[str, dict[str, Json]] = {}
    for group in groups:
        for operation in group:
            described = _operation(operation, references, schemas["$defs"]) | {"tags": [group.tag]}
            paths.setdefault(f"/api{operation.path}", {})[operation.method.lower()] = described
    return {
        "openapi": "3.1.0",
        "info": {"title": "Visto staff API", "version": version("visto")},
        "paths": paths,
        "security": [{"token": []}],
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _models(operation: Operation) -> list[_Used]:
    taken: list[_Used] = [(model, "validation") for model in (operation.query, operation.body) if model]
    return [*taken, (operation.response, "serialization")] if operation.response else taken


def _operation(operation: Operation, references: _References, schemas: dict[str, Json]) -> dict[str, Json]:
    summary, _, description = (inspect.getdoc(operation.handler) or "").partition("\n\n")
    needs = f"Needs the permission `{operation.permission}`." if operation.permission else ""
    described: dict[str, Json] = {
        "operationId": operation.handler.__name__,
        "summary": summary,
        "description": f"{description}\n\n{needs}".strip(),
        "parameters": [
            {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
            for name in operation.path_params
        ],
        "responses": _responses(operation, references),
    }
    if operation.is_public:
        described["security"] = []
    if operation.query:
        query = schemas[references[operation.query, "validation"]["$ref"].rpartition("/")[2]]
        described["parameters"] += [
            {"name": name, "in": "query", "required": name in query.get("required", ()), "schema": schema}
            for name, schema in query["properties"].items()
        ]
    if operation.body:
        content = {"application/json": {"schema": references[operation.body, "validation"]}}
        described["requestBody"] = {"required": True, "content": content}
    return described


def _responses(operation: Operation, references: _References) -> dict[str, Json]:
    schema = references[operation.response, "serialization"] if operation.response else {}
    responses: dict[str, Json] = {
        str(status): {"description": HTTPStatus(status).phrase}
        | ({} if status == 204 else {"content": {operation.media_type: {"schema": schema}}})
        for status in operation.statuses
    }
    problems = {
        "401": not operation.is_public and "The token is missing, unknown or revoked.",
        "403": operation.permission and "The member lacks the right.",
        "404": operation.path_params and "It does not exist, or belongs to another agent.",
        "409": operation.conflicts and f"`code` is one of: {', '.join(operation.conflicts)}.",
        "422": (operation.query or operation.body) and "The input is invalid.",
        "default": "Any other problem.",
    }
    content = {PROBLEM_TYPE: {"schema": references[ProblemView, "serialization"]}}
    return responses | {
        key: {"description": text, "content": content} for key, text in problems.items() if text
    }
