"""Random stories through the whole table of states, with the five promises checked after every move."""

from collections import Counter
from datetime import timedelta
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.proof.ledger import TRANSITIONS
from tests.proof.machine import Table
from tests.proof.world import ACTIONS, Clock
from visto.approvals import decisions
from visto.config.root import Config, Server
from visto.store import Store

SEEDED = settings(
    derandomize=True,
    database=None,
    deadline=None,
    stateful_step_count=30,
    phases=[Phase.generate],  # A shorter story would throw other dice, so there is nothing to shrink.
    suppress_health_check=[*HealthCheck],
    report_multiple_bugs=False,
)


def play(database, stories, actions):
    reached = Counter()
    with Store(Config.model_construct(server=Server(database=database)).database_url, Clock()) as store:
        run_state_machine_as_test(
            lambda: Table(store, actions, reached), settings=settings(SEEDED, max_examples=stories)
        )
    return reached


def test_the_promises_hold_through_every_step_of_the_table(database):
    reached = play(database, 40, [*ACTIONS])
    print(sorted(reached.items(), key=lambda x: x[1]))
    assert reached.keys() == TRANSITIONS


def blind_to_versions(tx, catalog, access, approval, version, state, check=decisions.check_open):
    check(tx, catalog, access, approval, approval.version, state)


async def send_however_late(executor, job):
    return await executor._targets.send(job.action, job.call, job.scope)


@pytest.mark.parametrize(
    ("guard", "broken", "action", "complaint"),
    [
        ("approvals.decisions.check_open", blind_to_versions, "plain", "approved|another"),
        ("approvals.filing.CAP", 9, "plain", "more than three"),
        ("approvals.filing._duplicate_of", lambda *_: None, "plain", "duplicate"),
        ("approvals.rules._spent", lambda *_: Decimal(), "allowance", "more than the allowance"),
        ("approvals.telling.receipt", lambda *_: None, "plain", "told exactly once"),
        ("config.Action.is_repeatable", True, "plain", "was repeated"),
        ("execution.checks._decider_has_the_right", lambda *_: True, "plain", "lost the right"),
        ("execution.checks.hold_record", lambda *_: True, "checked", "one record at once"),
        ("execution.checks.unchanged", lambda *_: True, "checked", "facts are not those"),
        ("execution.claims.has_moved", lambda *_: False, "keyed", "was repeated"),
        ("execution.Executor._send", send_however_late, "plain", "after its worker froze"),
        ("execution.jobs.time_left", lambda *_: timedelta(minutes=1), "plain", "after run_within"),
        ("execution.executor.is_something", lambda *_: True, "searchable", "nothing happened"),
        ("execution.records.give_up", lambda *_: None, "plain", "never ends"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value else "",
)
def test_a_broken_guard_is_noticed(guard, broken, action, complaint, tmp_path, monkeypatch):
    monkeypatch.setattr(f"visto.{guard}", broken)
    with pytest.raises(AssertionError, match=complaint):
        play(f"sqlite:///{tmp_path / 'visto.db'}", 200, [action])
