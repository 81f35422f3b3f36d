"""The lists of the Approvals page, and which request is open beside them."""

from dataclasses import asdict, dataclass
from typing import NamedTuple, Self
from urllib.parse import parse_qs

from sqlmodel import col
from sqlmodel.sql.expression import SelectOfScalar

from visto.approvals import lists
from visto.db import Page, Paging, Tx
from visto.db.tables import Approval
from visto.errors import NotFound
from visto.helpdesk import request_search
from visto.protocol import State, storable
from visto.web.inbox.approvals import wording
from visto.web.inbox.approvals.rows import Summary, summaries
from visto.web.inbox.visit import Visit

PAGE_SIZE = 40
PREVIEW = 5
OPEN, ATTENTION, HISTORY = "", "attention", "history"


@dataclass(frozen=True)
class Filters:
    view: str
    q: str
    action: str
    agent: str
    state: str
    decided_by: str

    @classmethod
    def of(cls, visit: Visit) -> Self:
        given = {name: visit.query.get(name, "").strip() for name in cls.__annotations__}
        if given["state"] or given["decided_by"]:
            given["view"] = HISTORY
        if given["view"] not in (OPEN, ATTENTION, HISTORY) or given["state"] not in ("", *wording.STATES):
            raise NotFound("No such list.")
        return cls(**given)

    @property
    def query(self) -> dict[str, str]:
        return asdict(self)

    @property
    def chosen(self) -> int:
        return sum(map(bool, (self.action, self.agent, self.state, self.decided_by)))


class Group(NamedTuple):
    name: str
    rows: list[Summary]
    next: str | None


def groups(tx: Tx, visit: Visit, filters: Filters) -> list[Group]:
    found = _keeping_places(tx, visit, _pages(tx, visit, filters))
    rows = iter(summaries(tx, visit, [one for page in found.values() for one in page.items]))
    return [Group(name, [next(rows) for _ in page.items], page.next) for name, page in found.items()]


def first(listed: list[Group], filters: Filters) -> str | None:
    """The request to open if the member has chosen none."""
    rows = [row for group in listed for row in group.rows]
    waiting = [row for row in rows if row.is_to_do and row.request.state is State.PENDING]
    others = [row for row in rows if row.is_to_do or filters.q]
    signed = [row for row in rows if row.has_signed]
    return next((row.request.id for row in (rows if filters.view else waiting + others + signed)), None)


def alarms(tx: Tx, visit: Visit) -> list[Summary]:
    """Of the requests that the page's script has seen approved, those that now need attention."""
    ids = storable(visit.request.headers.get("visto-approved", "")).split()[:PAGE_SIZE]
    if not ids:
        return []
    needing = lists.filtered(tx, visit.access, needs_attention=True)
    return summaries(tx, visit, tx.all(needing.where(col(Approval.id).in_(ids))))


def _pages(tx: Tx, visit: Visit, filters: Filters) -> dict[str, Page[Approval]]:
    """What is open comes oldest first, so that a new request moves no other."""
    access, paging = visit.access, visit.paging(PAGE_SIZE)

    def those(state: State | None = None, needs_attention: bool | None = None) -> SelectOfScalar[Approval]:
        chosen = {"agent": filters.agent, "action": filters.action, "decided_by": filters.decided_by}
        return lists.filtered(tx, access, state=state, needs_attention=needs_attention, **chosen)

    def read(
        among: SelectOfScalar[Approval], paging: Paging, *, newest_first: bool = False
    ) -> Page[Approval]:
        return request_search.page(tx, access, among, filters.q, paging, newest_first=newest_first)

    if filters.view == HISTORY:
        return {
            "history": read(those(State(filters.state) if filters.state else None), paging, newest_first=True)
        }
    if filters.view == ATTENTION:
        return {"attention": read(those(needs_attention=True), paging)}
    pages = {
        "attention": read(those(needs_attention=True), Paging(PREVIEW)),
        "pending": read(those(State.PENDING), paging),
    }
    if filters.q or filters.chosen:
        others = those(needs_attention=False).where(~lists.is_in(tx, State.PENDING))
        return pages | {"earlier": read(others, Paging(2 * PREVIEW), newest_first=True)}
    expired = those(State.EXPIRED).where(col(Approval.filed_again_as).is_(None))
    return pages | {
        "decided": Page(lists.last_decided(tx, access, 2 * PREVIEW), None),
        "expired": read(expired, Paging(PREVIEW), newest_first=True),
    }


def _keeping_places(tx: Tx, visit: Visit, pages: dict[str, Page[Approval]]) -> dict[str, Page[Approval]]:
    """A row on the member's screen stays in its list after a colleague has dealt with it.

    The page's script sends those rows as LIST=ID&LIST=ID.
    """
    in_view = parse_qs(storable(visit.request.headers.get("visto-in-view", "")))
    open_lists = [name for name in ("attention", "pending") if name in pages]
    placed = {one.id for name in open_lists for one in pages[name].items}
    kept: dict[str, Page[Approval]] = {}
    for name, page in pages.items():
        if name in open_lists:
            gone = {*in_view.get(name, [])[: 2 * PAGE_SIZE]} - placed
            staying = tx.all(lists.visible(visit.access).where(col(Approval.id).in_(gone))) if gone else []
            placed |= gone
            kept[name] = Page(
                sorted(page.items + staying, key=lambda one: (one.created_at, one.id)), page.next
            )
        else:
            kept[name] = Page([one for one in page.items if one.id not in placed], page.next)
    return kept
