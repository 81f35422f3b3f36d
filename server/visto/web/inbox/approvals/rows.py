"""A request as a line in a list, worded for one member. rows.html draws it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from visto.actions import Detail, Labels
from visto.approvals import ApprovalView, views, visitor_messages
from visto.db import Tx
from visto.db.tables import Approval
from visto.i18n import Words
from visto.protocol import Json, State
from visto.web.inbox.approvals import wording
from visto.web.inbox.visit import Visit


@dataclass(frozen=True)
class Summary:
    """Enough for a line in a list."""

    request: ApprovalView
    labels: Labels
    words: Words
    asker: dict[str, Json]
    has_signed: bool
    """Whether the member has given the first of two approvals."""

    @property
    def is_to_do(self) -> bool:
        is_open = self.request.state is State.PENDING or self.request.needs_attention
        return is_open and not self.has_signed

    @property
    def amount(self) -> Detail | None:
        money = {name for name, field in self.labels.fields.items() if field.type == "money"}
        return next((detail for detail in self.details if detail.name in money), None)

    @property
    def alarm(self) -> str | None:
        """For the member who approved it and has moved on."""
        if not self.request.needs_attention:
            return None
        return self.words.gettext(
            "This needs attention: {request}. {why}",
            request=self.labels.summary(self.request.payload, self.words),
            why=self.request.refusal or self.why or "",
        )

    @property
    def title(self) -> str:
        return self.words.pick(self.labels.title)

    @cached_property
    def details(self) -> list[Detail]:
        return self.labels.details(self.request.payload, self.words)

    @property
    def state(self) -> tuple[str, str]:
        name, tone = wording.STATES[self.request.state]
        return self.words.gettext(name), tone

    @property
    def why(self) -> str | None:
        return self.request.why.say(self.words) if self.request.why else None

    @property
    def decider(self) -> str:
        signers = self.request.approved_by
        if len(signers) > 1 and self.request.decided_by in signers:
            return self.words.list(signers)
        return wording.actor(self.request.decided_by or "", self.words)

    @property
    def reason(self) -> str | None:
        reason = self.request.reason
        return self.words.gettext(reason) if reason and reason in visitor_messages.PRESET_REASONS else reason

    @cached_property
    def result(self) -> str | None:
        return self.as_text(self.request.result)

    @staticmethod
    def as_text(value: Json, indent: int | None = None) -> str | None:
        return (
            value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False, indent=indent)
        )


def summaries(tx: Tx, visit: Visit, approvals: Sequence[Approval]) -> list[Summary]:
    found = views.each(tx, visit.services.catalog, approvals)
    return [
        Summary(
            shown.view, shown.labels, visit.words, shown.mask.record(one.asker), has_signed(visit, shown.view)
        )
        for shown, one in zip(found, approvals, strict=True)
    ]


def has_signed(visit: Visit, request: ApprovalView) -> bool:
    return request.needs_second_approval and visit.access.email in request.approved_by
