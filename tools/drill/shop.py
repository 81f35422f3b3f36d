"""The target. It keeps its own books, and treats calls as badly as a real network can."""

import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from random import Random
from threading import Lock, Timer

from visto.protocol import Json
from visto.testing import Call, Response
from visto.testing.http import HangUp, Listener

STALL = 2.5
"""Seconds; longer than the actions' time limit."""

_FATES = {
    "answers": 55,
    "answers slowly": 15,
    "commits and hangs up": 6,
    "commits and answers 500": 3,
    "commits and stalls": 3,
    "stalls and commits": 3,
    "hangs up": 3,
    "answers 500": 4,
    "answers 429": 4,
    "refuses": 4,
}
_FALSE_PROMISES = {"says yes and does nothing": 15, "says yes and lags": 15}
"""Only for /verified, since any other action believes a yes."""
COUNTED = ("/checked", "/verified")
"""Their effects show in the order's record."""


@dataclass(frozen=True)
class Arrival:
    path: str
    key: str
    body: Json
    fate: str
    at: float

    @property
    def ref(self) -> str:
        """The visitor's own name for the request, so that the books do not rest on Visto's ids."""
        return str(self.body["ref"])


class Shop:
    """Only /keyed honours `Idempotency-Key`. Everywhere else a repeat is a second effect."""

    def __init__(self, seed: int) -> None:
        self.arrivals: list[Arrival] = []
        self.effects: list[Arrival] = []
        self._seed, self._lock = seed, Lock()
        self._calls, self._under_way = Counter[str](), list[str]()
        self._paid, self._checked_refunds = set[str](), Counter[str]()
        self._effects_by_key = defaultdict[str, list[Arrival]](list)
        self._listener = Listener(
            lambda call: self._read(call) if call.method == "GET" else self._write(call)
        )
        self.url = self._listener.url

    def close(self) -> None:
        self._listener.close()

    def is_busy(self) -> bool:
        return bool(self._under_way)

    def look_up(self, ref: str) -> bool | None:
        """What a careful member finds: whether it happened, or None while a call is still being handled."""
        with self._lock:
            return None if ref in self._under_way else ref in self._paid

    def effects_of(self, key: str) -> list[Json]:
        with self._lock:
            return [effect.body for effect in self._effects_by_key[key]]

    def _read(self, call: Call) -> Response:
        _, kind, name = call.path.split("/")
        if kind == "effects":
            return Response(200, self.effects_of(name))
        with self._lock:
            return Response(200, {"refunds": self._checked_refunds[name]})

    def _write(self, call: Call) -> Response:
        if len(call.content) < int(call.headers["Content-Length"]):  # Its sender died halfway.
            raise HangUp
        return self.write(call.path, call.headers["Idempotency-Key"], call.body)

    def write(self, path: str, key: str, body: Json) -> Response:
        ref = body["ref"]
        with self._lock:
            dice = Random(f"{self._seed} {ref} {self._calls[ref]}")
            fates = _FATES | (_FALSE_PROMISES if path == "/verified" else {})
            [fate] = dice.choices([*fates], [*fates.values()])
            arrival = Arrival(path, key, body, fate, time.monotonic())
            self.arrivals.append(arrival)
            self._calls[ref] += 1
            self._under_way.append(ref)
        try:
            return self._handle(arrival)
        finally:
            with self._lock:
                self._under_way.remove(ref)

    def _handle(self, arrival: Arrival) -> Response:
        time.sleep({"answers slowly": 1, "stalls and commits": STALL}.get(arrival.fate, 0))
        if "commits" in arrival.fate or arrival.fate in ("answers", "answers slowly"):
            self._commit(arrival)
        time.sleep(STALL if arrival.fate == "commits and stalls" else 0)
        if arrival.fate == "says yes and lags":
            with self._lock:
                self._under_way.append(arrival.ref)
            Timer(STALL, self._catch_up, [arrival]).start()
        if "hangs up" in arrival.fate:
            raise HangUp
        statuses = {"commits and answers 500": 500, "answers 500": 500, "answers 429": 429, "refuses": 422}
        return Response(statuses.get(arrival.fate, 201), {})

    def _catch_up(self, arrival: Arrival) -> None:
        self._commit(arrival)
        with self._lock:
            self._under_way.remove(arrival.ref)

    def _commit(self, arrival: Arrival) -> None:
        with self._lock:
            if arrival.path == "/keyed" and self._effects_by_key[arrival.key]:
                return
            self.effects.append(arrival)
            self._effects_by_key[arrival.key].append(arrival)
            self._paid.add(arrival.ref)
            if arrival.path in COUNTED:
                self._checked_refunds[arrival.body["order"]] += 1
