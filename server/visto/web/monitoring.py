"""/healthz and /metrics."""

from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sa
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from sqlmodel import col, select
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from visto import metrics
from visto.db import Tx
from visto.db.health import Health
from visto.db.tables import Approval, Delivery
from visto.db.tables.deliveries import Progress
from visto.protocol import UNFINISHED, State
from visto.team import Access, Permission
from visto.web.api.operations import Caller, Operation
from visto.web.api.serving import Endpoint
from visto.web.services import services_of

_OPEN_STATES = sorted(UNFINISHED - {State.UNCONFIRMED})
_UNDELIVERED = [Progress.WAITING, Progress.SENDING, Progress.FAILED]


def monitoring_routes() -> list[BaseRoute]:
    health = Health()

    async def serve_health(request: Request) -> Response:
        fault = await health.fault(services_of(request).store)
        return JSONResponse({"status": fault or "ok"}, 503 if fault else 200)

    return [
        Route("/healthz", serve_health),
        Route("/metrics", Endpoint([Operation("GET", "/metrics", Permission.AUDIT, _metrics)])),
    ]


async def _metrics(caller: Caller) -> Response:
    stored = await caller.store.read(
        lambda tx: [*_approvals(tx, caller.access), _deliveries(tx, caller.access)]
    )
    return Response(generate_latest(_Scrape(caller.access, stored)), media_type=CONTENT_TYPE_LATEST)


@dataclass(frozen=True)
class _Scrape:
    access: Access
    stored: list[Metric]

    def collect(self) -> Iterator[Metric]:
        for family in (*self.stored, *metrics.REGISTRY.collect()):
            family.samples = [
                sample
                for sample in family.samples
                if "agent" not in sample.labels or self.access.sees(sample.labels["agent"])
                if not sample.name.endswith("_created")
            ]
            yield family


def _approvals(tx: Tx, access: Access) -> list[Metric]:
    counts = GaugeMetricFamily("visto_approvals", "Unfinished requests.", labels=["agent", "state"])
    ages = GaugeMetricFamily("visto_oldest_approval_seconds", "Age of the oldest.", labels=["agent", "state"])
    by = col(Approval.agent), col(Approval.state)
    query = select(*by, sa.func.count(), sa.func.min(col(Approval.created_at))).group_by(*by)
    query = query.where(~col(Approval.is_rehearsal))
    found = {(agent, state): rest for agent, state, *rest in tx.execute(query.where(by[1].in_(_OPEN_STATES)))}
    for key in ((agent, state) for agent in access.agents for state in _OPEN_STATES):
        count, oldest = found.get(key, (0, tx.now))
        counts.add_metric(key, count)
        ages.add_metric(key, (tx.now - oldest).total_seconds())
    return [counts, ages]


def _deliveries(tx: Tx, access: Access) -> Metric:
    counts = GaugeMetricFamily("visto_deliveries", "Notifications not delivered.", labels=["agent", "state"])
    by = col(Delivery.agent), col(Delivery.state)
    query = select(*by, sa.func.count()).where(by[1].in_(_UNDELIVERED)).group_by(*by)
    found = {(agent, state): count for agent, state, count in tx.execute(query)}
    for key in ((agent, state) for agent in access.agents for state in _UNDELIVERED):
        counts.add_metric(key, found.get(key, 0))
    return counts
