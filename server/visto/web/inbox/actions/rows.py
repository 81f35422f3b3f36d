"""What a page shows of one action."""

from dataclasses import dataclass
from datetime import timedelta

from visto.actions.entries import Entry
from visto.config.values import read_duration, write_duration
from visto.editing import definitions, rights, views
from visto.editing.views import ActionView
from visto.i18n import Words
from visto.team import Permission
from visto.web.inbox.visit import Visit

EXPIRIES = ("1h", "4h", "24h", "3d")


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
        faults={key: definitions.say(message, words) for key, message in entry.faults},
        expiries=expiries(read_duration(view.decide_within), words),
        procedures=[
            words.pick(procedure.title or name)
            for name, procedure in visit.config.agents[entry.agent].procedures.items()
            if any(step.action == entry.name for step in procedure.steps)
        ],
        may_tighten=visit.access.may(Permission.EDIT_ACTIONS),
        has_a_say=rights.has_a_say(visit.access, entry),
    )


def expiries(present: timedelta, words: Words) -> dict[str, str]:
    """The usual ones, and the present one exactly as it is written if it is another."""
    usual = {span: words.duration(span) for span in map(read_duration, EXPIRIES)}
    spans = {present: write_duration(present)} | usual
    return {write_duration(span): spans[span] for span in sorted(spans)}
