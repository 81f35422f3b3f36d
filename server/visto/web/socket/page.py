"""Hands a conversation's browser actions to this socket's page, unless another tab takes them first."""

import asyncio
from collections.abc import Callable

from visto.conversations import page_calls, seats
from visto.conversations.seats import Seat
from visto.protocol import Json
from visto.store import Store, Tx
from visto.store.tables import Conversation, PageCall

_LOOK_AGAIN = 0.25


async def run_frames(
    store: Store, seat: Seat, last_sent: int, look_again: Callable[[], None]
) -> list[dict[str, Json]]:
    """`last_sent` is the number of the last message that came in on this socket."""
    ours, is_more_coming = await store.read(_sort, seat, last_sent)
    if is_more_coming:
        asyncio.get_running_loop().call_later(_LOOK_AGAIN, look_again)
    frames = [await store.write(_take, seat, call) for call in ours]
    return [frame for frame in frames if frame]


def _sort(tx: Tx, seat: Seat, last_sent: int) -> tuple[list[PageCall], bool]:
    calls = page_calls.unsent(tx, seat.conversation)
    ours = [call for call in calls if page_calls.is_offered(tx, call, last_sent)]
    return ours, len(ours) < len(calls)


def _take(tx: Tx, seat: Seat, call: PageCall) -> dict[str, Json] | None:
    conversation = tx.lock(Conversation, seat.conversation)
    return page_calls.take(tx, call) if conversation and seats.check(seat, conversation) else None
