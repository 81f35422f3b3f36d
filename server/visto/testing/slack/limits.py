"""What Slack refuses in blocks and dialogs, as far as its Block Kit reference says."""

import json
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

MOST_BLOCK_CHARS = 12_000
"""Slack does not document this one. Its staff name it in answers to `msg_blocks_too_long`."""


def message_error(message: Json, longest_text: int = 40_000) -> str | None:
    text, blocks = message.get("text") or "", message.get("blocks") or []
    if not (text or blocks):
        return "no_text"
    if len(text) > longest_text:
        return "msg_too_long"
    if not _are_valid(blocks, 50):
        return "invalid_blocks"
    return "msg_blocks_too_long" if len(json.dumps(blocks, ensure_ascii=False)) > MOST_BLOCK_CHARS else None


def is_valid_view(view: Json) -> bool:
    blocks = view.get("blocks") or []
    needed = ["title", *(["submit"] if any(block.get("type") == "input" for block in blocks) else [])]
    return (
        view.get("type") == "modal"
        and all(_fits(view.get(key), 24) for key in ("title", "submit", "close") if key in (*view, *needed))
        and len(view.get("private_metadata", "")) <= 3000
        and _are_valid(blocks, 100)
    )


def texts(part: Any) -> Iterator[Json]:
    """The text objects that a reader sees at once, in order."""
    if isinstance(part, dict) and part.get("type") in ("plain_text", "mrkdwn"):
        yield part
    elif isinstance(part, dict) and part.get("type") != "button":
        yield from texts([*part.values()])
    elif isinstance(part, list):
        for item in part:
            yield from texts(item)


def _are_valid(blocks: list[Json], most: int) -> bool:
    ids = [block["block_id"] for block in blocks if "block_id" in block]
    return len(blocks) <= most and len(set(ids)) == len(ids) and all(map(_is_valid_block, blocks))


def _is_valid_block(block: Json) -> bool:
    fields, elements = block.get("fields"), block.get("elements") or []
    match block.get("type"):
        case "divider":
            return True
        case "header":
            return _fits(block.get("text"), 150)
        case "section" if fields is None:
            return _fits(block.get("text"), 3000, "mrkdwn")
        case "section" if fields:
            return len(fields) <= 10 and all(_fits(field, 2000, "mrkdwn") for field in fields)
        case "context":
            return 0 < len(elements) <= 10 and all(_fits(element, 3000, "mrkdwn") for element in elements)
        case "actions":
            ids = {element.get("action_id") for element in elements}
            return 0 < len(elements) == len(ids) <= 25 and all(map(_is_valid_element, elements))
        case "input":
            has_texts = _fits(block.get("label"), 2000) and (
                "hint" not in block or _fits(block["hint"], 2000)
            )
            return has_texts and _is_valid_element(block.get("element") or {})
    return False


def _is_valid_element(element: Json) -> bool:
    confirm, options = element.get("confirm"), element.get("options") or []
    limits = {"title": 100, "text": 300, "confirm": 30, "deny": 30}
    if confirm and not all(_fits(confirm.get(key), limit) for key, limit in limits.items()):
        return False
    match element.get("type"):
        case "button":
            is_styled = element.get("style") in (None, "primary", "danger")
            return is_styled and _fits(element.get("text"), 75) and len(element.get("value", "")) <= 2000
        case "static_select":
            return 0 < len(options) <= 100 and all(
                _fits(one["text"], 75) and len(one["value"]) <= 150 for one in options
            )
        case "plain_text_input":
            return bool(0 < element.get("max_length", 1) <= 3000)
    return False


def _fits(text: Json | None, limit: int, also: str = "plain_text") -> bool:
    return bool(text and text.get("type") in ("plain_text", also) and 0 < len(text.get("text", "")) <= limit)
