"""Refuses to mix an API's cents with the whole units that a `minor` fact becomes."""

from collections.abc import Iterator, Mapping

import jmespath

from visto.config.actions import Action
from visto.config.expressions import Path, nodes_in, paths_in
from visto.config.values import Fault


def cents_faults(action: Action, siblings: Mapping[str, Action]) -> Iterator[Fault]:
    if not action.facts:
        return
    minor = {name for name, fact in action.facts.fields.items() if fact.minor}
    read = siblings.get(action.facts.action)
    if read and action.connection and read.connection == action.connection:
        for name in sorted(
            name for name in minor if any(path[:2] == ("facts", name) for path in action.sends)
        ):
            yield Fault(
                f"facts.fields.{name}.minor",
                f"the call would send {{facts.{name}}} in whole units to an API that counts cents. "
                "Pick the cents once more under another name, and send that",
            )
    if action.verify and (mixed := _mixed(action, action.verify, _sources(action.facts.pick, minor))):
        field = ".".join(min(mixed))
        yield Fault(
            "verify", f"{field} is in cents, and amounts are in whole units. Write divide({field}, `100`)"
        )


def _sources(pick: str, names: set[str]) -> set[Path]:
    """The fields of the response that these facts are made from."""
    tree = jmespath.compile(pick).parsed
    chain = tree["children"] if tree["type"] in ("subexpression", "pipe") else [tree]
    start = tuple(step for node in chain[:-1] for path in paths_in(node) for step in path)
    if chain[-1]["type"] != "multi_select_dict":
        return {(*path, name) for path in paths_in(tree) for name in names}
    pairs = (pair for pair in chain[-1]["children"] if pair["value"] in names)
    return {(*start, *path) for pair in pairs for path in paths_in(pair)}


def _mixed(action: Action, verify: str, cents: set[Path]) -> set[Path]:
    """Those of `cents` that are compared with an amount as they are."""
    facts = action.facts.fields if action.facts else {}
    amounts = {("facts", name) for name, fact in facts.items() if fact.type == "money"}
    amounts |= {("params", name) for name, param in action.params.items() if param.type == "money"}
    mixed: set[Path] = set()
    for test in (one for one in nodes_in(jmespath.compile(verify).parsed) if one["type"] == "comparator"):
        calls = {one["value"] for one in nodes_in(test) if one["type"] == "function_expression"}
        paths = {*paths_in(test)}
        if paths & amounts and not calls & {"divide", "multiply"}:
            mixed |= {path for path in paths & cents if path[0] == "response"}
    return mixed
