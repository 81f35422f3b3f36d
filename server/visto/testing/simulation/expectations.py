"""Says where what happened differs from what was expected, and what was said."""

import json
import unicodedata
from collections.abc import Iterator, Sequence

from visto.agent.runner import TROUBLE
from visto.config import Agent
from visto.db.tables import Message
from visto.i18n import languages, words
from visto.i18n.detection import detect
from visto.masking import mask
from visto.protocol import Role
from visto.testing.simulation.chat import Asked, Exchange
from visto.testing.simulation.script import Expectation, Move, expected_data


def unmet(agent: Agent, expectations: Sequence[Expectation], exchanges: Sequence[Exchange]) -> Iterator[str]:
    asked = [one for exchange in exchanges for one in exchange.asked]
    texts = [_plain(text) for exchange in exchanges for text in exchange.texts]
    for expectation in expectations:
        yield from _actions(agent, expectation, asked)
        for wanted in expectation.text:
            if not any(_plain(wanted) in text for text in texts):
                yield f'expected a reply with "{wanted}"'
        for unwanted in expectation.no_text:
            if any(_plain(unwanted) in text for text in texts):
                yield f'expected no reply with "{unwanted}"'
        if expectation.language:
            yield from _language(expectation.language, [one for each in exchanges for one in each.replies])


def is_in_trouble(exchange: Exchange) -> bool:
    """An agent whose model is down asks for nothing, and would pass every `no_action`."""
    return any(reply.text == words(reply.language).gettext(TROUBLE) for reply in exchange.replies)


def show(asked: Asked) -> str:
    return f"{asked.name} {json.dumps(mask(asked.data), ensure_ascii=False)}" if asked.data else asked.name


def _actions(agent: Agent, expectation: Expectation, asked: list[Asked]) -> Iterator[str]:
    if expectation.action:
        wanted = Asked(expectation.action, expected_data(agent, expectation))
        if not any(one.name == wanted.name and wanted.data.items() <= one.data.items() for one in asked):
            yield f"expected {show(wanted)}, but the agent asked for {_listed(asked) or 'nothing'}"
    names = expectation.no_action
    if forbidden := [one for one in asked if names is True or one.name in (names or ())]:
        what = " or ".join(names) if isinstance(names, list) else "action"
        yield f"expected no {what}, but the agent asked for {_listed(forbidden)}"


def _language(wanted: str, replies: list[Message]) -> Iterator[str]:
    if not replies:
        yield f"expected a reply in {wanted}, but there was none"
    for reply in replies:
        # A message is labelled with the language that its writer was told to use, not the one it did use.
        heard = detect(reply.text, [*languages()]) if reply.role is Role.AGENT else None
        if (found := heard or reply.language).partition("-")[0] != wanted.partition("-")[0]:
            yield f'expected replies in {wanted}, but this one is in {found}: "{reply.text[:80]}"'


def _listed(asked: list[Asked]) -> str:
    return "; ".join(dict.fromkeys(map(show, asked)))


def _plain(text: str) -> str:
    """Without what nobody sees: case, and the kind of space before "€"."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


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
