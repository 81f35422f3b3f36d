"""An audit entry's details, its edit and its request's data, in words."""

from collections.abc import Iterator
from decimal import Decimal

from visto.actions.catalog import SWITCHES
from visto.actions.labels import show_value
from visto.approvals import Why
from visto.config.values import read_duration
from visto.i18n import N_, Words
from visto.protocol import Json
from visto.reports.audit_log import LogEntry

_LABELS = {
    "enabled": N_("Enabled"),
    "approval": N_("Needs approval"),
    "decide_within": N_("Expires after"),
    "keys": N_("Changed"),
    "role": N_("Role"),
    "agents": N_("Agents"),
    "awaited_roles": N_("Roles that may approve next"),
    "host": N_("Server"),
    "count": N_("How many"),
    "customer": N_("Customer ID"),
    "email": N_("Email"),
    "route": N_("Channel"),
}
_SHOWN_ELSEWHERE = ("action", "member", "via", "outside_agent", "filed_again_as")
_IDS = ("id", "answer", "delivery")


def details(entry: LogEntry, words: Words) -> Iterator[str]:
    for key, value in (entry.details or {}).items():
        if key == "why":
            yield Why(value).say(words)
        elif key == "rehearsal":
            yield words.gettext("Rehearsal")
        elif (key, value) == ("via", "slack"):
            yield words.gettext("Decided in Slack")
        elif key in _IDS:
            yield _pair("ID", str(value)[:8], words)
        elif key not in _SHOWN_ELSEWHERE:
            yield _pair(words.gettext(_LABELS.get(key, key)), _value(key, value, words), words)


def edits(entry: LogEntry, words: Words) -> Iterator[tuple[str, str, str]]:
    """Each changed param's label, with its value before and after."""
    for name, edit in (entry.edit or {}).items():
        assert entry.labels
        [before], [after] = (
            entry.labels.details({name: "" if value is None else value}, words)
            for value in (edit.before, edit.after)
        )
        yield before.label, before.value, after.value


def data(entry: LogEntry, words: Words) -> list[str]:
    """Only the amount, for a reader who may not see the rest."""
    if entry.labels and entry.data:
        return [_pair(label, value, words) for _, label, value in entry.labels.details(entry.data, words)]
    return [words.money(Decimal(entry.amount), entry.currency)] if entry.amount and entry.currency else []


def _value(key: str, value: Json, words: Words) -> str:
    if value is None and key in SWITCHES:
        return words.gettext("as in visto.toml")
    if value is None and key in ("agents", "awaited_roles"):
        return words.gettext("all")
    return (
        words.duration_at_most(read_duration(value)) if key == "decide_within" else show_value(value, words)
    )


def _pair(label: str, value: str, words: Words) -> str:
    return words.gettext("{label}: {value}", label=label, value=value)
