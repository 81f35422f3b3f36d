"""Every change is a new version with an audit entry, and is undone if it breaks an action."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import partial

from pydantic import ValidationError

from visto.actions import Catalog, Invalid, approvers, sensitive
from visto.actions.catalog import SWITCHES, Entry, assemble, lock_actions, save_version, saved_versions
from visto.actions.editing import views
from visto.config import Action
from visto.config.loading import faults_in
from visto.config.values import Fault, write_duration
from visto.db import Tx, audit
from visto.db.tables import ActionVersion
from visto.db.tables.agent import Change
from visto.errors import Conflict
from visto.i18n import N_, Words
from visto.protocol import Json
from visto.team import Access, Permission

MAX_CHARS = 20_000

MAX_MADE = 100

_TIGHTER = {"enabled": False, "approval": True}
_STALE = N_("Someone has changed this action since you saw it. Nothing was saved: please look at it again.")
_IN_USE = N_("Another action takes its facts from this one, and would stop working. Change that one first.")


def read(given: dict[str, Json]) -> dict[str, Json]:
    """The definition as it is stored. Unlike in visto.toml, `${NAME}` is not expanded."""
    text = json.dumps(given, default=float, ensure_ascii=False)
    if len(text) > MAX_CHARS:
        raise refusal([Fault("definition", N_("An action has at most 20,000 characters."))])
    try:
        action = Action.model_validate(json.loads(text))
    except ValidationError as error:
        raise refusal(faults_in(error)) from None
    definition = action.model_dump(mode="json", exclude_defaults=True)
    for name, param in action.params.items():
        if (param.of or param).type == "file":  # Its default is not the one that pydantic knows.
            definition["params"][name]["dedupe"] = param.dedupe
    return definition


def check_name(name: str) -> None:
    if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name):
        raise refusal([Fault("name", N_("Use up to 64 letters, digits, underscores and hyphens."))])


def refusal(faults: Iterable[Fault]) -> Invalid:
    return Invalid({key or "definition": partial(say, message) for key, message in [*faults][:20]})


def say(message: str, words: Words) -> str:
    """Faults from the checks shared with visto.toml stay in English, as in `visto check`."""
    if (translated := words.gettext(message)) != message or (message[0].isupper() and message[-1] == "."):
        return translated
    return words.gettext("Not valid: {cause}", cause=message)


def switch(
    tx: Tx,
    catalog: Catalog,
    access: Access,
    agent: str,
    name: str,
    switches: Mapping[str, Json],
    version: int | None = None,
) -> Entry:
    """None sets a switch back. Requests that are already waiting keep their deadline and need a decision."""
    access = _begin(tx, access, agent)
    entry = views.entry_for(tx, catalog, access, agent, name)
    if version is not None and _collides(tx, entry, version, switches):
        raise Conflict(_STALE, code="stale_version")
    settings = _switched(entry, switches)
    if settings == entry.settings and not entry.is_shadowing:
        return entry
    if not views.has_a_say(access, entry) and not switches.items() <= _TIGHTER.items():
        raise views.NotAnApprover
    change = Change.SWITCHED if entry.original else Change.DEFINED
    after = _save(tx, catalog, access, agent, name, change, settings)[name]
    if faults := [fault for fault in after.faults if fault not in entry.faults]:
        raise refusal(faults)
    _record(tx, access, "action_switched", after.saved, **switches)
    return after


def create(tx: Tx, catalog: Catalog, access: Access, agent: str, name: str, given: dict[str, Json]) -> Entry:
    access = _begin(tx, access, agent)
    check_name(name)
    existing = catalog.entries(tx, agent)
    if name in existing:
        raise refusal([Fault("name", N_("This name is taken. Choose another."))])
    if sum(not entry.original for entry in existing.values()) >= MAX_MADE:
        raise Conflict(N_("An agent has at most 100 actions from the inbox."), code="too_many_actions")
    if approvers.has_requests_open(tx, agent, name) and not access.may_decide(
        agent, approvers.of(tx, catalog, agent, name)
    ):
        # Otherwise the member could decide the requests of a removed action with this name.
        raise views.NotAnApprover
    approvers.forget(tx, agent, name)
    made = _define(tx, catalog, access, agent, name, read(given))
    _record(tx, access, "action_created", made.saved)
    return made


def change(
    tx: Tx, catalog: Catalog, access: Access, agent: str, name: str, version: int, given: dict[str, Json]
) -> Entry:
    access = _begin(tx, access, agent)
    entry, settings = _take(tx, catalog, access, agent, name, version), read(given)
    if settings == entry.settings and not entry.faults:
        return entry
    after = _define(tx, catalog, access, agent, name, settings)
    keys = differences(entry.settings, settings)
    positions = _positions(after.action) if after.action else {}
    switched = {key: position for key, position in positions.items() if key in keys}
    _record(tx, access, "action_changed", after.saved, keys=keys, **switched)
    return after


def change_keeping_switches(
    tx: Tx, catalog: Catalog, access: Access, agent: str, name: str, version: int, given: dict[str, Json]
) -> Entry:
    """Like `change`, but a switch that a colleague has set meanwhile stays, unless both have set it."""
    access = _begin(tx, access, agent)
    entry, settings = views.entry_for(tx, catalog, access, agent, name), read(given)
    if 0 < version < entry.version and (seen := tx.get(ActionVersion, (agent, name, version))):
        theirs, ours = differences(seen.settings, entry.settings), differences(seen.settings, settings)
        if {*theirs} <= {*SWITCHES} - {*ours}:
            kept = {key: entry.settings[key] for key in theirs if key in entry.settings}
            given = {key: value for key, value in given.items() if key not in theirs} | kept
            version = entry.version
    return change(tx, catalog, access, agent, name, version, given)


def delete(tx: Tx, catalog: Catalog, access: Access, agent: str, name: str, version: int) -> None:
    access = _begin(tx, access, agent)
    _take(tx, catalog, access, agent, name, version)
    _save(tx, catalog, access, agent, name, Change.DELETED, {})
    _record(tx, access, "action_deleted", saved_versions(tx, agent)[name])


def differences(before: Mapping[str, Json], after: Mapping[str, Json]) -> list[str]:
    return sorted(key for key in {*before, *after} if before.get(key) != after.get(key))


def _begin(tx: Tx, access: Access, agent: str) -> Access:
    access = access.fresh(tx)
    views.check_agent(access, agent, Permission.EDIT_ACTIONS)
    lock_actions(tx, agent)
    return access


def _take(tx: Tx, catalog: Catalog, access: Access, agent: str, name: str, version: int) -> Entry:
    entry = views.entry_for(tx, catalog, access, agent, name)
    if entry.original:
        raise Conflict(
            N_("This action is from visto.toml. Only its switches can be set here."), code="read_only"
        )
    if not views.has_a_say(access, entry):
        raise views.NotAnApprover
    if entry.version != version:
        raise Conflict(_STALE, code="stale_version")
    return entry


def _collides(tx: Tx, entry: Entry, version: int, switches: Mapping[str, Json]) -> bool:
    """Whether anything but the other switches has changed since that version."""
    if not 0 <= version <= entry.version:
        return True
    seen = tx.get(ActionVersion, (entry.agent, entry.name, version))
    changed = differences(seen.settings if seen else {}, entry.settings)
    others = {*SWITCHES} - switches.keys()
    return version != entry.version and not others.issuperset(changed)


def _switched(entry: Entry, switches: Mapping[str, Json]) -> dict[str, Json]:
    settings = {key: value for key, value in {**entry.settings, **switches}.items() if value is not None}
    if not entry.original:
        return read(settings)
    # Only differences are kept, so that a switch which was put back follows the file again.
    in_file = _positions(entry.original)
    return {key: value for key, value in settings.items() if value != in_file[key]}


def _positions(action: Action) -> dict[str, Json]:
    span = write_duration(action.decide_within)
    return {"enabled": action.enabled, "approval": action.needs_approval, "decide_within": span}


def _define(
    tx: Tx, catalog: Catalog, access: Access, agent: str, name: str, settings: dict[str, Json]
) -> Entry:
    if settings.get("connection") not in views.connections(access):
        raise refusal([Fault("connection", N_("Choose one of the connections that are open to you."))])
    entry = _save(tx, catalog, access, agent, name, Change.DEFINED, settings)[name]
    if entry.faults:
        raise refusal(entry.faults)
    sensitive.remember(tx, agent, {name: entry.action} if entry.action else {})
    return entry


def _save(
    tx: Tx, catalog: Catalog, access: Access, agent: str, name: str, change: Change, settings: dict[str, Json]
) -> Mapping[str, Entry]:
    before = catalog.entries(tx, agent)
    save_version(tx, agent, name, change, settings, access.email)
    # Bypass the catalog: it would cache a change that may still be rolled back.
    after = assemble(catalog.config, agent, saved_versions(tx, agent))
    is_sound = name not in after or not after[name].faults
    if is_sound and _without_facts(after) - _without_facts(before) - {name}:
        raise Conflict(_IN_USE, code="in_use")
    if is_sound and name in _without_facts(after) - _without_facts(before):
        raise Conflict(
            N_("The action that gives its facts is switched off. Switch that on first."), code="in_use"
        )
    return after


def _without_facts(entries: Mapping[str, Entry]) -> set[str]:
    """The actions that are meant to work, but which rely on a read that cannot be made."""

    def is_cut_off(entry: Entry) -> bool:
        if not (action := entry.action):
            return False
        names = [*action.choice_sources(*action.params), *([action.facts.action] if action.facts else [])]
        names += [action.reconcile.action] if action.reconcile and action.reconcile.action else []
        is_off = not all(one and one.usable and one.usable.enabled for one in map(entries.get, names))
        return bool(names) and (bool(entry.faults) or (action.enabled and is_off))

    return {name for name, entry in entries.items() if is_cut_off(entry)}


def _record(tx: Tx, access: Access, event: str, saved: ActionVersion | None, **details: Json) -> None:
    assert saved
    audit.record(
        tx, access.email, event, agent=saved.agent, version=saved.number, action=saved.name, **details
    )
