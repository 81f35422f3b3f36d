"""Sends deliveries. Each lane is a task of its own, so a slow server delays only what is for that server."""

import logging
from datetime import timedelta

import httpx2

from visto.actions import Catalog
from visto.db import SignalKind, Store
from visto.db.tables import Delivery
from visto.db.tables.deliveries import Cause, Progress, Route
from visto.db.workers import Worker
from visto.notify import account_mails, mails, queue, slack, smtp, webhooks
from visto.notify.notification import Links
from visto.notify.queue import Undelivered
from visto.notify.slack_app import messages, posting
from visto.notify.slack_app.api import Api

log = logging.getLogger("visto")


class Sender(Worker):
    woken_by = (SignalKind.DELIVERY,)
    capacity = 1000
    grace = timedelta(seconds=5)

    def __init__(self, store: Store, catalog: Catalog, http: httpx2.AsyncClient) -> None:
        super().__init__(store)
        self._catalog, self._config, self._http = catalog, catalog.config, http
        self._links = Links(catalog.config.public_url, store.signer)
        self._mailer = smtp.Mailer(catalog.config.mail, http, store.clock) if catalog.config.mail else None

    async def due(self) -> list[str]:
        return await self.store.read(queue.ready_lanes)

    async def work(self, key: str) -> None:
        if delivery := await self.store.write(queue.claim, key):
            await self.store.write(queue.record, delivery, await self._try(delivery))

    async def _try(self, delivery: Delivery) -> Progress | Undelivered:
        try:
            return await self._send(delivery)
        except Undelivered as failure:
            log.warning(
                "Delivery %s by %s: %s (%s)", delivery.id, delivery.route, failure.cause, failure.detail
            )
            return failure
        except Exception as error:
            log.exception("Delivery %s by %s could not be written", delivery.id, delivery.route)
            return Undelivered(Cause.INTERNAL, type(error).__name__)

    async def _send(self, delivery: Delivery) -> Progress:
        if messages.is_for_app(delivery):
            if not self._config.slack:
                raise Undelivered(Cause.UNCONFIGURED, is_final=True)
            api = Api(self._config.slack, self._http)
            return await posting.send(self.store, self._catalog, self._links, api, delivery)
        if delivery.route is Route.WEBHOOK:
            await webhooks.send(self._http, self._config, delivery, self.store.clock())
        elif not (notification := await self.store.read(mails.write, self._catalog, self._links, delivery)):
            return Progress.DROPPED
        elif delivery.route is Route.SLACK:
            await slack.send(self._http, self._config, delivery, notification)
        elif self._mailer and delivery.about in account_mails.ABOUT:
            if not (with_link := await self.store.write(account_mails.with_link, self._config, delivery)):
                return Progress.DROPPED
            await self._mailer.send(delivery, with_link)
        elif self._mailer:
            await self._mailer.send(delivery, notification)
        else:
            raise Undelivered(Cause.UNCONFIGURED, is_final=True)
        return Progress.SENT
