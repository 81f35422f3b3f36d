"""Notifications that did not arrive."""

from pydantic import BaseModel, Field

from visto.notify import failures, retries
from visto.notify.failures import DeliveryView, WebhookView
from visto.team import Permission
from visto.web.api.operations import Caller, Listing, Operations, Paged

operations = Operations("Deliveries")


class Retried(BaseModel):
    count: int = Field(description="How many are being sent.")


@operations.get("/deliveries", Permission.DECIDE)
async def list_deliveries(caller: Caller, query: Paged) -> Listing[DeliveryView]:
    """List the deliveries whose last try failed, newest first."""
    return Listing[DeliveryView].of(await caller.store.read(failures.page, caller.access, query.paging))


@operations.post("/deliveries/retry", Permission.DECIDE)
async def retry_deliveries(caller: Caller) -> Retried:
    """Try all failed deliveries again now.

    Those that are no longer needed leave the list, and those without a destination stay in it.
    """
    plan = await retries.every(caller.store, caller.services.catalog, caller.access)
    return Retried(count=len(plan.to_send))


@operations.post("/deliveries/{id}/retry", Permission.DECIDE, conflicts=("not_needed", "unconfigured"))
async def retry_delivery(caller: Caller, id: str) -> DeliveryView:
    """Try a failed delivery again now.

    This overrules the server's `Retry-After`, and turns a disabled webhook on.
    """
    return await retries.one(caller.store, caller.services.catalog, caller.access, id)


@operations.delete("/deliveries/{id}", Permission.DECIDE)
async def dismiss_delivery(caller: Caller, id: str) -> None:
    """Give a failed delivery up."""
    await caller.store.write(failures.dismiss, caller.access, id)


@operations.get("/webhooks", Permission.DECIDE)
async def list_webhooks(caller: Caller) -> Listing[WebhookView]:
    """List your agents' webhooks, and whether they are disabled."""
    return Listing[WebhookView](items=await caller.store.read(failures.of, caller.access), next=None)


@operations.post("/webhooks/{id}/enable", Permission.DECIDE)
async def enable_webhook(caller: Caller, id: str) -> WebhookView:
    """Turn a disabled webhook on, and send the events that it has missed."""
    return await caller.store.write(failures.turn_on, caller.access, id)
