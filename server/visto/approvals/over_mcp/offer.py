"""Which actions an outside agent gets, and on what terms. It has no visitor, no page and no files."""

from collections.abc import Mapping

from visto.actions import Catalog, NamedAction
from visto.actions.visitor_needs import needs_of
from visto.config import Param
from visto.db import Tx
from visto.errors import Forbidden, NotFound


def actions(tx: Tx, catalog: Catalog, agent: str) -> dict[str, NamedAction]:
    return {name: action for name, action in catalog.offered(tx, agent).items() if not _obstacle(action)}


def action(tx: Tx, catalog: Catalog, agent: str, name: str) -> NamedAction:
    if not (found := catalog.offered(tx, agent).get(name)):
        raise NotFound("There is no such tool. List the tools again.")
    if obstacle := _obstacle(found):
        raise Forbidden(f"This action {obstacle}, so it cannot be used over MCP.", code="not_allowed")
    return found


def params_of(params: Mapping[str, Param]) -> dict[str, Param]:
    """Without those that take a file, which can only be uploaded in a chat."""

    def inside(param: Param) -> Param:
        fields = param.fields and params_of(param.fields)
        return param.model_copy(update={"of": param.of and inside(param.of), "fields": fields})

    return {name: inside(param) for name, param in params.items() if not _needs_a_file(param)}


def needs_a_member(action: NamedAction) -> bool:
    """Where a visitor would have had to confirm the data or to say it, a member checks it instead."""
    parts = (part for param in action.params.values() for _, part in param.parts())
    return action.needs_approval or action.confirm or any(part.must_be_mentioned for part in parts)


def _obstacle(action: NamedAction) -> str | None:
    if needs_of(action):
        return "is only for verified visitors"
    if action.is_in_page:
        return "happens in a visitor's page"
    if any(param.required and _needs_a_file(param) for param in action.params.values()):
        return "needs a file"
    return None


def _needs_a_file(param: Param) -> bool:
    item = param.of or param
    if not item.fields:
        return item.type == "file"
    with_file = [field for field in item.fields.values() if _needs_a_file(field)]
    return any(field.required for field in with_file) or len(with_file) == len(item.fields)
