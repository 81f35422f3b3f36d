"""Counts a client's frames, reads them, and words the error for one."""

import logging
from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta

from pydantic import ValidationError
from sqlalchemy.exc import DBAPIError

from visto import protocol
from visto.actions import Invalid, Refusal
from visto.clock import Clock
from visto.config.root import Limits
from visto.db.engines import cause_of
from visto.errors import Problem, Unavailable
from visto.i18n import Words
from visto.protocol import Frame, Json

MAX_FRAME_CHARS = 1_000_000

logger = logging.getLogger("visto")

_MINUTE = timedelta(minutes=1)
_CHARS_A_FRAME = 2000
_USUAL_MESSAGES = Limits().messages_per_minute
_PER_SOCKET, _PER_ADDRESS = 10, 100
"""Frames for each message that is allowed. Pings, acks and a shared address need the room."""


def parse(text: str | None) -> Frame:
    if text is None:
        raise Problem("Send text frames, not binary ones.", code="bad_frame")
    if len(text) > MAX_FRAME_CHARS:
        raise Problem(f"A frame has at most {MAX_FRAME_CHARS:,} characters.", code="too_long")
    try:
        return protocol.FRAMES.validate_python(protocol.read_json(text))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ".".join(map(str, first["loc"][1:])) or "type"
        raise Problem(f"{place}: {first['msg']}"[:300], code="bad_frame") from None
    except ValueError as error:
        raise Problem(f"The frame is not JSON: {error}"[:300], code="bad_frame") from None


def error_frame(error: Problem | DBAPIError, theirs: Words, frame: Frame | Problem | None) -> dict[str, Json]:
    if isinstance(error, DBAPIError):
        logger.error("A frame could not be stored: %s", cause_of(error))
        error = Unavailable(theirs.gettext("That could not be saved. Please try again in a moment."))
    return {
        "type": "error",
        "code": error.code,
        "message": error.say(theirs) if isinstance(error, Refusal) else error.detail,
        **({"id": frame.id} if isinstance(frame, protocol.Say | protocol.Submit) else {}),
        **({"fields": error.fields(theirs)} if isinstance(error, Invalid) else {}),
    }


class MinuteCounts:
    """Forgets all its keys a minute after the first, so it cannot grow for long."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._counts: Counter[str] = Counter()
        self._ends_at: datetime | None = None

    def add(self, key: str, amount: int) -> int:
        now = self._clock()
        if not self._ends_at or now >= self._ends_at:
            self._counts, self._ends_at = Counter(), now + _MINUTE
        self._counts[key] += amount
        return self._counts[key]


class FrameRates:
    """The frame limits of one socket. `messages_per_minute = 0` turns them all off."""

    def __init__(
        self, limits: Callable[[], Limits], clock: Clock, addresses: MinuteCounts, address: str
    ) -> None:
        self._limits, self._own = limits, MinuteCounts(clock)
        self._addresses, self._address = addresses, address

    def allow(self, chars: int) -> bool:
        """Count a frame. For its address, a long one counts as several."""
        if not (messages := self._limits().messages_per_minute):
            return True
        of_socket = self._own.add("frames", 1)
        of_address = self._addresses.add(self._address, 1 + chars // _CHARS_A_FRAME)
        # A low setting is meant for messages, and must not cut off the widget's pings.
        scale = max(messages, _USUAL_MESSAGES)
        return of_socket <= scale * _PER_SOCKET and of_address <= scale * _PER_ADDRESS

    def count_refusal(self) -> None:
        self._own.add("refusals", 1)

    @property
    def is_refused_too_often(self) -> bool:
        return 0 < self._limits().messages_per_minute <= self._own.add("refusals", 0)
