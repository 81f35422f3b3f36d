"""Turns the operations of a document into actions."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from pydantic import ValidationError

from visto.cli.openapi.document import Document, Table, Unsupported, as_list, as_table
from visto.cli.openapi.inputs import Inputs
from visto.cli.openapi.schemas import sentence
from visto.config import Action
from visto.config.action_checks import action_faults
from visto.config.loading import faults_in
from visto.errors import Problem
from visto.i18n.spelling import fold
from visto.protocol import Json

_METHODS = ("get", "post", "put", "patch", "delete")
_MONEY = re.compile("amount|price|total", re.IGNORECASE)
_TO_OFFER_A_READ = (
    "To offer it, remove offered = false, and say whose record it is and what may be shown:",
    'require = "response.email == visitor.email"',
    'result = "{status: response.status}"',
)
_TO_GUARD_A_WRITE = (
    "Anyone can ask for this, on any record. Keep it to the record's owner with facts and require."
)


@dataclass(frozen=True)
class Operation:
    name: str
    id: str
    method: str
    path: str
    shared: Table = field(compare=False)
    """What its path says for all methods."""
    own: Table = field(compare=False)


def operations_in(document: Document) -> list[Operation]:
    found: dict[str, Operation] = {}
    for path, node in as_table(document.root.get("paths")).items():
        try:
            shared = document.resolve(node)
        except Unsupported as cause:
            raise Problem(f"The document cannot be read: {cause}.") from None
        for method in (method for method in _METHODS if method in shared and not path.startswith("x-")):
            own = as_table(shared[method])
            id = str(own.get("operationId") or f"{method} {path}")
            name = free_name(id, found, method)
            found[name] = Operation(name, id, method.upper(), path, shared, own)
    return [*found.values()]


def free_name(id: str, taken: Collection[str], otherwise: str) -> str:
    name = re.sub(r"[^\w-]+", "_", id if id.isascii() else fold(id), flags=re.ASCII).strip("_")[:64]
    return name if name and name not in taken else f"{name[:56] or otherwise}_{len(taken) + 1}"


def action_for(document: Document, operation: Operation, connection: str) -> tuple[Table, list[str]]:
    """The action's settings, and notes on what only the operator can know."""
    own, is_read = operation.own, operation.method == "GET"
    servers = own.get("servers") or operation.shared.get("servers")
    if servers and (usual := document.root.get("servers")) and _urls(servers)[:1] != _urls(usual)[:1]:
        raise Unsupported("it is on another server than the rest")
    inputs = Inputs(document, operation.method, operation.path)
    inputs.add_parameters([*as_list(operation.shared.get("parameters")), *as_list(own.get("parameters"))])
    if not is_read:
        inputs.add_body(own.get("requestBody"))
    title = sentence(own.get("summary"), 80).rstrip(".")
    settings: Table = {
        "title": title,
        "description": sentence(own.get("description")) or title,
        "examples": [title] if title else None,
        "connection": connection,
        "method": operation.method,
        **inputs.settings(),
    }
    settings = {
        key: value for key, value in settings.items() if value or (value == {} and key == inputs.usual)
    }
    settings |= {"offered": False} if is_read else {"approval": True}
    check(settings, connection)
    notes = ["The API calls this deprecated."] if own.get("deprecated") is True else []
    return settings, [*notes, *notes_on(inputs, is_read=is_read)]


def _urls(servers: Json) -> list[str]:
    return [str(as_table(server).get("url")).rstrip("/") for server in as_list(servers)]


def check(settings: Table, connection: str) -> None:
    try:
        faults = [*action_faults(Action.model_validate(settings), {}, [connection], [])]
    except ValidationError as error:
        faults = [*faults_in(error)]
    if faults:
        raise Unsupported(f"{faults[0].key}: {faults[0].message}")


def notes_on(inputs: Inputs, *, is_read: bool) -> list[str]:
    notes = []
    if left_out := inputs.schemas.left_out:
        notes.append(f"Left out, and optional: {sentence(', '.join(left_out))}")
    if is_read:
        return [*notes, *_TO_OFFER_A_READ]
    for name, param in inputs.params.items():
        if _MONEY.search(name) and param["type"] in ("integer", "number"):
            notes.append(
                f'If {name} is money, give it type = "money" and a currency. '
                f'For cents, send "{{{name}.minor}}".'
            )
    if inputs.takes_a_key:
        notes.append("If the API ignores a call whose Idempotency-Key it has seen, add idempotent = true.")
    return [*notes, _TO_GUARD_A_WRITE]
