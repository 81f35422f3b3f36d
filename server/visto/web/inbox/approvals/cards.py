"""A request, worded for one member. card.html draws it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlsplit

from visto.actions import Labels, NamedAction
from visto.actions.connections.calls import Call
from visto.actions.file_params import takes_files
from visto.approvals import Why, decisions, fact_wording, quotes, related, versions, views, visitor_messages
from visto.approvals.views import AttemptView
from visto.db import Tx
from visto.db.tables import Approval, Version
from visto.helpdesk import files
from visto.helpdesk.files import FileView
from visto.i18n import Words
from visto.protocol import Json, State, Verdict
from visto.team import Permission
from visto.web.inbox.approvals import editing, wording
from visto.web.inbox.approvals.rows import Summary, has_signed, summaries
from visto.web.inbox.visit import Visit


class Line(NamedTuple):
    label: str
    value: str
    was: str | None = None
    """What it was before, if it has changed."""


@dataclass(frozen=True)
class Card(Summary):
    agent: str
    action: NamedAction | None
    may_decide: bool
    first_payload: dict[str, Json] | None
    """If a member has edited it."""
    editors: list[str]
    host: str | None
    """Where its call goes."""
    repeats: list[Approval]
    files: list[FileView]
    """Those of its conversation, if the member may read that."""
    unfit: list[Line] | None
    """What is wrong with each field, if it is pending and no longer fits its action."""
    may_have_happened: bool
    replaces: Approval | None
    """The request that was filed again as this one."""
    on_the_record: list[Summary]
    of_the_visitor: list[Summary]

    @property
    def attached(self) -> list[FileView]:
        data = json.dumps(self.request.payload)
        return [file for file in self.files if f'"{file.id}"' in data]

    @cached_property
    def call(self) -> Call:
        return Call.model_construct(**self.request.call)

    @property
    def is_open(self) -> bool:
        return self.request.state in (State.PENDING, State.PAUSED)

    @property
    def is_still_pending(self) -> bool:
        return self.request.why is Why.STILL_PENDING and bool(self.action and self.action.reconcile)

    @property
    def is_contradicted(self) -> bool:
        """Whether the target has confirmed more than the state says."""
        # Whoever resolved a pause knew of a confirmation that the record had not borne out.
        trusted = (attempt for attempt in self.request.attempts if attempt.verified is not False)
        confirmed = sum(attempt.verdict is Verdict.SUCCEEDED for attempt in trusted)
        if self.request.state is State.FAILED:
            return bool(confirmed) and self.request.why is not Why.NOT_PERMITTED  # That withholds a read.
        is_harmless = self.action and self.action.is_repeatable
        return not is_harmless and confirmed > (self.request.state is State.SUCCEEDED)

    @cached_property
    def data(self) -> list[Line]:
        """With what was first asked for, where a member changed it."""
        now = {detail.name: detail for detail in self.details}
        asked = (
            self.details
            if self.first_payload is None
            else self.labels.details(self.first_payload, self.words)
        )
        first = {detail.name: detail for detail in asked}
        return [
            _line(
                (now | first)[name].label,
                *(side[name].value if name in side else "–" for side in (now, first)),
            )
            for name in now | first
        ]

    @cached_property
    def facts(self) -> list[Line]:
        now = _named(self.request.facts)
        before = now if self.request.previous_facts is None else _named(self.request.previous_facts)
        return [
            _line(fact.label, fact.value, fact_wording.fact(self.labels, name, before, self.words).value)
            for name in now | before
            for fact in [fact_wording.fact(self.labels, name, now, self.words)]
        ]

    @cached_property
    def fields(self) -> list[editing.Field]:
        return (
            editing.fields(self.action, self.request.payload, self.words, self.labels) if self.action else []
        )

    @property
    def filer(self) -> str:
        return wording.actor(self.request.filed_by, self.words)

    @property
    def preset_reasons(self) -> tuple[str, ...]:
        return (*visitor_messages.PRESET_REASONS,)

    def verdict(self, attempt: AttemptView) -> str:
        return self.words.gettext(wording.VERDICTS[attempt.verdict])

    def fault(self, error: str) -> str | None:
        return wording.fault(error, self.words, of_handler=bool(self.request.call.get("handler")))


def card(tx: Tx, visit: Visit, approval: Approval) -> Card:
    """For an approval that came through `approval_for` or `lists`, which check that they may see it."""
    return each(tx, visit, [approval], in_full=True)[0]


def each(tx: Tx, visit: Visit, approvals: Sequence[Approval], *, in_full: bool = False) -> list[Card]:
    """`in_full` adds what a conversation's page shows anyway: the visitor's words and earlier requests."""
    catalog, words = visit.services.catalog, visit.words
    one_of_a_kind = {(approval.agent, approval.action): approval for approval in approvals}
    rights = {
        kind: (catalog.enabled(tx, *kind), decisions.may_decide(tx, catalog, visit.access, approval))
        for kind, approval in one_of_a_kind.items()
    }

    def make(shown: views.Shown, approval: Approval) -> Card:
        agent = visit.config.agents.get(approval.agent)
        action, may_decide = rights[approval.agent, approval.action]
        history, has_files = shown.history, not action or takes_files(action.params)
        editors = versions.editors(history)
        is_open = approval.state is State.PENDING or approval.needs_attention
        others = related.of(tx, visit.access, approval) if in_full or is_open else related.Related([], [])
        return Card(
            shown.view,
            shown.labels,
            words,
            agent=words.pick(agent.name) if agent else approval.agent,
            asker=shown.mask.record(approval.asker),
            action=action,
            may_decide=may_decide,
            has_signed=has_signed(visit, shown.view),
            first_payload=shown.mask.payload(history[0].payload) if editors else None,
            editors=editors,
            host=urlsplit(history[approval.version - 1].address or "").netloc or None,
            repeats=shown.repeats,
            files=files.of_conversation(tx, visit.access, approval.conversation_id) if has_files else [],
            unfit=_unfit(approval, history[approval.version - 1], action, words),
            may_have_happened=approval.maybe_sent,
            replaces=quotes.predecessor(tx, approval),
            on_the_record=summaries(tx, visit, others.on_the_record),
            of_the_visitor=summaries(tx, visit, others.of_the_visitor if in_full else []),
        )

    quoted = in_full and visit.access.may(Permission.READ)
    return [*map(make, views.each(tx, catalog, approvals, quoted=quoted), approvals)]


def _unfit(
    approval: Approval, version: Version, action: NamedAction | None, words: Words
) -> list[Line] | None:
    if not action or approval.state is not State.PENDING or versions.fits(approval, version, action):
        return None
    fields = versions.labels_of(approval).fields | Labels.of(action).fields
    return [
        Line(words.pick(fields[name].label), fault(words))
        for name, fault in versions.unfit_fields(approval, version, action).items()
    ]


def _line(label: str, value: str, before: str) -> Line:
    return Line(label, value, None if before == value else before)


def _named(facts: Json) -> dict[str, Json]:
    return facts if isinstance(facts, dict) else {} if facts is None else {"": facts}
