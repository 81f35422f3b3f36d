"""Figures on requests and on unanswered questions."""

from pydantic import Field

from visto.reports import insights
from visto.reports.insights import Insights
from visto.team import Permission
from visto.web.api.operations import Caller, Input, Operations

operations = Operations("Insights")


class Period(Input):
    days: int = Field(30, ge=1, le=insights.MAX_DAYS, description="Counted in UTC, today included.")
    agent: str | None = None


@operations.get("/insights", Permission.DECIDE)
async def get_insights(caller: Caller, query: Period) -> Insights:
    """Read the figures of the last days. The playground is left out."""
    return await caller.store.read(insights.gather, caller.access, query.days, query.agent)
