"""A visitor without a browser. Frames are the dicts of docs/protocol.md."""

import json
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

import httpx2
from websockets import ConnectionClosed, Origin
from websockets.sync.client import connect

from visto.config.values import suggest
from visto.protocol import Hello, State
from visto.testing.files import File, is_file, name_and_content
from visto.testing.mail import Mailbox
from visto.testing.waiting import TIMEOUT, listing

Frame = dict[str, Any]


@dataclass(frozen=True)
class Turn:
    """All that the server sent in answer to one frame, up to `idle`."""

    frames: list[Frame]

    @property
    def messages(self) -> list[Frame]:
        """The replies, without the visitor's own message."""
        return [frame for frame in self.frames if frame["type"] == "message" and frame["role"] != "visitor"]

    @property
    def text(self) -> str:
        return "\n".join(message["text"] for message in self.messages)

    @property
    def choices(self) -> list[str]:
        return [choice for message in self.messages for choice in message.get("choices") or ()]

    @property
    def approvals(self) -> list[Frame]:
        """The requests that got a receipt or wait for the visitor's confirmation."""
        return [message["approval"] for message in self.messages if message["kind"] in ("receipt", "confirm")]

    @property
    def approval(self) -> Frame:
        return self._only("request", self.approvals)

    @property
    def form(self) -> Frame:
        return self._only("form", [message["form"] for message in self.messages if message.get("form")])

    @property
    def error(self) -> Frame:
        return self._only("error", [frame for frame in self.frames if frame["type"] == "error"])

    def _only(self, what: str, found: list[Frame]) -> Frame:
        __tracebackhide__ = True
        if len(found) != 1:
            raise AssertionError(f"Expected one {what}, not {len(found)}.{listing('Received', self.frames)}")
        return found[0]


