"""Keeps many streams from taking all of the process, which decisions need too."""

from asyncio import Event, get_running_loop, sleep
from collections.abc import AsyncGenerator, AsyncIterable
from typing import TypeVar

T = TypeVar("T")

READS_PER_SECOND = 400


class Pace:
    """The more streams there are, the longer each rests between reads. Its pieces then come several at once,
    which costs far less than one by one."""

    def __init__(self) -> None:
        self._streams = 0

    async def of(self, stream: AsyncIterable[T]) -> AsyncGenerator[T, None]:
        self._streams += 1
        try:
            waited = _set_once_others_ran()
            async for event in stream:
                yield event
                if waited.is_set():  # Otherwise it came with the one before.
                    await sleep((self._streams - 1) / READS_PER_SECOND)
                    waited = _set_once_others_ran()
        finally:
            self._streams -= 1


def _set_once_others_ran() -> Event:
    get_running_loop().call_soon((event := Event()).set)
    return event
