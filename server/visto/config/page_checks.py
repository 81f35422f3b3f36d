"""What makes a browser action or a link valid. Both happen in the visitor's page, which is not trusted."""

import re
from collections.abc import Iterator

from visto.config.actions import Action
from visto.config.values import Fault

_OF_REQUESTS = ("approval", "approvers", "auto_approve", "confirm")
_OF_CALLS = (
    *("connection", "method", "path", "body", "query", "headers", "handler", "manual"),
    *("succeeded_when", "failed_when", "idempotent", "reconcile"),
)
# No placeholder comes before the host has ended, so no value can choose where the link leads.
_LINK = re.compile(r"https?://[\w.\[\]:-]+([/?#][^\s\\]*)?", re.IGNORECASE)


def page_faults(action: Action) -> Iterator[Fault]:
    kind = "a browser action" if action.browser else "a link"
    if action.browser and action.link is not None:
        yield Fault("link", "an action runs in the browser or is a link, not both. Remove one")
    for key in _OF_REQUESTS:
        if getattr(action, key):
            yield Fault(key, f"{kind} cannot require approval or confirmation. Remove this key")
    if action.effect == "write":
        yield Fault("effect", f"{kind} cannot be a write. Make the change with an action on the server")
    for key in _OF_CALLS:
        if getattr(action, key):
            yield Fault(key, f"{kind} makes no call from the server. Remove this key")
    if any(path[0] in ("response", "status") for path in action.requires):
        yield Fault("require", f"{kind} has no response that can be trusted. Use facts")
    if action.link is not None and not _LINK.fullmatch(action.link):
        yield Fault(
            "link", 'write it as "https://example.com/orders/{order_id}": http or https, and a fixed host'
        )
