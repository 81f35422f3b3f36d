"""A commit hands its events to the sockets. A socket that misses some reads them, and shows the same."""

from itertools import count

import pytest

from visto.db.signals import Signals
from visto.testing import wait_until

STORY = [
    ("message", "text", None),
    ("approval", None, "pending"),
    ("message", "receipt", "pending"),
    ("approval", None, "approved"),
    ("approval", None, "executing"),
    ("approval", None, "succeeded"),
    ("message", "outcome", "succeeded"),
]


def story(visitor):
    frames = [frame for frame in visitor.frames if frame["type"] in ("message", "approval")]
    return [
        (frame["type"], frame.get("kind"), (frame.get("approval") or frame).get("state")) for frame in frames
    ]


@pytest.mark.parametrize("lost", [(), (0,), (1, 2), (3,), (2, 4, 5), range(6)], ids=str)
def test_lost_events_change_nothing_that_the_visitor_sees(database, monkeypatch, visitor, maya, lost):
    calls_for, numbers = Signals.calls_for, count()

    def losing(signals, given, published):
        kept = [
            (signal, item)
            for signal, item in published
            if not (item and item.event and next(numbers) in lost)
        ]
        return calls_for(signals, given, kept)

    monkeypatch.setattr(Signals, "calls_for", losing)
    visitor.send(
        {"type": "submit", "id": "1", "action": "refund", "payload": {"order_id": "48213", "amount": "5"}}
    )
    maya.approve(wait_until(lambda: maya.approvals(state="pending"))[0])

    visitor.outcome()
    assert story(visitor) == STORY
