"""Finds the sentence in a target's refusal, wherever the common APIs put it."""

from collections.abc import Iterator

from visto.actions.judging import is_a_page
from visto.protocol import Json

MOST_CHARS = 500

_SENTENCES = ("message", "errormessage", "errordescription", "detail", "msg", "description", "reason")
_FAULTS = ("error", "errors", "usererrors", "details")
_NAMES = ("title", "code", "errorcode")


def reason_in(body: Json) -> str | None:
    """`body` must be masked already."""
    reason = " ".join(" · ".join(dict.fromkeys(_said(body))).split())
    return (reason if len(reason) <= MOST_CHARS else f"{reason[: MOST_CHARS - 1]}…") or None


def _said(body: Json, *, is_a_fault: bool = False) -> Iterator[str]:
    if isinstance(body, str) and body.strip() and not is_a_page(body) and body.lstrip()[0] not in "{<":
        yield body
    elif isinstance(body, list):
        for item in body:
            yield from _said(item, is_a_fault=is_a_fault)
    elif isinstance(body, dict):
        yield from _said_in_table(body, is_a_fault)


def _said_in_table(table: dict[str, Json], is_a_fault: bool) -> list[str]:
    named = {key.lower().replace("_", ""): value for key, value in table.items()}
    for name in (*_SENTENCES, *_FAULTS, *_NAMES):
        if found := [*_said(named.get(name), is_a_fault=name in _FAULTS)]:
            return found
    if is_a_fault:  # Such as {"errors": {"amount": ["is too high"]}}.
        return [f"{key}: {text}" for key, value in table.items() for text in _said(value)]
    return [text for value in table.values() if isinstance(value, dict) for text in _said(value)]
