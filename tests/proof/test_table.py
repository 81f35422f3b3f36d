"""Random stories through the whole table of states, with the five promises checked after every move.

For a longer search: STORIES=2000 pytest tests/proof/test_table.py -k promises
"""

import os
from collections import Counter
from datetime import timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest

from tests.proof.ledger import TRANSITIONS
from tests.proof.machine import Story
from tests.proof.world import ACTIONS, TWICE, VERIFIED, Clock
from visto.actions.judging import judge
from visto.actions.reads import Found
from visto.approvals import decisions, signatures, transitions
from visto.config.root import Config, Server
from visto.db import Store
from visto.protocol import Verdict


def play(database, stories, actions, first=0):
    reached = Counter()
    with Store(Config.model_construct(server=Server(database=database)).database_url, Clock()) as store:
        for seed in range(first, first + stories):
            story = Story(store, actions, reached, seed)
            try:
                story.play(150)
            except Exception as error:
                error.add_note("\n".join([f"Story {seed}:", *story.moves]))
                raise
    return reached


def test_the_promises_hold_through_every_step_of_the_table(tmp_path):
    database, stories = f"sqlite:///{tmp_path / 'visto.db'}", int(os.environ.get("STORIES", 20))
    reached = play(database, stories, [*ACTIONS]) + play(database, stories // 2, ["searchable"])
    assert reached.keys() == TRANSITIONS


def test_the_promises_hold_with_two_approvers(tmp_path):
    database, stories = f"sqlite:///{tmp_path / 'visto.db'}", int(os.environ.get("STORIES", 20))
    reached = play(database, stories, [*TWICE, *TWICE, "keyed", "allowance"])
    assert {("first approval", "pending"), ("first approval", "paused"), "approved twice"} <= reached.keys()


def test_the_promises_hold_with_verify(tmp_path):
    database, stories = f"sqlite:///{tmp_path / 'visto.db'}", int(os.environ.get("STORIES", 20))
    reached = play(database, stories, [*VERIFIED, *VERIFIED, "checked"])
    assert {("verified", "uncertain"), ("verified", "paused")} <= reached.keys()


def test_the_promises_hold_on_postgresql(postgresql):
    with postgresql.database() as database:
        reached = play(database, int(os.environ.get("STORIES", 20)) // 4, [*ACTIONS])
        reached += play(database, int(os.environ.get("STORIES", 20)) // 10, [*TWICE])
        reached += play(database, int(os.environ.get("STORIES", 20)) // 10, [*VERIFIED])
    assert reached["uncertain", "paused"]


def blind_to_versions(tx, catalog, access, approval, version, state, check=decisions.check_open):
    check(tx, catalog, access, approval, approval.version, state)


async def send_however_late(executor, job):
    return await executor._targets.send(job.action, job.call, job.scope)


async def always_found(*_):
    return Found(True)


def held_for_ever(job, tx):
    approval = transitions.lock(tx, job.approval.id)
    return approval if approval.state is job.approval.state else None


def silence_means(verdict):
    return lambda *reply: verdict if judge(*reply) is Verdict.UNKNOWN else judge(*reply)


NEVER_TWO = SimpleNamespace(needs_two=lambda *_: False)
NEVER_CONFIRMED = SimpleNamespace(is_confirmed=lambda *_: False)

BROKEN = {
    "a stale page decides": (
        "approvals.decisions.check_open",
        blind_to_versions,
        "plain",
        "approved|another",
    ),
    "no cap": ("approvals.filing.CAP", 9, "plain", "more than three"),
    "no duplicate check": ("approvals.filing._duplicate_of", lambda *_: None, "plain", "duplicate"),
    "no sum": ("approvals.rules._spent", lambda *_: Decimal(), "allowance", "more than the allowance"),
    "no deadline": ("approvals.transitions.is_overdue", lambda *_: False, "plain", "an expired request"),
    "no receipt": ("approvals.visitor_messages.receipt", lambda *_: None, "plain", "told exactly once"),
    "all is idempotent": ("config.Action.is_repeatable", True, "plain", "was repeated"),
    "rights last": (
        "approvals.execution.claims._decider_has_the_right",
        lambda *_: True,
        "plain",
        "lost the right",
    ),
    "records are shared": (
        "approvals.execution.claims.hold_record",
        lambda *_: True,
        "checked",
        "one record at once",
    ),
    "facts are ignored": (
        "approvals.execution.claims.unchanged",
        lambda *_: True,
        "checked",
        "facts are not those",
    ),
    "calls travel": ("approvals.versions.is_at", lambda *_: True, "plain", "another address"),
    "a frozen worker sends": (
        "approvals.execution.Executor._send",
        send_however_late,
        "plain",
        "worker froze",
    ),
    "claims last": ("approvals.execution.jobs.Job.lock_if_current", held_for_ever, "checked", "facts"),
    "approvals last": (
        "approvals.execution.jobs.time_left",
        lambda *_: timedelta(minutes=1),
        "plain",
        "run_within",
    ),
    "nothing is evidence": (
        "actions.Reader.reconcile",
        always_found,
        "searchable",
        "nothing happened",
    ),
    "no pause": ("approvals.execution.records.give_up", lambda *_: None, "plain", "never ends"),
    "silence is a no": (
        "approvals.execution.records.judge",
        silence_means(Verdict.REFUSED),
        "plain",
        "call arrived",
    ),
    "silence is retried": (
        "approvals.execution.records.judge",
        silence_means(Verdict.UNSENT),
        "plain",
        "repeated|arrived",
    ),
    "one member is two": (
        "approvals.signatures.valid",
        lambda tx, _, approval: signatures.of(tx, approval) * 2,
        "twice",
        "two members",
    ),
    "signatures are not counted again": (
        "approvals.execution.claims._lacks_signatures",
        lambda *_: None,
        "twice",
        "two members",
    ),
    "a rule is two members": ("approvals.rules.signatures", NEVER_TWO, "twice_when_low", "needs two members"),
    "every record agrees": ("approvals.verifying.is_met", lambda *_: True, "verified", "nothing happened"),
    "any effect is this request's": (
        "approvals.verifying.record_can_settle",
        lambda *_: True,
        "verified",
        "nothing happened",
    ),
    "a slow record is a lost call": (
        "approvals.execution.records.verifying",
        NEVER_CONFIRMED,
        "keyed_verified",
        "had confirmed it",
    ),
}


# Only a shortcut: the search goes on from there if that story no longer notices.
FIRST_STORY = {
    "a stale page decides": 9,
    "no cap": 65,
    "records are shared": 12,
    "rights last": 5,
    "silence is a no": 3,
    "approvals last": 2,
    "signatures are not counted again": 1,
    "every record agrees": 3,
    "any effect is this request's": 31,
    "a slow record is a lost call": 4,
}


@pytest.mark.slow  # It tests the stories, not the rules.
@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_guard_is_noticed(fault, tmp_path, monkeypatch):
    guard, broken, action, complaint = BROKEN[fault]
    monkeypatch.setattr(f"visto.{guard}", broken)
    with pytest.raises(AssertionError, match=rf"^[^\n]*({complaint})"):
        play(f"sqlite:///{tmp_path / 'visto.db'}", 300, [action], FIRST_STORY.get(fault, 0))
