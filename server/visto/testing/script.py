"""What a scripted model is asked, and what it replies, in words that fit every provider."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from visto.testing.waiting import Stall


@dataclass(frozen=True)
class Tool:
    """A tool call. Arguments given as a string are sent as they are, valid JSON or not.

    A name or an argument that does not exist fails the test, unless the call is `made_up` on purpose.
    """

    name: str
    arguments: dict[str, Any] | str = field(default_factory=dict)
    made_up: bool = field(default=False, kw_only=True, repr=False)

    @property
    def json(self) -> str:
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)


@dataclass(frozen=True)
class Reply:
    text: str = ""
    tools: tuple[Tool, ...] | list[Tool] = ()
    end: Literal["done", "length", "hang_up"] = "done"
    status: int = 200
    stall: Stall | None = None
    """Held after the text, or before any answer if there is none."""

    def __str__(self) -> str:
        parts = [f"say {self.text!r}"] if self.text else []
        parts += [f"call {tool.name} {tool.json}" for tool in self.tools]
        return ", ".join(parts) or ("stall" if self.stall else f"answer with {self.status}")


@dataclass(frozen=True)
class Said:
    """One entry of the history. `role` is system, user, assistant or tool."""

    role: str
    text: str
    asks: tuple[str, ...] = ()
    answers: str | None = None


@dataclass(frozen=True)
class Prompt:
    """One request to the model."""

    protocol: str
    messages: list[Said]
    tools: dict[str, Any] = field(repr=False)
    """Each tool's JSON schema, by name."""
    body: dict[str, Any] = field(repr=False)

    @property
    def text(self) -> str:
        """All that the model was told."""
        return "\n".join(said.text for said in self.messages)

    @property
    def results(self) -> list[str]:
        """The answers to its tool calls."""
        return [said.text for said in self.messages if said.role == "tool"]

    @property
    def fault(self) -> str | None:
        """Why a real provider would refuse this history."""
        waiting: set[str] = set()
        for said in self.messages:
            if said.answers is not None:
                if said.answers not in waiting:
                    return f"the tool result {said.answers} answers no tool call just before it"
                waiting.remove(said.answers)
            elif waiting:
                break
            else:
                waiting = set(said.asks)
        return f"the tool calls {sorted(waiting)} have no results directly after them" if waiting else None
