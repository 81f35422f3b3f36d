"""Which addresses a model may link to. It can be talked into writing any, so each needs a source."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from urllib.parse import unquote

from visto.agent.model.memory import Memory
from visto.agent.turn import TurnContext
from visto.chat import markup
from visto.config.agents import origin_of
from visto.db.tables import ToolCall
from visto.knowledge.files import Answer
from visto.protocol import Json, Role

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_PHONE = re.compile(r"\+?\d(?:[ ()./-]{0,2}\d){4,}")


class Sources:
    """The addresses that a model may link to in one turn."""

    def __init__(
        self, context: TurnContext, memory: Memory, knowledge: Sequence[Answer], look_ups: Sequence[ToolCall]
    ) -> None:
        self._sites = {*context.agent.origins, *context.agent.links}
        self._written = [context.agent.instructions, *(f"{one.text}\n\n{one.url or ''}" for one in knowledge)]
        self._look_ups = [*memory.look_ups, *look_ups]
        self._typed = [message.text for message in memory.messages if message.role is Role.VISITOR]

    def vouch_for(self, href: str) -> bool:
        """`href` is as a browser gets it: percent-encoded, and with its host in punycode."""
        if href.startswith("/"):  # The page's own site.
            return True
        try:
            return origin_of(href) in self._sites or _plain(href) in self._known
        except ValueError:
            return False

    @cached_property
    def _known(self) -> set[str]:
        # An API may echo what it was asked, or what the visitor had it store.
        asked = [text for call in self._look_ups for text in _texts(call.arguments)]
        read = [text for call in self._look_ups for text in _texts(json.loads(call.answer))]
        echoes = unquote("\n".join([*self._typed, *asked])).casefold()
        theirs = _addresses([*self._typed, *asked])
        found = {one for one in _addresses(read) - theirs if _core(one) not in echoes}
        return _addresses(self._written) | found


def _addresses(texts: Sequence[str]) -> set[str]:
    found = [href for text in texts if ":" in text for href in markup.links_in(text)]
    found += [f"mailto:{email}" for text in texts for email in _EMAIL.findall(text)]
    found += [f"tel:{phone}" for text in texts for phone in _PHONE.findall(text)]
    return {*map(_plain, found)}


def _plain(href: str) -> str:
    """One spelling for the ways to write the same address."""
    if href.lower().startswith("tel:"):
        return "tel:" + re.sub(r"[ ()./-]", "", unquote(href[4:]))
    return href.lower() if href.lower().startswith("mailto:") else href.removesuffix("/")


def _core(address: str) -> str:
    """Without the scheme, which an API may have added."""
    return unquote(address.partition(":")[2].lstrip("/")).casefold()


def _texts(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
