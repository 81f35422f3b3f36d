"""Members who decide the same request at the same moment, and write down what they did."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from random import Random

import httpx2

from tools.drill.cluster import Cluster
from tools.drill.shop import COUNTED, Shop
from tools.drill.visitors import some_amount
from visto.protocol import Json

_DISPUTES: dict[tuple[str, ...], int] = {
    ("approve", "approve"): 10,
    ("approve", "approve", "approve"): 3,
    ("approve", "reject"): 2,
    ("edit", "approve"): 3,
    ("reject", "reject"): 2,
}


@dataclass
class Click:
    """`page` is the request as the member saw it, and `status` is None if its result is unknown."""

    verb: str
    page: Json
    at: float
    member: int
    status: int | None = None
    is_first: bool = False
    """Whether it was taken as the first of two approvals."""

    @property
    def may_order_a_call(self) -> bool:
        return self.verb in ("approve", "retry") and self.status in (200, None)


class Team:
    def __init__(self, cluster: Cluster, shop: Shop, tokens: list[str], http: httpx2.AsyncClient, seed: int):
        self._cluster, self._shop, self._tokens, self._http, self._seed = cluster, shop, tokens, http, seed
        self.clicks: list[Click] = []

    async def work(self, state: str) -> None:
        while True:
            pages = await self.read("approvals", state=state)
            theirs = [*filter(self._is_theirs, pages)]
            # The pauses that are left pile up, and reading them must not come to take all the time.
            rest = 0.2 + (len(pages) - len(theirs)) / 50
            await asyncio.gather(*map(self._dispute, theirs), asyncio.sleep(rest))

    async def is_done(self) -> bool:
        """Two looks, because a request can move from a list not yet read to one already read."""
        for state in ("pending", "approved", "executing", "uncertain", "paused") * 2:
            if any(map(self._is_theirs, await self.read("approvals", state=state))):
                return False
        return True

    async def read(self, path: str, **query: str) -> list[Json]:
        page = await self._get(path, query)
        items: list[Json] = page["items"]
        while page["next"]:
            page = await self._get(path, query | {"cursor": page["next"]})
            items += page["items"]
        return items

    def _is_theirs(self, page: Json) -> bool:
        """Some pauses are left for good, to see that nothing moves them. None that holds up its order is."""
        is_left = (
            f"/{page['action']}" not in COUNTED
            and Random(f"{self._seed} {page['payload']['ref']}").random() < 0.2
        )
        return not (page["state"] == "paused" and is_left)

    async def _dispute(self, page: Json) -> None:
        ref = page["payload"]["ref"]
        dice = Random(f"{self._seed} {ref} {page['version']}")
        if page["state"] == "pending":
            [verbs] = dice.choices([*_DISPUTES], [*_DISPUTES.values()])
        elif (happened := self._shop.look_up(ref)) is None:
            return
        else:
            verbs = ("succeeded",) * 2 if happened else ("retry", dice.choice(["retry", "retry", "failed"]))
        tokens = dice.sample(self._tokens, len(verbs))
        if page["action"] == "twice" and verbs[0] in ("approve", "retry"):  # One member tries to be both.
            await asyncio.gather(*(self._click(page, verbs[0], tokens[0], dice) for _ in range(2)))
        await asyncio.gather(*(self._click(page, *pair, dice) for pair in zip(verbs, tokens, strict=True)))

    async def _click(self, page: Json, verb: str, token: str, dice: Random) -> None:
        route, body = ("resolve", {"as": verb}) if page["state"] == "paused" else (verb, dict[str, Json]())
        if verb == "edit":
            body = {"payload": {"amount": some_amount(dice)}}
        url = f"{await self._cluster.url()}/api/approvals/{page['id']}/{route}"
        self.clicks.append(click := Click(verb, page, time.monotonic(), self._tokens.index(token)))
        with suppress(httpx2.TransportError):
            answer = await self._http.post(url, json={"version": page["version"], **body}, headers=_as(token))
            if answer.status_code == 503 and self._cluster.had_outage(click.at):
                return  # The database may have died just after it committed.
            click.status = answer.status_code
            click.is_first = click.may_order_a_call and answer.json()["state"] == page["state"]
            if answer.is_server_error and not (verb == "edit" and answer.status_code == 503):
                raise RuntimeError(f"{verb} was answered with {answer.status_code}. See the logs.")

    async def _get(self, path: str, query: dict[str, str]) -> Json:
        while True:
            url, headers = f"{await self._cluster.url()}/api/{path}", _as(self._tokens[0])
            began = time.monotonic()
            with suppress(httpx2.TransportError):
                answer = await self._http.get(url, params={"limit": 200, **query}, headers=headers)
                if not (answer.status_code == 503 and self._cluster.had_outage(began)):
                    return answer.raise_for_status().json()
            await asyncio.sleep(0.1)


def _as(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}
