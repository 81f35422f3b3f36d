"""A language model that follows a script, served over HTTP as a provider would."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Any, Self

from visto.config.values import suggest
from visto.testing.dialects import dialect_of
from visto.testing.http import Call, Listener, Response
from visto.testing.script import Prompt, Reply, Tool
from visto.testing.waiting import TIMEOUT, Stall, listing, wait_until

Step = Reply | Callable[[Prompt], Reply]


class Model:
    """Each request takes the script's next step. Steps chain: `model.call("refund", …).say("Done.")`."""

    def __init__(self) -> None:
        self.prompts: list[Prompt] = []
        self.refused: list[str] = []
        """Why each refused history was refused."""
        self.otherwise: Step = Reply("OK.")
        """The reply once the script has run out."""
        self.mistakes: list[str] = []
        """The steps that were malformed, or named a tool or an argument that does not exist."""
        self.actions: Collection[str] = ()
        """Calling one of these is no misspelling, even where it is not offered."""
        self._script: deque[Step] = deque()
        self._stalls: list[Stall] = []
        self._listener = Listener(self._receive)
        self.url = self._listener.url

    def then(self, step: Step) -> Self:
        __tracebackhide__ = True
        if not (isinstance(step, Reply) or callable(step)):
            raise TypeError(f"A step is a Reply or a function, not {step!r}. For words, use say().")
        self._script.append(step)
        return self

    def say(self, text: str) -> Self:
        return self.then(Reply(text))

    def call(self, tool: str, /, **arguments: Any) -> Self:
        return self.call_all(Tool(tool, arguments))

    def call_all(self, *tools: Tool, text: str = "") -> Self:
        return self.then(Reply(text, tools))

    def cut_off(self, tool: str, arguments: str, *, hang_up: bool = False) -> Self:
        """Run out of tokens, or lose the connection, after that much of a call's JSON."""
        return self.then(Reply(tools=[Tool(tool, arguments)], end="hang_up" if hang_up else "length"))

    def fail(self, status: int = 500) -> Self:
        return self.then(Reply(status=status))

    def stall(self, text: str = "") -> Stall:
        """Stream `text`, if any, and then hold the reply open until it is released."""
        self._stalls.append(stall := Stall())
        self.then(Reply(text, stall=stall))
        return stall

    def down(self) -> None:
        self._listener.refuse()

    def up(self) -> None:
        self._listener.open()

    def wait_for(self, count: int = 1, timeout: float = TIMEOUT) -> Prompt:
        """Return the `count`-th prompt."""
        __tracebackhide__ = True
        return wait_until(
            lambda: self.prompts[count - 1 :],
            lambda: f"prompt {count}.{listing('Received', self.prompts)}",
            timeout,
        )[0]

    def clear(self) -> None:
        """Drop the steps that are left, for a test which expects that the model does not get to them."""
        self._script.clear()

    def check(self, timeout: float = TIMEOUT) -> None:
        """Fail if a step was misspelt or is left over. A turn that is under way gets time to end."""
        __tracebackhide__ = True
        self.release()
        with suppress(AssertionError):
            wait_until(lambda: self.mistakes or not self._script, timeout=timeout)
        if faults := [*self.faults()]:
            raise AssertionError("\n".join(faults))

    def faults(self) -> Iterator[str]:
        yield from self.mistakes
        if left := [str(step) if isinstance(step, Reply) else "a function" for step in [*self._script]]:
            advice = (
                "If that is intended, end the test with visto.model.clear()."
                if self.prompts
                else "The model was never asked. Has this agent a model, and is that left out of `real`?"
            )
            yield f"The model's script has unused steps: {'; '.join(left)}. {advice}"

    def release(self) -> None:
        for stall in self._stalls:
            stall.release()

    def close(self) -> None:
        self.release()
        self._listener.close()

    def _receive(self, call: Call) -> Response:
        dialect = dialect_of(call.path)
        prompt = dialect.read(call.body)
        self.prompts.append(prompt)
        streams = prompt.body.get("stream") or call.path.endswith(":streamGenerateContent")
        if fault := prompt.fault or (not streams and "this model only streams"):
            self.refused.append(fault)
            return _error(400, fault)
        reply = self._next(prompt)
        if reply.stall and not reply.text:
            reply.stall.hold()
            reply = reply if reply.tools else self._next(prompt)
        if reply.status != 200:
            return _error(reply.status, "the script says to fail")
        events = dialect.stream(reply, prompt.body.get("model", ""))
        return Response(200, events, {"Content-Type": "text/event-stream"})

    def _next(self, prompt: Prompt) -> Reply:
        try:
            step = self._script.popleft()
        except IndexError:
            step = self.otherwise
            if not (isinstance(step, Reply) or callable(step)):
                self.mistakes.append(f"The model's `otherwise` is {step!r}. Give it a Reply or a function.")
                return Reply(status=500)
        reply = step if isinstance(step, Reply) else step(prompt)
        if not isinstance(reply, Reply):
            self.mistakes.append(f"A function in the model's script returned {reply!r}. Return a Reply.")
            return Reply(status=500)
        for tool in reply.tools:
            self.mistakes += () if tool.made_up else self._misspelt(tool, prompt)
        return reply

    def _misspelt(self, tool: Tool, prompt: Prompt) -> Iterator[str]:
        start = f'The model\'s script calls "{tool.name}"'
        advice = "To do so on purpose, use call_all(Tool(…, made_up=True))."
        if tool.name not in prompt.tools:
            if tool.name not in self.actions:
                known = {*prompt.tools, *self.actions}
                yield f"{start}, which does not exist. {suggest(tool.name, known)} {advice}"
        elif isinstance(tool.arguments, dict):
            params = (prompt.tools[tool.name] or {}).get("properties", {})
            for name in tool.arguments:
                if name not in params:
                    yield f'{start} with "{name}", which it does not take. {suggest(name, params)} {advice}'


def _error(status: int, message: str) -> Response:
    error = {"type": "invalid_request_error" if status == 400 else "api_error", "message": message}
    # Without the header, Visto would try again and take the script's next step.
    return Response(status, {"type": "error", "error": error}, {"x-should-retry": "false"})
