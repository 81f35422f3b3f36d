"""An agent's actions with their switches, and each one in full."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from starlette.responses import Response

from visto.actions import Invalid
from visto.actions.catalog import SWITCHES, Entry
from visto.actions.editing import changes, views
from visto.actions.editing.views import ActionView
from visto.config.values import read_duration, write_duration
from visto.db import Tx
from visto.errors import Conflict, NotFound, Problem
from visto.i18n import N_, Words
from visto.protocol import Json
from visto.team import Permission
from visto.web.inbox.actions import form
from visto.web.inbox.section import Nav, Section
from visto.web.inbox.visit import StaleForm, Visit

EXPIRIES = ("1h", "4h", "24h", "3d")

section = Section(Nav(N_("Actions"), "/actions", Permission.DECIDE, icon="actions", order=30))


@dataclass(frozen=True)
class Row:
    entry: Entry
    view: ActionView
    path: str
    faults: dict[str, str]
    expiries: dict[str, str]
    procedures: list[str]
    """The titles of those that have it as a step."""
    may_tighten: bool
    has_a_say: bool


def row(visit: Visit, entry: Entry) -> Row:
    view, words = views.view(entry), visit.words
    return Row(
        entry,
        view,
        path=f"/actions/{entry.agent}/{entry.name}",
        faults={key: changes.say(message, words) for key, message in entry.faults},
        expiries=expiries(read_duration(view.decide_within), words),
        procedures=[
            words.pick(procedure.title or name)
            for name, procedure in visit.config.agents[entry.agent].procedures.items()
            if any(step.action == entry.name for step in procedure.steps)
        ],
        may_tighten=visit.access.may(Permission.EDIT_ACTIONS),
        has_a_say=views.has_a_say(visit.access, entry),
    )


def expiries(present: timedelta, words: Words) -> dict[str, str]:
    """The usual ones, and the present one exactly as it is written if it is another."""
    usual = {span: words.duration(span) for span in map(read_duration, EXPIRIES)}
    spans = {present: write_duration(present)} | usual
    return {write_duration(span): spans[span] for span in sorted(spans)}


@section.get("/actions", Permission.DECIDE)
async def overview(visit: Visit) -> Response:
    agent = visit.query.get("agent") or next(iter(visit.access.agents), "")
    entries = await visit.store.read(views.entries, visit.services.catalog, visit.access, agent)
    return await visit.page(
        "actions/overview.html",
        agent=agent,
        rows=[row(visit, entry) for entry in entries],
        may_make=visit.access.may(Permission.EDIT_ACTIONS) and views.connections(visit.access),
    )


@section.get("/actions/{agent}", Permission.EDIT_ACTIONS)
async def blank(visit: Visit, agent: str) -> Response:
    entries = await visit.store.read(views.entries, visit.services.catalog, visit.access, agent)
    return await visit.page("actions/new.html", **_for_form(visit, agent, {"method": "POST"}, entries))


@section.post("/actions/{agent}", Permission.EDIT_ACTIONS)
async def create(visit: Visit, agent: str) -> Response:
    name, catalog = visit.form.get("name", "").strip(), visit.services.catalog
    with _on_its_form(visit, agent):
        given = form.definition_in(visit.form, visit.words)
        await visit.store.write(changes.create, catalog, visit.access, agent, name, given)
    return _saved(visit, agent)


@section.get("/actions/{agent}/{name}", Permission.DECIDE)
async def one_action(visit: Visit, agent: str, name: str) -> Response:
    def look(tx: Tx) -> dict[str, Any]:
        catalog = visit.services.catalog
        entry = views.entry_for(tx, catalog, visit.access, agent, name)
        siblings = [other for other in views.entries(tx, catalog, visit.access, agent) if other.name != name]
        return _for_form(visit, agent, {} if entry.original else entry.settings, siblings) | {
            "row": row(visit, entry),
            "history": views.history(tx, visit.access, agent, name, visit.paging(20)),
        }

    return await visit.page("actions/action.html", **await visit.store.read(look))


@section.post("/actions/{agent}/{name}", Permission.EDIT_ACTIONS)
async def change(visit: Visit, agent: str, name: str) -> Response:
    with _on_its_form(visit, agent):
        given, catalog = form.definition_in(visit.form, visit.words), visit.services.catalog
        await visit.store.write(
            changes.change_keeping_switches, catalog, visit.access, agent, name, visit.seen_version, given
        )
    return _saved(visit, agent)


@section.post("/actions/{agent}/{name}/switch", Permission.EDIT_ACTIONS)
async def switch(visit: Visit, agent: str, name: str) -> Response:
    with _on_its_form(visit, agent):
        switches, catalog = _switches(visit), visit.services.catalog
        await visit.store.write(
            changes.switch, catalog, visit.access, agent, name, switches, visit.seen_version
        )
    if switches == {"approval": False}:
        return visit.done(
            visit.words.gettext("Saved. Requests that are already waiting still need a decision.")
        )
    return visit.done(visit.words.gettext("Saved, and in force now."))


@section.post("/actions/{agent}/{name}/delete", Permission.EDIT_ACTIONS)
async def delete(visit: Visit, agent: str, name: str) -> Response:
    with _on_its_form(visit, agent):
        await visit.store.write(
            changes.delete, visit.services.catalog, visit.access, agent, name, visit.seen_version
        )
    return visit.done(visit.words.gettext("The action was deleted."), to=visit.url("/actions", agent=agent))


@contextmanager
def _on_its_form(visit: Visit, agent: str) -> Iterator[None]:
    if agent not in visit.access.agents:
        raise NotFound("No such agent.")
    try:
        yield
    except Invalid as invalid:
        if "switch" in visit.form:
            raise Problem(" ".join(invalid.fields(visit.words).values())) from None
        raise form.placed(invalid, visit.form, visit.words) from None
    except Conflict as conflict:
        raise Conflict(conflict.detail) from None  # Its code has a ready sentence, about requests.


def _for_form(visit: Visit, agent: str, definition: dict[str, Json], others: list[Entry]) -> dict[str, Any]:
    reads = [one.name for one in others if one.usable and not (one.usable.is_filed or one.usable.is_in_page)]
    return {
        "agent": agent,
        "given": definition,
        "spoken": form.languages_of(definition, visit.config.agents[agent].languages),
        "connections": views.connections(visit.access),
        "reads": reads,
        "expiries": expiries(read_duration(definition.get("decide_within", "1d")), visit.words),
        "form": form,
    }


def _saved(visit: Visit, agent: str) -> Response:
    return visit.done(visit.words.gettext("Saved, and in force now."), to=visit.url("/actions", agent=agent))


def _switches(visit: Visit) -> dict[str, Json]:
    match visit.form.get("switch"):
        case "reset":
            return dict.fromkeys(SWITCHES)
        case "enabled" | "approval" as name:
            return {name: name in visit.form}
        case "decide_within":
            try:
                return {"decide_within": write_duration(read_duration(visit.form.get("decide_within")))}
            except ValueError:
                raise StaleForm from None
    raise StaleForm
