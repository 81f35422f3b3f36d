"""Notifications that did not arrive."""

from pydantic import BaseModel

from visto.notify import failures
from visto.notify.failures import DeliveryView
from visto.team import Permission
from visto.web.api.operations import Caller, Listing, Operations, Paged

operations = Operations("Deliveries")


class Retried(BaseModel):
    count: int


@operations.get("/deliveries", Permission.DECIDE)
async def list_deliveries(caller: Caller, query: Paged) -> Listing[DeliveryView]:
    """List the deliveries whose last try failed, newest first."""
    return Listing[DeliveryView].of(await caller.store.read(failures.page, caller.access, query.paging))


@operations.post("/deliveries/retry", Permission.DECIDE)
async def retry_deliveries(caller: Caller) -> Retried:
    """Try all failed deliveries again now."""
    return Retried(count=await caller.store.write(failures.retry_all, caller.access))


@operations.post("/deliveries/{id}/retry", Permission.DECIDE)
async def retry_delivery(caller: Caller, id: str) -> DeliveryView:
    """Try a failed delivery again now."""
    return await caller.store.write(failures.retry, caller.access, id)


@operations.delete("/deliveries/{id}", Permission.DECIDE)
async def dismiss_delivery(caller: Caller, id: str) -> None:
    """Give a failed delivery up."""
    await caller.store.write(failures.dismiss, caller.access, id)
