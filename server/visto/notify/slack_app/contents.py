"""What Slack may show of a request's data and facts, and whether that is all of it."""

import html
import re
from dataclasses import dataclass

from visto.actions import Detail, Labels
from visto.actions.labels import FieldLabel
from visto.actions.masks import Mask
from visto.approvals import ApprovalView, fact_wording, versions
from visto.db import Tx
from visto.db.tables import Approval
from visto.i18n import N_, Words
from visto.notify.notification import one_line
from visto.protocol import Json

FIELD_BYTES = 1500
"""Slack takes 2,000 characters. Bytes are counted, since it does not say what a character is."""
ALL_BYTES = 6000
"""Slack refuses a message of about 12,000, and does not document that limit."""
MOST_FIELDS = 40
CUT_CHARS = 120

HIDDEN = N_("Some of its data is hidden here, so it can only be decided in the inbox.")
HAS_FILES = N_("It has a file, so it can only be decided in the inbox.")
SHORTENED = N_("Its data is shortened here, so it can only be decided in the inbox.")

# What `one_line` takes out, apart from spaces, tabs and line breaks.
_UNSEEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True)
class Contents:
    data: list[str]
    facts: list[str]
    """Each is a label and, on the next line, its value."""
    editors: list[str]
    lack: str | None
    """If this is not all that the inbox shows, the sentence that says so."""


def of(tx: Tx, approval: Approval, view: ApprovalView, mask: Mask, words: Words) -> Contents:
    """`view` and `mask` are for the outside."""
    labels, history = versions.labels_of(approval), versions.history(tx, approval)
    version, asked = history[approval.version - 1], mask.payload(history[0].payload)
    data = _compared(labels.details(view.payload, words), labels.details(asked, words), words)
    record = _facts(labels, view.facts, words)
    before = record if view.previous_facts is None else _facts(labels, view.previous_facts, words)
    facts = _compared(record, before, words)
    fits = _fit([*data, *facts])
    lack = None
    if view.payload != version.payload or view.facts != version.facts:
        lack = HIDDEN
    elif any(_holds_file(labels.fields.get(name), value) for name, value in version.payload.items()):
        lack = HAS_FILES
    elif not fits or any(_UNSEEN.search(detail.value) for detail in (*data, *facts)):
        lack = SHORTENED
    if not fits:
        data, facts = data[: MOST_FIELDS // 4], facts[: MOST_FIELDS // 4]
    limit = FIELD_BYTES if fits else CUT_CHARS
    return Contents(
        [_field(detail, limit) for detail in data],
        [_field(detail, limit) for detail in facts],
        versions.editors(history),
        lack,
    )


def size(text: str) -> int:
    return len(html.escape(text, quote=False).encode())


def _facts(labels: Labels, facts: Json, words: Words) -> list[Detail]:
    named = facts if isinstance(facts, dict) else {} if facts is None else {"": facts}
    return [fact_wording.fact(labels, name, named, words) for name in named]


def _compared(now: list[Detail], before: list[Detail], words: Words) -> list[Detail]:
    """The label of a value that has changed says what it was."""
    new, old = ({detail.name: detail for detail in side} for side in (now, before))

    def compare(name: str) -> Detail:
        value, was = (side[name].value if name in side else "–" for side in (new, old))
        label = (old | new)[name].label
        if value != was:
            label = words.gettext("{label} (before: {value})", label=label, value=one_line(was, 60))
        return Detail(name, label, value)

    return [*map(compare, new | old)]


def _fit(details: list[Detail]) -> bool:
    sizes = [size(f"{detail.label}\n{detail.value}") for detail in details]
    return len(sizes) <= MOST_FIELDS and sum(sizes) <= ALL_BYTES and max(sizes, default=0) <= FIELD_BYTES


def _field(detail: Detail, limit: int) -> str:
    return f"{one_line(detail.label, limit) or '–'}\n{one_line(detail.value, limit)}"


def _holds_file(field: FieldLabel | None, value: Json) -> bool:
    if not field:
        return False
    if isinstance(value, list):
        return any(_holds_file(field, item) for item in value)
    if isinstance(value, dict):
        return any(_holds_file(field.fields.get(name), item) for name, item in value.items())
    return field.type == "file"