class Visitor:
    welcome: Frame

    def __init__(self, url: str, origin: str | None = None) -> None:
        self._url, self._origin = url, origin
        self._hello: Frame = {}
        self._frames: list[Frame] = []
        self._returned: set[int] = set()
        self._connect()

    @property
    def conversation(self) -> str:
        return str(self.welcome["conversation"])

    @property
    def token(self) -> str:
        return str(self.welcome["token"])

    @property
    def frames(self) -> list[Frame]:
        """Every frame that has arrived, on this socket and earlier ones."""
        while self._receive(0):
            pass
        return [*self._frames]

    @property
    def messages(self) -> list[Frame]:
        return [frame for frame in self.frames if frame["type"] == "message"]

    def hello(self, **fields: Any) -> Frame:
        """Return the welcome, once the messages that it announces have arrived."""
        __tracebackhide__ = True
        for name in fields.keys() - Hello.model_fields.keys():  # The server would ignore it.
            raise TypeError(f'A hello has no "{name}". {suggest(name, Hello.model_fields.keys() - {"type"})}')
        start, self._hello = len(self.frames), fields
        self.send({"type": "hello", **fields})
        answer = self._frames[self._find(lambda f: f["type"] in ("welcome", "error"), "a welcome", start)]
        if answer["type"] == "error":
            raise AssertionError(f"The hello was refused: {answer}")
        self.welcome, last = answer, answer["seq"]
        if last and last != fields.get("after"):
            self._find(lambda frame: frame["type"] == "message" and frame["seq"] >= last, "the replay", start)
        return answer

    def say(self, text: str = "", *, id: str | None = None, files: Sequence[str] = ()) -> Turn:
        """`files` are ids from `upload`."""
        frame = {"type": "message", "id": id or secrets.token_hex(8), "text": text}
        return self.ask({**frame, "files": [*files]} if files else frame)

    def upload(self, file: File) -> str:
        """Return its id, for `say` or for a form's field."""
        __tracebackhide__ = True
        if (response := self.post_file(file)).status_code != 201:
            raise AssertionError(f"The upload was refused with {response.status_code}: {response.text}")
        return str(response.json()["id"])

    def post_file(self, file: File) -> httpx2.Response:
        """Like `upload`, but return the answer, whatever it is."""
        return self._ask_for_files("POST", "", files={"file": name_and_content(file)})

    def get_file(self, id: str) -> httpx2.Response:
        return self._ask_for_files("GET", f"/{id}")

    def submit(self, action: str, payload: Frame | None = None, /, **fields: Any) -> Turn:
        """Files among the values are uploaded first."""
        __tracebackhide__ = True
        payload = self._uploaded({**(payload or {}), **fields})
        return self.ask({"type": "submit", "id": secrets.token_hex(8), "action": action, "payload": payload})

    def choices(self, action: str, /, **fields: Any) -> Frame:
        """What a form with these values offers: the `choices` frame."""
        turn = self.ask({"type": "choices", "id": "choices", "action": action, "payload": fields})
        return next((frame for frame in turn.frames if frame["type"] == "choices"), None) or turn.error

    def confirm(self, approval: Frame | str) -> Turn:
        return self.ask({"type": "confirm", "approval": id_of(approval)})

    def withdraw(self, approval: Frame | str) -> Turn:
        return self.ask({"type": "withdraw", "approval": id_of(approval)})

    def rate(self, helpful: bool, seq: int | None = None) -> Turn:
        """Rate that message, by default the latest that can be rated."""
        __tracebackhide__ = True
        answers = [one["seq"] for one in self.messages if one.get("source") or one.get("rateable")]
        if seq is None and not answers:
            raise AssertionError(f"No answer can be rated.{listing('Received', self.messages)}")
        return self.ask({"type": "rate", "seq": answers[-1] if seq is None else seq, "helpful": helpful})

    def send_code(self, email: str) -> Turn:
        """Ask for a guest's code."""
        return self.ask({"type": "prove", "email": email})

    def enter_code(self, code: str) -> Turn:
        return self.ask({"type": "prove", "code": code})

    def prove(self, email: str, mail: Mailbox) -> Turn:
        """Prove an address with the code that `visto.mail` gets. Gives what the agent went on with."""
        __tracebackhide__ = True
        count = len(mail.codes(email)) + 1
        if errors := [frame for frame in self.send_code(email).frames if frame["type"] == "error"]:
            raise AssertionError(f"No code was sent: {errors[0]}")
        return self.enter_code(mail.code(email, count))

    def ask(self, frame: Frame | str | bytes) -> Turn:
        """Send any frame, and wait until the server is idle."""
        __tracebackhide__ = True
        start = heard = len(self.frames)
        self.send(frame)
        if isinstance(frame, dict) and frame.get("type") in ("message", "submit"):
            # An idle from before the acknowledgement is about something else.
            sent = frame.get("id")
            heard = self._find(lambda f: f["type"] == "error" or f.get("id") == sent, "its echo", start)
        end = self._find(lambda found: found["type"] == "idle", "idle", heard)
        self._returned.add(end)
        return Turn(self._frames[start : end + 1])

    def send(self, frame: Frame | str | bytes) -> None:
        """Send without waiting."""
        self._socket.send(as_json(frame) if isinstance(frame, dict) else frame)

    def wait_for(self, type: str, /, timeout: float = TIMEOUT, **fields: Any) -> Frame:
        """Return the earliest frame with these fields that no wait has returned before."""
        __tracebackhide__ = True
        if type in [*State]:
            raise ValueError(
                f'"{type}" is no frame. Use outcome(approval), or member.wait_for(approval, state).'
            )
        wanted = {"type": type, **fields}
        at = self._find(lambda frame: _fits(frame, wanted), str(wanted), 0, timeout)
        self._returned.add(at)
        return self._frames[at]

    def outcome(self, approval: Frame | str | None = None, timeout: float = TIMEOUT) -> Frame:
        __tracebackhide__ = True
        about = {"id": id_of(approval)} if approval else {}
        return self.wait_for("message", timeout, kind="outcome", approval=about)

    def idle(self, timeout: float = TIMEOUT) -> None:
        self.wait_for("idle", timeout)

    def closed(self, timeout: float = TIMEOUT) -> int | None:
        """Wait for the server to close the socket, and return its code."""
        __tracebackhide__ = True
        deadline = time.monotonic() + timeout
        while self._receive(deadline - time.monotonic()):
            pass
        if not self._ended:
            raise AssertionError(f"The socket was still open after {timeout:g} s.")
        return self._socket.close_code

    def reconnect(self, **fields: Any) -> Frame:
        """Open a new socket and resume, with the same hello but for these fields."""
        self.close()
        seen = [m["seq"] for m in self.messages]
        self._connect()
        return self.hello(**{**self._hello, "token": self.token, "after": seen[-1] if seen else 0, **fields})

    def close(self) -> None:
        self._open.close()

    def _uploaded(self, value: Any) -> Any:
        __tracebackhide__ = True
        if is_file(value):
            return self.upload(value)
        if isinstance(value, dict):
            return {name: self._uploaded(item) for name, item in value.items()}
        return [*map(self._uploaded, value)] if isinstance(value, list | tuple) else value

    def _ask_for_files(self, method: str, path: str, **content: Any) -> httpx2.Response:
        base, _, agent = self._url.removeprefix("ws").rpartition("/ws/")
        optional = {"Origin": self._origin, "Visto-Identity": self._hello.get("identity")}
        headers = {name: value for name, value in optional.items() if value}
        headers |= {"Authorization": f"Bearer {self.token}", "Accept-Language": self.welcome["language"]}
        url = f"http{base}/files/{agent}{path}"
        return httpx2.request(method, url, headers=headers, timeout=TIMEOUT, trust_env=False, **content)

    def _connect(self) -> None:
        origin = Origin(self._origin) if self._origin else None
        opening = connect(
            self._url, origin=origin, proxy=None, max_queue=None, max_size=None, close_timeout=1
        )
        self._open, self._ended = ExitStack(), False
        self._socket = self._open.enter_context(opening)

    def _receive(self, timeout: float) -> bool:
        try:
            self._frames.append(json.loads(self._socket.recv(max(timeout, 0))))
        except (TimeoutError, ConnectionClosed) as error:
            self._ended = isinstance(error, ConnectionClosed)
            return False
        return True

    def _find(self, fits: Callable[[Frame], bool], what: str, at: int, timeout: float = TIMEOUT) -> int:
        __tracebackhide__ = True
        deadline = time.monotonic() + timeout
        while at < len(self._frames) or self._receive(deadline - time.monotonic()):
            if at not in self._returned and fits(self._frames[at]):
                return at
            at += 1
        code = self._socket.close_code
        cause = f"The socket closed ({code}) before" if self._ended else f"Waited {timeout:g} s for"
        raise AssertionError(f"{cause} {what}.{listing('Received', self._frames)}")


def id_of(approval: Frame | str) -> str:
    """An answer over MCP has the id under `request`."""
    __tracebackhide__ = True
    if isinstance(approval, Turn):
        raise TypeError("This is a whole turn. Give its .approval.")
    return approval if isinstance(approval, str) else str(approval.get("id") or approval["request"])


def as_json(value: Any) -> str:
    return json.dumps(value, default=_as_text)


def _as_text(value: object) -> str:
    if isinstance(value, Decimal | date):
        return value.isoformat() if isinstance(value, date) else f"{value:f}"
    raise TypeError(f"JSON cannot carry {value!r:.80}.")


def _fits(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict) and isinstance(value, dict):
        return all(_fits(value.get(key), item) for key, item in wanted.items())
    return bool(value == wanted)
