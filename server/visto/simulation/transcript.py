"""A played conversation as lines of text."""

import json
from collections.abc import Iterator

from visto.masking import mask
from visto.simulation.chat import Exchange
from visto.simulation.expectations import show
from visto.simulation.script import Move
from visto.store.tables import Message


def lines(exchange: Exchange) -> Iterator[tuple[str, str]]:
    """Who, and what."""
    yield "customer", deed(exchange.move)
    for asked in dict.fromkeys(map(show, exchange.asked)):
        yield "asked", asked
    if exchange.refusal:
        yield "refused", exchange.refusal
    for reply in exchange.replies:
        yield reply.role, "\n".join([reply.text, *buttons(reply)])


def deed(move: Move) -> str:
    if move.submit is not None:
        return f"[sends the form: {json.dumps(mask(move.submit), ensure_ascii=False)}]"
    return move.say or "[presses Confirm]"


def buttons(message: Message) -> Iterator[str]:
    extras = message.extras or {}
    if form := extras.get("form"):
        yield f"[form {form['title']}: {', '.join(field['name'] for field in form['fields'])}]"
    yield from (f"[button: {choice}]" for choice in extras.get("choices", ()))
    yield from (f"[link: {link['label']}]" for link in extras.get("links", ()))
