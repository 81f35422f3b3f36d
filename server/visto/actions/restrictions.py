"""The restrictions on an action made in the inbox, on top of the checks for visto.toml."""

import re
from collections.abc import Iterator

from visto.config import Action, Config
from visto.config.expressions import pieces
from visto.config.values import Fault
from visto.i18n import N_
from visto.masking import mask_text
from visto.protocol import Json

# These keys could run code, reach another host, override the connection, or disguise a write as a read.
OPERATORS_KEYS = ("handler", "manual", "browser", "link", "headers", "effect", "graphql", "tool")

# No % and no ;, because servers read /%2e%2e/ and /..;/ as a step up and out of the connection's path.
_PLAIN_PATH = re.compile(r"(?!.*(\.\.|//))/[\w.~/:@,=+$!*'(){}-]*", re.ASCII)
_ENDLESS_GROUP = re.compile(r"(?<!\\)\)([*+]|\{\d*,\})")


def restriction_faults(config: Config, agent: str, name: str, action: Action) -> Iterator[Fault]:
    if name in config.agents[agent].procedures or name == "offer_person":
        yield Fault("name", N_("This name is taken. Choose another."))
    for key in OPERATORS_KEYS:
        if getattr(action, key) != Action.model_fields[key].default:
            yield Fault(key, N_("Only visto.toml can set this."))
    if action.connection not in config.connections or config.connections[action.connection].mcp:
        yield Fault("connection", N_("Choose one of the connections in visto.toml."))
    if not config.agents[agent].can_learn(action.visitor_needs):
        yield Fault("verified", N_("This agent cannot verify visitors: it has no identity_secret."))
    yield from _call(action)
    for key, param in action.params.items():
        if any(_ENDLESS_GROUP.search(part.pattern or "") for _, part in param.parts()):
            yield Fault(
                f"params.{key}.pattern",
                N_("A group that repeats without limit can hold up the server. Leave it out."),
            )


def _call(action: Action) -> Iterator[Fault]:
    paths = {"path": action.path or ""} | (
        {"reconcile.path": action.reconcile.path} if action.reconcile and action.reconcile.path else {}
    )
    for key, path in paths.items():
        if not (_PLAIN_PATH.fullmatch(path.partition("?")[0]) and path.isprintable()):
            yield Fault(
                key, N_("Write only the path, such as /orders/{order_id}, without spaces, “..”, “%” or “;”.")
            )
    for key, template in (*paths.items(), ("query", action.query), ("body", action.body)):
        if any(mask_text(text) != text for text in _literals(template)):
            yield Fault(
                key, N_("This looks like a credential. Those belong to the connection in visto.toml.")
            )


def _literals(template: Json) -> Iterator[str]:
    if isinstance(template, str):
        yield from (piece for piece in pieces(template) if isinstance(piece, str))
    elif isinstance(template, dict | list):
        for item in template.values() if isinstance(template, dict) else template:
            yield from _literals(item)
